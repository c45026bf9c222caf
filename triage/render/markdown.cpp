#include <fmt/core.h>

#include "support/escape.hpp"
#include "support/text.hpp"
#include "triage/causes/proposal.hpp"
#include "triage/render/render.hpp"
#include "triage/render/wording.hpp"

namespace wavecheck::triage {
namespace {

constexpr std::size_t kMaxCommentBytes = 60'000;  // GitHub takes 65,536 characters
constexpr std::size_t kMostTableRows = 40;
constexpr std::size_t kMostListItems = 10;
constexpr std::size_t kMaxNameBytes = 200;
constexpr std::size_t kMaxRuleBytes = 3000;

std::string code(std::string_view text) { return markdown_code(shorten(text, kMaxNameBytes)); }

template <typename Item, typename Describe>
std::string bullet_list(const std::vector<Item>& items, Describe describe) {
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), kMostListItems); ++i)
    text += "- " + describe(items[i]) + "\n";
  if (items.size() > kMostListItems) text += fmt::format("- and {} more\n", items.size() - kMostListItems);
  return text + "\n";
}

std::string overview_table(const Triage& triage) {
  std::string text = "| | Cause | Failures | Status | Evidence |\n|--:|---|--:|---|---|\n";
  for (std::size_t i = 0; i < std::min(triage.causes.size(), kMostTableRows); ++i) {
    const Cause& cause = triage.causes[i];
    text += fmt::format("| {} | {} | {} | {} | {} |\n", i + 1, escape_markdown(title_of(cause)),
                        cause.occurrences.size(),
                        cause.standing == Standing::Uncompared ? "failing" : standing_phrase(cause.standing),
                        markdown_cell_code(shorten(cause.diagnosis().evidence, 120)));
  }
  return text + "\n";
}

std::string describe_suspect(const Suspect& suspect) {
  return fmt::format("{}{} {}: {}", short_id(suspect),
                     suspect.pull_request ? fmt::format(" (#{})", *suspect.pull_request) : "",
                     code(suspect.subject),
                     escape_markdown(shorten(join(suspect.reasons, "; "), 3 * kMaxNameBytes)));
}

std::string cause_details(const Cause& cause, std::size_t number) {
  const Diagnosis& diagnosis = cause.diagnosis();
  std::string excerpt;
  for (const LogLine& line : diagnosis.excerpt)
    excerpt += (line.number == diagnosis.line ? "> " : "  ") + line.text + "\n";
  std::string text =
      fmt::format("<details><summary>{}. {}</summary>\n\n", number, escape_xml(title_of(cause)));
  text += bullet_list(cause.occurrences, [](const Occurrence& occurrence) {
    const std::string standing = standing_phrase(occurrence.standing);
    return fmt::format("{} in {}{}{}", code(subject_of(occurrence)), code(place_of(occurrence)),
                       standing.empty() ? "" : ": ", standing);
  });
  text += markdown_block(excerpt.empty() ? diagnosis.evidence : excerpt);
  text += fmt::format("\n**Next step.** {}\n\n", escape_markdown(diagnosis.remedy));
  if (!diagnosis.guard.empty()) text += markdown_block(diagnosis.guard, "python") + "\n";
  if (const std::string rule = propose_skiplist_rule(cause); !rule.empty() && rule.size() <= kMaxRuleBytes) {
    text += "To waive it meanwhile:\n\n" + markdown_block(rule, "yaml") + "\n";
  }
  if (!cause.suspects.empty())
    text += "**Suspect commits**\n\n" + bullet_list(cause.suspects, describe_suspect);
  return text + "</details>\n\n";
}

}  // namespace

std::string render_markdown(const Triage& triage) {
  std::string closing;
  if (!triage.fixed.empty()) {
    closing += "**Fixed**\n\n" +
               bullet_list(triage.fixed, [](const Occurrence& fixed) { return code(fixed.failure->test); });
  }
  if (const auto gaps = gaps_of(triage); !gaps.empty())
    closing += "**Incomplete**\n\n" + bullet_list(gaps, code);

  std::string text = fmt::format("### CI triage\n\n{}\n\n", headline_of(triage));
  if (!triage.causes.empty()) text += overview_table(triage);
  for (std::size_t i = 0; i < triage.causes.size(); ++i) {
    const std::string details = cause_details(triage.causes[i], i + 1);
    if (text.size() + details.size() + closing.size() > kMaxCommentBytes) {
      text += fmt::format("{} left out for length.\n\n",
                          counted(triage.causes.size() - i, "cause is", "causes are"));
      break;
    }
    text += details;
  }
  return text + closing;
}

}  // namespace wavecheck::triage
