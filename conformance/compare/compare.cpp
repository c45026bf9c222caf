#include "conformance/compare/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "conformance/compare/element_rule.hpp"
#include "conformance/compare/screen.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr std::size_t kWorstShown = 5;
constexpr std::size_t kMapRows = 32;
constexpr std::size_t kMapColumns = 64;
constexpr std::size_t kElementsPerScreen = 1 << 14;
constexpr std::size_t kElementsPerTask = 1 << 20;

void keep_if_among_worst(std::vector<Mismatch>& worst, const Mismatch& candidate) {
  const auto worse = [](const Mismatch& a, const Mismatch& b) {
    return a.badness != b.badness ? a.badness > b.badness : a.index < b.index;
  };
  if (worst.size() == kWorstShown && !worse(candidate, worst.back())) return;
  worst.insert(std::ranges::upper_bound(worst, candidate, worse), candidate);
  if (worst.size() > kWorstShown) worst.pop_back();
}

/// What one thread has seen of a pair of tensors.
class Tally {
 public:
  Tally(const Tensor& actual, const Tensor& expected, const ElementRule& rule)
      : actual_(actual), expected_(expected), rule_(rule), width_(row_width(actual)) {}

  void scan(std::size_t begin, std::size_t end) {
    for (; begin < end; begin += kElementsPerScreen) {
      undecided_.clear();
      screen_elements(rule_, actual_, expected_, begin, std::min(end, begin + kElementsPerScreen),
                      seen_.extent, undecided_);
      for (const std::size_t index : undecided_) judge(index);
    }
  }

  void add_to(Comparison& total) const {
    total.extent.merge(seen_.extent);
    total.any_nan |= seen_.any_nan;
    if (seen_.mismatches == 0) return;
    total.region.merge(seen_.region);
    total.mismatches += seen_.mismatches;
    total.non_finite_mismatches += seen_.non_finite_mismatches;
    for (const Mismatch& mismatch : seen_.worst) keep_if_among_worst(total.worst, mismatch);
    if (total.map.counts.empty()) {
      total.map = seen_.map;
    } else {
      std::ranges::transform(total.map.counts, seen_.map.counts, total.map.counts.begin(), std::plus{});
    }
  }

 private:
  void judge(std::size_t index) {
    const ElementError error = rule_.judge(actual_.bits(index), expected_.bits(index));
    const double size = error.finite ? std::fabs(expected_.value(index)) : 0;
    seen_.extent.merge(
        {error.abs, size > 0 ? error.abs / size : 0, error.ulp, error.budget_used, error.atol_needed, size});
    seen_.any_nan |= !error.finite && std::isnan(actual_.value(index));
    if (error.passes) return;
    seen_.region.add(index, width_);
    ++seen_.mismatches;
    seen_.non_finite_mismatches += error.finite ? 0 : 1;
    const bool by_ulp = rule_.tolerance().kind == Tolerance::Kind::Ulp;
    const double badness = by_ulp ? static_cast<double>(error.ulp) : error.atol_needed;
    keep_if_among_worst(seen_.worst, {index, error.finite ? badness : INFINITY});
    count_on_map(index);
  }

  void count_on_map(std::size_t index) {
    MismatchMap& map = seen_.map;
    if (map.counts.empty()) {
      height_ = actual_.size() / width_;
      map = {height_, width_, std::min(height_, kMapRows), std::min(width_, kMapColumns)};
      map.counts.resize(map.rows * map.columns);
    }
    ++map.counts[index / width_ * map.rows / height_ * map.columns + index % width_ * map.columns / width_];
  }

  const Tensor& actual_;
  const Tensor& expected_;
  const ElementRule& rule_;
  std::size_t width_;
  std::size_t height_ = 0;
  Comparison seen_;
  std::vector<std::size_t> undecided_;
};

/// The least number of three digits that is still at least `needed` once the rule has rounded it.
double presentable_atol(const ElementRule& rule, double needed) {
  const double step = std::pow(10.0, std::floor(std::log10(needed)) - 2);
  if (!std::isnormal(step)) return needed;
  for (int digits = static_cast<int>(needed / step); digits < 2000; ++digits) {
    const double atol = parse_number(fmt::format("{:.3g}", digits * step)).value_or(needed);
    if (rule.round(atol) >= needed) return atol;
  }
  return needed;
}

std::vector<Tolerance> smallest_passing_tolerances(const Comparison& comparison, const ElementRule& rule) {
  // Only `exact` accepts a NaN, so one that matched rules every other tolerance out.
  if (comparison.passed() || comparison.non_finite_mismatches > 0 || comparison.any_nan) return {};
  std::vector<Tolerance> tolerances = {Tolerance::within_ulp(comparison.extent.max_ulp)};
  const double needed = comparison.extent.atol_needed;
  if (std::isfinite(rule.round(comparison.extent.max_abs))) {
    tolerances.push_back(
        Tolerance::close(rule.tolerance().rtol, needed > 0 ? presentable_atol(rule, needed) : 0));
  }
  return tolerances;
}

Comparison compare_elements(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance,
                            bool dtypes_fit) {
  Comparison comparison{.tolerance = tolerance, .elements = expected.size()};
  if (!dtypes_fit || actual.shape() != expected.shape()) {
    comparison.incompatibility =
        fmt::format("it is {}, but the reference is {}", actual.describe(), expected.describe());
    comparison.mismatches = comparison.elements;
    comparison.extent.budget_used = INFINITY;
    return comparison;
  }
  const ElementRule rule(actual.dtype(), expected.dtype(), tolerance);
  const std::size_t tasks = (actual.size() + kElementsPerTask - 1) / kElementsPerTask;
  const unsigned threads = tasks > 1 ? available_threads() : 1;
  std::vector<Tally> tallies(threads, Tally(actual, expected, rule));
  const auto scan = [&](std::size_t task, unsigned thread) {
    tallies[thread].scan(task * kElementsPerTask, std::min(actual.size(), (task + 1) * kElementsPerTask));
  };
  parallel_for(tasks, scan, threads);
  for (const Tally& tally : tallies) tally.add_to(comparison);
  comparison.smallest_passing = smallest_passing_tolerances(comparison, rule);
  return comparison;
}

}  // namespace

void ErrorExtent::merge(const ErrorExtent& other) {
  max_abs = std::max(max_abs, other.max_abs);
  max_rel = std::max(max_rel, other.max_rel);
  max_ulp = std::max(max_ulp, other.max_ulp);
  budget_used = std::max(budget_used, other.budget_used);
  atol_needed = std::max(atol_needed, other.atol_needed);
  scale = std::max(scale, other.scale);
}

std::size_t row_width(const Tensor& tensor) { return tensor.shape().empty() ? 1 : tensor.shape().back(); }

void Region::add(std::size_t index, std::size_t width) {
  merge({index / width, index / width, index % width, index % width});
}

void Region::merge(const Region& other) {
  first_row = std::min(first_row, other.first_row);
  last_row = std::max(last_row, other.last_row);
  first_column = std::min(first_column, other.first_column);
  last_column = std::max(last_column, other.last_column);
}

std::string describe_region(const Region& region, const Tensor& tensor) {
  const std::size_t width = row_width(tensor);
  if (region.first_row == region.last_row && region.first_column == region.last_column) {
    return "at " + format_shape(tensor.coordinates(region.first_row * width + region.first_column));
  }
  std::vector<std::string> ranges;
  const auto add = [&](std::string_view what, std::size_t first, std::size_t last, std::size_t size) {
    if (last - first + 1 == size) return;
    ranges.push_back(first == last ? fmt::format("{} {}", what, first)
                                   : fmt::format("{}s {} to {}", what, first, last));
  };
  add("row", region.first_row, region.last_row, tensor.size() / width);
  add(tensor.shape().size() > 1 ? "column" : "element", region.first_column, region.last_column, width);
  return ranges.empty() ? "all over the tensor" : "within " + join(ranges, ", ");
}

Comparison compare(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance) {
  return compare_elements(actual, expected, tolerance, actual.dtype() == expected.dtype());
}

Comparison compare_with_model(const Tensor& actual, const Tensor& model, const Tolerance& tolerance) {
  return compare_elements(actual, model, tolerance,
                          model.dtype() == DType::F64 || model.dtype() == actual.dtype());
}

bool accepts_scaled(DType dtype, const Tensor& expected, const Tolerance& tolerance, double factor) {
  const ElementRule rule(dtype, expected.dtype(), tolerance);
  bool any_signal = false;
  for (std::size_t i = 0, count = expected.size(); i < count; ++i) {
    const double value = expected.value(i);
    if (!rule.judge(encode(dtype, factor == 0 ? 0 : value * factor), expected.bits(i)).passes) return false;
    any_signal |= value != 0 && std::isfinite(value);
  }
  return any_signal;
}

std::string describe_element(const Tensor& tensor, std::size_t index) {
  const DTypeInfo& type = info(tensor.dtype());
  const std::uint64_t bits = tensor.bits(index);
  std::string value = type.bits == 64 ? fmt::format("{}", tensor.value(index))
                                      : fmt::format("{}", static_cast<float>(tensor.value(index)));
  if (type.kind != DTypeInfo::Kind::Float) {
    const bool negative = tensor.value(index) < 0;
    value = fmt::format("{}{}", negative ? "-" : "", ulp_distance(type.dtype, bits, 0));
  }
  return fmt::format("{} (0x{:0{}x})", value, bits, type.bits / 4);
}

std::string describe_mismatch(const Comparison& comparison, const Tensor& actual, const Tensor& expected) {
  if (!comparison.incompatibility.empty()) return comparison.incompatibility;
  const ElementRule rule(actual.dtype(), expected.dtype(), comparison.tolerance);
  std::string text = fmt::format(
      "{} of {} elements ({:.3g}%) of {} differ under {}", comparison.mismatches, comparison.elements,
      100.0 * static_cast<double>(comparison.mismatches) / static_cast<double>(comparison.elements),
      actual.describe(), to_string(comparison.tolerance));
  if (comparison.tolerance != rule.tolerance()) text += " " + to_string(rule.tolerance());
  for (const Mismatch& mismatch : comparison.worst) {
    const std::size_t index = mismatch.index;
    text += fmt::format("\n  at {}: {}, expected {}", format_shape(actual.coordinates(index)),
                        describe_element(actual, index), describe_element(expected, index));
    const ElementError error = rule.judge(actual.bits(index), expected.bits(index));
    if (error.finite) text += fmt::format(", off by {:.3g} ({} ULP)", error.abs, error.ulp);
  }
  if (comparison.smallest_passing.empty())
    return text + "\n  no tolerance would pass: a NaN or an infinity is involved";
  std::vector<std::string> options(comparison.smallest_passing.size());
  std::ranges::transform(comparison.smallest_passing, options.begin(),
                         [](const Tolerance& option) { return to_string(option); });
  return text + "\n  smallest tolerance that would pass: " + join(options, " or ");
}

}  // namespace wavecheck
