// What this process is told by its surroundings: variables, the search path and its own place.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/files.hpp"

namespace wavecheck {

/// $WAVECHECK_CACHE, else $XDG_CACHE_HOME/wavecheck, else ~/.cache/wavecheck. It may not exist yet.
fs::path cache_directory();
/// The running program's own file.
fs::path program_path();
/// The first executable of that name on $PATH.
std::optional<fs::path> find_program(std::string_view name);

std::optional<std::string> environment_variable(const char* name);

}  // namespace wavecheck
