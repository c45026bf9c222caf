#include "runner/report/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "support/environment.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

/// Beyond this many, failures get no output: one cause behind a thousand of them would bury the summary.
constexpr std::size_t kFailuresWithOutput = 25;
constexpr std::size_t kShownOutputLines = 30;
constexpr std::size_t kShownLineBytes = 300;

std::string indented_output(const std::string& output, const Palette& palette) {
  const std::vector<std::string_view> lines =
      split_lines(std::string_view(output).substr(0, output.find_last_not_of(" \n") + 1));
  const std::size_t first = lines.size() - std::min(lines.size(), kShownOutputLines);
  std::string text =
      first > 0
          ? palette.faint(fmt::format("    | ({} in results.jsonl)", counted(first, "earlier line"))) + "\n"
          : "";
  for (std::size_t index = first; index < lines.size(); ++index) {
    text += palette.faint("    | ") +
            replace_all(escape_terminal(shorten(lines[index], kShownLineBytes)), "\n", " ") + "\n";
  }
  return text;
}

std::string failure_block(const Result& result, bool with_output, const Palette& palette) {
  const std::string place = result.location.line > 0 ? to_string(result.location) + ": " : "";
  std::string text =
      fmt::format("{}\n    {}\n", result_line(result, palette), escape_terminal(place + result.message));
  if (with_output) text += indented_output(result.output, palette);
  if (!result.rerun.empty()) text += fmt::format("    rerun: {}\n", escape_terminal(result.rerun));
  return text + "\n";
}

std::string class_table(const Summary& summary) {
  struct Tally {
    std::size_t failed = 0;
    std::size_t waived = 0;
  };
  std::map<FailureClass, Tally> tallies;
  for (const Result* result : summary.results) {
    const FailureClass cause = result->failure_class.value_or(FailureClass::Unknown);
    if (needs_attention(*result)) {
      ++tallies[cause].failed;
    } else if (result->status != Status::Pass && result->status != Status::NotRun &&
               cause != FailureClass::Unknown) {
      ++tallies[cause].waived;
    }
  }
  if (tallies.empty()) return "";
  std::string text = fmt::format("{:<19} {:>6} {:>6}\n", "class", "failed", "waived");
  for (const auto& [cause, tally] : tallies) {
    text += fmt::format("{:<19} {:>6} {:>6}  {}\n", to_string(cause), tally.failed, tally.waived,
                        all_failure_classes()[static_cast<std::size_t>(cause)].meaning);
  }
  return text + "\n";
}

std::string remarks(const Summary& summary, const Palette& palette) {
  std::string text;
  for (const Result* result : summary.results) {
    if (result->status == Status::Flaky)
      text += result_line(*result, palette) + ": " + escape_terminal(result->message) + "\n";
    if (result->probe == Status::Pass)
      text += "skipped, but passed its probe: " + escape_terminal(result->id) + "\n";
  }
  for (const std::string& file : summary.idle_files) text += "no case ran in " + escape_terminal(file) + "\n";
  for (const Finding& finding : summary.findings) text += escape_terminal(to_string(finding)) + "\n";
  return text.empty() ? text : text + "\n";
}

}  // namespace

bool is_live_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && environment_variable("TERM") != "dumb";
}

Palette Palette::of(std::FILE* stream) {
  return {is_live_terminal(stream) && environment_variable("NO_COLOR").value_or("").empty()};
}

std::string Palette::paint(std::string_view code, std::string_view text) const {
  return enabled ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

std::string Palette::status(Status status, std::string_view text) const {
  if (status == Status::Pass) return paint("32", text);
  return paint(fails_run(status) || status == Status::Error ? "1;31" : "33", text);
}

std::string result_line(const Result& result, const Palette& palette) {
  std::string word(to_string(result.status));
  for (char& letter : word) letter = static_cast<char>(std::toupper(letter));
  std::vector<std::string> notes;
  if (result.failure_class && (*result.failure_class != FailureClass::Unknown || needs_attention(result))) {
    notes.emplace_back(to_string(*result.failure_class));
  }
  if (result.device != "host") notes.push_back(where_it_ran(result));
  if (result.probe) notes.push_back(fmt::format("probe: {}", to_string(*result.probe)));
  if (was_executed(result.status)) notes.push_back(duration_text(result.seconds));
  return palette.status(result.status, fmt::format("{:<8}", word)) + escape_terminal(result.id) +
         (notes.empty() ? "" : palette.faint(escape_terminal("  (" + join(notes, ", ") + ")")));
}

std::string summary_text(const Summary& summary, const Palette& palette) {
  std::string text;
  std::size_t shown = 0;
  for (const auto& [cause, results] : summary.failures_by_class()) {
    std::set<std::string_view> messages;
    for (const Result* result : results) {
      // With a known class the message is the evidence, so an equal one means the same cause.
      const bool is_new = messages.insert(result->message).second || cause == FailureClass::Unknown ||
                          result->status != Status::Fail;
      text += failure_block(*result, is_new && ++shown <= kFailuresWithOutput, palette);
    }
  }
  text += remarks(summary, palette) + class_table(summary);
  const Status overall = summary.exit_status(false) == ExitStatus::Ok ? Status::Pass : Status::Fail;
  return text + palette.status(overall, summary.counts_text()) + "; " +
         escape_terminal(summary.devices_text()) + "\n";
}

}  // namespace wavecheck
