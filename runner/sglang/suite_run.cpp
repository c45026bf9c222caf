#include "runner/sglang/suite_run.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "runner/execute/child_pool.hpp"
#include "runner/execute/judge.hpp"
#include "runner/execute/session.hpp"
#include "runner/report/github.hpp"
#include "runner/sglang/python_text.hpp"
#include "runner/sglang/retry_scan.hpp"
#include "support/bounded_text.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck::sglang {
namespace {

constexpr std::size_t kRecordedOutputBytes = std::size_t{256} << 10;

template <typename... Arguments>
void print_marker(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write_all(STDERR_FILENO, fmt::format(format, std::forward<Arguments>(arguments)...) + "\n");
}

struct FileLimit {
  double seconds;
  std::string text;  // the original prints the flat limit as an int and the others as floats
};

/// One file's latest attempt.
struct FileOutcome {
  std::string path;
  int attempts = 0;
  ProcessEnd end;
  double seconds = 0;
  FileLimit limit{};
  RetryAdvice advice;

  int exit_code() const { return end.signal != 0 ? -end.signal : end.exit_code; }
};

void print_summary_lists(const std::vector<FileOutcome>& outcomes) {
  std::string passed;
  std::string failed;
  std::string retried;
  for (const FileOutcome& file : outcomes) {
    if (file.end.succeeded()) {
      passed += "\n  " + file.path;
    } else {
      failed += fmt::format("\n  {} ({})", file.path,
                            file.end.timed_out ? "timeout after " + file.limit.text + "s"
                                               : fmt::format("exit code {}", file.exit_code()));
    }
    const char* verdict = file.end.timed_out ? "timeout" : "failed";
    if (file.attempts > 1)
      retried += fmt::format("\n  {} ({} attempts, {})", file.path, file.attempts,
                             file.end.succeeded() ? "passed" : verdict);
  }
  if (!passed.empty()) print_marker("✓ PASSED:{}", passed);
  if (!failed.empty()) print_marker("\n✗ FAILED:{}", failed);
  if (!retried.empty()) print_marker("\n↻ RETRIED:{}", retried);
}

void print_timings(const std::vector<FileOutcome>& outcomes) {
  constexpr std::string_view kCheckout = "/sglang/";
  print_marker("========== TIMINGS BEGIN ==========");
  for (const FileOutcome& file : outcomes) {
    const std::size_t checkout = file.path.rfind(kCheckout);
    const std::string key =
        checkout == std::string::npos ? file.path : file.path.substr(checkout + kCheckout.size());
    print_marker(R"({{"file": {}, "passed": {}, "elapsed": {:.0f}}})", dump_json(key), file.end.succeeded(),
                 file.end.timed_out ? file.limit.seconds : file.seconds);
  }
  print_marker("========== TIMINGS END ==========");
}

std::string retry_summary(const std::vector<FileOutcome>& outcomes) {
  std::vector<std::string> passed;
  std::vector<std::string> failed;
  for (const FileOutcome& file : outcomes) {
    if (file.attempts > 1) (file.end.succeeded() ? passed : failed).push_back(file.path);
  }
  if (passed.empty() && failed.empty()) return "";
  return fmt::format("**↻ Retried {} test(s):**\n", passed.size() + failed.size()) +
         (passed.empty() ? "" : "- ✓ Passed on retry: " + join(passed, ", ") + "\n") +
         (failed.empty() ? "" : "- ✗ Still failed: " + join(failed, ", ") + "\n");
}

class SuiteRun {
 public:
  SuiteRun(const fs::path& root, const std::vector<const Test*>& files, const SuiteOptions& options,
           RunObserver* observer)
      : root_(root), files_(files), options_(options), observer_(observer) {}

  bool run() {
    const Stopwatch running;
    std::size_t passed = 0;
    for (const Test* test : files_) {
      run_file(*test, outcomes_.emplace_back(FileOutcome{root_ / test->path}));
      if (outcomes_.back().end.succeeded()) {
        ++passed;
      } else if (!options_.continue_on_error) {
        break;
      }
    }
    for (std::size_t index = outcomes_.size(); index < files_.size(); ++index) {
      record(*files_[index], {.status = Status::NotRun,
                              .failure_class = FailureClass::CiGate,
                              .message = "the run stopped at a failure"});
    }
    print_summary(passed, running.seconds());
    return passed == files_.size();
  }

 private:
  FileLimit limit_of(const Test& test, const FileOutcome& file) const {
    for (const auto& [suffix, seconds] : options_.timeout_overrides) {
      if (file.attempts == 1 && file.path.ends_with(suffix)) return {seconds, float_repr(seconds)};
    }
    const double derived = std::max(1.5 * test.est_time, test.est_time + 1800);
    if (options_.timeout_from_est_time) return {derived, float_repr(derived)};
    const std::int64_t flat = std::int64_t{options_.timeout_per_file} +
                              (options_.enable_retry ? options_.retry_timeout_increase : 0);
    return {static_cast<double>(flat), std::to_string(flat)};
  }

  void run_file(const Test& test, FileOutcome& file) {
    Result result = attempt(test, file);
    const Result first = result;
    while (!file.end.succeeded() && announce_retry(file)) {
      for (const Stopwatch waited; waited.seconds() < options_.retry_wait_seconds;)
        wait(options_.retry_wait_seconds - waited.seconds());
      print_marker("\n[CI Retry] Attempt {}/{} for {}\n", file.attempts + 1, options_.max_attempts,
                   file.path);
      result = attempt(test, file);
    }
    if (file.end.timed_out) {
      print_marker("\n✗ TIMEOUT: {} after {} seconds\n", file.path, file.limit.text);
    } else if (!file.end.succeeded()) {
      print_marker("\n✗ FAILED: {} returned exit code {}\n", file.path, file.exit_code());
    } else if (file.attempts > 1) {
      print_marker("\n✓ PASSED on retry (attempt {}): {}\n", file.attempts, file.path);
      result = first;
      result.status = Status::Flaky;
    }
    result.attempts = file.attempts;
    record(test, std::move(result));
  }

  /// Returns whether the failed file gets another attempt.
  bool announce_retry(const FileOutcome& file) const {
    if (!options_.enable_retry || file.attempts >= options_.max_attempts) return false;
    if (file.end.timed_out) {
      print_marker("\n[CI Retry] {} timed out after {}s; waiting {}s before retry (attempt {}/{})\n",
                   file.path, file.limit.text, options_.retry_wait_seconds, file.attempts + 1,
                   options_.max_attempts);
      return true;
    }
    print_marker("\n[CI Retry] {} failed with {}{}", file.path, file.advice.reason,
                 file.advice.retry ? "" : " - not retrying\n");
    if (file.advice.retry)
      print_marker("[CI Retry] Waiting {}s before retry...\n", options_.retry_wait_seconds);
    return file.advice.retry;
  }

  Result attempt(const Test& test, FileOutcome& file) {
    ++file.attempts;
    file.limit = limit_of(test, file);
    const std::string position = fmt::format("({}/{})", outcomes_.size() - 1, files_.size() - 1);
    print_marker(".\n.\nBegin {}:\npython3 {}\n.\n.\n", position, file.path);
    const Stopwatch running;
    RetryScan scan;
    BoundedText output(kRecordedOutputBytes);
    const auto on_output = [&](std::string_view bytes) {
      write_all(STDERR_FILENO, bytes);
      if (options_.enable_retry) scan.read(bytes);
      output.append(bytes);
    };
    const auto on_end = [&](const ChildEnd& end) {
      if (end.start_error != 0)
        throw CannotJudge("cannot start " + python_program() + ": " + errno_text(end.start_error));
      file.end = end.process;
    };
    children_.start({.command = {python_program(), file.path, "-f"},
                     .capture = options_.enable_retry || observer_ != nullptr},
                    file.limit.seconds, {on_output, on_end});
    while (!children_.empty()) wait(file.limit.seconds);
    file.seconds = running.seconds();
    file.advice = scan.advice();
    print_marker(".\n.\nEnd {}:\nfilename={}, elapsed={:.0f}, estimated_time={}\n.\n.\n", position,
                 string_repr(file.path), file.seconds, float_repr(test.est_time));
    Result result = result_of_exit(test.id, file.end, output.take());
    result.seconds = file.seconds;
    return result;
  }

  void wait(double seconds) {
    children_.wait(std::max(seconds, 0.01));
    if (children_.interruption() != 0 && children_.empty()) die_of_signal(children_.interruption());
  }

  void record(const Test& test, Result result) const {
    if (observer_ == nullptr) return;
    result.id = test.id;
    result.started = seconds_since_1970() - result.seconds;
    classify_result(result);
    observer_->result(result);
  }

  void print_summary(std::size_t passed, double seconds) const {
    const std::string rule(60, '=');
    print_marker("{} Time elapsed: {:.2f}s", passed == files_.size() ? "Success." : "Fail.", seconds);
    print_marker("\n{}\nTest Summary: {}/{} passed", rule, passed, files_.size());
    const auto retried =
        std::ranges::count_if(outcomes_, [](const FileOutcome& file) { return file.attempts > 1; });
    if (retried > 0) print_marker("Retries: {} test(s) were retried", retried);
    print_marker("{}", rule);
    print_summary_lists(outcomes_);
    print_marker("{}\n", rule);
    print_timings(outcomes_);
    append_step_summary(retry_summary(outcomes_));
  }

  const fs::path& root_;
  const std::vector<const Test*>& files_;
  const SuiteOptions& options_;
  RunObserver* observer_;
  std::vector<FileOutcome> outcomes_;
  ChildPool children_;
};

}  // namespace

bool run_suite_files(const fs::path& root, const std::vector<const Test*>& files, const SuiteOptions& options,
                     RunObserver* observer) {
  return SuiteRun(root, files, options, observer).run();
}

}  // namespace wavecheck::sglang
