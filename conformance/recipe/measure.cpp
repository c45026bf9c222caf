#include "conformance/recipe/measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "conformance/recipe/accounting.hpp"
#include "conformance/recipe/evidence.hpp"
#include "support/text.hpp"

namespace wavecheck::recipe {
namespace {

constexpr int kGsm8kQuestions = 1319;
constexpr double kZ95 = 1.96;
/// The standard error of a median over that of a mean, for a normal distribution.
constexpr double kMedianInefficiency = 1.2533;

bool rounds_to(double value, const Figure& figure) {
  return std::abs(value - figure.value) <= 0.5 * std::pow(10.0, -figure.decimals) + 1e-12 * std::abs(value);
}

void check_claims(const Run& run, const Row& row, std::vector<Finding>& findings) {
  for (const auto& [name, claim] : run.claims) {
    const auto found = row.values.find(name);
    if (found == row.values.end()) {
      findings.push_back({"no-evidence", Severity::Error,
                          fmt::format("nothing in the evidence gives {}", name), claim.location});
      continue;
    }
    const Value& measured = found->second;
    const Figure& printed = claim;
    if (rounds_to(measured.value, printed)) continue;
    if (std::ranges::any_of(measured.alternatives, [&](double value) { return rounds_to(value, printed); })) {
      findings.push_back(
          {"rounded-evidence", Severity::Note,
           fmt::format("{} {:.{}f} fits the result file, which is too coarse to confirm its last digit", name,
                       claim.value, claim.decimals),
           claim.location});
      continue;
    }
    findings.push_back({"claim-mismatch", Severity::Error,
                        fmt::format("{} is claimed as {:.{}f}, but the evidence gives {:.{}f}", name,
                                    claim.value, claim.decimals, measured.value, claim.decimals + 2),
                        claim.location});
  }
}

/// A cookbook never ships its raw results, whereas a recipe file is expected to.
bool has_result(const Run& run, const Recipe& recipe, Row& row, std::vector<Finding>& findings) {
  if (!run.result.empty() && fs::exists(run.result)) return true;
  for (const auto& [name, claim] : run.claims) row.values[name] = {claim.value, true};
  if (recipe.cell.empty()) {
    findings.push_back({"no-evidence", Severity::Error,
                        run.result.empty()
                            ? "the run names no result file"
                            : fmt::format("the result file {} does not exist", run.result.string()),
                        run.location});
  }
  return false;
}

/// The scripts append, so the last result that fits is the run's.
template <typename Result, typename Fits>
Result choose_result(std::vector<Result> results, const Run& run, Fits fits_run,
                     std::vector<Finding>& findings) {
  const Location file{results.front().location.file};
  std::erase_if(results, [&](const Result& result) {
    return (run.line && result.location.line != *run.line) || !fits_run(result);
  });
  if (results.empty())
    throw InputError(
        file, "no result has the line, tag or workload that is asked for at " + to_string(run.location));
  if (results.size() > 1) {
    findings.push_back(
        {"appended-results", Severity::Note,
         fmt::format("{} results in the file fit; this one, the last, is used", results.size()),
         results.back().location});
  }
  return std::move(results.back());
}

Value latency_value(const Latency& latency, const SpeedResult& result, bool mean) {
  if (mean && !latency.mean)
    throw InputError(result.location,
                     "the fields 'mean_ttft_ms' and 'mean_tpot_ms' are needed for mean latencies");
  const double error =
      kZ95 * latency.deviation.value_or(0) / std::sqrt(std::max(1.0, static_cast<double>(result.completed)));
  return {mean ? *latency.mean : latency.median, false, mean ? error : error * kMedianInefficiency};
}

void add_interactivity(std::map<std::string, Value>& values) {
  const auto tpot = values.find(metric::kTpot);
  if (tpot == values.end() || tpot->second.value <= 0) return;
  const double rate = 1000 / tpot->second.value;
  values.try_emplace(metric::kInteractivity, Value{rate, tpot->second.recorded,
                                                   rate * tpot->second.sampling_error / tpot->second.value});
}

std::map<std::string, Value> speed_values(const SpeedResult& result, double gpus, bool mean) {
  std::map<std::string, Value> values{{metric::kTotalThroughput, {result.total_throughput}},
                                      {metric::kPerGpu, {result.total_throughput / gpus}},
                                      {metric::kTtft, latency_value(result.ttft_ms, result, mean)},
                                      {metric::kTpot, latency_value(result.tpot_ms, result, mean)}};
  add_interactivity(values);
  return values;
}

std::map<std::string, Value> baseline_values(const Run& run, const SpeedResult& own,
                                             std::vector<Finding>& findings) {
  const Baseline& baseline = *run.baseline;
  if (!baseline.result.empty() && fs::exists(baseline.result)) {
    const Run like_own{.location = run.location, .input_len = run.input_len, .output_len = run.output_len};
    const Run workload{
        .concurrency = own.concurrency, .input_len = own.input_len, .output_len = own.output_len};
    const SpeedResult result = choose_result(
        read_speed_results(baseline.result), like_own,
        [&](const SpeedResult& other) { return has_workload(other, workload); }, findings);
    std::ranges::move(check_accounting(result, like_own), std::back_inserter(findings));
    return speed_values(result, baseline.gpus, run.mean_latency);
  }
  findings.push_back(
      {"recorded-baseline", Severity::Note,
       fmt::format("the raw result of {} is absent, so the ratios to it are recorded, not measured anew",
                   baseline.name),
       run.location});
  std::map<std::string, Value> values;
  for (const auto& [name, figure] : baseline.recorded) values[name] = {figure.value, true};
  if (values.contains(metric::kTotalThroughput)) {
    values.try_emplace(metric::kPerGpu, Value{values[metric::kTotalThroughput].value / baseline.gpus, true});
  }
  add_interactivity(values);
  return values;
}

void add_ratios(const Run& run, const SpeedResult& own, Row& row, std::vector<Finding>& findings) {
  row.baseline = run.baseline->name;
  const std::map<std::string, Value> theirs = baseline_values(run, own, findings);
  for (const auto& [ratio, base] : {std::pair(metric::kBaselineThroughput, metric::kPerGpu),
                                    std::pair(metric::kBaselineInteractivity, metric::kInteractivity)}) {
    if (theirs.contains(base) && row.values.contains(base) && theirs.at(base).value > 0) {
      row.values[ratio] = {100 * row.values[base].value / theirs.at(base).value, theirs.at(base).recorded};
    } else if (run.claims.contains(ratio)) {
      row.values[ratio] = {.value = run.claims.at(ratio).value, .recorded = true, .is_bare_claim = true};
    }
  }
}

std::string workload_of(std::optional<int> input_len, std::optional<int> output_len) {
  return input_len && output_len ? fmt::format("{}/{}", *input_len, *output_len) : "";
}

/// The percentages of whole answers that print as this score.
std::vector<double> percentages_behind(double score, int questions) {
  std::vector<double> percentages;
  const auto lowest =
      static_cast<std::int64_t>(std::max(0.0, std::ceil((score - 0.0005) * questions - 1e-9)));
  for (std::int64_t right = lowest; right <= questions && right <= (score + 0.0005) * questions + 1e-9;
       ++right) {
    percentages.push_back(100.0 * static_cast<double>(right) / questions);
  }
  return percentages;
}

/// A score of three or more decimals may have been rounded to them; a shorter one is taken as exact.
bool fits_a_whole_count(const AccuracyResult& result, int questions) {
  const std::size_t decimals =
      result.rounded ? 3 : std::max<std::size_t>(fmt::format("{}", result.score).size(), 2) - 2;
  const double rounding = decimals < 3 ? 0 : 0.5 * std::pow(10.0, -static_cast<double>(decimals));
  const double right = result.score * questions;
  return std::abs(right - std::round(right)) <= 0.01 + rounding * questions;
}

}  // namespace

Row measure_speed(const Run& run, const Recipe& recipe, const Topology& topology,
                  std::vector<Finding>& findings) {
  Row row{.revision = run.revision,
          .concurrency = run.concurrency,
          .workload = workload_of(run.input_len, run.output_len)};
  if (!has_result(run, recipe, row, findings)) {
    add_interactivity(row.values);
    return row;
  }
  const auto fits_run = [&](const SpeedResult& result) {
    return (!run.concurrency || result.concurrency == run.concurrency) &&
           (run.tag.empty() || result.tag == run.tag);
  };
  const SpeedResult result = choose_result(read_speed_results(run.result), run, fits_run, findings);
  std::ranges::move(check_accounting(result, run), std::back_inserter(findings));
  row.server = result.server;
  row.values =
      speed_values(result, static_cast<double>(recipe.gpus.value_or(topology.gpus)), run.mean_latency);
  row.concurrency = result.concurrency;
  if (row.workload.empty()) row.workload = workload_of(result.input_len, result.output_len);
  const auto sent = requests_sent(result, run);
  row.count = fmt::format("{}/{}", result.completed, sent ? std::to_string(*sent) : "?");
  if (run.baseline) add_ratios(run, result, row, findings);
  check_claims(run, row, findings);
  return row;
}

Row measure_accuracy(const Run& run, const Recipe& recipe, std::vector<Finding>& findings) {
  Row row{.revision = run.revision};
  if (!has_result(run, recipe, row, findings)) return row;
  const AccuracyResult result = choose_result(
      read_accuracy_results(run.result), run, [](const AccuracyResult&) { return true; }, findings);
  if (run.requests && result.questions && run.requests != result.questions) {
    findings.push_back({"request-accounting", Severity::Error,
                        fmt::format("{} questions were asked, not {}", *result.questions, *run.requests),
                        result.location});
  }
  const int questions = std::max(1, result.questions.value_or(run.requests.value_or(kGsm8kQuestions)));
  if ((result.questions || run.requests) && !fits_a_whole_count(result, questions)) {
    findings.push_back(
        {"request-accounting", Severity::Warning,
         fmt::format("no whole number of right answers out of {} gives the score {}; were fewer asked, "
                     "or is it a mean?",
                     questions, result.score),
         result.location});
  }
  Value accuracy{100 * result.score, false,
                 100 * kZ95 * std::sqrt(result.score * (1 - result.score) / questions)};
  const double right = result.score * questions;
  if (result.rounded) {
    accuracy.alternatives = percentages_behind(result.score, questions);
  } else if (std::abs(right - std::round(right)) < 0.01) {
    row.count = format_figure(right, 0) + "/" + format_figure(questions, 0);
  }
  // A cookbook entry lists other evaluations beside GSM8K.
  for (const auto& [name, claim] : run.claims) row.values[name] = {claim.value, true};
  row.values[metric::kGsm8k] = accuracy;
  check_claims(run, row, findings);
  return row;
}

std::string format_figure(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  for (std::size_t end = std::min(text.find('.'), text.size()); end > 3 + sign; end -= 3)
    text.insert(end - 3, ",");
  return text;
}

}  // namespace wavecheck::recipe
