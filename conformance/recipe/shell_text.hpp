#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace wavecheck::recipe {

using ShellWords = std::vector<std::string>;

/// The commands that `;`, `&` and `|` separate, without quotes, comments and redirections. A line end is only
/// a space, and `$(...)`, `${...}` and `<placeholder>` stay as written. What cannot be read is an InputError.
std::vector<ShellWords> shell_commands(std::string_view text, const Location& location);

/// The same for patterns, in which `|` and the other operators are plain characters.
ShellWords pattern_words(std::string_view text, const Location& location);

}  // namespace wavecheck::recipe
