#include "skiplists/audit/evidence.hpp"

#include <algorithm>
#include <functional>

namespace wavecheck {
namespace {

// Passes in a row after which an earlier failure of the same commit counts as mended by the environment.
constexpr std::size_t kPassesToOutweighFailure = 3;

}  // namespace

bool Sighting::is_waived() const { return result->status != Status::Pass || !result->rule.file.empty(); }

Evidence gather_evidence(std::span<const RunRecord> history) {
  Evidence evidence;
  for (const RunRecord& run : history) {
    for (const Result& result : run.results) {
      const Arch* arch = find_arch(result.arch);
      if (arch == nullptr) continue;
      std::vector<Sighting>& sightings = evidence[{result.id, arch}];
      const Status status = result.probe.value_or(result.status);
      if (was_executed(status)) {
        // A pass that took several attempts failed first.
        sightings.push_back({&result, &run.header,
                             (status == Status::Pass || status == Status::Xpass) && result.attempts <= 1});
      } else if (result.status == Status::Skip) {
        // It was skipped after those passes, so they say nothing about why.
        std::erase_if(sightings, [](const Sighting& earlier) { return !earlier.is_waived(); });
      }
    }
  }
  for (auto& [test, sightings] : evidence) {
    if (!std::ranges::all_of(sightings, &Sighting::is_emulated))
      std::erase_if(sightings, std::mem_fn(&Sighting::is_emulated));
  }
  std::erase_if(evidence, [](const auto& entry) { return entry.second.empty(); });
  return evidence;
}

bool passes_now(std::span<const Sighting> sightings, std::size_t runs) {
  const auto failure = std::find_if(sightings.rbegin(), sightings.rend(),
                                    [](const Sighting& sighting) { return !sighting.passed; });
  const std::size_t passes = failure - sightings.rbegin();
  if (passes == 0 || passes < runs) return false;
  if (failure == sightings.rend()) return true;
  const bool came_and_went = std::any_of(failure, sightings.rend(), [](const Sighting& sighting) {
    return sighting.passed && sighting.is_waived();
  });
  const bool code_changed = failure->run->commit != sightings.back().run->commit;
  return (code_changed && !came_and_went) || passes >= kPassesToOutweighFailure;
}

}  // namespace wavecheck
