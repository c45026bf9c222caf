#pragma once

#include <set>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace wavecheck {

/// How one compilation looked for headers. Paths are absolute.
struct HeaderSearch {
  std::set<fs::path> files_read;
  std::vector<fs::path> include_folders;  // the user's
  std::vector<fs::path> own_folders;      // of our headers, which do not change
  std::vector<std::string> flags;         // for the macros that they define
};

/// The paths at which a file that appears or goes could change the result: one that would be found before a
/// header that was read, or that `__has_include` asks for. A compiler reports only the files that it opened.
std::set<fs::path> places_searched(const HeaderSearch& search);

}  // namespace wavecheck
