#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/git.hpp"

namespace wavecheck::git {

/// Pairs added files with the removed ones that they were renamed from, as git does: the same
/// content, else at least half of it. Maps the new path to the old one.
std::map<std::string, std::string> find_renames(const std::vector<File>& removed,
                                                const ContentReader& read_removed,
                                                const std::vector<File>& added,
                                                const ContentReader& read_added);

}  // namespace wavecheck::git
