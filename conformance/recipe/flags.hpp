#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace wavecheck::recipe {

/// A server option; an environment variable if its name has no dashes in front; or a word such as `$EXTRA`,
/// which a shell would replace with flags that we cannot know.
struct Flag {
  std::string name;
  std::string value;  // several are joined by spaces
  Location location;
};

/// Splits "SGLANG_USE_AITER=1 --tp 8 --quantization=fp8" as a shell and argparse would, and adds it to
/// `flags`, whose last option it may continue. Words before the first option, such as "sglang serve", are
/// passed over. Text that is neither a flag nor such a value is an InputError.
void append_flags(std::vector<Flag>& flags, std::string_view text, const Location& location);
/// The same for patterns, in which a shell's operators are plain characters.
void append_patterns(std::vector<Flag>& patterns, std::string_view text, const Location& location);

/// The last of that name, which is the one that argparse keeps; or null.
const Flag* find_flag(const std::vector<Flag>& flags, std::string_view name);

/// "--tp-size 8" or "NAME=1"
std::string to_string(const Flag& flag);

/// Whether argparse would take the name for that longer option, if it fitted no other.
bool abbreviates(std::string_view name, std::string_view option);

/// Whether the flag fits a pattern, whose name and value are globs with `|` between alternatives. A pattern
/// without a value takes any.
bool fits(const Flag& flag, const Flag& pattern);

/// Whether it fits, or would with just one word of its value. For patterns that refuse, so that no stray word
/// hides a value.
bool fits_in_part(const Flag& flag, const Flag& pattern);

/// Whether the pattern asks for the flag's value, and that is a variable or a placeholder.
bool hides_value_from(const Flag& flag, const Flag& pattern);

}  // namespace wavecheck::recipe
