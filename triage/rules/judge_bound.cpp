#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "support/text.hpp"
#include "triage/rules/judges.hpp"
#include "triage/rules/numbers.hpp"

namespace wavecheck::triage {
namespace {

enum class Metric { Speed, Score, Error };

/// The bound was missed, so which of the two figures is the bound follows from the metric.
struct MissedBound {
  double low;
  double high;
  bool whole;  // both are integers
};

constexpr double kCollapsedScore = 0.2;

std::vector<std::string_view> figures_in(std::string_view text) {
  static const Pattern slack =
      numeric_pattern(R"((?:[+-] |[ar]?tol(?:erance)?[ =:]+|device=.cuda:|top-?|\btp[ =]|\bline )NUM)");
  static const Pattern standalone = numeric_pattern(R"((?:^|[\s(=:<>\[|])NUM)");
  const std::vector<std::string_view> excluded = slack.find_all(text);
  std::vector<std::string_view> figures = standalone.find_all(text);
  std::erase_if(figures, [&](std::string_view figure) {
    return std::ranges::any_of(excluded,
                               [&](std::string_view other) { return other.data() == figure.data(); });
  });
  // Among three or more, whole numbers are usually a batch size or a count.
  const auto is_whole = [](std::string_view figure) { return parse_integer(figure).has_value(); };
  if (std::ssize(figures) - std::ranges::count_if(figures, is_whole) >= 2) std::erase_if(figures, is_whole);
  return figures;
}

std::vector<std::string_view> reported_scores(std::string_view text) {
  static const Pattern score(
      R"((?:\|\s*(?:exact_match|acc|acc_norm)\s*\|[^\d\n]*|(?:accuracy|score)\W{1,3})([01]\.\d+))");
  return score.find_all(text);
}

std::optional<MissedBound> read_bound(const Scene& scene) {
  const std::size_t actual = scene.line.find(", actual: ");
  std::vector<std::string_view> figures =
      figures_in(scene.line.substr(actual == std::string_view::npos ? 0 : actual));
  // A tolerance is usually slack on another bound, but in "0.013 exceeds tolerance 0.01" it is the bound.
  static const Pattern missed_tolerance =
      numeric_pattern(R"((?:exceeds?|below|above|>) (?:the )?[ar]?tol(?:erance)?[ =:]+NUM)");
  if (figures.size() == 1)
    std::ranges::copy(missed_tolerance.find_all(scene.line), std::back_inserter(figures));
  if (figures.size() == 1) {
    if (const auto scores = reported_scores(scene.before); !scores.empty()) figures.push_back(scores.back());
  }
  if (figures.size() < 2) return std::nullopt;
  const double a = number_value(figures[0]);
  const double b = number_value(figures[1]);
  if (!std::isfinite(a - b)) return MissedBound{NAN, NAN, false};
  return MissedBound{std::min(a, b), std::max(a, b), parse_integer(figures[0]) && parse_integer(figures[1])};
}

std::optional<Metric> metric_named_in(std::string_view text, const MissedBound& bound) {
  static const Pattern speed(
      R"(latenc|throughput|ttft|tpot|(\b|_)(itl|[qt]ps|ms|us|perf|time|speed(up)?)(\b|_)|tok(en)?s?(/|_per_)s|bandwidth|prefill|slower|too slow|took \d|flops|elapsed|duration|performance|bench_(serving|one|offline))");
  static const Pattern score(
      R"(accura|gsm8k|mmlu|mmmu|gpqa|mgsm|humaneval|score|exact_match|(\b|_)(acc|ssim|psnr|rouge)(\b|_)|(\b|_)cos(ine)?(\b|_sim)|similarity|accept|recall|perplexity)");
  // Attention tests allow a multiple of the reference's own error: "assert 3.9 <= (2 * 0.002)".
  static const Pattern error(
      R"(diff(erence|s)?(\b|_)|(\b|_)(err|errors?|rmse?|mse|kl|[ar]?tol(erance)?|delta)(\b|_)|\.abs\(\)|<= \(+\d \* \d)");
  const bool names_speed = speed.found_in(text);
  if (bound.high <= 1 && error.found_in(text) && bound.low < 0.5 && !score.found_in(text))
    return Metric::Error;
  if (score.found_in(text) && bound.high <= (names_speed ? 1 : 100)) return Metric::Score;
  if (names_speed) return Metric::Speed;
  return error.found_in(text) ? std::optional(Metric::Error) : std::nullopt;
}

/// The nearest text that names a metric decides.
std::optional<Metric> find_metric(const Scene& scene, const MissedBound& bound) {
  const std::string_view next_line = std::string_view(scene.after).substr(0, scene.after.find('\n'));
  // The "error:" in front of a message names no metric.
  static const Pattern tag(R"(^(\S*(error|exception)( \w+)?: |.*?: error: )?)");
  const std::string_view message = scene.line.substr(tag.find(scene.line).value_or(Pattern::Match{}).size);
  for (const std::string_view text : {message, scene.source, next_line}) {
    const auto metric = metric_named_in(text, bound);
    if (metric && (!bound.whole || metric != Metric::Error)) return metric;
  }
  if (bound.whole) return std::nullopt;
  for (const std::string_view text :
       {scene.line, scene.test, scene.innermost_file, std::string_view(scene.before)}) {
    if (const auto metric = metric_named_in(text, bound)) return metric;
  }
  if (bound.high > 1) return std::nullopt;
  return contains(scene.line, "not less") || contains(scene.line, " <") ? Metric::Error : Metric::Score;
}

}  // namespace

std::optional<Judgement> judge_bound(const Scene& scene) {
  const auto bound = read_bound(scene);
  if (!bound) return std::nullopt;
  if (std::isnan(bound->low)) return Judgement{"non-finite"};
  const auto metric = find_metric(scene, *bound);
  if (!metric) return bound->whole ? std::nullopt : std::optional(Judgement{});
  if (metric == Metric::Speed) return Judgement{"speed-gate"};
  if (metric == Metric::Score) {
    return Judgement{bound->low >= 0.85 * bound->high ? "accuracy-gate" : "accuracy-collapse"};
  }
  return Judgement{bound->high <= std::max(0.02, 5 * bound->low) ? "small-mismatch" : "large-mismatch"};
}

std::optional<Judgement> judge_score(const Scene& scene) {
  const auto scores = reported_scores(scene.line);
  if (scores.empty() || number_value(scores.front()) >= kCollapsedScore) return std::nullopt;
  return Judgement{};
}

}  // namespace wavecheck::triage
