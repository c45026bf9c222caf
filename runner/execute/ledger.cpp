#include "runner/execute/ledger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runner/execute/clock.hpp"
#include "runner/execute/judge.hpp"
#include "support/bounded_text.hpp"
#include "support/escape.hpp"

namespace wavecheck {
namespace {

constexpr std::size_t kKeptOutputOfPass = std::size_t{4} << 10;
constexpr std::size_t kKeptOutput = std::size_t{256} << 10;

int badness(Status status) {
  if (is_failure(status)) return 4;
  if (status == Status::Error || status == Status::NotRun) return 3;
  if (status == Status::Skip) return 0;
  return status == Status::Pass ? 1 : 2;
}

const Result& worst_result(const std::vector<Result>& results) {
  return *std::ranges::max_element(results, {}, [](const Result& result) { return badness(result.status); });
}

/// The skip stays a skip, and carries the evidence.
Result probed_skip(Result skip, const std::vector<Result>& seen) {
  if (seen.empty()) return skip;
  const Result& outcome = worst_result(seen);
  skip.probe = outcome.status;
  skip.device = outcome.device;
  skip.approximate = outcome.approximate;
  skip.output = outcome.output;
  skip.measurements = outcome.measurements;
  if (outcome.status != Status::Pass) {
    skip.findings.push_back(
        {"probe", Severity::Note, outcome.message, outcome.location, outcome.failure_class});
  }
  return skip;
}

bool retries_whole_file(const Job& job) {
  const Test& test = *job.batch.front();
  return job.earlier && !job.is_probe() && test.is_python() && job.earlier->id == test.id;
}

bool is_first_for_its_cases(const Job& job) { return !job.earlier || retries_whole_file(job); }

}  // namespace

Ledger::Ledger(const Project& project, const Selection& selection, const RunSettings& settings,
               std::vector<RunObserver*> observers, std::unordered_set<std::string> settled)
    : project_(project),
      selection_(selection),
      settings_(settings),
      observers_(std::move(observers)),
      settled_(std::move(settled)) {
  for (const std::string& id : settled_) {
    if (const std::size_t end = id.find("::"); end != std::string::npos)
      resumed_files_.insert(id.substr(0, end));
  }
}

void Ledger::run_next(const std::vector<Batch>& batches) {
  for (std::size_t left = batches.size(); left > 0; --left) queue_.push_front({batches[left - 1]});
}

bool Ledger::skip_if_waived(const Test& test) {
  const Rule* rule = project_.skip_rule(test);
  if (rule == nullptr && !test.disabled) return false;
  Result skip = rule != nullptr
                    ? skipped_by_rule(test.id, *rule)
                    : Result{.id = test.id, .status = Status::Skip, .message = "disabled: " + *test.disabled};
  if (rule == nullptr && test.line > 0) skip.location = skip.rule = {test.path, test.line};
  if (test.is_python()) python_files_[&test].is_through = true;
  settle_skip(test, std::move(skip), false);
  end_if_complete(test);
  return true;
}

void Ledger::record(const Test& test, Result result) {
  classify_result(result);
  settled_.insert(result.id);
  report(test, std::move(result));
  if (test.is_python()) python_files_[&test].is_through = true;
  end_if_complete(test);
}

bool Ledger::admit(Job& job, const Test& test, const std::string& id) {
  if (!is_first_for_its_cases(job)) return job.earlier->id == id || job.earlier->id == test.id;
  python_files_[&test].has_cases = true;
  if (!selection_.admits(id)) {
    for (RunObserver* observer : observers_) observer->left_out(id);
    return false;
  }
  if (settled_.contains(id)) return false;
  const Decision decision = project_.decide(id);
  if (!decision.has(RuleAction::Skip)) {
    python_files_[&test].owed.insert(id);
    job.admitted[&test].insert(id);
    return true;
  }
  Result skip = skipped_by_rule(id, *decision.action);
  skip.parent = test.id;
  settle_skip(test, std::move(skip), false);
  return false;
}

void Ledger::observe(Job& job, const Test& test, Result result) {
  job.case_seconds[&test] += result.seconds;
  const bool is_after_case = job.earlier ? job.earlier->id != test.id : resumed_files_.contains(test.id);
  if (is_after_case && result.id == test.id && result.status == Status::Pass) {
    result.status = Status::Error;
    result.failure_class = FailureClass::Unknown;
    result.message = "when it was started again, it exited without offering its cases";
  }
  if (job.earlier && !(retries_whole_file(job) && result.id != test.id)) {
    job.seen.push_back(std::move(result));
  } else {
    settle(test, std::move(result));
  }
}

void Ledger::settle(const Test& test, Result result) {
  if (test.is_python()) python_files_[&test].owed.erase(result.id);
  if (result.status == Status::Skip && test.is_python() && result.id != test.id) {
    settle_skip(test, std::move(result), true);
    return;
  }
  const bool is_repeat = !is_about_program(result) && !settled_.insert(result.id).second;
  apply_policy(project_.decide(result.id), result);
  // A file can fail outside its cases more than once. The first failure that no rule excuses stands.
  if (test.is_python() && result.id == test.id && fails_run(result.status) &&
      !std::exchange(python_files_[&test].has_failed, true)) {
    result.replaces_earlier = is_repeat;
  }
  if (is_repeat && !result.replaces_earlier) return;
  may_retry(test, result) ? follow_up(test, std::move(result)) : report(test, std::move(result));
}

void Ledger::settle_skip(const Test& test, Result skip, bool ignore_skips) {
  settled_.insert(skip.id);
  classify_result(skip);
  settings_.probe_skips ? follow_up(test, std::move(skip), ignore_skips) : report(test, std::move(skip));
}

/// A failure outside the cases cannot be repeated without them, so a retry would clear it falsely.
bool Ledger::may_retry(const Test& test, const Result& result) {
  if (!is_failure(result.status) || result.attempts > settings_.retries ||
      std::ranges::count(result.findings, kSharedTearDownFinding, &Finding::id) > 0)
    return false;
  return test.is_python() ? result.id != test.id || !python_files_[&test].has_cases : result.id == test.id;
}

void Ledger::follow_up(const Test& test, Result earlier, bool ignore_skips) {
  if (test.is_python()) ++python_files_[&test].open_jobs;
  earlier.output = head_and_tail(earlier.output, kKeptOutput);
  Job job{.batch = {&test}, .earlier = std::move(earlier), .ignore_skips = ignore_skips};
  // Probes come last: what they break must not reach the tests that count.
  job.is_probe() ? queue_.push_back(std::move(job)) : queue_.push_front(std::move(job));
}

void Ledger::end_job(Job& job, std::vector<Batch> again, double seconds) {
  const bool is_python = job.batch.front()->is_python();
  if (is_first_for_its_cases(job)) {
    if (is_python) write_off_lost_cases(job, again);
    run_next(again);
  }
  if (job.is_probe()) {
    report(*job.batch.front(), probed_skip(*job.earlier, job.seen));
  } else if (job.earlier) {
    conclude_retry(*job.batch.front(), job);
  }
  if (is_python) account_for_files(job, again, seconds);
}

/// A file that starts again after a crash may collect other cases, as with random parameters. Those that it
/// owed would never be reported, and it could crash under ever new names.
void Ledger::write_off_lost_cases(Job& job, std::vector<Batch>& again) {
  for (const Test* test : job.batch) {
    const std::set<std::string> owed = python_files_[test].owed;
    const std::set<std::string>& admitted = job.admitted[test];
    const bool starts_again =
        std::ranges::any_of(again, [&](const Batch& batch) { return std::ranges::count(batch, test) > 0; });
    if (starts_again && (admitted.empty() || std::ranges::includes(admitted, owed))) continue;
    for (Batch& batch : again) std::erase(batch, test);
    for (const std::string& id : owed) {
      settle(*test,
             {.id = id,
              .parent = test->id,
              .status = Status::Error,
              .failure_class = FailureClass::Unknown,
              .message = "never ran: its file did not collect the same cases when it was started again"});
    }
  }
  std::erase(again, Batch());
}

void Ledger::account_for_files(Job& job, const std::vector<Batch>& again, double seconds) {
  std::set<const Test*> unfinished;
  for (const Batch& batch : again) unfinished.insert(batch.begin(), batch.end());
  for (const auto& [test, case_seconds] : job.case_seconds) seconds -= case_seconds;
  for (const Test* test : job.batch) {
    Progress& progress = python_files_[test];
    if (job.earlier) --progress.open_jobs;
    if (is_first_for_its_cases(job)) {
      progress.seconds +=
          job.case_seconds[test] + std::max(seconds, 0.0) / static_cast<double>(job.batch.size());
      progress.is_through = !unfinished.contains(test);
    }
    end_if_complete(*test);
  }
}

void Ledger::conclude_retry(const Test& test, Job& job) {
  Result earlier = *job.earlier;
  ++earlier.attempts;
  // A file that now imports has results for its cases and none of its own.
  if (job.seen.empty() && retries_whole_file(job)) job.seen.push_back({.status = Status::Pass});
  Result latest = job.seen.empty() ? earlier : worst_result(job.seen);
  apply_policy(project_.decide(earlier.id), latest);
  if (latest.status == Status::Pass) {
    earlier.status = Status::Flaky;
    earlier.message = fmt::format("passed on attempt {}; at first: {}", earlier.attempts, earlier.message);
  }
  may_retry(test, earlier) ? follow_up(test, std::move(earlier)) : report(test, std::move(earlier));
}

void Ledger::requeue(Job job) {
  std::erase_if(job.batch, [&](const Test* test) {
    return !job.earlier && !test->is_python() && settled_.contains(test->id);
  });
  if (!job.batch.empty()) queue_.push_front(std::move(job));
}

void Ledger::give_up(Job& job, FailureClass cause, const std::string& reason) {
  if (job.earlier) {
    report(*job.batch.front(), *job.earlier);
    return;
  }
  for (const Test* test : job.batch) {
    if (settled_.contains(test->id)) continue;
    publish({.id = test->id, .status = Status::NotRun, .failure_class = cause, .message = reason});
  }
}

void Ledger::report(const Test& test, Result result) {
  if (fails_run(result.status)) ++failures_;
  if (fails_run(result.status) || result.status == Status::Error || result.status == Status::Flaky) {
    result.rerun = rerun_command(test, result.id);
  }
  const bool ends_test = !test.is_python() && result.id == test.id && !result.replaces_earlier;
  const double seconds = result.seconds;
  publish(std::move(result));
  if (!ends_test) return;
  for (RunObserver* observer : observers_) observer->ended(test, seconds);
}

void Ledger::publish(Result result) {
  if (result.started == 0) result.started = seconds_since_1970();
  result.output =
      head_and_tail(result.output, result.status == Status::Pass ? kKeptOutputOfPass : kKeptOutput);
  if (const std::string root = project_.manifest.root.string() + "/";
      result.location.file.starts_with(root)) {
    result.location.file.erase(0, root.size());
  }
  for (RunObserver* observer : observers_) observer->result(result);
}

void Ledger::end_if_complete(const Test& test) {
  const auto found = python_files_.find(&test);
  if (found == python_files_.end() || !found->second.is_through || found->second.open_jobs > 0) return;
  for (RunObserver* observer : observers_) observer->ended(test, found->second.seconds);
}

std::string Ledger::rerun_command(const Test& test, const std::string& id) const {
  std::vector<std::string> command = settings_.rerun_command;
  if (test.backend != kAnyBackend) command.insert(command.end(), {"--hw", test.backend});
  command.insert(command.end(), {"--suite", test.suite});
  if (id.starts_with('-')) command.emplace_back("--");
  command.push_back(id);
  return shell_join(command);
}

}  // namespace wavecheck
