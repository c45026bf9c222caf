// The rules about whether AMD registrations get to run: undispatched, over-budget and lost-coverage.
#include <fmt/format.h>

#include <algorithm>

#include "registry/lint/rules.hpp"
#include "registry/partition.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {
namespace {

bool has_per_commit_test(const std::string& suite, const Snapshot& snapshot) {
  const auto is_per_commit = [&](const python::Registration& registration) {
    return registration.backend == "amd" && !registration.nightly && registration.suite == suite;
  };
  return std::ranges::any_of(snapshot.python, [&](const PythonFile& file) {
    return file.is_registered && std::ranges::any_of(file.facts->registry.file.registrations, is_per_commit);
  });
}

bool selects(const SuiteRun& run, const python::Registration& registration, const Snapshot& snapshot) {
  if (!glob_matches(run.suite, registration.suite)) return false;
  return run.nightly.value_or(registration.nightly) == registration.nightly ||
         (registration.nightly && run.takes_nightly_suite &&
          !has_per_commit_test(registration.suite, snapshot));
}

std::string undispatched_message(const python::Registration& registration, const Workflows& workflows) {
  const auto same_suite = std::ranges::find_if(
      workflows.runs, [&](const SuiteRun& run) { return glob_matches(run.suite, registration.suite); });
  if (same_suite != workflows.runs.end()) {
    return fmt::format("{} runs suite '{}' {} --nightly, which leaves this test out; write nightly={}",
                       to_string(same_suite->location), registration.suite,
                       registration.nightly ? "without" : "with", registration.nightly ? "False" : "True");
  }
  return fmt::format(
      "no workflow runs suite '{}' on AMD, so this test never runs; use a suite that one does run, add a "
      "job, or give the reason in disabled=",
      registration.suite);
}

void check_partitions_started(const SuiteRun& run, const Workflows& workflows, Issues& issues) {
  std::set<int> started;
  for (const SuiteRun& other : workflows.runs) {
    if (other.suite != run.suite || other.partitions != run.partitions ||
        other.location.file != run.location.file)
      continue;
    if (other.started.empty() || other.started.contains(-1)) return;
    started.insert(other.started.begin(), other.started.end());
  }
  std::vector<int> missing;
  for (int partition = 0; partition < run.partitions; ++partition) {
    if (!started.contains(partition)) missing.push_back(partition);
  }
  if (missing.empty()) return;
  issues.push_back(make_issue("undispatched", Severity::Error, run.location,
                              fmt::format("job {} splits suite '{}' in {} but never starts partition {}; "
                                          "make the matrix and --auto-partition-size agree",
                                          run.job, run.suite, run.partitions, fmt::join(missing, ", ")),
                              run.job + " " + run.suite));
}

void check_budget(const SuiteRun& run, const Snapshot& snapshot, Issues& issues) {
  std::vector<WorkItem> items;
  for (const PythonFile& file : snapshot.python) {
    for (const python::Registration& registration : file.facts->registry.file.registrations) {
      if (file.is_registered && registration.is_enabled_on_amd() && selects(run, registration, snapshot))
        items.push_back({file.path, registration.est_time});
    }
  }
  const double limit = run.limit_minutes * 60;
  const Split split = longest_first(items, run.partitions);
  for (std::size_t partition = 0; partition < split.size(); ++partition) {
    const double seconds = total_seconds(items, split[partition]);
    if (seconds <= limit) continue;
    const WorkItem& longest = items[split[partition].front()];
    const std::string fix =
        longest.seconds > limit
            ? fmt::format("{} alone takes {:.0f} s, so split that file or raise timeout-minutes",
                          longest.name, longest.seconds)
            : "use more partitions, or raise timeout-minutes";
    Issue& issue =
        issues.emplace_back(make_issue("over-budget", Severity::Warning, run.location,
                                       fmt::format("partition {} of {} of suite '{}' is estimated at {:.0f} "
                                                   "s, over the step's limit of {:.0f} s; {}",
                                                   partition, run.partitions, run.suite, seconds, limit, fix),
                                       run.job + " " + run.suite));
    for (const std::size_t item : split[partition])
      issue.chain.push_back(
          {{std::string(items[item].name)}, fmt::format("takes {:.0f} s", items[item].seconds)});
  }
}

std::optional<Issue> coverage_loss(const PythonFile& before, const PythonFile* now, const Config& config) {
  const ArchSet lost = registered_archs(before, config) &
                       ~(now != nullptr && now->is_registered ? registered_archs(*now, config) : 0);
  if (lost == 0 || (now != nullptr && now->facts->syntax_error)) return std::nullopt;
  const python::Registration& dropped = *std::ranges::find_if(
      before.facts->registry.file.registrations, [&](const python::Registration& registration) {
        return registration.is_enabled_on_amd() && (config.archs_of_suite(registration.suite) & lost) != 0;
      });
  const auto loss = [&](Severity severity, Location location, std::string_view how) {
    return make_issue("lost-coverage", severity, std::move(location),
                      fmt::format("this test ran in the AMD suite '{}', and {}", dropped.suite, how));
  };
  if (now == nullptr)
    return loss(Severity::Warning, {before.path},
                "the change deletes it; check that its cases run on AMD elsewhere");
  const auto& registrations = now->facts->registry.file.registrations;
  const auto remaining = std::ranges::find(registrations, "amd", &python::Registration::backend);
  if (now->is_registered && remaining != registrations.end()) {
    return loss(Severity::Warning, {now->path, remaining->line},
                remaining->disabled ? "the change disables it; skip only the cases that fail, if you can"
                                    : "now runs only on another arch; keep both registrations");
  }
  return loss(
      Severity::Error, {now->path, registrations.empty() ? 1 : registrations.front().line},
      "the change drops that; restore register_amd_ci(...), with disabled=\"REASON\" if it cannot run");
}

}  // namespace

bool is_dispatched(const python::Registration& registration, const Snapshot& snapshot) {
  const Workflows& workflows = snapshot.workflows;
  return !workflows.dispatches_registry || workflows.possible_suites.contains(registration.suite) ||
         std::ranges::any_of(workflows.runs,
                             [&](const SuiteRun& run) { return selects(run, registration, snapshot); });
}

void check_dispatch(const Snapshot& snapshot, Issues& issues) {
  for (const PythonFile& file : snapshot.python) {
    for (const python::Registration& registration : file.facts->registry.file.registrations) {
      if (!file.is_registered || !registration.is_enabled_on_amd() || is_dispatched(registration, snapshot))
        continue;
      // A workflow may run the file by its path instead.
      if (snapshot.workflows.runs_file(file.path)) continue;
      issues.push_back(make_issue("undispatched", Severity::Error, {file.path, registration.line},
                                  undispatched_message(registration, snapshot.workflows),
                                  registration.suite));
    }
  }
  for (const SuiteRun& run : snapshot.workflows.runs) {
    if (run.partitions > 1) check_partitions_started(run, snapshot.workflows, issues);
    if (run.partitions > 0 && run.limit_minutes > 0) check_budget(run, snapshot, issues);
  }
}

void check_lost_coverage(const Snapshot& before, const Snapshot& now,
                         const std::map<std::string, std::string>& renames, const Config& config,
                         Issues& issues) {
  std::map<std::string_view, std::string_view> new_paths;
  for (const auto& [new_path, old_path] : renames) new_paths[old_path] = new_path;
  static const FileFacts unread;
  for (const PythonFile& file : before.python) {
    if (!file.is_registered) continue;
    const std::string_view path = new_paths.contains(file.path) ? new_paths[file.path] : file.path;
    // A file that left the registry's folders may not have been read.
    const PythonFile moved_out{std::string(path), &unread};
    const PythonFile* current = now.find_python(path);
    if (current == nullptr && now.find_file(path) != nullptr) current = &moved_out;
    if (std::optional<Issue> issue = coverage_loss(file, current, config))
      issues.push_back(std::move(*issue));
  }
}

}  // namespace wavecheck::lint
