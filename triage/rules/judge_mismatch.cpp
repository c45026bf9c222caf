#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"
#include "triage/rules/judges.hpp"
#include "triage/rules/numbers.hpp"

namespace wavecheck::triage {
namespace {

constexpr double kSmallestNormalHalf = 0x1p-14;

/// What a log says about a failed comparison. Any part may be missing.
struct MismatchFigures {
  std::optional<double> share;  // of the elements, from 0 to 1
  std::optional<double> absolute;
  std::optional<double> relative;
  std::optional<double> atol;
  std::optional<double> rtol;
};

/// The first figure in the block, which may begin above the line.
std::optional<double> figure(const Pattern& pattern, const Scene& scene) {
  for (const std::string_view text : {scene.line, std::string_view(scene.after)}) {
    if (const auto found = pattern.find_all(text); !found.empty()) return number_value(found.front());
  }
  const auto found = pattern.find_all(scene.before);
  return found.empty() ? std::nullopt : std::optional(number_value(found.back()));
}

MismatchFigures read_block(const Scene& scene) {
  static const Pattern percent =
      numeric_pattern(R"((?:mismatch|delta details|errors,|differ)[^%\n]*?[ (]NUM ?%)");
  static const Pattern absolute = numeric_pattern(
      R"((?:absolute (?:difference|error)(?: among violations)?|max(?:imum)?[ _](?:abs(?:olute)?[ _])?(?:diff(?:erence)?|err(?:or)?|delta))(?: is| of| was)?[ :=(]+(?:tensor\()?NUM)");
  static const Pattern relative = numeric_pattern(
      R"((?:(?:relative (?:difference|error)(?: among violations)?|max_rel\w*)[ :=]+|\] (?:NMSE|ERR) = |match[^\n]*\. Error: |(?:^|Convolution[\w ]* |Pooling[\w ]* |Softmax[\w ]* |Norm[\w ]* )FAILED: )NUM)");
  static const Pattern atol = numeric_pattern(
      R"((?:absolute difference[^\n]*\(up to |\batol[ :=]+|(?:exceeds?|>|tolerance|threshold)[ :=]+)NUM)");
  static const Pattern rtol = numeric_pattern(R"((?:relative difference[^\n]*\(up to |\brtol[ :=]+)NUM)");
  MismatchFigures figures{figure(percent, scene), figure(absolute, scene), figure(relative, scene),
                          figure(atol, scene), figure(rtol, scene)};
  if (figures.share) *figures.share /= 100;
  return figures;
}

/// The figures of values printed side by side: two scalars, or the visible ends of two tensors.
MismatchFigures compare_printed(const std::vector<std::string_view>& left,
                                const std::vector<std::string_view>& right) {
  if (left.empty() || left.size() != right.size()) return {};
  double absolute = 0;
  double scale = 0;
  for (std::size_t i = 0; i < left.size(); ++i) {
    const double a = number_value(left[i]);
    const double b = number_value(right[i]);
    if (left[i] != right[i] && !std::isfinite(a - b)) return {.absolute = NAN};
    absolute = std::max(absolute, std::abs(a - b));
    scale = std::max({scale, std::abs(a), std::abs(b)});
  }
  return {.share = 1.0, .absolute = absolute, .relative = scale > 0 ? absolute / scale : 0};
}

MismatchFigures read_scalars(const std::string& text) {
  static const Pattern first = numeric_pattern(
      R"((?:evaluates to|Which is:|Obtained:|Difference at \d+:|Expected|Error:|assert) +NUM(?:[,\n]|\.\n| but| !=| ==))");
  static const Pattern second = numeric_pattern(R"((?:but got|expected:?|!=|==) +NUM)");
  std::vector<std::string_view> values = first.find_all(text);
  if (values.empty()) return {};
  // Both patterns find the first figure of "Expected 1.5 but got 0.5".
  std::vector<std::string_view> others = second.find_all(text);
  std::erase_if(others, [&](std::string_view other) { return other.data() == values.front().data(); });
  if (!others.empty()) values = {values.front(), others.front()};
  if (values.size() < 2) return {};
  for (std::string_view& value : values) {
    if (value.ends_with('.')) value.remove_suffix(1);  // the sentence's full stop
  }
  MismatchFigures figures = compare_printed({values[0]}, {values[1]});
  // One value that was flushed to zero is not an output of zeros.
  if (figures.absolute < kSmallestNormalHalf) figures.relative.reset();
  // Small whole numbers are counts and status codes, not results of arithmetic.
  const bool whole = parse_integer(values[0]) && parse_integer(values[1]);
  return whole && figures.relative > 1e-5 ? MismatchFigures{} : figures;
}

/// "Mismatch at 3: 0.56 != -0.68", "0.62 not close to 0.63", "expected 1.5, got 1.25"
MismatchFigures read_printed_pair(std::string_view text) {
  static const Pattern pair(
      R"(((?:mismatch at [^:\n]*:|\d\S* not close to|expected:? +-?\d+\.\d|(?:got|actual):? +-?\d+\.\d)[^\n]*))");
  static const Pattern value(R"((?:^|[\s(=:])([-+]?(?:\d+\.\d+(?:e[-+]?\d+)?|nan\b|inf\b)))");
  for (const std::string_view line : pair.find_all(text)) {
    if (const auto values = value.find_all(line); values.size() >= 2)
      return compare_printed({values[0]}, {values[1]});
  }
  return {};
}

MismatchFigures read_printed_tensors(std::string_view text) {
  static const Pattern tensor(R"((?:tensor|array)\((\[[^()]*\]))");
  static const Pattern element = numeric_pattern("NUM");
  const auto tensors = tensor.find_all(text);
  if (tensors.size() < 2) return {};
  return compare_printed(element.find_all(tensors[0]), element.find_all(tensors[1]));
}

/// Rounding moves many values a little, or a few by some steps of a coarse type. The relative error alone
/// convicts nobody, since it is huge wherever the expected value is near zero.
bool is_drift(const MismatchFigures& figures) {
  const double error = std::abs(*figures.absolute);
  const double share = figures.share.value_or(0.1);
  const double times_allowed = figures.atol > 0.0 ? error / *figures.atol : INFINITY;
  if (figures.relative && *figures.relative <= 0.05) return true;
  if (share > 0.9 && figures.relative == 1.0) return false;  // an output of zeros, however small the values
  if (error <= 1e-3) return true;
  if (share <= 0.01) return error <= 4 || times_allowed <= 50;
  if (!figures.share && !figures.atol) return error <= 0.1;
  if (share < 0.1) return error <= 0.5 || times_allowed <= 10;
  if (share < 0.8) return error <= 0.13 || times_allowed <= 4;
  return error <= 0.02 || times_allowed <= 2;
}

Judgement judge_figures(const MismatchFigures& figures) {
  if (!std::isfinite(*figures.absolute)) return {"non-finite"};
  std::string detail = fmt::format("off by up to {:.3g}", std::abs(*figures.absolute));
  if (figures.share) detail += fmt::format(", in {:.3g}% of the values", *figures.share * 100);
  if (!is_drift(figures)) return {"large-mismatch", {}, detail};
  const double atol = std::max(round_up_to_one_digit(*figures.absolute), figures.atol.value_or(0));
  return {"small-mismatch", Tolerance::close(figures.rtol.value_or(0), atol), detail};
}

/// For `assert torch.equal(a, b)` and `assert torch.allclose(a, b)`, which print no figures.
std::optional<Judgement> judge_bare_assertion(const Scene& scene) {
  static const Pattern closeness(R"(allclose|isclose)");
  static const Pattern equality(R"(torch\.equal|\.equal\(|method equal|array_equal)");
  const std::string text = fmt::format("{}\n{}\n{}", scene.source, scene.line, scene.after);
  const bool exact = equality.found_in(text);
  if (!exact && !closeness.found_in(text)) return std::nullopt;
  const MismatchFigures printed = read_printed_tensors(text);
  if (printed.absolute && (!std::isfinite(*printed.absolute) || !is_drift(printed)))
    return judge_figures(printed);
  // The printed elements are a sample, so they can suggest drift but not a tolerance.
  return Judgement{exact              ? "not-bit-identical"
                   : printed.absolute ? "small-mismatch"
                                      : "",
                   {},
                   std::string(scene.source)};
}

}  // namespace

std::optional<Judgement> judge_mismatch(const Scene& scene) {
  static const Pattern bare(R"(assert (False|tensor\(False)|False is not true)");
  static const Pattern scalar(
      R"(Scalars are|Items are|Expected equality|difference between|Difference at|within \S+ (places|delta)|Obtained:|assert \S+ ==)");
  static const Pattern not_values(R"(attribute .(shape|dtype|device)|shapes .* mismatch|location mismatch)");
  const std::string text = fmt::format("{}\n{}\n", scene.line, scene.after);
  if (not_values.found_in(text)) return std::nullopt;
  if (scalar.found_in(scene.line)) {
    const MismatchFigures figures = read_scalars(text);
    return figures.absolute ? std::optional(judge_figures(figures)) : std::nullopt;
  }
  const MismatchFigures figures = read_block(scene);
  if (figures.absolute) return judge_figures(figures);
  if (bare.found_in(scene.line)) return judge_bare_assertion(scene);
  if (figures.relative) return Judgement{*figures.relative <= 0.05 ? "small-mismatch" : "large-mismatch"};
  if (const MismatchFigures printed = read_printed_tensors(text); printed.absolute && !is_drift(printed)) {
    return judge_figures(printed);
  }
  if (const MismatchFigures pair = read_printed_pair(text); pair.absolute && !figures.share) {
    // One pair can tell the kind of error, but not a tolerance for all.
    return Judgement{judge_figures(pair).kind};
  }
  if (figures.share >= 0.5) return Judgement{"large-mismatch"};
  return Judgement{figures.share && *figures.share <= 0.01 ? "small-mismatch" : ""};
}

}  // namespace wavecheck::triage
