#include "triage/log/clue.hpp"

#include <algorithm>
#include <array>

#include "support/escape.hpp"
#include "support/text.hpp"

namespace wavecheck::triage {
namespace {

constexpr std::size_t kMaxEvidenceBytes = 400;

std::optional<Judgement> judgement_of(const Rule& rule, const Scene& scene, std::string_view package) {
  switch (rule.judge) {
    case Judge::Mismatch:
      return judge_mismatch(scene);
    case Judge::Bound:
      return judge_bound(scene);
    case Judge::Score:
      return judge_score(scene);
    case Judge::Foreign:
      return judge_foreign(scene, package);
    case Judge::None:
      break;
  }
  return Judgement{};
}

std::string surroundings(const Candidate& candidate, const Scene& scene) {
  return join({scene.before, std::string(scene.line), scene.after, std::string(scene.source),
               std::string(scene.test), join(candidate.traceback.files, "\n")},
              "\n");
}

/// A long line is shown from just before the match.
std::string evidence_in(std::string_view text, std::size_t position) {
  std::size_t begin = position < kMaxEvidenceBytes / 2 ? 0 : position - kMaxEvidenceBytes / 4;
  while (begin > 0 && utf8_character_size(text.substr(begin)) == 0) ++begin;
  return (begin > 0 ? "..." : "") + shorten(text.substr(begin), kMaxEvidenceBytes);
}

/// These explain themselves, whereas a RuntimeError or an assertion often reports what happened elsewhere.
bool is_ordinary_bug(std::string_view type) {
  constexpr std::array<std::string_view, 12> kTypes{
      "AttributeError", "FileNotFoundError", "ImportError",    "IndexError",
      "KeyError",       "NameError",         "RecursionError", "SyntaxError",
      "TypeError",      "UnboundLocalError", "ValueError",     "ZeroDivisionError"};
  return std::ranges::find(kTypes, type) != kTypes.end();
}

Clue unexplained(const Candidate& candidate, const RuleSet& rules) {
  Clue clue{diagnosis_by(*rules.find(kUnexplainedKind))};
  clue.raised = candidate.role != Role::Output;
  const bool bug = is_ordinary_bug(exception_type(candidate.text));
  clue.score = score_of(!clue.raised ? Strength::Hint : bug ? Strength::Likely : Strength::Symptom);
  clue.diagnosis.evidence = clue.diagnosis.gist = evidence_in(candidate.text, 0);
  if (!contains(candidate.text, " ") && !candidate.traceback.source.empty()) {
    clue.diagnosis.detail = candidate.traceback.source;
    clue.diagnosis.gist += ": " + candidate.traceback.source;
  }
  return clue;
}

/// An offhand line ranks just under the next weaker strength, so that it loses to what was really raised.
int offhand_score(Strength strength) {
  if (strength == Strength::Specific) return score_of(Strength::Likely) - 1;
  if (strength == Strength::Likely) return score_of(Strength::Symptom) + 1;
  return score_of(strength) - 1;
}

std::string gist_of(const Rule& rule, const Pattern::Match& match, std::string_view text) {
  if (rule.judge != Judge::None && rule.judge != Judge::Foreign) return {};
  if (rule.strength == Strength::Certain || rule.failure_class == FailureClass::Collective) {
    return to_lower(text.substr(match.position, std::min(match.size, kMaxEvidenceBytes)));
  }
  const std::size_t message = exception_type(text).empty() ? 0 : text.find(':') + 1;
  return evidence_in(trim(text.substr(message)), match.position - std::min(message, match.position));
}

std::optional<Clue> apply_rule(const RuleHit& hit, const Candidate& candidate, const Scene& scene,
                               const RuleSet& rules) {
  const Rule& rule = *hit.rule;
  Pattern::Match match = hit.pattern->find(without_test_ids(candidate.text)).value_or(Pattern::Match{});
  if (rule.near) {
    auto near = rule.near->find(surroundings(candidate, scene));
    if (!near) return std::nullopt;
    match.groups.merge(near->groups);
  }
  const auto judgement = judgement_of(rule, scene, match.groups["package"]);
  if (!judgement) return std::nullopt;

  Clue clue{diagnosis_by(judgement->kind.empty() ? rule : *rules.find(judgement->kind), match.groups)};
  clue.diagnosis.tolerance = judgement->tolerance;
  clue.diagnosis.detail = judgement->detail;
  clue.diagnosis.evidence = evidence_in(candidate.text, match.position);
  clue.diagnosis.gist = gist_of(rule, match, candidate.text);
  clue.raised = candidate.role != Role::Output;
  // "Failed to load X" is as often a remark as a failure; "error: X" is not.
  static const Pattern error_tag(
      R"((error|fatal|exception)( \w+)?[:!\]]|^error response|\bsegmentation fault)");
  const bool says_failed =
      clue.raised || candidate.level == Level::Error || error_tag.found_in(candidate.text);
  clue.score = says_failed ? score_of(rule.strength) : offhand_score(rule.strength);
  clue.offhand = !says_failed && rule.strength != Strength::Certain && rule.judge == Judge::None;
  if (clue.diagnosis.failure_class == FailureClass::Unknown) {
    clue.score = std::min(clue.score, score_of(Strength::Symptom));
  }
  return clue;
}

/// A rule that is this sure of `unknown` has recognised the failure, and words add nothing.
bool is_known_to_have_no_class(const Rule& rule) {
  return rule.strength >= Strength::Specific && rule.judge == Judge::None;
}

Diagnosis diagnosis_of(const Guess& guess, std::string_view message) {
  Diagnosis diagnosis{guess.failure_class, "guessed-" + std::string(to_string(guess.failure_class))};
  diagnosis.guessed = true;
  diagnosis.evidence = evidence_in(message, 0);
  diagnosis.detail = "guessed from '" + join(guess.words, "', '") + "'";
  diagnosis.remedy = trim("No rule knows this message, so check that the class fits. " + guess.remedy);
  return diagnosis;
}

/// Leaves out the signature that C's assert prints first, and the arguments that pydantic prints last.
std::string_view message_in(std::string_view line) {
  const std::size_t assertion = line.find(": Assertion ");
  if (assertion != std::string_view::npos && line.ends_with("' failed.")) line.remove_prefix(assertion);
  return line.substr(0, line.find(" [type="));
}

}  // namespace

bool has_class(const Clue& clue) {
  return clue.diagnosis.failure_class != FailureClass::Unknown && !clue.diagnosis.guessed;
}

std::string without_test_ids(std::string_view text) {
  std::string masked(text);
  for (std::size_t at = masked.find(".py::"); at != std::string::npos; at = masked.find(".py::", at)) {
    const std::size_t begin = masked.rfind(' ', at) + 1;
    at = std::min(masked.find(' ', at), masked.size());
    std::fill(masked.begin() + begin, masked.begin() + at, '_');
  }
  return masked;
}

Diagnosis diagnosis_by(const Rule& rule, const std::map<std::string, std::string>& captures) {
  const auto captured = [&](const std::string& name) {
    const auto found = captures.find(name);
    return found == captures.end() ? std::string() : found->second;
  };
  const auto filled = [&](std::string text) {
    for (const auto& [name, value] : captures) {
      if (!value.empty()) text = replace_all(text, "{" + name + "}", value);
    }
    return text;
  };
  Diagnosis diagnosis{rule.failure_class, rule.kind};
  diagnosis.package = captured("package");
  diagnosis.remedy =
      replace_all(replace_all(filled(rule.remedy), "{package}", "the package"), " {label}", "");
  diagnosis.guard = filled(rule.guard);
  if (contains(diagnosis.guard, "{package}")) diagnosis.guard.clear();
  diagnosis.waiver = rule.waiver;
  return diagnosis;
}

std::optional<Clue> weigh(const Candidate& candidate, const Scene& scene, const RuleSet& rules) {
  std::optional<Clue> clue;
  bool unexplained_error = candidate.role != Role::Output || candidate.level == Level::Error;
  for (const RuleHit& hit : candidate.hits) {
    if (hit.rule->kind == kUnexplainedKind) {
      unexplained_error = true;
    } else if (!clue) {
      clue = apply_rule(hit, candidate, scene, rules);
    }
  }
  if (!clue && unexplained_error) clue = unexplained(candidate, rules);
  if (!clue) return clue;
  clue->diagnosis.line = clue->last_line = candidate.line;
  clue->diagnosis.traceback = candidate.traceback.files;
  clue->alarming = clue->raised || has_class(*clue);
  return clue;
}

void add_guess(std::optional<Clue>& clue, const Candidate& candidate, const Scene& scene,
               const RuleSet& rules) {
  if (clue && (has_class(*clue) || is_known_to_have_no_class(*rules.find(clue->diagnosis.kind)))) return;
  std::string message = without_test_ids(message_in(scene.line));
  // An assertion with no message of its own is told by what it asserted.
  const bool bare = !contains(scene.line, " ") || scene.line.starts_with("assert ") ||
                    contains(scene.line, "Error: assert ") || scene.line.ends_with(" is not true");
  const bool by_source = bare && contains(scene.source, "assert");
  if (by_source) message += " " + std::string(scene.source);
  const std::string context =
      join({std::string(scene.innermost_file), std::string(scene.source), std::string(scene.test)}, " ");
  const auto guess = rules.vocabulary().guess(message, replace_all(context, "/", " "));
  if (!guess) return;
  if (!clue) clue = Clue{.offhand = true, .last_line = candidate.line};
  clue->diagnosis = diagnosis_of(*guess, candidate.text);
  clue->diagnosis.gist = shorten(message, kMaxEvidenceBytes);
  if (by_source) clue->diagnosis.detail += ", in: " + std::string(scene.source);
  clue->diagnosis.line = candidate.line;
  clue->diagnosis.traceback = candidate.traceback.files;
  clue->score = std::max(clue->score, score_of(Strength::Hint));
  clue->points = guess->points;
}

}  // namespace wavecheck::triage
