// What a step of a GitHub workflow takes from the job and workflow around it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/yaml.hpp"

namespace wavecheck::lint {

using Words = std::vector<std::string>;

/// None unless `map` is a map with that key.
std::optional<YamlNode> child_of(const std::optional<YamlNode>& map, std::string_view key);

/// A step with the job and workflow around it, any of which may be absent.
struct StepContext {
  Location location;
  std::string job_name;
  std::optional<YamlNode> workflow, job, step;

  /// Every value that a word can take through the matrix and `env:`. Empty if one is only known at run time.
  Words values(const std::string& word, int depth = 0) const;
  Words lookup(std::string_view name) const;
  Words matrix_values(std::string_view path) const;
  /// 0 if unknown.
  double limit_minutes() const;
};

}  // namespace wavecheck::lint
