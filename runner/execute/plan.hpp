#pragma once

#include <string>
#include <vector>

#include "model/result_folder.hpp"
#include "registry/partition.hpp"
#include "runner/execute/settings.hpp"

namespace wavecheck {

/// The selected tests and what each is expected to cost. One that will be skipped costs nothing, but is dealt
/// out like the others so that its skip is reported once.
class Workload {
 public:
  /// `history` names result folders whose times replace the estimates.
  Workload(const Project& project, const Selection& selection, const std::vector<std::string>& history);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  const std::vector<Test>& tests() const { return tests_; }
  /// In the order of tests().
  const std::vector<WorkItem>& items() const { return items_; }

 private:
  std::vector<Test> tests_;
  std::vector<WorkItem> items_;
};

/// Fills in the header's plan. Its digest is the same on every machine that splits the same tests in the same
/// way, and runs them with the same arguments, variables and rules.
void describe_plan(const std::vector<Test>& tests, const Split& split, int partition, RunHeader& header,
                   const Selection& selection = {}, const Policy& policy = {});

}  // namespace wavecheck
