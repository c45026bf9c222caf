#include "triage/rules/numbers.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "support/text.hpp"

namespace wavecheck::triage {

Pattern numeric_pattern(std::string_view expression) {
  return Pattern(replace_all(expression, "NUM", kNumberSyntax));
}

double number_value(std::string_view text) { return std::strtod(std::string(text).c_str(), nullptr); }

double round_up_to_one_digit(double value) {
  if (value <= 0) return 0;
  const double unit = std::pow(10.0, std::floor(std::log10(value)));
  return number_value(fmt::format("{:.0e}", (std::floor(value / unit) + 1) * unit));
}

}  // namespace wavecheck::triage
