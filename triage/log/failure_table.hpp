#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "triage/log/clue.hpp"
#include "triage/log_report.hpp"

namespace wavecheck::triage {

/// The failures of one log. A harness names a failing test up to three times, not always by its full id, and
/// again on each retry; the table joins those into one failure.
class FailureTable {
 public:
  static constexpr std::size_t kMaxFailures = 20'000;

  enum class Mention { Verdict = 1, Report = 2, Summary = 4 };

  struct Entry {
    std::string file;
    std::string name;
    std::string program;
    std::optional<Clue> raised;   // in its own report
    std::optional<Clue> printed;  // while it ran
    std::optional<Clue> cause;    // once settled
    std::int64_t line = 0;
    int mentions = 0;
    bool unsettled = false;
    bool retried = false;
    bool retry_is_assumed = false;  // a later session passed it, and nothing called that a retry
  };

  /// The entry that this mention refers to, which is added if there is none. It lasts until the next call.
  Entry& mention(Mention mention, std::string_view file, std::string_view name, const std::string& program,
                 std::int64_t line);
  Entry& last_reported() { return last_reported_ < entries_.size() ? entries_[last_reported_] : overflow_; }
  /// Decides the cause of each failure mentioned since the last call. One that says little takes it from
  /// `around`, the output outside any test, or from the test during which the server died.
  void settle(const std::optional<Clue>& around);

  void passed_later(std::string_view file, const std::string& name, bool is_stated_retry);
  void program_passed_later(std::string_view program);
  void all_passed_later();
  /// The step failed, so a pass after this belongs to another run.
  void end_failed_step();
  void end_step();
  /// Gives the output that a later step printed to the failures that lack their server's.
  void explain_lost_servers(const std::optional<Clue>& later);

  bool has_unsettled() const { return !unsettled_.empty(); }
  bool has_program(const std::string& program) const { return programs_.contains(program); }
  bool has_failure_in_step() const;
  bool has_mention_in_step() const { return step_begin_ < entries_.size(); }
  void move_into(LogReport& report, const RuleSet& rules);

 private:
  std::optional<std::size_t> find(Mention mention, std::string_view file, const std::string& name) const;

  std::vector<Entry> entries_;
  std::size_t step_begin_ = 0;
  std::size_t last_reported_ = 0;
  std::unordered_map<std::string, std::vector<std::size_t>> step_entries_by_name_;
  std::unordered_set<std::string> programs_;
  std::vector<std::size_t> unsettled_;
  Entry overflow_;
  bool overflowed_ = false;
};

}  // namespace wavecheck::triage
