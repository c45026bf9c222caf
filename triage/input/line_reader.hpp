#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "triage/input/byte_source.hpp"

namespace wavecheck::triage {

/// Cuts a stream into lines. A carriage return ends one too, since a progress bar can hide an error behind
/// it, but only a line feed advances the number: it stays the one that an editor shows.
class LineReader {
 public:
  /// Of a longer line, only half as much at each end is read.
  static constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;

  explicit LineReader(ByteSource& source) : source_(source), buffer_(std::size_t{1} << 16, '\0') {}

  /// The next line that is not empty. The view lasts until the next call.
  std::optional<std::string_view> next();
  std::int64_t number() const { return number_; }
  /// The first line that was too long, or 0.
  std::int64_t first_cut_line() const { return first_cut_line_; }

 private:
  std::size_t find_line_end();
  bool refill();

  ByteSource& source_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t next_return_ = 0;  // where the next CR and LF stand, or end_; stale when below begin_
  std::size_t next_feed_ = 0;
  std::int64_t number_ = 0;
  std::int64_t feeds_ = 0;
  std::int64_t first_cut_line_ = 0;
};

}  // namespace wavecheck::triage
