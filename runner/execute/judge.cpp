#include "runner/execute/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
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

/// Whether a test can print an error of this class, fall back on something else, and go on to its checks.
bool is_survivable(FailureClass cause) {
  using enum FailureClass;
  return cause != GpuFault && cause != ProcessCrash && cause != Collective && cause != NumericDrift &&
         cause != WrongResult && cause != PerfRegression;
}

bool is_comparison(FailureClass cause) {
  return cause == FailureClass::WrongResult || cause == FailureClass::NumericDrift;
}

void add_other_failure(Result& result, FailureClass cause, std::string_view evidence) {
  if (cause == result.failure_class ||
      std::ranges::count(result.findings, cause, &Finding::failure_class) > 0)
    return;
  result.findings.push_back(
      {std::string(kOtherFailureFinding),
       Severity::Error,
       fmt::format("it also failed as {}: {}", to_string(cause), shorten(trim(evidence), kLongestMessage)),
       {},
       cause});
  result.message =
      fmt::format("{} (also {})", shorten(result.message, kLongestMessage / 2), to_string(cause));
}

/// A test that went on to compare values had got over the error that gave it its class.
void note_later_comparison(Result& result, std::string_view evidence) {
  const std::size_t last_seen = result.output.rfind(evidence);
  if (!is_survivable(*result.failure_class) || evidence.empty() || last_seen == std::string::npos) return;
  const triage::Diagnosis later =
      triage::classify(std::string_view(result.output).substr(last_seen + evidence.size()), result.id);
  if (is_comparison(later.failure_class)) add_other_failure(result, later.failure_class, later.evidence);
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
  if (!contains(result.message, evidence)) {
    result.message = contains(evidence, result.message)
                         ? std::string(evidence)
                         : shorten(result.message, kLongestMessage / 2) + ": " + std::string(evidence);
  }
  note_later_comparison(result, evidence);
}

/// A lone exception is often just the symptom of what a server printed. A failed comparison is not, and
/// neither is an assertion that follows an error which the test may have handled.
bool is_symptom(const RaisedFailure& failure, FailureClass its_cause, FailureClass printed_cause) {
  return !is_comparison(its_cause) && (!failure.is_assertion || !is_survivable(printed_cause));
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
  for (const auto& [cause, line] : evidence) add_other_failure(result, cause, line);
}

void note_failures_before_end(Result& result, const std::vector<RaisedFailure>& failures) {
  if (failures.empty()) return;
  classify_result(result);
  std::string text;
  for (const RaisedFailure& failure : failures) {
    const triage::Diagnosis diagnosis = triage::classify(failure.text, result.id);
    add_other_failure(result, diagnosis.failure_class, diagnosis.evidence);
    if (!contains(result.output, failure.text)) text += failure.text;
  }
  result.output.insert(0, text);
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
