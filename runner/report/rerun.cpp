#include "runner/report/rerun.hpp"

#include "runner/report/summary.hpp"
#include "support/text.hpp"

namespace wavecheck {

Rerun find_rerun(const std::vector<std::string>& folders) {
  Rerun rerun;
  const std::vector<RunRecord> runs = read_result_folders(folders);
  for (const RunRecord& run : runs) {
    const Summary earlier({run}, Coverage::OwnPartition);
    std::set<std::string> ids(earlier.missing.begin(), earlier.missing.end());
    for (const Result* result : earlier.results) {
      if ((needs_attention(*result) || result->status == Status::NotRun) && !is_about_gpu(*result))
        ids.insert(result->id);
    }
    if (ids.empty()) continue;
    rerun.ids.merge(ids);
    if (!run.header.arch.empty()) rerun.archs.insert(run.header.arch);
    rerun.suites.insert(run.header.suite);
  }
  if (rerun.ids.empty()) throw InputError("no test is selected: nothing failed in " + join(folders, ", "));
  if (rerun.suites.contains("")) rerun.suites.clear();
  rerun.lacks_partitions = !Summary(runs, Coverage::AllPartitions).missing_partitions.empty();
  return rerun;
}

}  // namespace wavecheck
