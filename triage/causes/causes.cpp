#include "triage/causes/causes.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <unordered_map>

#include "triage/causes/baseline.hpp"

namespace wavecheck::triage {
namespace {

bool is_knock_on(const Cause& cause) { return cause.diagnosis().kind == kNockOnKind; }

/// Jobs that only report another's failure join it, where there is no doubt which that is.
void fold_knock_ons(std::vector<Cause>& causes) {
  const auto knock_on = std::ranges::find_if(causes, is_knock_on);
  if (knock_on == causes.end()) return;
  std::vector<Cause*> roots;
  for (Cause& cause : causes) {
    if (!is_knock_on(cause) && !std::ranges::all_of(cause.occurrences, &Occurrence::passed_on_retry))
      roots.push_back(&cause);
  }
  if (roots.size() != 1) return;
  Cause& root = *roots.front();
  for (Occurrence occurrence : knock_on->occurrences) {
    occurrence.standing = root.occurrences.front().standing;
    root.occurrences.push_back(occurrence);
  }
  causes.erase(knock_on);
}

}  // namespace

std::string_view to_string(Standing standing) {
  constexpr std::array<std::string_view, 4> kNames{"new", "failing", "already-failing", "flaky"};
  return kNames[static_cast<std::size_t>(standing)];
}

Triage find_causes(const std::vector<LogReport>& logs, const std::vector<LogReport>& baseline_logs) {
  const Baseline baseline(baseline_logs);
  Triage triage{&logs, {}, baseline.fixed_in(logs), !baseline_logs.empty()};
  std::unordered_map<std::string, std::size_t> index_of;
  const auto add = [&](const Occurrence& occurrence) {
    const auto [entry, is_new] =
        index_of.try_emplace(signature_of(*occurrence.failure), triage.causes.size());
    if (is_new) triage.causes.push_back({entry->first});
    triage.causes[entry->second].occurrences.push_back(occurrence);
  };
  for (const LogReport& log : logs) {
    for (const Failure& failure : log.failures) add({&log, &failure, baseline.standing_of(failure, log)});
    for (const Failure& failure : log.retried) add({&log, &failure, Standing::Flaky, true});
  }
  fold_knock_ons(triage.causes);
  for (Cause& cause : triage.causes) {
    std::ranges::stable_sort(cause.occurrences, {}, &Occurrence::standing);
    cause.standing = cause.occurrences.front().standing;
  }
  std::ranges::stable_sort(triage.causes, {}, [](const Cause& cause) {
    return std::tuple(is_knock_on(cause), cause.standing, -std::ssize(cause.occurrences));
  });
  return triage;
}

}  // namespace wavecheck::triage
