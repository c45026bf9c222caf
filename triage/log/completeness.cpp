#include "triage/log/completeness.hpp"

#include <algorithm>

#include "support/escape.hpp"
#include "support/text.hpp"

namespace wavecheck::triage {

void Completeness::read(Marker::Kind kind, std::string_view line) {
  constexpr std::size_t kLongestQuote = 120;
  using enum Marker::Kind;
  if (kind == SessionStart) ++open_sessions_;
  if (kind == SessionStopped && !stop_)
    stop_ = shorten(printable(trim(replace_all(line, "!", ""))), kLongestQuote);
  const bool is_summary =
      kind == SessionEnd || kind == SessionPass || kind == SessionFail || kind == SessionEmpty;
  // pytest and GoogleTest, which announce their sessions, close each with one such line.
  if (is_summary && (line.starts_with('=') || line.starts_with("[=")) && open_sessions_ > 0) --open_sessions_;
  any_empty_ |= kind == SessionEmpty;
  any_ran_ |= kind == SessionPass || kind == SessionFail || kind == ProgramPass;
  has_job_verdict_ |= kind == JobPass || kind == JobFail;
  if (kind == JobPass || kind == Retry) account_for_stops();
}

void Completeness::account_for_stops() {
  open_sessions_ = 0;
  stop_.reset();
}

void Completeness::end_step() {
  if (stop_) {
    add_gap("pytest stopped early: " + *stop_);
  } else if (open_sessions_ > 0) {
    add_gap("a test session has no end");
  }
  account_for_stops();
}

void Completeness::end_log() {
  if (any_empty_ && !any_ran_ && !has_job_verdict_ && gaps_.empty()) add_gap("no test ran");
}

void Completeness::add_gap(const std::string& gap) {
  constexpr std::size_t kMostGaps = 10;
  if (gaps_.size() < kMostGaps && std::ranges::count(gaps_, gap) == 0) gaps_.push_back(gap);
}

}  // namespace wavecheck::triage
