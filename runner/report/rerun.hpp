#pragma once

#include <set>
#include <string>
#include <vector>

namespace wavecheck {

/// What earlier runs left to do again, and where they ran.
struct Rerun {
  std::set<std::string> ids;  // whatever went wrong or never ended
  std::set<std::string> archs;
  std::set<std::string> suites;  // empty if a run took them all
  bool lacks_partitions = false;
};

/// Throws an InputError if the result folders leave nothing to do.
Rerun find_rerun(const std::vector<std::string>& folders);

}  // namespace wavecheck
