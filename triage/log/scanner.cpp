#include "triage/log/scanner.hpp"

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "support/text.hpp"
#include "triage/input/line_reader.hpp"
#include "triage/log/clue_finder.hpp"
#include "triage/log/completeness.hpp"
#include "triage/log/echo_filter.hpp"
#include "triage/log/failure_table.hpp"
#include "triage/log/job_facts.hpp"
#include "triage/log/marker.hpp"
#include "triage/log/ranking.hpp"
#include "triage/log/test_id.hpp"

namespace wavecheck::triage {
namespace {

/// Decides whose output each line is. Output that ends in a pass is forgotten, whatever it said.
class Scanner {
 public:
  Scanner(LogReport& report, const RuleSet& rules, const ScanHints& hints)
      : report_(report), rules_(rules), hints_(hints), finder_(rules, hints.guesses) {
    finder_.set_test(hints.test);
  }

  void read(std::int64_t number, std::string_view raw) {
    number_ = number;
    line_ = cleaner_.clean(raw);
    facts_.read(number, line_);
    if (line_.text.empty() || echo_.is_echo(line_.text)) return;
    if (std::exchange(expects_program_name_, false) && contains(line_.text, ".py")) {
      program_ = path_in_checkout(line_.text.substr(line_.text.find(' ') + 1));
      return;
    }
    const Marker marker = line_.level == Level::Chatter && !line_.text.starts_with("INFO: ")
                              ? Marker{}
                              : read_marker(line_.text);
    if (job_ended_ && starts_something(marker.kind)) fail_step();
    if (marker.kind != Kind::None) completeness_.read(marker.kind, line_.text);
    if (!follow_job(marker) && !follow_session(marker) && !quiet_ && !follow_test(marker) &&
        !follow_program(marker)) {
      observe(line_);
    }
  }

  void finish() {
    const bool unfinished = session_running_ || (!green_ && (section_ == Section::Test || !program_.empty()));
    if (unfinished && !red_ && !job_ended_ && !program_failed_) {
      report_.gaps.emplace_back("it ends while tests are running");
      completeness_.account_for_stops();
    }
    if (hints_.failed && !failed_) red_ = true;
    if (!red_ && !job_ended_ && !green_) judge_without_verdict();
    if (!red_ && !job_ended_ && green_ && !completeness_.has_job_verdict()) doubt_last_pass();
    end_step();
    completeness_.end_log();
    table_.move_into(report_, rules_);
    facts_.write_to(report_);
  }

 private:
  using Kind = Marker::Kind;
  using Mention = FailureTable::Mention;
  enum class Section { Outside, Test, Report, Captured };
  static constexpr std::size_t kMaxUndecidedTests = 1024;

  bool follow_job(const Marker& marker) {
    switch (marker.kind) {
      case Kind::StepStart:
        end_step();
        echo_.step_started(marker.rest);
        return true;
      case Kind::Annotation:
        observe({marker.rest, line_.stream, Level::Error});
        red_ = true;
        return true;
      case Kind::JobFail:
        observe(line_);
        fail_step();
        return true;
      case Kind::JobPass:
        session_running_ = false;
        green_ = true;
        return true;
      case Kind::ServerReady:
        if (section_ == Section::Outside || section_ == Section::Captured) finder_.discard();
        return true;
      default:
        return marker.kind == Kind::GroupEnd;
    }
  }

  bool follow_session(const Marker& marker) {
    switch (marker.kind) {
      case Kind::SessionStart:
        close_section();
        enter_session();
        session_running_ = true;
        green_ = false;
        break;
      case Kind::QuietSection:
      case Kind::LoudSection:
        close_section();
        break;
      case Kind::SessionEnd:
        end_session();
        break;
      case Kind::SessionPass:
      case Kind::SessionEmpty:
        pass_session();
        break;
      case Kind::SessionFail:
        note_cases_left_out();
        end_session();
        if (!table_.has_failure_in_step()) red_ = true;
        break;
      case Kind::Repeat:
        repeating_ = true;
        break;
      case Kind::Retry:
        retrying_ = true;
        break;
      default:
        return false;
    }
    quiet_ = marker.kind == Kind::QuietSection;
    return true;
  }

  bool follow_test(const Marker& marker) {
    switch (marker.kind) {
      case Kind::TestStart:
        start_test(marker);
        return true;
      case Kind::TestPass:
      case Kind::TestSkip:
      case Kind::TestFail:
        return end_test(marker);
      case Kind::UnnamedFailure:
        unreported_failure_ = true;
        return true;
      case Kind::FailureReport:
        open_section(Section::Report, marker);
        finder_.expect_listings(line_.text.starts_with('_'));
        return true;
      case Kind::CapturedOutput:
        if (section_ != Section::Report) return true;
        entry(Mention::Report, current_).raised = finder_.take();
        section_ = Section::Captured;
        return true;
      case Kind::FailureSummary:
        summarise_failure(marker);
        return true;
      default:
        return false;
    }
  }

  bool follow_program(const Marker& marker) {
    switch (marker.kind) {
      case Kind::ProgramStart:
        end_program();
        program_ = marker.file;
        expects_program_name_ = marker.file.empty();
        green_ = false;
        return true;
      case Kind::ProgramPass:
        if (program_failed_ || marker.file == program_) end_program();
        if (failed_programs_.erase(marker.file) > 0) table_.program_passed_later(marker.file);
        report_.passed.add_pass(marker.file);
        if (session_running_ && files_of_session_.size() < kMaxUndecidedTests)
          files_of_session_.push_back(marker.file);
        green_ = true;
        return true;
      case Kind::ProgramFailSummary:
        end_program();
        if (table_.has_program(marker.file)) return true;
        [[fallthrough]];
      case Kind::ProgramFail:
      case Kind::ProgramFailBeforeOutput:
        if (program_failed_) end_program();
        program_ = marker.file;
        program_failed_ = true;
        if (!marker.rest.empty()) observe({marker.rest, 0, Level::Error});
        if (marker.kind != Kind::ProgramFailBeforeOutput) end_program();
        return true;
      default:
        return false;
    }
  }

  void observe(const CleanLine& line) {
    if (finder_.read(number_, line)) job_ended_ = true;
    closing_error_ = line.text.starts_with("Error: ") ? line.text : "";
  }

  /// A log that was copied from the browser shows an annotation as "Error: ", like any program's message.
  bool ended_in_known_error() {
    const std::vector<RuleHit> hits = rules_.hits(std::exchange(closing_error_, {}));
    return !hits.empty() && hits.front().rule->strength >= Strength::Specific;
  }

  FailureTable::Entry& entry(Mention mention, const Marker& test) {
    unreported_failure_ = green_ = false;
    FailureTable::Entry& entry = table_.mention(mention, test.file, test.name, program_, number_);
    if (auto earlier = undecided_.extract(test.name))
      keep_likelier(entry.printed, std::move(earlier.mapped()));
    return entry;
  }

  void start_test(const Marker& marker) {
    // SGLang's test base class names the test again once unittest has.
    if (section_ != Section::Test || marker.name != current_.name) open_section(Section::Test, marker);
    enter_session();
    green_ = false;
    if (!marker.rest.empty()) observe(rest_cleaner_.clean(marker.rest));
  }

  bool end_test(const Marker& marker) {
    const bool named = !marker.name.empty() || !marker.file.empty();
    const bool running = section_ == Section::Test && (!named || marker.name == current_.name);
    if (!named && !running) return false;
    if (!running && section_ != Section::Test) close_section();
    enter_session();
    const Marker& test = named ? marker : current_;
    if (marker.kind == Kind::TestFail) {
      keep_likelier(entry(Mention::Verdict, test).printed, running ? finder_.take() : std::nullopt);
    } else {
      if (running) finder_.discard();
      job_ended_ = false;
      record_pass_or_skip(marker.kind, test);
    }
    if (running) section_ = Section::Outside;
    return true;
  }

  void record_pass_or_skip(Kind verdict, const Marker& test) {
    green_ = true;
    closing_error_.clear();
    if (verdict == Kind::TestSkip) return report_.passed.add_skip(test_id(test.file, test.name));
    report_.passed.add_pass(test_id(test.file, test.name));
    if (!repeating_) table_.passed_later(test.file, test.name, retrying_);
  }

  void summarise_failure(const Marker& marker) {
    close_section();
    FailureTable::Entry& failure = entry(Mention::Summary, marker);
    if (failure.raised || marker.rest.empty()) return;
    finder_.set_test(test_id(marker.file, marker.name));
    const std::string marked = "E   " + std::string(marker.rest);
    observe({marked});
    failure.raised = finder_.take();
  }

  void open_section(Section section, const Marker& test) {
    close_section();
    section_ = section;
    current_ = {test.kind, test.file, test.name};
    finder_.set_test(hints_.test.empty() ? test_id(test.file, test.name) : test_id(hints_.test, test.name));
    if (section == Section::Report) green_ = false;
  }

  /// Hands the clue of the section to its owner, and returns it too if that is a test with no verdict.
  std::optional<Clue> close_section() {
    std::optional<Clue> clue = finder_.take();
    switch (std::exchange(section_, Section::Outside)) {
      case Section::Outside:
        keep_likelier(outside_, std::move(clue));
        break;
      case Section::Test:
        if (undecided_.size() >= kMaxUndecidedTests) undecided_.clear();
        if (clue) undecided_.insert_or_assign(current_.name, *clue);
        return clue;
      case Section::Report:
        keep_likelier(entry(Mention::Report, current_).raised, std::move(clue));
        break;
      case Section::Captured:
        keep_likelier(table_.last_reported().printed, std::move(clue));
        break;
    }
    return std::nullopt;
  }

  void enter_session() {
    if (!std::exchange(in_session_, true))
      keep_likelier(before_session_, std::exchange(outside_, std::nullopt));
  }

  /// What was printed outside the tests explains the failures among them, if there are any.
  void end_session() {
    close_section();
    in_session_ = session_running_ = false;
    undecided_.clear();
    files_of_session_.clear();
    if (!table_.has_unsettled()) return;
    table_.settle(take_surroundings());
  }

  std::optional<Clue> take_surroundings() {
    keep_likelier(before_session_, std::exchange(outside_, std::nullopt));
    return std::exchange(before_session_, std::nullopt);
  }

  /// A file's pass stands for its cases only if all of them ran.
  void note_cases_left_out() {
    if (contains(line_.text, "deselected")) {
      for (const std::string& file : files_of_session_) report_.passed.add_skip(file);
    }
    if (!program_.empty() && (contains(line_.text, "deselected") || contains(line_.text, "skipped")))
      report_.passed.add_skip(program_);
  }

  void pass_session() {
    note_cases_left_out();
    end_session();
    if (std::exchange(retrying_, false)) table_.all_passed_later();
    if (program_failed_) return;
    if (program_.empty()) keep_likelier(survived_, std::exchange(before_session_, std::nullopt));
    if (!red_ && !job_ended_) outside_.reset();
    unreported_failure_ = false;
    green_ = true;
  }

  /// The running test dies with its program or job.
  void fail_running_test() {
    if (section_ != Section::Test) return;
    keep_likelier(entry(Mention::Verdict, current_).printed, finder_.take());
    section_ = Section::Outside;
    completeness_.account_for_stops();
  }

  /// Adds a failure for a program or step, unless its tests' failures are all there is to say.
  void fail_as_a_whole(std::optional<Clue> clue, bool explained) {
    const bool adds = clue && !clue->offhand && has_class(*clue);
    if (explained && !adds) return;
    entry(Mention::Verdict, {Kind::None, program_}).printed = std::move(clue);
    table_.settle(std::nullopt);
    completeness_.account_for_stops();
  }

  /// A failure that says no more than that it failed is put down to an earlier error.
  std::optional<Clue> or_survived(const std::optional<Clue>& clue) const {
    const bool says_little = !clue || clue->score <= score_of(Strength::Hint);
    return says_little && survived_ && !survived_->offhand ? deeper_of(clue, survived_) : clue;
  }

  void end_program() {
    if (program_failed_) fail_running_test();
    end_session();
    std::optional<Clue> clue = take_surroundings();
    if (program_failed_) {
      const bool explained = table_.has_program(program_);
      fail_as_a_whole(explained ? clue : or_survived(clue), explained);
      failed_programs_.insert(program_);
      completeness_.account_for_stops();
      red_ = false;
    } else if (program_.empty()) {
      keep_likelier(survived_, std::move(clue));
    }
    program_.clear();
    program_failed_ = repeating_ = false;
  }

  void fail_step() {
    if (program_failed_) end_program();
    fail_running_test();
    end_session();
    std::optional<Clue> clue = take_surroundings();
    const bool explained =
        failed_in_step_ || table_.has_failure_in_step() ||
        (table_.has_mention_in_step() &&
         (!clue || clue->score <= score_of(Strength::Outer) || (clue->diagnosis.guessed && clue->offhand)));
    fail_as_a_whole(explained ? clue : or_survived(clue), explained);
    table_.end_failed_step();
    failed_ = failed_in_step_ = true;
    closing_error_.clear();
    red_ = job_ended_ = quiet_ = unreported_failure_ = false;
    program_.clear();
    survived_.reset();
  }

  void end_step() {
    if (ended_in_known_error() || red_ || job_ended_ || unreported_failure_) fail_step();
    if (program_failed_) end_program();
    end_session();
    table_.explain_lost_servers(take_surroundings());
    failed_ = failed_ || table_.has_failure_in_step();
    table_.end_step();
    completeness_.end_step();
    failed_in_step_ = quiet_ = retrying_ = repeating_ = false;
    program_.clear();
    survived_.reset();
  }

  /// With no verdict, as in a pasted excerpt, the last thing that went wrong stands.
  void judge_without_verdict() {
    if (is_alarming(close_section())) {
      section_ = Section::Test;
      red_ = true;
    } else {
      red_ = !failed_ && !table_.has_failure_in_step() && is_alarming(outside_);
    }
  }

  /// Programs print errors as they shut down, so one after the last pass is no failure; but it may have been.
  void doubt_last_pass() {
    close_section();
    if (is_alarming(outside_) && has_class(*outside_) && outside_->score >= score_of(Strength::Specific)) {
      report_.gaps.push_back(
          fmt::format("no exit status follows the error on line {}", outside_->diagnosis.line));
    }
  }

  static bool starts_something(Kind kind) {
    return kind == Kind::SessionStart || kind == Kind::TestStart || kind == Kind::ProgramStart;
  }

  static bool is_alarming(const std::optional<Clue>& clue) { return clue && clue->alarming; }

  LogReport& report_;
  const RuleSet& rules_;
  ScanHints hints_;
  LineCleaner cleaner_;
  LineCleaner rest_cleaner_;
  EchoFilter echo_;
  JobFacts facts_;
  ClueFinder finder_;
  FailureTable table_;
  Completeness completeness_{report_.gaps};

  std::int64_t number_ = 0;
  CleanLine line_;
  Section section_ = Section::Outside;
  Marker current_;  // the test of the section
  std::string program_;
  std::unordered_set<std::string> failed_programs_;
  std::vector<std::string> files_of_session_;  // that passed
  std::string closing_error_;                  // the last line, if it is an error

  std::optional<Clue> outside_;                      // outside any test
  std::optional<Clue> before_session_;               // the same, before the first test
  std::optional<Clue> survived_;                     // before tests that then passed: the last resort
  std::unordered_map<std::string, Clue> undecided_;  // of tests that a later report may name

  bool in_session_ = false;
  bool session_running_ = false;  // its harness has promised a summary
  bool quiet_ = false;
  bool retrying_ = false;
  bool repeating_ = false;
  bool expects_program_name_ = false;
  bool program_failed_ = false;
  bool unreported_failure_ = false;
  bool job_ended_ = false;  // by a line that a rule knows, unless a running test goes on to pass
  bool red_ = false;        // the step will fail
  bool green_ = false;      // the last verdict was a pass
  bool failed_in_step_ = false;
  bool failed_ = false;
};

}  // namespace

LogReport scan_log(std::string name, ByteSource& text, const RuleSet& rules, const ScanHints& hints) {
  LogReport report{std::move(name)};
  LineReader reader(text);
  Scanner scanner(report, rules, hints);
  bool empty = true;
  while (const auto line = reader.next()) {
    scanner.read(reader.number(), *line);
    empty = false;
  }
  scanner.finish();
  if (empty) report.gaps.emplace_back("it is empty");
  if (reader.first_cut_line() != 0) {
    report.gaps.push_back(fmt::format("line {} is longer than {} MiB, so its middle was not read",
                                      reader.first_cut_line(), LineReader::kMaxLineBytes >> 20));
  }
  return report;
}

}  // namespace wavecheck::triage
