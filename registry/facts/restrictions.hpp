#pragma once

#include <vector>

#include "registry/facts/analysis.hpp"

namespace wavecheck::lint {

/// Whether a waiver applies where a condition holds, or where it does not.
enum class Sense { Holds, Fails, Unknown };

/// The `if`s around `site`, and the constants in them and in the waiver's own `condition`, if it has one.
std::vector<Restriction> restrictions_at(const Analysis& file, python::Node site, python::Node condition,
                                         Sense sense);
/// What the keywords of pytest's xfail mark demand of the failure.
std::vector<Restriction> restrictions_of_xfail(python::Node mark);

}  // namespace wavecheck::lint
