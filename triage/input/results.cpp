#include "triage/input/results.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"
#include "triage/classify.hpp"
#include "triage/rules/numbers.hpp"

namespace wavecheck::triage {
namespace {

/// Beyond this, a count of representable values says less than an absolute error.
constexpr std::uint64_t kMostUlpToPropose = 8;

std::optional<Tolerance> smallest_passing_tolerance(const std::vector<Measurement>& measurements) {
  std::optional<std::uint64_t> ulp = 0;
  double rtol = 0;
  double atol = 0;
  for (const Measurement& measurement : measurements) {
    ulp = ulp && measurement.max_ulp ? std::optional(std::max(*ulp, *measurement.max_ulp)) : std::nullopt;
    rtol = std::max(rtol, measurement.budget.rtol);
    atol = std::max(atol, measurement.budget.kind == Tolerance::Kind::Close ? measurement.atol_needed
                                                                            : measurement.max_abs);
  }
  if (atol == 0) return std::nullopt;
  return ulp && *ulp <= kMostUlpToPropose ? Tolerance::within_ulp(*ulp)
                                          : Tolerance::close(rtol, round_up_to_one_digit(atol));
}

std::string_view kind_of(const Finding& finding) {
  if (finding.id != "mismatch") return finding.id;
  return class_of(finding) == FailureClass::NumericDrift ? "small-mismatch" : "large-mismatch";
}

Diagnosis diagnose_result(const Result& result, const RuleSet& rules) {
  if (result.status == Status::Xpass) return diagnosis_from(*rules.find("unexpected-pass"), result.message);
  const FailureClass recorded = result.failure_class.value_or(FailureClass::Unknown);
  for (const Finding& finding : result.findings) {
    const Rule* rule = rules.find(kind_of(finding));
    if (finding.severity != Severity::Error || rule == nullptr || rule->failure_class != recorded) continue;
    Diagnosis diagnosis = diagnosis_from(*rule, finding.message);
    diagnosis.traceback = {finding.location.file};
    diagnosis.gist = finding.location.file;
    return diagnosis;
  }
  return classify_within(recorded, result.output, result.message, result.id, rules);
}

Failure failure_of(const Result& result, const RuleSet& rules) {
  Failure failure{result.id, diagnose_result(result, rules)};
  relocate(failure.diagnosis, 0);
  if (failure.diagnosis.waiver == Waiver::Tolerance) {
    if (const auto tolerance = smallest_passing_tolerance(result.measurements))
      failure.diagnosis.tolerance = tolerance;
  }
  return failure;
}

}  // namespace

LogReport read_results(RunRecord record, const RuleSet& rules) {
  LogReport report{record.file.string(), find_arch(record.header.arch)};
  report.run = std::make_shared<const RunRecord>(std::move(record));
  const RunRecord& run = *report.run;
  std::size_t unjudged = 0;
  for (const Result& result : run.results) {
    if (fails_run(result.status)) report.failures.push_back(failure_of(result, rules));
    if (result.status == Status::Flaky) report.retried.push_back(failure_of(result, rules));
    if (result.status == Status::Pass || result.status == Status::Flaky) report.passed.add_pass(result.id);
    if (result.status == Status::Error) ++unjudged;
    if (result.started > 0)
      report.ended = std::max(report.ended.value_or(0), result.started + result.seconds);
  }
  if (run.header.started > 0) report.started = run.header.started;
  const std::set<std::string> finished = run.finished_tests();
  const auto unfinished = std::ranges::count_if(
      run.header.tests, [&](const std::string& test) { return !finished.contains(test); });
  if (run.lacks_header) report.gaps.emplace_back("the results lack their plan, so tests may be missing");
  if (run.header.partitions == 1 && unjudged == 0 && unfinished == 0 &&
      std::ranges::none_of(run.results, was_executed, &Result::status))
    report.gaps.emplace_back("no test ran");
  if (unjudged > 0) report.gaps.push_back(fmt::format("{} could not be judged", counted(unjudged, "test")));
  if (unfinished > 0)
    report.gaps.push_back(fmt::format("{} did not run to the end", counted(unfinished, "test")));
  put_main_failure_first(report.failures);
  return report;
}

}  // namespace wavecheck::triage
