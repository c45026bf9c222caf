#pragma once

#include <vector>

#include "conformance/recipe/evidence.hpp"
#include "conformance/recipe/recipe.hpp"
#include "model/finding.hpp"

namespace wavecheck::recipe {

/// Checks that every request completed, without an error and with the stated token counts, and that the
/// file's rates and latencies follow from its own counts and details.
std::vector<Finding> check_accounting(const SpeedResult& result, const Run& run);

/// How many requests were sent, if the recipe or the file's details say.
std::optional<std::int64_t> requests_sent(const SpeedResult& result, const Run& run);

/// Whether the result has the run's concurrency, and its token counts where both state them.
bool has_workload(const SpeedResult& result, const Run& run);

}  // namespace wavecheck::recipe
