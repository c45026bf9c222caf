// What a project's GitHub workflows and CI scripts run on AMD.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/finding.hpp"
#include "registry/facts/facts.hpp"

namespace wavecheck::lint {

/// A command that runs one AMD suite of the registry.
struct SuiteRun {
  Location location;  // of the step
  std::string job;
  std::string suite;            // a glob
  std::optional<bool> nightly;  // unset if it takes both kinds
  int partitions = 1;           // 0 if only known when the job runs
  std::set<int> started;        // the partitions that the job's matrix starts; empty if unknown
  double limit_minutes = 0;     // 0 if unknown
  /// `wavecheck run --suite` needs no --nightly for a suite that has only nightly tests.
  bool takes_nightly_suite = false;
};

/// A `-k` with a `not`, `--deselect` or tolerance variable in an AMD job.
struct WorkflowWaiver {
  Location location;
  SkipAction action = SkipAction::Skip;
  std::string job;
  std::string code;
};

struct Workflows {
  std::vector<SuiteRun> runs;
  /// The words of each file in which a suite's name is only known when the job runs. Any may be that name.
  std::set<std::string> possible_suites;
  /// Python files that AMD jobs hand to pytest or Python, as written, without any leading `./`.
  std::vector<std::string> tests;
  std::vector<WorkflowWaiver> waivers;
  std::vector<Finding> faults;
  bool dispatches_registry = false;  // for any backend

  bool runs_file(std::string_view path) const;
  void add(const Workflows& other);
};

/// Reads a workflow, a composite action or, by its extension, a shell script.
Workflows read_workflow(const std::string& path, const std::string& text, const Config& config);
/// The waivers in one command line that runs tests on AMD, without locations.
std::vector<WorkflowWaiver> read_command_waivers(const std::string& command, const Config& config);

}  // namespace wavecheck::lint
