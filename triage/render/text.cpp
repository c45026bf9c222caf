#include <fmt/core.h>

#include "support/escape.hpp"
#include "support/text.hpp"
#include "triage/causes/proposal.hpp"
#include "triage/render/render.hpp"
#include "triage/render/wording.hpp"

namespace wavecheck::triage {
namespace {

constexpr std::size_t kMostTestsInText = 8;
constexpr std::size_t kMostRuleLinesInText = 16;

std::string field(std::string_view label, std::string_view text) {
  if (text.empty()) return {};
  return fmt::format("   {:<9}{}\n", label, replace_all(trim(text), "\n", "\n            "));
}

std::string occurrence_lines(const Cause& cause) {
  std::string text;
  for (std::size_t i = 0; i < std::min(cause.occurrences.size(), kMostTestsInText); ++i) {
    const Occurrence& occurrence = cause.occurrences[i];
    text += fmt::format("{}  {}", subject_of(occurrence), place_of(occurrence));
    if (occurrence.passed_on_retry) {
      text += "  (passed on a retry)";
    } else if (occurrence.standing != cause.standing) {
      text += fmt::format("  ({})", standing_phrase(occurrence.standing));
    }
    text += '\n';
  }
  if (cause.occurrences.size() > kMostTestsInText)
    text += fmt::format("and {} more", cause.occurrences.size() - kMostTestsInText);
  return text;
}

std::string suspect_lines(const Cause& cause) {
  std::string text;
  for (const Suspect& suspect : cause.suspects) {
    text += fmt::format("{} {}\n  {}\n", short_id(suspect), suspect.subject, join(suspect.reasons, "\n  "));
  }
  return text;
}

std::string cause_text(const Cause& cause, std::size_t number) {
  const Diagnosis& diagnosis = cause.diagnosis();
  const std::string standing = standing_phrase(cause.standing);
  std::string rule = propose_skiplist_rule(cause);
  if (split_lines(rule).size() > kMostRuleLinesInText)
    rule = "a rule for all of them is in the --json and --html output";
  return fmt::format("\n{}. {}{}{}\n", number, title_of(cause), standing.empty() ? "" : ": ", standing) +
         field("evidence", diagnosis.evidence + "\n" + diagnosis.detail) +
         field("in", occurrence_lines(cause)) + field("next", diagnosis.remedy) +
         field("add", diagnosis.guard) + field("or waive", rule) + field("suspects", suspect_lines(cause));
}

}  // namespace

std::string render_text(const Triage& triage) {
  std::string text = headline_of(triage) + "\n";
  for (std::size_t i = 0; i < triage.causes.size(); ++i) text += cause_text(triage.causes[i], i + 1);
  if (!triage.fixed.empty()) text += "\nFixed:\n";
  for (const Occurrence& fixed : triage.fixed) text += fmt::format("   {}\n", fixed.failure->test);
  const std::vector<std::string> gaps = gaps_of(triage);
  if (!gaps.empty()) text += fmt::format("\nIncomplete:\n   {}\n", join(gaps, "\n   "));
  return escape_terminal(text);
}

}  // namespace wavecheck::triage
