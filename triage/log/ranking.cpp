#include "triage/log/ranking.hpp"

#include <algorithm>
#include <cstdlib>

namespace wavecheck::triage {
namespace {

/// A program that printed this many more lines has survived the message.
constexpr std::int64_t kLinesToSurvive = 200;
constexpr std::int64_t kLinesToOutliveAHint = 20;

/// The line that follows an exception's type may be the one that says what is wrong.
bool completes(const Clue& later, const Clue& clue) {
  return later.diagnosis.guessed && later.raised && later.score == clue.score &&
         clue.diagnosis.failure_class == FailureClass::Unknown &&
         later.diagnosis.line == clue.diagnosis.line + 1;
}

/// Among lines that say only that something failed, the best guess stands.
bool is_better_guess(const Clue& clue, const Clue& other) {
  return clue.score == other.score && clue.score <= score_of(Strength::Hint) && clue.points > other.points &&
         !has_class(other);
}

/// A program that complains of a failure and then dies of a signal has said why.
bool explains_crash(const Clue& clue, const Clue& crash) {
  return clue.diagnosis.guessed && !clue.offhand &&
         crash.diagnosis.failure_class == FailureClass::ProcessCrash &&
         std::abs(crash.diagnosis.line - clue.diagnosis.line) <= kLinesToOutliveAHint;
}

/// In a chain of exceptions a rule's class counts first, and then a guess.
int knowledge_in(const Clue& clue) { return has_class(clue) ? 2 : clue.diagnosis.guessed ? 1 : 0; }

bool was_survived(const Clue& clue, const Clue& later) {
  const std::int64_t distance = later.diagnosis.line - clue.last_line;
  if (clue.score <= score_of(Strength::Hint)) {
    if (clue.diagnosis.guessed && distance > kLinesToSurvive) return true;
    return later.score == clue.score && distance > kLinesToOutliveAHint;
  }
  if (distance <= kLinesToSurvive || clue.score > score_of(Strength::Specific)) return false;
  if (has_class(clue) && clue.diagnosis.failure_class == later.diagnosis.failure_class) return false;
  // A collective breaks long after the rank that caused it has stopped.
  if (later.diagnosis.failure_class == FailureClass::Collective && !clue.offhand) return false;
  return later.score >= score_of(clue.offhand ? Strength::Symptom : Strength::Likely);
}

}  // namespace

void keep_likelier(std::optional<Clue>& best, std::optional<Clue> later) {
  if (!later) return;
  if (!best || was_survived(*best, *later)) {
    best = std::move(later);
    return;
  }
  best->alarming = later->alarming = best->alarming || later->alarming;
  if (explains_crash(*best, *later)) {
    best->score = std::max(best->score, later->score);
  } else if (later->score > best->score || is_better_guess(*later, *best) || completes(*later, *best)) {
    best = std::move(later);
  } else if (later->diagnosis.kind == best->diagnosis.kind && later->diagnosis.gist == best->diagnosis.gist) {
    best->last_line = later->last_line;
  }
}

void keep_likelier_of_chain(std::optional<Clue>& best, Clue later) {
  if (best && best->raised && knowledge_in(*best) != knowledge_in(later)) {
    if (knowledge_in(later) > knowledge_in(*best)) best = std::move(later);
    return;
  }
  if (best && best->raised && !has_class(later) && best->score > score_of(Strength::Hint)) return;
  keep_likelier(best, std::move(later));
}

std::optional<Clue> deeper_of(const std::optional<Clue>& raised, const std::optional<Clue>& printed) {
  if (!raised || !printed) return raised ? raised : printed;
  if (printed->offhand && raised->score > score_of(Strength::Hint)) return raised;
  if (is_better_guess(*raised, *printed)) return raised;
  // The figures of an assertion may be printed apart from its message.
  if (raised->diagnosis.guessed && printed->diagnosis.kind == "missed-bound") return raised;
  const bool says_little = raised->score <= score_of(Strength::Symptom);
  return printed->score > raised->score || (printed->score == raised->score && says_little) ? printed
                                                                                            : raised;
}

}  // namespace wavecheck::triage
