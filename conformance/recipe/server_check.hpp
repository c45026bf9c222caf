#pragma once

#include <vector>

#include "conformance/recipe/flag_table.hpp"
#include "conformance/recipe/topology.hpp"

namespace wavecheck::recipe {

/// Holds the settings that a benchmark's server reported against the recipe's command, whose `flags` have
/// their main names.
std::vector<Finding> check_server(const std::vector<Flag>& settings, const std::vector<Flag>& flags,
                                  const Recipe& recipe, const FlagTable& table);

}  // namespace wavecheck::recipe
