// Follows the events of conformance/pytest/runner in a Python process, and makes results of them.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "runner/execute/clock.hpp"
#include "runner/execute/judge.hpp"
#include "runner/execute/line_file.hpp"
#include "runner/execute/marked_stream.hpp"
#include "runner/execute/python_launch.hpp"
#include "support/bounded_text.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

/// Both frameworks exit with this when they were left nothing to run.
constexpr int kNothingRanStatus = 5;
constexpr std::string_view kBadKeywordText = "Wrong expression passed to '-k'";
constexpr int kNoPytestStatus = 69;
constexpr std::string_view kFrameworkPaths[] = {"/_pytest/", "/pluggy/", "/unittest/", "/wavecheck_runner/",
                                                "runpy"};

std::string_view enclosing_scope(std::string_view id) {
  return id.substr(0, id.rfind("::", id.find('[', id.find("::"))));
}

/// Cases of one file or class stay together, or its fixtures would be set up again and again.
void shuffle_cases(std::vector<std::string>& ids, std::uint64_t seed) {
  std::map<std::string, std::string> by_key;
  for (const std::string& id : ids) {
    by_key[shuffle_key(seed, id.substr(0, id.find("::"))) + shuffle_key(seed, enclosing_scope(id)) +
           shuffle_key(seed, id)] = id;
  }
  ids.clear();
  for (auto& [key, id] : by_key) ids.push_back(std::move(id));
}

/// A stack dump lists the innermost call first, and then dozens of the framework's, which would crowd it out
/// of view.
std::string without_framework_frames(const std::string& output) {
  if (!contains(output, "(most recent call first)")) return output;
  std::string kept;
  for (const std::string_view line : split_lines(output)) {
    const auto is_in = [&](std::string_view package) { return contains(line, package); };
    const bool is_dumped_frame = line.starts_with("  File \"") && !contains(line, ", in ");
    if (is_dumped_frame && std::ranges::any_of(kFrameworkPaths, is_in)) continue;
    kept.append(line).push_back('\n');
  }
  return kept;
}

std::vector<RaisedFailure> failures_in(const Json& event) {
  std::vector<RaisedFailure> failures;
  for (const Json& fields : event.at("failures"))
    failures.push_back({fields.at("text"), fields.at("is_assertion")});
  return failures;
}

class PythonSession : public Session {
 public:
  explicit PythonSession(SessionContext context)
      : context_(std::move(context)),
        first_(*context_.batch.front()),
        events_(context_.scratch / "events.jsonl") {
    for (const Test* test : context_.batch) files_[test->id].test = test;
  }

  ChildSpec prepare() override {
    fs::remove(answer_file());
    return python_child_spec(context_,
                             {events_.path(), fmt::format("{} {}\n", kEventTag, token_), answer_file()});
  }

  void read(std::string_view output) override { stream_.read(output); }

  std::vector<Batch> finish(const ProcessEnd& process_end) override {
    stream_.flush();
    const ProcessEnd end = process_end.succeeded() ? ProcessEnd{.exit_code = pytest_status_} : process_end;
    const std::string output = without_framework_frames(output_.take());
    if (stage_ != Stage::Idle && stage_ != Stage::Importing) return finish_in_case(end, output);
    if (!collected_) return finish_uncollected(end, output);
    if (!context_.selection.keyword.empty() && contains(output, kBadKeywordText) && !any_case_ended_)
      throw InputError(fmt::format("-k '{}' is no pytest expression", context_.selection.keyword));
    if (!is_explained(end)) report_file(*last_file_, result_outside_cases(end, output));
    if (!waiting_.empty() && !any_case_ended_) {
      for (const std::string& id : std::set(waiting_)) {
        report_case({.id = id,
                     .status = Status::Error,
                     .message = "Python " + to_string(end) + " without running this case",
                     .output = output});
      }
    }
    report_files_without_cases(output);
    return files_with_waiting_cases();
  }

 private:
  enum class Stage { Idle, Importing, ClassSetUp, Case };

  struct File {
    const Test* test = nullptr;
    bool has_cases = false;
    bool has_result = false;  // one of its own
  };

  fs::path answer_file() const { return context_.scratch / "answer.json"; }
  File& file_of(const std::string& id) { return files_.at(id.substr(0, id.find("::"))); }

  bool on_marker(std::string_view tag, std::string_view rest) {
    if (tag != kEventTag || rest != token_) return false;
    const auto line = events_.next();
    if (line && !context_.listener.is_stopping()) on_event(parse_json(*line, {events_.path()}));
    return true;
  }

  void on_event(const Json& event) {
    const std::string kind = event.at("event");
    if (kind == "collecting") enter(Stage::Importing, event.at("id"));
    if (kind == "collected") answer(event);
    if (kind == "setup") enter(Stage::ClassSetUp, event.at("id"));
    if (kind == "start") enter(Stage::Case, event.at("id"));
    if (kind == "result") on_result(event);
    if (kind == "unused") unused_cases_ = event.at("is_certain") ? Severity::Error : Severity::Warning;
    if (kind == "finished" && any_failed_ && stage_ == Stage::Idle) framework_summary_ = output_.take();
    if (kind == "pytest_failed") pytest_status_ = event.at("status");
    if (kind == "uncaught") uncaught_ = failures_in(event);
    if (kind == "failed") std::ranges::move(failures_in(event), std::back_inserter(failures_so_far_));
  }

  void enter(Stage stage, const std::string& id) {
    // What a class's set-up prints, such as a server's log, stays with its first case.
    if (stage_ != Stage::ClassSetUp) output_.take();
    any_case_began_ = any_case_began_ || stage == Stage::Case;
    stage_ = stage;
    current_ = id;
    failures_so_far_.clear();
    in_stage_ = {};
    last_file_ = &file_of(id);
    context_.listener.began(id);
  }

  void answer(const Json& event) {
    collected_ = true;
    stage_ = Stage::Idle;
    std::vector<std::string> chosen;
    Json tolerances = Json::object();
    for (const std::string id : event.at("cases")) {
      File& file = file_of(id);
      file.has_cases = true;
      if (!context_.listener.admit(*file.test, id)) continue;
      if (const Rule* rule = context_.project.decide(id).tolerance) tolerances[id] = rule->tolerance;
      waiting_.insert(id);
      chosen.push_back(id);
    }
    for (const std::string id : event.at("filtered_files")) note_deselection(file_of(id));
    if (context_.settings.shuffle) shuffle_cases(chosen, *context_.settings.shuffle);
    write_file(answer_file(), dump_json({{"run", chosen}, {"tolerances", tolerances}}));
    context_.listener.began(first_.id);
  }

  /// Files that our own -k empties are expected. One that pytest's settings empty must not vanish.
  void note_deselection(File& file) {
    if (!file.has_cases && context_.selection.keyword.empty())
      report_file(file, {.status = Status::Skip, .message = "pytest's arguments deselect all its cases"});
    file.has_cases = true;
  }

  void on_result(const Json& event) {
    Result result{.id = event.at("id"),
                  .status = find_status(event.at("status").get<std::string>()).value(),
                  .message = event.at("message")};
    // One failed set-up gives many results in a row, and all of them need what it printed.
    if (stage_ != Stage::Idle) stage_output_ = output_.take();
    result.output = stage_output_ + event.at("details").get<std::string>();
    result.seconds = stage_ == Stage::Idle ? 0 : in_stage_.seconds();
    if (stage_ == Stage::Case) stage_output_.clear();
    stage_ = Stage::Idle;
    event.at("measurements").get_to(result.measurements);
    note_other_failures(result, failures_in(event));
    if (event.at("ends_shared_fixture")) {
      result.findings.push_back(
          {std::string(kSharedTearDownFinding), Severity::Note,
           "a fixture that other cases share ended here, so the failure may be theirs"});
    }
    File& file = file_of(result.id);
    result.location = {file.test->path, event.at("line")};
    any_failed_ = any_failed_ || fails_run(result.status);
    context_.listener.began(file.test->id);
    result.id == file.test->id ? report_file(file, std::move(result)) : report_case(std::move(result));
  }

  void report_case(Result result) {
    const Test& test = *file_of(result.id).test;
    waiting_.erase(result.id);
    any_case_ended_ = true;
    result.parent = test.id;
    context_.listener.observed(test, std::move(result));
  }

  void report_file(File& file, Result result) {
    file.has_result = true;
    result.id = file.test->id;
    if (!file.has_cases && context_.batch.size() == 1) result.seconds = running_.seconds();
    context_.listener.observed(*file.test, std::move(result));
  }

  /// Whether the results so far account for how the process ended. The plugin keeps the failures that it has
  /// reported out of the exit status.
  bool is_explained(const ProcessEnd& end) const {
    if (end.timed_out || end.signal != 0) return false;
    if (end.exit_code == 0 || (end.exit_code == kNothingRanStatus && !any_case_began_)) return true;
    return end.exit_code == pytest_status_ && !any_case_ended_ && last_file_->has_result;
  }

  Result result_outside_cases(const ProcessEnd& end, const std::string& output) const {
    Result result = result_of_exit("", end, output);
    if (end.succeeded()) return result;
    classify_result(result);
    note_other_failures(result, uncaught_);
    result.output.insert(0, framework_summary_);
    return result;
  }

  std::vector<Batch> finish_in_case(const ProcessEnd& end, const std::string& output) {
    for (const std::string& id : std::set(waiting_)) {
      if (stage_ == Stage::Case ? id != current_ : enclosing_scope(id) != enclosing_scope(current_)) continue;
      Result result = result_of_cut_short(id, end, output);
      result.seconds = id == current_ ? in_stage_.seconds() : 0;
      note_failures_before_end(result, failures_so_far_);
      report_case(std::move(result));
    }
    report_files_without_cases("");
    return files_with_waiting_cases();
  }

  /// No framework offered its cases: a plain script ran, or Python ended while importing.
  std::vector<Batch> finish_uncollected(const ProcessEnd& end, const std::string& output) {
    if (context_.batch.size() == 1 || stage_ == Stage::Importing)
      report_file(*last_file_, result_without_framework(end, output));
    std::vector<Batch> again;
    for (const Test* test : context_.batch) {
      if (files_.at(test->id).has_result) continue;
      // With no culprit, each file goes alone, to find those that a broken conftest.py stops.
      if (again.empty() || stage_ != Stage::Importing) again.emplace_back();
      again.back().push_back(test);
    }
    return again;
  }

  Result result_without_framework(const ProcessEnd& end, const std::string& output) const {
    Result result = result_outside_cases(end, output);
    if (!is_script(first_) && end.exit_code == kNoPytestStatus) {
      result = {.status = Status::Error,
                .failure_class = FailureClass::MissingDependency,
                .message = std::string(trim(output))};
    } else if (end.succeeded() && (!is_script(first_) || unused_cases_ == Severity::Error)) {
      result.status = Status::Error;
      result.message = is_script(first_) ? "no case ran: the main block runs none of the file's test cases"
                                         : "no case ran: Python exited while importing";
    } else if (unused_cases_) {
      result.findings.push_back({std::string(kNoCaseSeenFinding), Severity::Warning,
                                 "the file's own process ran none of its test cases"});
    }
    return result;
  }

  void report_files_without_cases(const std::string& output) {
    for (auto& [id, file] : files_) {
      if (file.has_cases || file.has_result) continue;
      report_file(
          file,
          {.status = Status::Error, .message = "no case ran: none was found in this file", .output = output});
    }
  }

  std::vector<Batch> files_with_waiting_cases() {
    std::set<const Test*> unfinished;
    for (const std::string& id : waiting_) unfinished.insert(file_of(id).test);
    Batch rest = context_.batch;
    std::erase_if(rest, [&](const Test* test) { return !unfinished.contains(test); });
    return rest.empty() ? std::vector<Batch>() : std::vector<Batch>{rest};
  }

  SessionContext context_;
  const Test& first_;
  LineFile events_;
  /// Tells our markers from those of another wavecheck that a test runs.
  std::string token_ = std::to_string(std::random_device()());
  BoundedText output_{kHeldOutputBytes};
  MarkedStream stream_{[this](std::string_view text) { output_.append(text); },
                       [this](std::string_view tag, std::string_view rest) { return on_marker(tag, rest); }};
  std::map<std::string, File> files_;
  File* last_file_ = &files_[first_.id];
  std::set<std::string> waiting_;
  Stage stage_ = Stage::Idle;
  std::string current_;
  std::string stage_output_;
  Stopwatch in_stage_;
  Stopwatch running_;
  bool collected_ = false;
  bool any_case_began_ = false;
  bool any_case_ended_ = false;
  bool any_failed_ = false;
  int pytest_status_ = 0;  // stands in for the exit status of a script that drops it
  /// It repeats the cases' errors, so it must not give a later failure its class.
  std::string framework_summary_;
  std::vector<RaisedFailure> failures_so_far_;  // of the running case
  std::vector<RaisedFailure> uncaught_;         // what ended the script, if anything did
  std::optional<Severity> unused_cases_;        // how sure we are that a script's cases never ran
};

}  // namespace

std::unique_ptr<Session> make_python_session(const SessionContext& context) {
  return std::make_unique<PythonSession>(context);
}

}  // namespace wavecheck
