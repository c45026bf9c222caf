// Finds mistyped ids and globs. Those that reach into a Python file can be judged only once it has run.
#pragma once

#include <string>
#include <vector>

#include "model/result_folder.hpp"
#include "registry/select.hpp"
#include "runner/execute/events.hpp"

namespace wavecheck {

/// Warns of each --exclude that matches no test, and returns those that may yet match a Python case.
std::vector<IdFilter> check_exclusions(const Manifest& manifest, const Selection& selection);

/// Follows what check_exclusions() left open through a run.
class ExclusionWatch : public RunObserver {
 public:
  explicit ExclusionWatch(std::vector<IdFilter> open) : unused_(std::move(open)) {}

  void left_out(const std::string& id) override;
  /// For a run that went through all of its partition.
  void warn_of_unused(const RunHeader& run) const;

 private:
  std::vector<IdFilter> unused_;  // each of one pattern
};

/// Throws an InputError if a case was asked for that a finished partition should have had, and did not.
void require_named_cases(const IdFilter& wanted, const RunRecord& run);

}  // namespace wavecheck
