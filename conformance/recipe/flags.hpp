#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace wavecheck::recipe {

/// A server option, or an environment variable if its name has no dashes in front.
struct Flag {
  std::string name;
  std::string value;  // several are joined by spaces
  Location location;
};

/// Splits "SGLANG_USE_AITER=1 --tp 8 --quantization=fp8" as a shell and argparse would. Words before the
/// first option, such as "sglang serve", are passed over.
std::vector<Flag> parse_flags(std::string_view text, const Location& location);

/// "--tp-size 8" or "NAME=1"
std::string to_string(const Flag& flag);

/// Whether argparse would take the name for that longer option, if it fitted no other.
bool abbreviates(std::string_view name, std::string_view option);

/// Whether the flag fits a pattern, whose name and value are globs with `|` between alternatives. A pattern
/// without a value takes any.
bool fits(const Flag& flag, const Flag& pattern);

}  // namespace wavecheck::recipe
