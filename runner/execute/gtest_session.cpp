// Follows a GoogleTest program by its console markers, since its report files appear only if it ends in
// order. A verdict counts once the next marker shows that the program got past it.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "registry/gtest_program.hpp"
#include "runner/execute/case_reports.hpp"
#include "runner/execute/clock.hpp"
#include "runner/execute/fork_watch.hpp"
#include "runner/execute/gtest_text.hpp"
#include "runner/execute/judge.hpp"
#include "runner/execute/marked_stream.hpp"
#include "runner/execute/session.hpp"
#include "support/bounded_text.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr std::uint64_t kLargestGtestSeed = 99999;
constexpr std::size_t kMostStrayFailures = 16;

/// It would turn the cases after a failure into skips. Versions before 1.11 refuse the flag that undoes it.
bool asks_to_fail_fast(const Entry& entry) {
  return entry.environment.contains("GTEST_FAIL_FAST") ||
         std::ranges::any_of(entry.arguments,
                             [](const std::string& word) { return contains(word, "gtest_fail_fast"); });
}

/// AddressSanitizer ends a program with status 1, as GoogleTest does for a failed case.
bool has_sanitizer_report(std::string_view output) {
  return contains(output, "SUMMARY: ") && contains(output, "Sanitizer: ");
}

std::vector<RaisedFailure> failed_assertions_in(const std::string& output) {
  if (!has_gtest_failure(output)) return {};
  Result failed{.status = Status::Fail, .output = output};
  explain_gtest_result(failed);
  return {{failed.message + "\n", true}};
}

class GtestSession : public Session {
 public:
  explicit GtestSession(SessionContext context) : context_(std::move(context)), reports_(context_.scratch) {
    for (const Test* test : context_.batch) waiting_.emplace(test->case_name(), test);
  }

  ChildSpec prepare() override {
    const Test& first = *context_.batch.front();
    ChildSpec spec = base_child_spec(context_);
    spec.environment.merge(gtest_environment(*first.entry));
    spec.environment[kCaseReportsVariable] = reports_.path();
    std::vector<std::string_view> names;
    names.reserve(waiting_.size());
    for (const auto& [name, test] : waiting_) names.push_back(name);
    fs::remove(report_file());
    spec.command = {context_.project.manifest.root / first.path};
    spec.command.insert(spec.command.end(), first.entry->arguments.begin(), first.entry->arguments.end());
    spec.command.insert(spec.command.end(),
                        {"--gtest_filter=" + gtest_filter(names), "--gtest_color=no", "--gtest_print_time=1",
                         "--gtest_repeat=1", "--gtest_output=json:" + report_file().string()});
    if (asks_to_fail_fast(*first.entry)) spec.command.emplace_back("--gtest_fail_fast=0");
    if (first.disabled) spec.command.emplace_back("--gtest_also_run_disabled_tests");
    if (const auto seed = context_.settings.shuffle) {
      spec.command.insert(
          spec.command.end(),
          {"--gtest_shuffle", fmt::format("--gtest_random_seed={}", *seed % kLargestGtestSeed + 1)});
    }
    return spec;
  }

  void read(std::string_view output) override { stream_.read(output); }

  std::vector<Batch> finish(const ProcessEnd& end) override {
    stream_.flush();
    if (current_ && !current_->ended) {
      const Case cut = *std::exchange(current_, std::nullopt);
      Result result = result_of_cut_short(cut.test->id, end, cut.result.output + output_.take());
      note_failures_before_end(result, failed_assertions_in(result.output));
      settle(*cut.test, std::move(result), cut.running.seconds());
      if (!stray_failures_.empty()) blame_program({.exit_code = 1}, "");
      return rest_as_one_batch();
    }
    const std::string output = take_text_between_cases();
    if (!saw_progress_) return finish_unmarked(end, output);
    if (!waiting_.empty()) return finish_early(end, output);
    const bool cases_explain_exit =
        any_failed_ && ran_to_its_end(end) && stray_failures_.empty() && !has_sanitizer_report(output);
    if (!end.succeeded() && !cases_explain_exit) blame_program(end, output);
    settle_current();
    return {};
  }

 private:
  struct Case {
    const Test* test;
    Result result;  // not-run until its verdict is printed
    Stopwatch running;
    bool ended = false;  // a later marker has confirmed the verdict
  };

  fs::path report_file() const { return context_.scratch / "gtest.json"; }
  /// Status 1 is how GoogleTest itself says that something failed.
  static bool ran_to_its_end(const ProcessEnd& end) { return end.exit_code == 1 && !end.timed_out; }
  bool is_in_case() const { return current_ && current_->result.status == Status::NotRun; }

  bool on_marker(std::string_view tag, std::string_view printed) {
    if (context_.listener.is_stopping()) return false;
    const std::string rest = plain_console_text(printed);
    if (const auto verdict = parse_gtest_verdict(tag, rest)) return on_verdict(*verdict);
    if (tag == kGtestRunTag) forks_.began(rest);
    // The case runs another GoogleTest program, or prints what looks like one.
    if (is_in_case()) return false;
    if (tag == kGtestRunTag) return on_case(rest);
    if (tag != kGtestBoundaryTag) return false;
    on_boundary(rest);
    return true;
  }

  bool on_case(std::string_view name) {
    const auto found = waiting_.find(name);
    if (found == waiting_.end()) return false;
    saw_progress_ = true;
    const std::string before = take_text_between_cases();
    settle_current();
    if (has_gtest_failure(before)) suite_failure_ = before;
    current_ = Case{found->second, {.id = found->second->id, .output = before}};
    waiting_.erase(found);
    suite_in_set_up_.clear();
    context_.listener.began(current_->test->id);
    return true;
  }

  bool on_verdict(const GtestVerdict& verdict) {
    const auto [status, name, seconds] = verdict;
    forks_.ended(name);
    const bool may_overrule = status == Status::Fail && forks_.has_forked();
    if (!current_ || current_->test->case_name() != name) return may_overrule && overrule_pass(verdict);
    if (current_->ended && !may_overrule) return false;
    Result& result = current_->result;
    result.output += output_.take();
    result.seconds = seconds;
    if (result.status != Status::Fail) result.status = status;
    // GoogleTest calls the cases of a suite whose set-up failed skipped.
    if (const std::string failure = global_failure_ + suite_failure_;
        status == Status::Skip && !failure.empty()) {
      result.status = Status::Fail;
      if (!has_gtest_failure(result.output)) result.output = failure + result.output;
      std::erase_if(stray_failures_, [&](const std::string& text) { return contains(failure, text); });
    }
    any_failed_ = any_failed_ || result.status == Status::Fail;
    return true;
  }

  /// A fork that returns from its case goes on as a copy of the program, and may print its verdicts first.
  bool overrule_pass(const GtestVerdict& verdict) {
    const auto passed = passed_.extract(verdict.name);
    if (!passed) return false;
    Result result{.id = passed.mapped()->id, .status = Status::Fail, .output = output_.take()};
    result.message = "failed, after a forked copy of the program had passed it";
    explain_gtest_result(result);
    result.replaces_earlier = true;
    any_failed_ = true;
    settle(*passed.mapped(), std::move(result), verdict.seconds);
    return true;
  }

  /// The start or end of a suite, or of the global set-up or tear-down.
  void on_boundary(std::string_view rest) {
    saw_progress_ = true;
    const std::string before = take_text_between_cases();
    const bool follows_cases = current_ || last_settled_ != nullptr;
    if (!follows_cases && has_gtest_failure(before)) global_failure_ = before;
    if (!follows_cases && has_gtest_skip(before)) global_skip_ = before;
    suite_failure_.clear();
    if (current_) current_->ended = true;
    // The last case waits for the exit status, so that a kill cannot lose a failure of the tear-down.
    if (!waiting_.empty()) {
      // Reported at once, since a run that resumes after a kill or a GPU fault would not meet it again.
      if (follows_cases && has_gtest_failure(before)) blame_program({.exit_code = 1}, "");
      settle_current();
    }
    constexpr std::string_view kFrom = " from ";
    const std::size_t from = rest.find(kFrom);
    const bool opens_suite = from != std::string_view::npos && !rest.ends_with(" total)");
    suite_in_set_up_ =
        opens_suite ? rest.substr(from + kFrom.size(), rest.find(", where ") - from - kFrom.size()) : "";
    context_.listener.began(context_.batch.front()->path);
  }

  std::string take_text_between_cases() {
    std::string text = output_.take();
    if (has_gtest_failure(text) && stray_failures_.size() < kMostStrayFailures)
      stray_failures_.push_back(text);
    return text;
  }

  std::string failure_text(const std::string& last_output) const {
    return join(stray_failures_, "") + (has_gtest_failure(last_output) ? "" : last_output);
  }

  void settle_current() {
    if (!current_) return;
    Case ended = *std::exchange(current_, std::nullopt);
    if (ended.result.status == Status::Fail || ended.result.status == Status::Skip)
      explain_gtest_result(ended.result);
    const double seconds = ended.result.seconds;
    settle(*ended.test, std::move(ended.result), seconds);
  }

  void settle(const Test& test, Result result, double seconds) {
    result.seconds = seconds;
    reports_.apply(std::string(test.case_name()), result);
    waiting_.erase(test.case_name());
    if (result.status == Status::Pass) passed_.emplace(test.case_name(), &test);
    last_settled_ = &test;
    context_.listener.observed(test, std::move(result));
  }

  /// The program failed outside its cases. Only a case that had the process to itself can be blamed for that.
  void blame_program(const ProcessEnd& end, const std::string& output) {
    const Test& last = current_ ? *current_->test : *last_settled_;
    Result result = result_of_exit(last.path, end, failure_text(output));
    stray_failures_.clear();
    any_failed_ = true;
    if (result.status == Status::Fail) explain_gtest_result(result);
    result.message = "outside its cases, the program failed: " + result.message;
    if (context_.batch.size() == 1 && current_ && current_->result.status != Status::Fail) {
      result.id = last.id;
      result.output = current_->result.output + result.output;
      settle(last, std::move(result), std::exchange(current_, std::nullopt)->running.seconds());
      return;
    }
    result.parent = last.id;
    context_.listener.observed(last, std::move(result));
  }

  /// No case was running, but some never began.
  std::vector<Batch> finish_early(const ProcessEnd& end, const std::string& output) {
    settle_current();
    const std::string suite = suite_in_set_up_.empty() ? "" : suite_in_set_up_ + ".";
    const bool others_may_run = !suite.empty() || last_settled_ != nullptr;
    const std::size_t before = waiting_.size();
    for (const Test* test : context_.batch) {
      const bool is_blamed = !others_may_run || (!suite.empty() && test->case_name().starts_with(suite));
      if (is_blamed && waiting_.contains(test->case_name()))
        settle(*test, never_began(*test, end, output), 0);
    }
    if (last_settled_ == nullptr) return finish_unmarked(end, output);
    if (waiting_.size() == before &&
        (!stray_failures_.empty() || (!end.succeeded() && !ran_to_its_end(end)))) {
      blame_program(end, output);
    }
    return rest_as_one_batch();
  }

  Result never_began(const Test& test, const ProcessEnd& end, const std::string& output) const {
    if (end.succeeded() && !global_skip_.empty()) {
      Result skip{.id = test.id, .status = Status::Skip, .output = global_skip_};
      explain_gtest_result(skip);
      return skip;
    }
    Result result = result_of_exit(test.id, end, failure_text(output));
    if (end.succeeded()) result.status = Status::Error;
    result.message = "the program " + to_string(end) + " without running this case";
    return result;
  }

  /// Some programs replace GoogleTest's printer. Their report file has the verdicts if they ended in order;
  /// if not, only a process for each case can show which one is at fault.
  std::vector<Batch> finish_unmarked(const ProcessEnd& end, const std::string& output) {
    std::vector<Result> results =
        fs::exists(report_file()) ? parse_gtest_report(read_file(report_file())) : std::vector<Result>();
    const bool explains_exit =
        std::ranges::count(results, Status::Fail, &Result::status) > 0 && ran_to_its_end(end);
    if (!end.succeeded() && !explains_exit) results.clear();
    for (Result& result : results) {
      const auto found = waiting_.find(result.id);
      // The report may lack a failed set-up or tear-down, so the other cases of a failed run go again.
      if (found == waiting_.end() || (result.status != Status::Fail && !end.succeeded())) continue;
      result.id = found->second->id;
      current_ = Case{found->second, std::move(result)};
      settle_current();
    }
    if (context_.batch.size() == 1 && !waiting_.empty())
      settle(*context_.batch[0], never_began(*context_.batch[0], end, output), 0);
    if (last_settled_ != nullptr) return rest_as_one_batch();
    std::vector<Batch> singles;
    singles.reserve(waiting_.size());
    for (const auto& [name, test] : waiting_) singles.push_back({test});
    return singles;
  }

  std::vector<Batch> rest_as_one_batch() const {
    Batch rest = context_.batch;
    std::erase_if(rest, [&](const Test* test) { return !waiting_.contains(test->case_name()); });
    return rest.empty() ? std::vector<Batch>() : std::vector<Batch>{rest};
  }

  SessionContext context_;
  CaseReports reports_;
  BoundedText output_{kHeldOutputBytes};  // since the last marker
  MarkedStream stream_{[this](std::string_view text) { output_.append(text); },
                       [this](std::string_view tag, std::string_view rest) { return on_marker(tag, rest); }};
  std::map<std::string_view, const Test*> waiting_;
  std::map<std::string_view, const Test*> passed_;
  ForkWatch forks_{context_.batch};
  std::optional<Case> current_;
  std::string suite_in_set_up_;
  std::string global_failure_;
  std::string global_skip_;  // with it, GoogleTest runs no case and marks none
  std::string suite_failure_;
  std::vector<std::string> stray_failures_;  // failed assertions that no case's result carries
  bool saw_progress_ = false;
  const Test* last_settled_ = nullptr;
  bool any_failed_ = false;
};

}  // namespace

std::unique_ptr<Session> make_gtest_session(const SessionContext& context) {
  return std::make_unique<GtestSession>(context);
}

}  // namespace wavecheck
