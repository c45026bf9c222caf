// SGLang's cookbook configs. They are JavaScript, so Node evaluates them.
#pragma once

#include <optional>
#include <vector>

#include "conformance/recipe/recipe.hpp"

namespace wavecheck::recipe {

inline constexpr double kDefaultNodeSeconds = 20;

bool is_cookbook_file(const fs::path& path);
/// "a.jsx" for "a-benchmarks.jsx"; any other path as it is.
fs::path config_of(const fs::path& path);

/// The recipe of a YAML file, or one for each cell of a config, with the figures of the benchmark file beside
/// it. Nothing if the file exports no config. Without Node, a config throws CannotJudge.
std::optional<std::vector<Recipe>> load_recipes(const fs::path& config,
                                                double timeout_seconds = kDefaultNodeSeconds);

/// Gives a cell's recorded runs the raw results that fit their workloads. A file that fits none is an
/// InputError.
void attach_results(Recipe& recipe, const fs::path& results);

}  // namespace wavecheck::recipe
