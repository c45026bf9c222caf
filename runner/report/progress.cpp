#include "runner/report/progress.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "runner/execute/marked_stream.hpp"
#include "support/descriptor.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr double kRedrawSeconds = 0.1;
constexpr double kHeartbeatSeconds = 60;
constexpr double kSlowPassSeconds = 1;
constexpr std::size_t kLongestEchoedLine = std::size_t{64} << 10;

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 10 ? size.ws_col : 80;
}

}  // namespace

ProgressView::ProgressView(const std::vector<const Test*>& tests, bool echo)
    : echo_(echo), total_(tests.size()) {
  for (const Test* test : tests) estimate_left_ += test->est_time;
}

ProgressView::~ProgressView() {
  print(unfinished_line_.empty() ? "" : escape_terminal(unfinished_line_) + "\n");
}

void ProgressView::print(const std::string& text) {
  write_all(STDERR_FILENO, (std::exchange(status_shown_, false) ? "\r\x1b[K" : "") + text);
}

void ProgressView::output(std::string_view bytes) {
  if (!echo_) return;
  // Whole lines only, or a workflow command could slip through in two pieces.
  unfinished_line_ += bytes;
  static const RE2 event_marker(RE2::QuoteMeta(kEventTag) + R"( \d+\n)");
  if (contains(bytes, "\n")) RE2::GlobalReplace(&unfinished_line_, event_marker, "");
  if (unfinished_line_.size() > kLongestEchoedLine && !contains(bytes, "\n")) unfinished_line_ += '\n';
  const std::size_t whole = unfinished_line_.rfind('\n') + 1;
  print(escape_terminal(unfinished_line_.substr(0, whole)));
  unfinished_line_.erase(0, whole);
}

void ProgressView::result(const Result& result) {
  if (needs_attention(result)) ++failed_;
  if (result.status == Status::NotRun || (result.status == Status::Pass && result.seconds < kSlowPassSeconds))
    return;
  const bool has_reason = result.status == Status::Skip && !result.message.empty();
  print(result_line(result, palette_) + (has_reason ? ": " + escape_terminal(result.message) : "") + "\n");
}

void ProgressView::ended(const Test& test, double seconds) {
  ++ended_;
  estimate_left_ -= test.est_time;
  if (seconds > 0) estimate_spent_ += test.est_time;
}

void ProgressView::tick() {
  if (since_status_.seconds() < (live_ ? kRedrawSeconds : kHeartbeatSeconds)) return;
  since_status_ = {};
  print(live_ ? shorten(status_line(), terminal_columns() - 1) : status_line() + "\n");
  status_shown_ = live_;
}

std::string ProgressView::status_line() const {
  // The pace so far corrects both the estimates and the number of workers.
  const double pace = estimate_spent_ > 0 ? running_for_.seconds() / estimate_spent_ : 1;
  const double left = estimate_left_ * pace - (estimate_spent_ > 0 ? 0 : running_for_.seconds());
  std::string line = fmt::format("[{}/{}] {}", ended_, total_, duration_text(running_for_.seconds()));
  if (left > 0) line += ", about " + duration_text(left) + " left";
  if (failed_ > 0) line += fmt::format(", {} failed", failed_);
  for (const auto& [worker, id] : running_) {
    if (!id.empty()) line += "  " + replace_all(escape_terminal(id), "\n", " ");
  }
  return line;
}

}  // namespace wavecheck
