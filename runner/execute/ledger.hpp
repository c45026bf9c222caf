// The run's state, with no processes in it: what waits, what has a result, and what must run again.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "runner/execute/batches.hpp"
#include "runner/execute/events.hpp"

namespace wavecheck {

/// The work of one process.
struct Job {
  Batch batch;
  /// The failure that it retries or the skip that it probes, which stays unreported until then.
  std::optional<Result> earlier;
  bool ignore_skips = false;
  std::vector<Result> seen;  // by a retry or probe
  std::map<const Test*, double> case_seconds;
  std::map<const Test*, std::set<std::string>> admitted;  // Python cases

  bool is_probe() const { return earlier && earlier->status == Status::Skip; }
};

class Ledger {
 public:
  /// `settled` holds the ids that a resumed run already has results for.
  Ledger(const Project& project, const Selection& selection, const RunSettings& settings,
         std::vector<RunObserver*> observers, std::unordered_set<std::string> settled);

  std::deque<Job>& queue() { return queue_; }
  /// Puts them at the head of the queue, in their order.
  void run_next(const std::vector<Batch>& batches);
  bool has_failed_enough() const { return settings_.max_failures > 0 && failures_ >= settings_.max_failures; }

  /// Reports the test's skip if it is disabled or a rule skips it. Returns whether it was.
  bool skip_if_waived(const Test& test);
  /// A result reached without starting a process.
  void record(const Test& test, Result result);
  /// A result that is about the machine rather than a test.
  void publish(Result result);

  bool admit(Job& job, const Test& test, const std::string& id);
  /// Takes a classified result.
  void observe(Job& job, const Test& test, Result result);
  /// `again` is what the job left for other processes.
  void end_job(Job& job, std::vector<Batch> again, double seconds);
  /// What is left of a job whose process was stopped through no fault of the running test.
  void requeue(Job job);
  /// Reports what a job would have run as not-run, and what it would have retried as it was.
  void give_up(Job& job, FailureClass cause, const std::string& reason);

 private:
  struct Progress {
    int open_jobs = 0;  // retries and probes
    bool is_through = false;
    bool has_cases = false;
    bool has_failed = false;  // outside its cases
    double seconds = 0;
    std::set<std::string> owed;  // cases that were admitted and have no result yet
  };

  void settle(const Test& test, Result result);
  void settle_skip(const Test& test, Result skip, bool ignore_skips);
  void follow_up(const Test& test, Result earlier, bool ignore_skips = false);
  void write_off_lost_cases(Job& job, std::vector<Batch>& again);
  void account_for_files(Job& job, const std::vector<Batch>& again, double seconds);
  void conclude_retry(const Test& test, Job& job);
  void report(const Test& test, Result result);
  void end_if_complete(const Test& test);
  bool may_retry(const Test& test, const Result& result);
  std::string rerun_command(const Test& test, const std::string& id) const;

  const Project& project_;
  const Selection& selection_;
  const RunSettings& settings_;
  std::vector<RunObserver*> observers_;
  std::unordered_set<std::string> settled_;        // reported, or waiting for a retry or probe
  std::unordered_set<std::string> resumed_files_;  // those with results for some of their cases
  std::map<const Test*, Progress> python_files_;
  std::deque<Job> queue_;
  int failures_ = 0;
};

}  // namespace wavecheck
