#include "triage/input/line_reader.hpp"

#include <algorithm>
#include <cstring>

namespace wavecheck::triage {

std::optional<std::string_view> LineReader::next() {
  while (true) {
    std::size_t line_end = find_line_end();
    if (line_end == end_) {
      if (refill()) continue;
      if (begin_ == end_) return std::nullopt;
      line_end = end_;
    }
    const std::string_view line(buffer_.data() + begin_, line_end - begin_);
    number_ = feeds_ + 1;
    if (line_end < end_ && buffer_[line_end] == '\n') ++feeds_;
    begin_ = std::min(line_end + 1, end_);
    if (!line.empty()) return line;
  }
}

std::size_t LineReader::find_line_end() {
  const std::string_view filled(buffer_.data(), end_);
  if (next_feed_ <= begin_) next_feed_ = std::min(filled.find('\n', begin_), end_);
  if (next_return_ <= begin_) next_return_ = std::min(filled.find('\r', begin_), end_);
  return std::min(next_feed_, next_return_);
}

bool LineReader::refill() {
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= begin_;
  begin_ = next_feed_ = next_return_ = 0;
  if (end_ == buffer_.size() && end_ < 2 * kMaxLineBytes) buffer_.resize(2 * end_);
  if (end_ > kMaxLineBytes) {
    constexpr std::size_t kHalf = kMaxLineBytes / 2;
    std::memmove(buffer_.data() + kHalf, buffer_.data() + end_ - kHalf, kHalf);
    end_ = kMaxLineBytes;
    if (first_cut_line_ == 0) first_cut_line_ = feeds_ + 1;
  }
  // A pipe gives little at a time; filling the buffer keeps a long line from being searched over and over.
  const std::size_t kept = end_;
  while (end_ < buffer_.size()) {
    const std::size_t size = source_.read(std::span(buffer_).subspan(end_));
    if (size == 0) break;
    end_ += size;
  }
  return end_ > kept;
}

}  // namespace wavecheck::triage
