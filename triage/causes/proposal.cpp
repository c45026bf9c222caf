#include "triage/causes/proposal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "support/escape.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace wavecheck::triage {
namespace {

constexpr std::size_t kMaxReasonBytes = 160;

/// An id as the policy knows it. A log names a GoogleTest case without its program, and a class's set-up as
/// if it were a test.
std::string pattern_for(std::string_view test) {
  for (const std::string_view fixture : {"::setUpClass", "::tearDownClass"}) {
    if (test.ends_with(fixture)) test.remove_suffix(fixture.size());
  }
  const std::string_view head = test.substr(0, test.find("::"));
  const bool has_path =
      contains(head, ".py") ||
      (contains(test, "::") ? contains(head, "/") : !contains(head, ".") || head.ends_with(".yaml"));
  return (has_path ? "" : "*::") + replace_all(test, "*", "?");
}

/// One tolerance that passes every occurrence, if each has one of the same kind.
std::optional<Tolerance> widest_tolerance(const std::vector<const Diagnosis*>& diagnoses) {
  std::optional<Tolerance> widest;
  for (const Diagnosis* diagnosis : diagnoses) {
    const auto tolerance =
        diagnosis->kind == "not-bit-identical" ? Tolerance::dtype_default() : diagnosis->tolerance;
    if (!tolerance || (widest && widest->kind != tolerance->kind)) return std::nullopt;
    const Tolerance so_far = widest.value_or(*tolerance);
    widest = {so_far.kind, std::max(so_far.rtol, tolerance->rtol), std::max(so_far.atol, tolerance->atol),
              std::max(so_far.ulp, tolerance->ulp)};
  }
  return widest;
}

std::string action_lines(const Cause& cause, const std::vector<const Diagnosis*>& diagnoses) {
  const Diagnosis& diagnosis = cause.diagnosis();
  if (diagnosis.waiver == Waiver::Tolerance && diagnosis.failure_class == FailureClass::NumericDrift) {
    if (const auto tolerance = widest_tolerance(diagnoses))
      return "tolerance\n  tolerance: " + to_string(*tolerance);
  }
  // A wrong result that comes and goes is a race, which a retry would hide.
  const bool dangerous = diagnosis.failure_class == FailureClass::WrongResult ||
                         diagnosis.failure_class == FailureClass::GpuFault;
  if (cause.standing == Standing::Flaky) return dangerous ? "skip" : "flaky";
  return diagnosis.waiver == Waiver::Skip ? "skip" : diagnosis.waiver == Waiver::Flaky ? "flaky" : "xfail";
}

}  // namespace

std::string propose_skiplist_rule(const Cause& cause) {
  std::set<std::string> tests;
  std::set<std::string> archs;
  std::vector<const Diagnosis*> diagnoses;
  for (const Occurrence& occurrence : cause.occurrences) {
    if (occurrence.failure->test.empty()) continue;
    tests.insert(pattern_for(occurrence.failure->test));
    archs.emplace(occurrence.log->arch == nullptr ? "rocm" : occurrence.log->arch->name);
    diagnoses.push_back(&occurrence.failure->diagnosis);
  }
  const Diagnosis& diagnosis = cause.diagnosis();
  if (tests.empty() || diagnosis.waiver == Waiver::None) return {};
  if (archs.contains("rocm")) archs = {"rocm"};
  std::string text = "- tests:";
  for (const std::string& test : tests) text += (tests.size() == 1 ? " " : "\n    - ") + yaml_scalar(test);
  return text +
         fmt::format("\n  arch: [{}]\n  action: {}\n  class: {}\n  reason: {}\n",
                     join({archs.begin(), archs.end()}, ", "), action_lines(cause, diagnoses),
                     to_string(diagnosis.failure_class),
                     yaml_scalar(shorten(
                         diagnosis.evidence + (diagnosis.detail.empty() ? "" : " (" + diagnosis.detail + ")"),
                         kMaxReasonBytes)));
}

}  // namespace wavecheck::triage
