#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"
#include "support/files.hpp"
#include "triage/diagnosis.hpp"
#include "triage/rules/pattern.hpp"
#include "triage/rules/vocabulary.hpp"

namespace wavecheck::triage {

/// How surely a matching line is the root cause. The values are the base of a clue's score.
enum class Strength {
  Outer = 10,    // raised on behalf of another process
  Hint = 15,     // says only that something failed
  Symptom = 30,  // a cause if nothing deeper shows
  Likely = 50,
  Specific = 70,
  Certain = 90,
};

/// Code that reads what a pattern cannot, and confirms, refines or rejects a match.
enum class Judge { None, Mismatch, Bound, Score, Foreign };

struct Rule {
  std::string kind;
  FailureClass failure_class = FailureClass::Unknown;
  Strength strength = Strength::Specific;
  std::vector<Pattern> match;     // any of them, in one line; empty for a kind that only a judge picks
  std::optional<Pattern> with;    // also in that line
  std::optional<Pattern> unless;  // not in that line
  std::optional<Pattern> near;    // in the lines around it, the traceback or the test's name
  Judge judge = Judge::None;
  bool in_warnings = false;
  bool ends_job = false;  // the line alone shows that the job failed
  std::string remedy;
  std::string guard;
  Waiver waiver = Waiver::None;
  std::vector<std::string> examples;
  Location location;
  bool builtin = false;
};

/// The kind of a failure that no other rule explains. Its patterns are the words of failure.
inline constexpr std::string_view kUnexplainedKind = "unexplained";

struct RuleHit {
  const Rule* rule;
  const Pattern* pattern;
};

class RuleSet {
 public:
  static const RuleSet& builtin();
  /// The rules of these files or folders ahead of the built-in ones. A rule replaces a built-in one of its
  /// kind.
  static RuleSet with_files(const std::vector<fs::path>& paths);

  // Hits point into the rules.
  RuleSet(const RuleSet&) = delete;
  RuleSet& operator=(const RuleSet&) = delete;
  RuleSet(RuleSet&&) = default;

  const std::vector<Rule>& rules() const { return rules_; }
  const Vocabulary& vocabulary() const { return vocabulary_; }
  const Rule* find(std::string_view kind) const;
  /// The rules whose `match`, `with` and `unless` accept the line: the strongest first, then in file order.
  std::vector<RuleHit> hits(std::string_view line) const;
  /// The same for a line that its logger calls a warning or less.
  std::vector<RuleHit> hits_in_warning(std::string_view line) const;
  /// For a line whose digits are all '0': false only if no rule matches it with any other digits.
  bool may_match_with_any_digits(std::string_view zeroed_line) const;
  /// Whether the line is a warning or chatter, which does not stop a run.
  bool is_harmless(std::string_view line) const;

 private:
  RuleSet(std::vector<Rule> rules, std::vector<Pattern> harmless, Vocabulary vocabulary);

  std::vector<Rule> rules_;
  Vocabulary vocabulary_;
  PatternSet harmless_;
  std::vector<RuleHit> hit_of_pattern_;
  PatternSet patterns_;
  std::vector<Pattern> warning_patterns_;
  struct ZeroedPatterns;
  std::shared_ptr<ZeroedPatterns> zeroed_;  // compiled on first use
};

/// The waiver that a class gets unless its rule names another.
Waiver default_waiver(FailureClass failure_class);

}  // namespace wavecheck::triage
