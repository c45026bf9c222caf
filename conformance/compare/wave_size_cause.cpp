// What a kernel written for warps of 32 leaves in its output when it runs in waves of 64.
#include <algorithm>
#include <cmath>

#include "conformance/compare/causes.hpp"
#include "conformance/compare/element_rule.hpp"

namespace wavecheck {
namespace {

constexpr std::size_t kWarp = 32;
constexpr std::size_t kWave = 64;

bool nearly_equal(double a, double b, double size, DType dtype) {
  return std::fabs(a - b) <= rounding_allowance(dtype) * epsilon(dtype) * size;
}

/// Whether each upper half is off by one amount, as after a broadcast from the wrong lane.
bool upper_halves_are_uniform(const MismatchedPair& pair) {
  const auto error = [&](std::size_t i) { return pair.actual.value(i) - pair.expected.value(i); };
  const double size = pair.comparison.extent.scale + pair.comparison.extent.max_abs;
  for (std::size_t i = 0, count = pair.actual.size(); i < count; ++i) {
    if (i % kWave > kWarp && !nearly_equal(error(i), error(i - 1), size, pair.actual.dtype())) return false;
  }
  return true;
}

Evidence upper_half_evidence(const MismatchedPair& pair) {
  const std::size_t count = pair.actual.size();
  if (count < kWave || pair.comparison.mismatches * 4 < count) return std::nullopt;
  const ElementRule rule(pair.actual.dtype(), pair.expected.dtype(), pair.comparison.tolerance);
  for (std::size_t i = 0; i < count; ++i) {
    if (i % kWave < kWarp && !rule.judge(pair.actual.bits(i), pair.expected.bits(i)).passes)
      return std::nullopt;
  }
  // The second half of a row goes wrong for many reasons, such as a mistake in RoPE.
  if ((count < 2 * kWave || row_width(pair.actual) == kWave) && !upper_halves_are_uniform(pair))
    return std::nullopt;
  return "of every 64 elements the first 32 are right and only the last 32 are wrong, as when a shuffle "
         "written for warps of 32 runs in waves of 64";
}

/// A warp's result fills `stride` elements: one, or one for each lane.
bool sums_two_warps(const MismatchedPair& pair, std::size_t stride) {
  std::size_t witnesses = 0;
  for (std::size_t i = 0; i + stride < pair.actual.size(); i += 2 * stride) {
    const double low = pair.expected.value(i);
    const double high = pair.expected.value(i + stride);
    if (!nearly_equal(pair.actual.value(i), low + high, pair.comparison.extent.scale, pair.actual.dtype()))
      return false;
    witnesses += nearly_equal(high, 0, 4 * pair.comparison.extent.scale, pair.actual.dtype()) ? 0 : 1;
    // A reduction leaves the same value in every lane; a rotation of pairs does not.
    if (!nearly_equal(pair.actual.value(i + stride), pair.actual.value(i), pair.comparison.extent.scale,
                      pair.actual.dtype()))
      return false;
  }
  return witnesses >= 4;
}

}  // namespace

Evidence wave_size_evidence(const MismatchedPair& pair) {
  if (pair.hints.wave_size != kWave) return std::nullopt;
  if (sums_two_warps(pair, 1) || sums_two_warps(pair, kWarp)) {
    return "each result is the sum of two neighbouring results of the reference, as when a reduction meant "
           "for a warp of 32 spans a wave of 64";
  }
  return upper_half_evidence(pair);
}

}  // namespace wavecheck
