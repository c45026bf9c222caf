#include "skiplists/audit/audit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "registry/lint/rules.hpp"
#include "skiplists/audit/change.hpp"
#include "skiplists/audit/history_checks.hpp"
#include "skiplists/audit/rule_checks.hpp"
#include "support/escape.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

/// A test file that cannot be parsed may hold waivers, so the inventory is not complete.
void check_readable(const lint::Snapshot& snapshot, std::vector<lint::Issue>& issues) {
  std::vector<lint::Issue> found;
  lint::check_sources(snapshot, found);
  for (lint::Issue& issue : found) {
    const std::string& path = issue.finding.location.file;
    if (issue.finding.id == "syntax-error" && (snapshot.is_test_code(path) || !path.ends_with(".py")))
      issues.push_back(std::move(issue));
  }
}

/// A folder in which no waiver could be is more likely the wrong one than a clean one.
void require_something_to_audit(const lint::Project& project, const lint::Snapshot& snapshot) {
  const auto is_python = [](const git::File& file) { return file.path.ends_with(".py"); };
  if (fs::exists(project.root() / kManifestName) || !snapshot.skiplists.empty() ||
      std::ranges::any_of(snapshot.files, is_python))
    return;
  throw InputError(fmt::format("nothing to audit in {}: it has no {}, no skiplists and no Python file",
                               project.root().string(), kManifestName));
}

void warn_of_missing_evidence(std::span<const RunRecord> history, const Evidence& evidence) {
  const auto is_unprobed = [](const Result& result) {
    return result.status == Status::Skip && !result.rule.file.empty() && !result.probe;
  };
  const auto lacks_probes = [&](const RunRecord& run) {
    return std::ranges::any_of(run.results, is_unprobed);
  };
  if (history.empty()) return;
  if (evidence.empty()) log_warning("the history has no test that ran to a verdict on a known arch");
  if (std::ranges::all_of(history, lacks_probes))
    log_info("skipped tests leave no evidence; run them with `wavecheck run --probe-skips`");
}

void settle(const lint::Project& project, const std::vector<RuleFix>& fixes, AuditReport& report) {
  const std::vector<RuleFix> made = apply_fixes(project.root(), fixes);
  for (const RuleFix& fix : fixes) {
    if (std::ranges::count(made, fix.rule, &RuleFix::rule) == 0) {
      log_warning(to_string(fix.rule->location) +
                  ": left as it is: it cannot be edited without touching other rules");
      continue;
    }
    std::erase_if(report.issues, [&](const lint::Issue& issue) {
      if (issue.finding.location != fix.rule->location) return false;
      const std::string& id = issue.finding.id;
      if (id == "stale" || id == "slack") report.fixed.push_back(issue);
      return !fix.tolerance || id == "slack";
    });
    for (lint::Issue& issue : report.issues) {
      if (issue.finding.location != fix.rule->location || issue.finding.id != "vacuous") continue;
      issue.finding.severity = Severity::Warning;
      issue.finding.message = fmt::format("{} tested nothing; only a new run can show whether {} does",
                                          to_string(fix.rule->tolerance), to_string(*fix.tolerance));
    }
    if (!fix.tolerance)
      std::erase_if(report.waivers,
                    [&](const Waiver& waiver) { return waiver.location == fix.rule->location; });
  }
}

void compare_with_base(lint::Project& project, const lint::Snapshot& now, const Policy& policy,
                       const KnownTests& tests, const std::string& revision, AuditReport& report) {
  const lint::Snapshot before = project.base(revision, lint::Extent::Tests);
  const Policy old_policy(read_project_rules(project, before));
  const std::vector<Waiver> old_waivers = collect_waivers(project, before, old_policy.rules());
  const std::vector<lint::Issue> added = find_new_waivers(
      {before, old_policy, old_waivers}, {now, policy, report.waivers}, tests, project.renames(before, now));
  report.existing = std::erase_if(report.waivers, [&](const Waiver& waiver) {
    return std::ranges::none_of(
        added, [&](const lint::Issue& issue) { return issue.finding.location == waiver.location; });
  });
  report.issues.insert(report.issues.end(), added.begin(), added.end());
  report.base = before.commit;
}

std::string describe_origin(const Waiver& waiver, Date today) {
  if (!waiver.origin) return "age unknown: not in git";
  const std::optional<std::int64_t> age = waiver.age_days(today);
  if (!age) return "not committed";
  if (waiver.origin->state == git::LineOrigin::State::BeyondHistory)
    return fmt::format("at least {}, author unknown: shallow clone", counted(*age, "day"));
  return fmt::format("{}, {}, {:.10}", counted(*age, "day"), waiver.origin->author, waiver.origin->commit);
}

}  // namespace

std::span<const lint::RuleInfo> audit_rules() {
  constexpr auto kGroup = lint::RuleInfo::Group::Waivers;
  static constexpr lint::RuleInfo kRules[] = {
      {"expired", kGroup, "A rule is past its date"},
      {"dead-rule", kGroup, "A rule matches no test, or never wins"},
      {"conflict", kGroup, "Two equally specific rules disagree"},
      {"unexplained", kGroup, "A waiver gives no reason"},
      {"stale", kGroup, "The waived tests pass now"},
      {"too-wide", kGroup, "Only some of the waived tests or archs need the rule"},
      {"slack", kGroup, "A tolerance is far above any error seen"},
      {"vacuous", kGroup, "A tolerance would accept all zeros or a doubled output"},
      {"new-waiver", kGroup, "The change adds or loosens a waiver"},
      {"syntax-error", lint::RuleInfo::Group::Source,
       "The file cannot be parsed, so its waivers are unknown"},
  };
  return kRules;
}

AuditReport run_audit(lint::Project& project, const AuditOptions& options) {
  const lint::Config& config = project.config();
  const std::vector<RunRecord> history = read_result_folders(options.history);
  const lint::Snapshot snapshot =
      project.work_tree(options.base ? lint::Extent::Tests : lint::Extent::Everything);
  const Policy policy(read_project_rules(project, snapshot));
  const KnownTests tests(project, snapshot, history);

  AuditReport report;
  report.waivers = collect_waivers(project, snapshot, policy.rules());
  if (report.waivers.empty()) require_something_to_audit(project, snapshot);
  check_readable(snapshot, report.issues);
  check_rules(policy, tests, options.today, report.issues);
  const bool needs_all_ages = !options.base || !history.empty();
  if (needs_all_ages) add_origins(project, report.waivers);
  const Evidence evidence = gather_evidence(history);
  warn_of_missing_evidence(history, evidence);
  const std::vector<RuleFix> fixes =
      history.empty() ? std::vector<RuleFix>()
                      : check_history({policy, report.waivers, tests, evidence, lint::archs_in(config.archs),
                                       static_cast<std::size_t>(options.flaky_runs)},
                                      report.issues);

  if (options.base) {
    compare_with_base(project, snapshot, policy, tests, *options.base, report);
    if (!needs_all_ages) add_origins(project, report.waivers);
  } else {
    report.coverage =
        measure_coverage(snapshot, config, policy, tests,
                         options.arch != nullptr ? std::vector{options.arch} : lint::archs_in(config.archs));
  }
  if (options.arch != nullptr)
    std::erase_if(report.waivers,
                  [&](const Waiver& waiver) { return std::ranges::count(waiver.archs, options.arch) == 0; });
  check_reasons(report.waivers, report.issues);
  if (options.fix) settle(project, fixes, report);
  lint::sort_by_place(report.issues);
  return report;
}

std::string format_waivers(std::vector<Waiver> waivers, Date today) {
  constexpr std::size_t kLongestLine = 200;
  std::ranges::sort(waivers, {}, [&](const Waiver& waiver) {
    return std::tuple(-waiver.age_days(today).value_or(-1), std::string_view(waiver.location.file),
                      waiver.location.line);
  });
  std::string text;
  for (const Waiver& waiver : waivers) {
    text += fmt::format("{}: {} on {} ({})\n", to_string(waiver.location),
                        waiver.source == Waiver::Source::Registration ? "disabled" : to_string(waiver.action),
                        describe_archs(waiver.archs), describe_origin(waiver, today));
    const std::string tests = replace_all(list_a_few(waiver.tests), waiver.location.file + "::", "");
    for (const std::string& detail :
         {tests == waiver.location.file ? "" : tests, waiver.change, waiver.reason}) {
      if (!detail.empty())
        text += fmt::format("    {}\n", shorten(replace_all(detail, "\n", " "), kLongestLine));
    }
  }
  return text;
}

}  // namespace wavecheck
