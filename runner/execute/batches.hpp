#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "runner/execute/settings.hpp"

namespace wavecheck {

/// Tests that share one process.
using Batch = std::vector<const Test*>;
using TestPredicate = std::function<bool(const Test&)>;

/// Python files and commands tend to take a fixed port or every GPU, so they run alone unless they say how
/// many GPUs they need or --jobs is given.
bool runs_alone(const Test& test, const RunSettings& settings);

/// Groups tests into batches, in the order in which they start. With several workers, batches get shorter as
/// the work runs out, so that few processes start and yet all workers end together.
/// GoogleTest cases that a rule lets fail stay apart, or their status 1 would hide the program's own.
std::vector<Batch> make_batches(std::vector<const Test*> tests, const TestPredicate& may_fail,
                                const RunSettings& settings, int workers);

/// Sorting by this shuffles. Two ids keep their order under a seed whatever else is selected, which `order`
/// needs.
std::string shuffle_key(std::uint64_t seed, std::string_view id);

}  // namespace wavecheck
