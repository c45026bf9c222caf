#include "runner/report/github.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <cerrno>

#include "support/annotation.hpp"
#include "support/bounded_text.hpp"
#include "support/environment.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr std::size_t kMostAnnotations = 10;
constexpr std::size_t kLargestStepSummary = std::size_t{1} << 20;
constexpr std::size_t kSummaryOutputBytes = 3000;

/// GitHub takes a file's path from the root of the repository, and `root` leads from there to the project.
std::string workflow_commands(std::string_view level, std::vector<Annotation> annotations,
                              const fs::path& root) {
  if (annotations.size() > kMostAnnotations) {
    const std::size_t left_out = annotations.size() - (kMostAnnotations - 1);
    annotations.resize(kMostAnnotations - 1);
    annotations.push_back({"wavecheck", fmt::format("{} more; see the step's summary", left_out)});
  }
  std::string text;
  for (Annotation& annotation : annotations) {
    if (std::string& file = annotation.location.file; !file.empty()) file = (root / file).lexically_normal();
    text += workflow_command(level, annotation);
  }
  return text;
}

Annotation annotation_of(const Result& result) {
  return {fmt::format("{} ({}): {}", to_string(result.status),
                      to_string(result.failure_class.value_or(FailureClass::Unknown)), result.id),
          result.message + (result.rerun.empty() ? "" : "\nrerun: " + result.rerun), result.location};
}

std::string markdown_failure(const Result& result) {
  std::string text =
      fmt::format("**{}** {} on the {}: {}\n\n", to_string(result.status), markdown_code(result.id),
                  escape_markdown(where_it_ran(result)), escape_markdown(result.message));
  if (!result.rerun.empty()) text += markdown_block(result.rerun, "sh") + "\n";
  if (trim(result.output).empty()) return text;
  return text + "<details><summary>Output</summary>\n\n" +
         markdown_block(head_and_tail(result.output, kSummaryOutputBytes)) + "\n</details>\n\n";
}

/// Blocks that each stand alone, the most important first.
std::vector<std::string> markdown_blocks(const Summary& summary) {
  std::vector<std::string> blocks = {fmt::format("## wavecheck: {}\n\n{}.\n\n", summary.counts_text(),
                                                 escape_markdown(summary.devices_text()))};
  for (const Finding& finding : summary.findings)
    blocks.push_back((finding.severity == Severity::Error ? "**Error:** " : "**Warning:** ") +
                     escape_markdown(finding.message) + "\n\n");
  const auto classes = summary.failures_by_class();
  if (!classes.empty()) blocks.emplace_back("| Class | Failures |\n|---|--:|\n");
  for (const auto& [cause, results] : classes)
    blocks.back() += fmt::format("| {} | {} |\n", to_string(cause), results.size());
  for (const auto& [cause, results] : classes) {
    blocks.push_back(fmt::format("\n### {}\n\n", to_string(cause)));
    for (const Result* result : results) blocks.push_back(markdown_failure(*result));
  }
  for (const Result* result : summary.results) {
    if (result->status == Status::Flaky) blocks.push_back(markdown_failure(*result));
  }
  for (const std::string& file : summary.idle_files)
    blocks.push_back("No case ran in " + markdown_code(file) + ".\n\n");
  return blocks;
}

std::string step_summary_file() { return environment_variable("GITHUB_STEP_SUMMARY").value_or(""); }

}  // namespace

std::string github_annotations(const Summary& summary) {
  std::vector<Annotation> errors;
  std::vector<Annotation> warnings;
  for (const Finding& finding : summary.findings)
    (finding.severity == Severity::Error ? errors : warnings).push_back({finding.id, finding.message});
  // One failure of each class comes before the second of any, so that ten show as many causes as they can.
  const auto classes = summary.failures_by_class();
  for (const auto& [cause, results] : classes) errors.push_back(annotation_of(*results.front()));
  for (const auto& [cause, results] : classes) {
    for (std::size_t index = 1; index < results.size(); ++index)
      errors.push_back(annotation_of(*results[index]));
  }
  for (const Result* result : summary.results) {
    if (result->status == Status::Flaky) warnings.push_back(annotation_of(*result));
  }
  for (const std::string& file : summary.idle_files)
    warnings.push_back({"no case ran", "No case ran in " + file, {file}});
  const fs::path root = summary.runs.empty() ? "" : summary.runs.front().header.root;
  return workflow_commands("error", std::move(errors), root) +
         workflow_commands("warning", std::move(warnings), root);
}

std::string github_step_summary(const Summary& summary, std::size_t max_bytes) {
  constexpr std::string_view kCutShort = "\nThe rest is in results.jsonl.\n";
  std::string text;
  for (const std::string& block : markdown_blocks(summary)) {
    if (text.size() + block.size() + kCutShort.size() > max_bytes)
      return text.empty() ? text : text.append(kCutShort);
    text += block;
  }
  return text;
}

std::size_t step_summary_room() {
  if (step_summary_file().empty()) return 0;
  std::error_code absent;
  const std::size_t size = fs::file_size(step_summary_file(), absent);
  return kLargestStepSummary - (absent ? 0 : std::min(size, kLargestStepSummary));
}

void append_step_summary(std::string_view markdown) {
  if (markdown.empty() || markdown.size() > step_summary_room()) return;
  const Descriptor file(open(step_summary_file().c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file.is_open() || !write_all(file.get(), markdown)) {
    const int code = errno;
    log_warning(fmt::format("{}: cannot write: {}", step_summary_file(), errno_text(code)));
  }
}

}  // namespace wavecheck
