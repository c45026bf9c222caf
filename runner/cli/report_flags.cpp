#include "runner/cli/report_flags.hpp"

#include <fmt/core.h>

#include "runner/report/github.hpp"
#include "runner/report/html.hpp"
#include "runner/report/junit.hpp"
#include "runner/report/terminal.hpp"
#include "support/annotation.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace wavecheck {

void ReportFlags::declare(Flags& flags) {
  flags.json(json);
  flags.option("--junit FILE", junit, "Write JUnit XML to this file");
  flags.option("--html FILE", html, "Write the HTML report, a single page, to this file");
  flags.flag("--allow-empty", allow_empty, "Succeed even if every test was skipped");
}

void ReportFlags::publish(const Summary& summary) const {
  if (!junit.empty()) write_file(junit, junit_xml(summary));
  if (!html.empty()) write_file(html, html_report(summary));
  if (const std::size_t room = step_summary_room()) append_step_summary(github_step_summary(summary, room));
  if (is_in_github_actions()) fmt::print(json ? stderr : stdout, "{}", github_annotations(summary));
  if (json) {
    print_json(summary);
  } else {
    fmt::print("{}", summary_text(summary, Palette::of(stdout)));
  }
  std::fflush(stdout);  // in a job's log, what goes to standard error next must come after it
}

}  // namespace wavecheck
