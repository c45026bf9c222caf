#include <fmt/core.h>

#include <cmath>

#include "registry/sglang_tree.hpp"
#include "runner/cli/run.hpp"
#include "runner/execute/plan.hpp"
#include "runner/execute/result_log.hpp"
#include "runner/sglang/suite_plan.hpp"
#include "runner/sglang/suite_run.hpp"
#include "support/annotation.hpp"
#include "support/escape.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

std::pair<std::string, double> parse_timeout_override(const std::string& text) {
  const std::size_t equals = text.rfind('=');
  const auto seconds = equals == std::string::npos ? std::nullopt : parse_number(text.substr(equals + 1));
  if (equals == 0 || !seconds || !std::isfinite(*seconds) || *seconds <= 0)
    throw InputError("--timeout-override takes PATH=SECONDS, not '" + text + "'");
  return {text.substr(0, equals), *seconds};
}

void warn_loudly(const std::string& warning) {
  log_warning(escape_terminal(warning));
  if (is_in_github_actions()) fmt::print("{}", workflow_command("warning", {"wavecheck run-suite", warning}));
}

/// Like the original, it takes no more from the project than where the files are.
Entry whole_registry(const Manifest& manifest) {
  Entry whole{.kind = EntryKind::Registered};
  for (const Entry& entry : manifest.entries) {
    if (entry.kind != EntryKind::Registered) continue;
    whole.paths.insert(whole.paths.end(), entry.paths.begin(), entry.paths.end());
    if (!entry.environment.empty() || !entry.arguments.empty())
      throw InputError(entry.location, "run-suite cannot apply `env` or `args`; use `wavecheck run`");
  }
  if (whole.paths.empty()) whole.paths.emplace_back(kSglangRegistered);
  return whole;
}

struct RunSuiteCommand {
  void declare(Flags& flags) {
    flags.option("--hw BACKEND", request.backend,
                 "The backend, such as amd; required but for the diffusion suite");
    flags.required("--suite NAME", request.suite,
                   "A registered suite, several with commas, or the diffusion suite 'unit'");
    flags.flag("--nightly", request.nightly, "The tests registered with nightly=True, instead of the others");
    flags.option("--auto-partition-id,--partition-id I", request.partition,
                 "This partition, counting from 0");
    flags.option("--auto-partition-size,--total-partitions N", request.partitions,
                 "The number of partitions");
    flags.option("--partition-model-file FILE", request.partition_model_file,
                 "JSON whose times replace the estimates in the split");
    flags.option("--only-file-list FILE", request.only_file_list, "A file that lists the only paths to run");
    flags.option("--timeout-per-file SECONDS", options.timeout_per_file,
                 "The limit for each file (default: 1200)");
    flags.flag("--timeout-from-est-time", options.timeout_from_est_time,
               "Derive each file's limit from its est_time");
    flags.option("--timeout-override PATH=SECONDS", timeout_overrides,
                 "The limit for one file's first attempt; repeatable");
    flags.flag("--continue-on-error", options.continue_on_error, "Go on after a file fails");
    flags.flag("--enable-retry", options.enable_retry,
               "Retry timeouts, and accuracy and performance failures");
    flags.option("--max-attempts N", options.max_attempts, "With the first (default: 2)");
    flags.option("--retry-wait-seconds SECONDS", options.retry_wait_seconds,
                 "Between attempts (default: 60)");
    flags.option("--retry-timeout-increase SECONDS", options.retry_timeout_increase,
                 "Added to the limit with retries (default: 600)");
    flags.option("--fork-worker-batch-size N", fork_batch_size,
                 "Accepted; each file still gets a new interpreter");
    flags.option("--fork-worker-preload MODULE...", fork_preload, "Accepted; nothing is preloaded");
    flags.option("-k,--filter EXPRESSION", keyword, "A pytest expression, for the diffusion suite");
    flags.option("--out DIR", out, "Also write a result folder, for `report` and `--history`");
  }

  /// Never 3, on which SGLang's wrapper would run the whole job again.
  ExitStatus run() {
    try {
      const bool is_diffusion =
          request.suite == kSglangDiffusionSuite && (request.backend.empty() || !keyword.empty());
      return is_diffusion ? run_diffusion_suite() : run_registered_suite();
    } catch (const InputError&) {
      throw;
    } catch (const std::exception& error) {
      log_error(error.what());
      return ExitStatus::Failed;
    }
  }

  /// Its own runner has none of these flags.
  void check_diffusion_flags() const {
    if (request.partition.has_value() != request.partitions.has_value())
      throw InputError("--partition-id and --total-partitions must be given together");
    const std::pair<const char*, bool> flags[] = {
        {"--nightly", request.nightly},
        {"--partition-model-file", request.partition_model_file.has_value()},
        {"--only-file-list", !request.only_file_list.empty()},
        {"--timeout-per-file", options.timeout_per_file != sglang::SuiteOptions().timeout_per_file},
        {"--timeout-from-est-time", options.timeout_from_est_time},
        {"--timeout-override", !timeout_overrides.empty()}};
    for (const auto& [name, is_given] : flags) {
      if (is_given)
        throw InputError(
            fmt::format("{} does not apply to the diffusion suite; see `wavecheck run --help`", name));
    }
  }

  ExitStatus run_diffusion_suite() const {
    check_diffusion_flags();
    RunCommand command;
    command.where.suites = {request.suite};
    command.where.backend = request.backend;
    command.filter.keyword = keyword;
    command.partition = fmt::format("{}/{}", request.partition.value_or(0), request.partitions.value_or(1));
    command.out = out;
    command.show_output = true;
    command.settings.retries = options.enable_retry ? options.max_attempts - 1 : 0;
    command.reports.allow_empty = true;
    const ExitStatus status = command.run();
    return status == ExitStatus::CannotJudge ? ExitStatus::Failed : status;
  }

  /// The original forks only to save the time of imports, and not at all with retries.
  void check_fork_flags() const {
    if (fork_batch_size <= 0) throw InputError("--fork-worker-batch-size must be positive");
    if (fork_batch_size == 1 || options.enable_retry) return;
    log_warning(
        "--fork-worker-batch-size has no effect: each file gets a new interpreter with nothing preloaded, so "
        "its imports count towards its time limit");
  }

  ExitStatus run_registered_suite() {
    check_fork_flags();
    if (request.backend.empty()) throw InputError("--hw is required");
    if (!keyword.empty()) throw InputError("-k applies to the diffusion suite 'unit' only");
    for (const std::string& text : timeout_overrides)
      options.timeout_overrides.push_back(parse_timeout_override(text));
    const Manifest manifest = require_manifest();
    const Entry entry = whole_registry(manifest);
    const sglang::SuitePlan plan = sglang::plan_suite(manifest.root, entry, request);
    fmt::print("{}", plan.text);
    std::fflush(stdout);

    std::optional<ResultLog> log;
    if (!out.empty()) {
      RunHeader header = describe_run(manifest.root, choose_device(nullptr, std::nullopt), {request.suite});
      describe_plan(plan.files, plan.split, request.partition.value_or(0), header);
      log.emplace(out, header, false);
    }
    const bool passed = sglang::run_suite_files(manifest.root, plan.selected, options, log ? &*log : nullptr);
    if (log) log->close();
    for (const std::string& warning : plan.warnings) warn_loudly(warning);
    return passed ? ExitStatus::Ok : ExitStatus::SuiteFailed;
  }

  sglang::SuiteRequest request;
  sglang::SuiteOptions options;
  std::vector<std::string> timeout_overrides;
  int fork_batch_size = 1;
  std::vector<std::string> fork_preload;
  std::string keyword;
  std::string out;
};

const bool run_suite_registered = register_command<RunSuiteCommand>(
    "run-suite", "Stand in for SGLang's run_suite.py: the same flags, split, markers and exit status",
    "wavecheck run-suite --hw amd --suite stage-b-test-1-gpu-small-amd --auto-partition-id 3 "
    "--auto-partition-size 14\n"
    "wavecheck run-suite --suite unit --partition-id 1 --total-partitions 4 -k 'not ltx2_vae_channels_last'");

}  // namespace
}  // namespace wavecheck
