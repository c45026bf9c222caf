#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace wavecheck {

/// Replaces each `@FILE` by the flags in it, as clang would when run in `directory`. A file that is missing
/// or names itself is left for the compiler to report.
std::vector<std::string> expand_response_files(const std::vector<std::string>& flags,
                                               const fs::path& directory);

}  // namespace wavecheck
