#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.hpp"
#include "model/measurement.hpp"
#include "model/taxonomy.hpp"

namespace wavecheck {

/// The finding of a test whose own files are malformed, which makes the run's status 2.
inline constexpr std::string_view kBadInputFinding = "bad-input";
/// The finding of a script that passed, but left its test cases to child processes or to nobody.
inline constexpr std::string_view kNoCaseSeenFinding = "no-case-seen";
/// The finding of a case that also failed with another class than its result's, as in a later subtest.
inline constexpr std::string_view kOtherFailureFinding = "other-failure";

enum class Status {
  Pass,
  Fail,
  Crash,
  Timeout,
  Error,  // it could not be judged; no rule excuses this
  Skip,
  Xfail,
  Xpass,
  Flaky,
  NotRun,
};

/// In the order of the enum.
std::span<const Status> all_statuses();
/// "pass", "not-run", ...
std::string_view to_string(Status status);
std::optional<Status> find_status(std::string_view name);

/// Fail, crash or timeout: the test ran and went wrong.
bool is_failure(Status status);
/// A failure, or an xpass.
bool fails_run(Status status);
/// Whether the test ran to a verdict, unlike a skip, an error or one not run.
bool was_executed(Status status);

/// What became of one test or case: a "result" line of results.jsonl.
struct Result {
  std::string id;
  /// The planned test that this is a case of, such as a Python file. Empty if `id` itself was planned.
  std::string parent;
  Status status = Status::NotRun;
  double seconds = 0;
  std::optional<FailureClass> failure_class;  // on whatever did not pass
  std::string message;                        // one line: the evidence of a failure, the reason of a skip
  Location location;                          // in the test's source, where known
  std::string output;                         // its head and tail
  std::string device = "host";                // or "emulator", or a GPU as its back end names it
  std::string arch;
  /// Whether it passed through emulated instructions whose last bit we cannot know.
  bool approximate = false;
  std::vector<Finding> findings;
  std::vector<Measurement> measurements;

  Location rule;            // the skip, xfail or flaky rule that applied
  Location tolerance_rule;  // the tolerance rule that applied
  /// On a skip under --probe-skips: how the test fared when it was run all the same.
  std::optional<Status> probe;
  int attempts = 1;
  /// The earlier result of this id no longer counts: it was a pass or an excuse, and this failure came later.
  bool replaces_earlier = false;
  std::string rerun;  // the shell command that runs it again; on failures and errors

  double started = 0;  // seconds since 1970
  int partition = 0;
  int worker = 0;  // which of the run's parallel jobs ran it

  const std::string& planned_id() const { return parent.empty() ? id : parent; }
};

/// A GPU that stopped working has a result too, under this prefix and its index.
inline constexpr std::string_view kGpuIdPrefix = "gpu:";
inline bool is_about_gpu(const Result& result) {
  return result.id.starts_with(kGpuIdPrefix) && result.failure_class == FailureClass::Infrastructure;
}

/// A GoogleTest program that fails outside its cases has a result under its own path, whose parent is its
/// last case.
inline bool is_about_program(const Result& result) { return result.parent.starts_with(result.id + "::"); }

void to_json(Json& json, const Result& result);
/// Throws an InputError without a place, or one of nlohmann's exceptions.
void from_json(const Json& json, Result& result);

}  // namespace wavecheck
