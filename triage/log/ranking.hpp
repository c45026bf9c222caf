// Which of two clues is the likelier cause.
#pragma once

#include <optional>

#include "triage/log/clue.hpp"

namespace wavecheck::triage {

/// Keeps the likelier root cause of two clues in one stretch of output. `later` came after `best`.
void keep_likelier(std::optional<Clue>& best, std::optional<Clue> later);
/// The same for an exception and the one that was raised because of it.
void keep_likelier_of_chain(std::optional<Clue>& best, Clue later);
/// Chooses between what a test raised and what was printed while it ran.
std::optional<Clue> deeper_of(const std::optional<Clue>& raised, const std::optional<Clue>& printed);

}  // namespace wavecheck::triage
