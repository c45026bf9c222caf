#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace wavecheck {

/// Our Python plugin prints this, a space and a number, to place an event within the output.
inline constexpr std::string_view kEventTag = "[ WAVECHECK]";

/// Separates a test's output from markers of GoogleTest's shape: ten characters in brackets, a space, and the
/// rest of the line. A marker may start in mid-line. Memory is bounded whatever the output.
class MarkedStream {
 public:
  using TextHandler = std::function<void(std::string_view text)>;
  /// Gets "[ RUN      ]" and what follows it. Returns false if this is only text after all.
  using MarkerHandler = std::function<bool(std::string_view tag, std::string_view rest)>;

  MarkedStream(TextHandler on_text, MarkerHandler on_marker)
      : on_text_(std::move(on_text)), on_marker_(std::move(on_marker)) {}

  void read(std::string_view bytes);
  /// Hands over an unfinished line as text.
  void flush();

 private:
  void scan(std::string_view lines);

  TextHandler on_text_;
  MarkerHandler on_marker_;
  std::string unfinished_;
};

}  // namespace wavecheck
