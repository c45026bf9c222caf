#include "skiplists/audit/audit.hpp"

#include <fmt/core.h>

#include "registry/lint/output.hpp"
#include "runner/cli/review_output.hpp"
#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

class AuditCommand {
 public:
  void declare(Flags& flags) {
    flags.option("--history DIR...", options_.history, "Result folders to judge the waivers by");
    flags.option("--base REV", options_.base, "List what has been added or loosened since this git revision");
    flags.flag("--fix", options_.fix, "Remove stale rules and tighten slack ones (needs --history)");
    flags.option("--flaky-runs N", options_.flaky_runs,
                 "Passes in a row after which a flaky rule is stale (default: 10)");
    flags.arch(options_.arch, "List only the waivers and the coverage of this arch or product");
    output_.declare(flags);
  }

  ExitStatus run() {
    if (options_.fix && options_.history.empty())
      throw InputError("--fix needs --history: only results show that a rule is stale or slack");
    if (options_.flaky_runs < 1) throw InputError("--flaky-runs must be at least 1");
    lint::Project project(fs::current_path());
    const AuditReport report = run_audit(project, options_);
    if (output_.is_json()) {
      print_json(as_json(report));
      return output_.status(report.issues);
    }
    if (output_.is_text()) fmt::print("{}", escape_terminal(tables(report)));
    output_.print(report.issues, audit_rules(), project, summary(report));
    return output_.status(report.issues);
  }

 private:
  std::string tables(const AuditReport& report) const {
    std::string text;
    if (!report.waivers.empty() && !report.base)
      text += format_waivers(report.waivers, options_.today) + "\n";
    if (!report.coverage.empty()) text += format_coverage(report.coverage) + "\n";
    for (const lint::Issue& issue : report.fixed) {
      text += fmt::format("{}: fixed: {} [{}]\n", to_string(issue.finding.location), issue.finding.message,
                          issue.finding.id);
    }
    return text;
  }

  static std::string summary(const AuditReport& report) {
    std::string waivers = counted(report.waivers.size(), "waiver");
    if (report.base) {
      waivers = fmt::format("{}, {} added or loosened", counted(report.existing, "existing waiver"),
                            report.waivers.empty() ? "none" : std::to_string(report.waivers.size()));
    }
    return fmt::format(
        "{}; {}{}", waivers, lint::count_by_severity(report.issues),
        report.fixed.empty() ? "" : fmt::format("; {} fixed", counted(report.fixed.size(), "rule")));
  }

  static Json as_json(const AuditReport& report) {
    Json json;
    json["findings"] = report.issues;
    json["waivers"] = report.waivers;
    json["fixed"] = report.fixed;
    if (report.base) {
      json["base"] = *report.base;
      json["existing"] = report.existing;
    } else {
      json["coverage"] = report.coverage;
    }
    return json;
  }

  AuditOptions options_;
  ReviewOutput output_;
};

const bool audit_registered = register_command<AuditCommand>(
    "audit", "List every skip and tolerance, and find those that should go",
    "wavecheck audit --history nightly/ --fix\nwavecheck audit --base origin/main --format github");

}  // namespace
}  // namespace wavecheck
