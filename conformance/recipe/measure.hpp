#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "conformance/recipe/recipe.hpp"
#include "conformance/recipe/topology.hpp"
#include "model/finding.hpp"

namespace wavecheck::recipe {

struct Value {
  double value = 0;
  /// Taken on trust, since a raw result is absent.
  bool recorded = false;
  /// Half the width of the 95% interval; 0 if one run cannot tell.
  double sampling_error = 0;
  /// The other values that the evidence allows, where it is rounded.
  std::vector<double> alternatives;
  /// The recipe's claim, with nothing behind it.
  bool is_bare_claim = false;
};

/// What a run's evidence says: a row of the results table.
struct Row {
  std::map<std::string, Value> values;  // by metric
  std::string revision;
  std::optional<int> concurrency;
  std::string workload;  // "1024/1024"
  std::string count;     // "320/320" completed, or "1,288/1,319" right
  std::string baseline;
  std::vector<Flag> server;  // the settings that it reported
};

/// Recomputes a run's figures from its result file, and holds its claims against them.
Row measure_speed(const Run& run, const Recipe& recipe, const Topology& topology,
                  std::vector<Finding>& findings);
Row measure_accuracy(const Run& run, const Recipe& recipe, std::vector<Finding>& findings);

/// 5731.3649 as "5,731.3649".
std::string format_figure(double value, int decimals);

}  // namespace wavecheck::recipe
