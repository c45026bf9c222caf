#include "runner/execute/judge.hpp"

#include <fmt/core.h>

#include <map>

#include "skiplists/policy/verdict.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"
#include "triage/classify.hpp"

namespace wavecheck {
namespace {

constexpr std::size_t kLongestMessage = 400;

/// A test that hangs has often printed harmless errors before, so only causes of hangs outrank the timeout.
bool explains_hang(FailureClass cause) {
  return cause == FailureClass::GpuFault || cause == FailureClass::Collective ||
         cause == FailureClass::OutOfMemory;
}

void classify_failure(Result& result) {
  const triage::Diagnosis diagnosis = triage::classify(result.output, result.id);
  FailureClass cause = diagnosis.failure_class;
  if (result.status == Status::Timeout && !explains_hang(cause)) {
    result.failure_class = FailureClass::Timeout;
    return;
  }
  if (result.status == Status::Crash && cause == FailureClass::Unknown) cause = FailureClass::ProcessCrash;
  result.failure_class = cause;
  const std::string_view evidence = trim(diagnosis.evidence);
  // An exception that no rule knows still says more than a script's exit status.
  const bool died_of_exception = result.message.starts_with("exited with status") &&
                                 contains(result.output, "Traceback (most recent call last)");
  if (diagnosis.failure_class == FailureClass::Unknown && !died_of_exception) return;
  if (contains(result.message, evidence)) return;
  const bool repeats_message = contains(evidence, result.message);
  result.message = repeats_message
                       ? std::string(evidence)
                       : shorten(result.message, kLongestMessage / 2) + ": " + std::string(evidence);
}

/// Whether a test can print an error of this class, fall back on something else, and go on to its checks.
bool is_survivable(FailureClass cause) {
  using enum FailureClass;
  return cause != GpuFault && cause != ProcessCrash && cause != Collective && cause != NumericDrift &&
         cause != WrongResult && cause != PerfRegression;
}

/// A lone exception is often just the symptom of what a server printed. A failed comparison is not, and
/// neither is an assertion that follows an error which the test may have handled.
bool is_symptom(const RaisedFailure& failure, FailureClass its_cause, FailureClass printed_cause) {
  if (its_cause == FailureClass::WrongResult || its_cause == FailureClass::NumericDrift) return false;
  return !failure.is_assertion || !is_survivable(printed_cause);
}

FailureClass class_of_skip(const std::string& reason) {
  const bool lacks_module = contains(reason, "could not import") || contains(reason, "No module named");
  return lacks_module ? FailureClass::MissingDependency : FailureClass::Unknown;
}

FailureMode failure_mode_of(Status status) {
  if (status == Status::Timeout) return FailureMode::Timeout;
  return status == Status::Crash ? FailureMode::Crash : FailureMode::Fail;
}

FailureClass first_class_of(const Rule& rule) {
  return rule.classes.empty() ? FailureClass::Unknown : rule.classes.front();
}

}  // namespace

void classify_result(Result& result) {
  if (result.status == Status::Pass) {
    result.message.clear();
    return;
  }
  if (!result.failure_class && result.status == Status::Skip)
    result.failure_class = class_of_skip(result.message);
  if (!result.failure_class) classify_failure(result);
  result.message = shorten(replace_all(printable(trim(result.message)), "\n", " "), kLongestMessage);
}

void note_other_failures(Result& result, const std::vector<RaisedFailure>& failures) {
  if (failures.empty()) return;
  classify_result(result);
  std::map<FailureClass, std::string> evidence;
  bool all_are_symptoms = true;
  for (const RaisedFailure& failure : failures) {
    const triage::Diagnosis diagnosis = triage::classify(failure.text, result.id);
    evidence.emplace(diagnosis.failure_class, trim(diagnosis.evidence));
    all_are_symptoms =
        all_are_symptoms && is_symptom(failure, diagnosis.failure_class, *result.failure_class);
  }
  if (evidence.size() == 1 && all_are_symptoms) return;
  for (const auto& [cause, line] : evidence) {
    if (cause == result.failure_class) continue;
    result.findings.push_back(
        {std::string(kOtherFailureFinding),
         Severity::Error,
         fmt::format("it also failed as {}: {}", to_string(cause), shorten(line, kLongestMessage)),
         {},
         cause});
    result.message =
        fmt::format("{} (also {})", shorten(result.message, kLongestMessage / 2), to_string(cause));
  }
}

void apply_policy(const Decision& decision, Result& result) {
  if (decision.tolerance != nullptr) result.tolerance_rule = decision.tolerance->location;
  if (decision.action == nullptr) return;
  if (result.status == Status::Pass) {
    result.rule = decision.action->location;
    if (judge_pass(decision) != Verdict::Xpass) return;
    result.status = Status::Xpass;
    result.failure_class = first_class_of(*decision.action);
    result.message = "passed, so remove or narrow the xfail rule at " + to_string(result.rule);
  } else if (is_failure(result.status)) {
    result.rule = decision.action->location;
    const Verdict verdict =
        judge_failure(decision, failure_mode_of(result.status), *result.failure_class, result.findings);
    if (verdict == Verdict::Xfail) result.status = Status::Xfail;
    if (verdict == Verdict::Flaky) result.status = Status::Flaky;
  }
}

Result skipped_by_rule(const std::string& id, const Rule& rule) {
  return {.id = id,
          .status = Status::Skip,
          .failure_class = first_class_of(rule),
          .message = rule.reason,
          .rule = rule.location};
}

}  // namespace wavecheck
