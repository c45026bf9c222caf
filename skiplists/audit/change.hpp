// What a change adds to the waivers, or loosens.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "registry/lint/issue.hpp"
#include "skiplists/audit/known_tests.hpp"
#include "skiplists/audit/waiver.hpp"
#include "skiplists/policy/policy.hpp"

namespace wavecheck {

struct WaiverSet {
  const lint::Snapshot& snapshot;
  const Policy& policy;
  const std::vector<Waiver>& waivers;
};

/// A `new-waiver` issue at each waiver of `now` that excuses more than `before` did. Rules may move between
/// files and be split or merged; `renames` maps the new paths of other files to their old ones.
std::vector<lint::Issue> find_new_waivers(const WaiverSet& before, const WaiverSet& now,
                                          const KnownTests& tests,
                                          const std::map<std::string, std::string>& renames);

}  // namespace wavecheck
