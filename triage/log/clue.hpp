#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "triage/diagnosis.hpp"
#include "triage/log/traceback.hpp"
#include "triage/rules/judges.hpp"
#include "triage/rules/rule_set.hpp"

namespace wavecheck::triage {

/// A line that may be the cause of a failure.
struct Clue {
  Diagnosis diagnosis;
  int score = 0;               // on the scale of Strength
  bool raised = false;         // as an exception
  bool offhand = false;        // printed with no word of failure, so it may be a remark
  std::int64_t last_line = 0;  // where it was last repeated
  bool alarming = false;       // it, or a clue that it outranked, shows a failure even with no verdict
  double points = 0;           // of a guess
};

/// Whether a rule gave the clue a class. A guess does not count: it never decides whether something failed.
bool has_class(const Clue& clue);

constexpr int score_of(Strength strength) { return static_cast<int>(strength); }

/// A line that was raised or that matches rules, before its surroundings are known.
struct Candidate {
  std::int64_t line = 0;
  std::string text;
  std::vector<RuleHit> hits;
  Role role = Role::Output;
  Level level = Level::Unstated;
  Traceback traceback;
};

/// Blanks pytest ids, which spell out the errors that they test for. The rest keeps its place.
std::string without_test_ids(std::string_view text);

/// The clue of the first rule that accepts the scene. An exception that none accepts is an unexplained one.
std::optional<Clue> weigh(const Candidate& candidate, const Scene& scene, const RuleSet& rules);

/// Replaces a clue of no class, or the lack of one, by a guess if the line's words allow one. The guess ranks
/// as that clue did, and at least as a hint, so it wins only where the answer would have been `unknown`.
void add_guess(std::optional<Clue>& clue, const Candidate& candidate, const Scene& scene,
               const RuleSet& rules);

/// A diagnosis with the rule's class and advice, and no evidence yet.
Diagnosis diagnosis_by(const Rule& rule, const std::map<std::string, std::string>& captures = {});

}  // namespace wavecheck::triage
