#include "skiplists/policy/verdict.hpp"

#include <algorithm>

#include "model/result.hpp"

namespace wavecheck {
namespace {

bool is_kernel_fault(const Finding& finding) {
  return finding.severity == Severity::Error && is_sanitizer_finding(finding.id);
}

/// Wrong values follow from a fault, and a kernel that is wrong in one output may be nearly right in another.
bool is_side_effect(const Finding& finding, bool has_fault) {
  return finding.id == "mismatch" && (has_fault || class_of(finding) == FailureClass::NumericDrift);
}

}  // namespace

Verdict judge_pass(const Decision& decision) {
  return decision.has(RuleAction::Xfail) ? Verdict::Xpass : Verdict::Pass;
}

Verdict judge_failure(const Decision& decision, FailureMode mode, FailureClass cause,
                      std::span<const Finding> findings) {
  const Rule* rule = decision.action;
  if (rule == nullptr || !rule->excuses(mode, cause)) return Verdict::Fail;
  const bool has_fault = std::ranges::any_of(findings, is_kernel_fault);
  const auto is_unexpected = [&](const Finding& finding) {
    if (finding.severity != Severity::Error) return false;
    // A rule with only a `status` says nothing of such faults, so it was not written for this one.
    if (is_kernel_fault(finding)) return std::ranges::count(rule->classes, class_of(finding)) == 0;
    return !is_side_effect(finding, has_fault) && !rule->excuses(mode, class_of(finding));
  };
  if (std::ranges::any_of(findings, is_unexpected)) return Verdict::Fail;
  return rule->action == RuleAction::Xfail ? Verdict::Xfail : Verdict::Flaky;
}

}  // namespace wavecheck
