#include "registry/lint/output.hpp"

#include <algorithm>

#include "support/annotation.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {
namespace {

constexpr Severity kGravestFirst[] = {Severity::Error, Severity::Warning, Severity::Note};

}  // namespace

void to_json(Json& json, const Issue& issue) {
  json = issue.finding;
  for (const auto& [location, action] : issue.chain) {
    Json& step = json["chain"].emplace_back();
    step["file"] = location.file;
    if (location.line > 0) step["line"] = location.line;
    step["action"] = action;
  }
}

std::string format_text(std::span<const Issue> issues) {
  std::string text;
  for (const Issue& issue : issues)
    text += escape_terminal(replace_all(to_string(issue.finding), "\n", " ")) + "\n";
  return text;
}

std::string format_annotations(std::span<const Issue> issues, const std::string& prefix) {
  std::string text;
  for (const Severity severity : kGravestFirst) {
    for (const Issue& issue : issues) {
      const auto& [id, its_severity, message, location, cause] = issue.finding;
      if (its_severity != severity) continue;
      const std::string file = location.file.empty() ? "" : (fs::path(prefix) / location.file).string();
      text += workflow_command(severity == Severity::Note ? "notice" : to_string(severity),
                               {id, message, {file, std::max(location.line, 1)}});
    }
  }
  return text;
}

std::string count_by_severity(std::span<const Issue> issues) {
  std::vector<std::string> counts;
  for (const Severity severity : kGravestFirst) {
    const auto count =
        std::ranges::count(issues, severity, [](const Issue& issue) { return issue.finding.severity; });
    if (count > 0) counts.push_back(counted(count, to_string(severity)));
  }
  return counts.empty() ? "no findings" : join(counts, ", ");
}

bool any_at_least(std::span<const Issue> issues, Severity severity) {
  return std::ranges::any_of(issues, [&](const Issue& issue) { return issue.finding.severity >= severity; });
}

}  // namespace wavecheck::lint
