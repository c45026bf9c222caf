// Numbers in the text of logs.
#pragma once

#include <string_view>

#include "triage/rules/pattern.hpp"

namespace wavecheck::triage {

/// A number as tools print it, with one capturing group.
inline constexpr std::string_view kNumberSyntax = R"(([-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|nan\b|inf\b)))";
/// A pattern in which each NUM stands for a captured number.
Pattern numeric_pattern(std::string_view expression);
double number_value(std::string_view text);
/// The next number above with one significant digit: a bound that people would write.
double round_up_to_one_digit(double value);

}  // namespace wavecheck::triage
