#include "runner/cli/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "registry/partition_index.hpp"
#include "runner/execute/child_pool.hpp"
#include "runner/execute/executor.hpp"
#include "runner/execute/pattern_checks.hpp"
#include "runner/execute/plan.hpp"
#include "runner/execute/result_log.hpp"
#include "runner/report/junit.hpp"
#include "runner/report/progress.hpp"
#include "runner/report/rerun.hpp"
#include "support/escape.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr int kMostJobs = 1024;

void complete_settings(RunCommand& command, const Project& project) {
  RunSettings& settings = command.settings;
  if (settings.jobs && (*settings.jobs < 1 || *settings.jobs > kMostJobs))
    throw InputError(fmt::format("--jobs must be from 1 to {}", kMostJobs));
  if (settings.retries < 0 || settings.max_failures < 0)
    throw InputError("--retries and --max-failures may not be negative");
  if (command.fail_fast) settings.max_failures = 1;
  settings.rerun_command = command.where.run_command(project);
  if (settings.timeout)
    settings.rerun_command.insert(settings.rerun_command.end(),
                                  {"--timeout", fmt::format("{}", *settings.timeout)});
}

/// A failure is looked for where it happened, unless a flag says otherwise.
void follow_earlier_runs(const Rerun& rerun, ProjectFlags& where) {
  if (where.suites.empty()) where.suites.assign(rerun.suites.begin(), rerun.suites.end());
  if (where.arch == nullptr && rerun.archs.size() > 1) {
    throw InputError(fmt::format("--rerun-failed has failures on {}; give the folders of one arch, or --arch",
                                 join({rerun.archs.begin(), rerun.archs.end()}, " and ")));
  }
  if (where.arch == nullptr && !rerun.archs.empty()) where.arch = &require_arch(*rerun.archs.begin());
  if (rerun.lacks_partitions)
    log_warning(
        "--rerun-failed was not given every partition: it reruns all failures of those that it has, and no "
        "others");
}

void announce_run(const Project& project, const PartitionIndex& partition,
                  const std::vector<const Test*>& tests, std::size_t finished) {
  std::string text = fmt::format("{} for {}", counted(tests.size(), "test"), project.device.arch->name);
  // Python launches its kernels by itself, never on a device of ours.
  if (!std::ranges::all_of(tests, &Test::is_python)) {
    text += project.device.kind == DeviceKind::Emulator
                ? "; kernels go to the emulator"
                : fmt::format("; kernels go to the GPU ({})", to_string(project.device.kind));
  }
  if (partition.count > 1) text += fmt::format("; partition {}/{}", partition.index, partition.count);
  if (!partition.source.empty()) text += " from " + partition.source;
  if (finished > 0) text += fmt::format("; {} finished before", finished);
  log_info(text);
  for (const Finding& warning : project.policy.warnings(project.target())) {
    log_warning(escape_terminal(to_string(warning.location) + ": " + warning.message));
  }
}

fs::path default_result_folder(const Project& project, const PartitionIndex& partition) {
  const std::string part = partition.count > 1 ? fmt::format("-part{}", partition.index) : "";
  return fs::path("wavecheck-results") / fmt::format("{}{}", project.device.arch->name, part);
}

const bool run_registered = register_command<RunCommand>(
    "run", "Run tests under the skiplists",
    "wavecheck run --suite kernels --arch gfx950\nwavecheck run --partition 2/8 --out results/2\n"
    "wavecheck run 'test/unit/test_fp8.py::test_rowwise*'");

}  // namespace

void RunCommand::declare(Flags& flags) {
  where.declare(flags);
  filter.declare(flags);
  flags.option("--partition I/N", partition,
               "Counting from 0; or auto[/N] (default: from the CI system, else all)");
  flags.option("--history DIR...", history, "Result folders whose times replace the estimates");
  flags.option("--out DIR", out, "The result folder (default: wavecheck-results/ARCH[-partI])");
  flags.flag("--resume", resume, "Run only what the result folder lacks");
  flags.option("--rerun-failed DIR...", rerun_failed,
               "Only what failed or did not finish in these result folders");
  flags.option("--jobs,-j N", settings.jobs,
               "Processes at once (default: the cores; Python files and commands run alone)");
  flags.duration("--timeout", settings.timeout,
                 "For each test or case, such as 90 or 20m; overrides wavecheck.yaml");
  flags.flag("--isolate", settings.isolate, "A process for each GoogleTest case and each pytest file");
  flags.flag("--batch", settings.batch,
             "Let pytest files share a process, and GoogleTest cases whatever their rules");
  flags.option("--retries N", settings.retries, "Further attempts after a failure; a pass is then flaky");
  flags.flag("--fail-fast", fail_fast, "Stop at the first failure");
  flags.option("--max-failures N", settings.max_failures, "Stop at this many failures");
  flags.option("--shuffle SEED", settings.shuffle, "Run in the random order that this seed gives");
  flags.flag("--probe-skips", settings.probe_skips,
             "Also try skipped tests, each alone, as evidence for the audit");
  flags.option("--gpu-probe COMMAND", settings.gpu_probe,
               "A shell command that succeeds if its one visible GPU works");
  flags.flag("--show-output", show_output, "Show the tests' output as it comes");
  reports.declare(flags);
}

ExitStatus RunCommand::run() {
  const Rerun rerun = rerun_failed.empty() ? Rerun() : find_rerun(rerun_failed);
  follow_earlier_runs(rerun, where);
  const PartitionIndex job = resolve_partition(partition);
  // No other job has these failures, so splitting them again would lose some.
  const PartitionIndex part = rerun.lacks_partitions ? PartitionIndex() : job;
  const Project project = where.open();
  complete_settings(*this, project);
  Selection selection = filter.applied_to(where.selection(project), project);
  for (const std::string& id : rerun.ids) selection.wanted.add(id);
  const Workload work(project, selection, history);
  ExclusionWatch exclusions(check_exclusions(project.manifest, selection));
  const Split split = balanced_split(work.items(), part.count);
  RunHeader header = describe_run(project.manifest.root, project.device, selection.suites);
  describe_plan(work.tests(), split, part.index, header, selection, project.policy);

  const fs::path folder = out.empty() ? default_result_folder(project, job) : fs::path(out);
  ResultLog log(folder, header, resume);
  std::vector<const Test*> tests;
  for (const std::size_t index : split[part.index]) {
    if (!log.has_finished(work.tests()[index].id)) tests.push_back(&work.tests()[index]);
  }
  announce_run(project, part, tests, header.tests.size() - tests.size());
  std::optional<ProgressView> progress(std::in_place, tests, show_output);
  const int signal =
      execute_tests(project, selection, settings, tests, {&log, &*progress, &exclusions}, log.settled());
  progress.reset();

  const Summary summary({log.close()}, Coverage::OwnPartition);
  write_own_file(folder / kJunitFileName, junit_xml(summary));
  reports.publish(summary);
  log_info(signal == 0 ? "the results are in " + folder.string()
                       : "interrupted; the same command with --resume runs the rest");
  if (signal != 0) die_of_signal(signal);
  if (summary.count(Status::NotRun) == 0) {
    if (!resume) exclusions.warn_of_unused(header);
    require_named_cases(selection.wanted, summary.runs.front());
  }
  // One partition may well hold only skips. `report` judges that over all of them.
  return summary.exit_status(reports.allow_empty || part.count > 1);
}

}  // namespace wavecheck
