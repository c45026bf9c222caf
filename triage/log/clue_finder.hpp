#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string>

#include "triage/log/clue.hpp"
#include "triage/log/dull_lines.hpp"
#include "triage/log/line.hpp"

namespace wavecheck::triage {

/// Finds the likeliest cause in a stretch of output, keeping only a few lines in memory.
class ClueFinder {
 public:
  ClueFinder(const RuleSet& rules, bool guesses) : rules_(rules), guesses_(guesses), dull_lines_(rules) {}

  /// Returns whether the line says that the job has ended.
  bool read(std::int64_t number, CleanLine line);
  /// Ends the stretch and returns its clue.
  std::optional<Clue> take();
  /// Ends a stretch that went well.
  void discard();

  void set_test(std::string_view test) { test_ = test; }
  void expect_listings(bool expected) { tracebacks_.expect_listings(expected); }

 private:
  static constexpr std::size_t kLinesBefore = 8;
  static constexpr std::size_t kLinesAfter = 10;
  static constexpr std::size_t kLastLines = 12;

  struct RecentLine {
    LogLine line;
    bool chatter = false;
    bool plain = false;  // output that no rule matched and that has no word of failure
  };
  struct Waiting {
    Candidate candidate;
    std::size_t position;  // among the lines of the stretch
  };

  std::vector<RuleHit> hits_in(std::string_view text, Level level);
  void remember(std::int64_t number, const CleanLine& line);
  bool can_win(const Candidate& candidate);
  void weigh_oldest();
  void weigh_last_words();
  std::string recent_text(std::size_t begin, std::size_t end) const;

  const RuleSet& rules_;
  bool guesses_;
  DullLines dull_lines_;
  TracebackReader tracebacks_;
  std::array<RecentLine, 32> recent_;
  std::size_t count_ = 0;
  std::deque<Waiting> waiting_;  // for the lines after them
  std::optional<Clue> best_;
  std::string test_;
};

}  // namespace wavecheck::triage
