#pragma once

#include <string>
#include <string_view>

#include "support/text.hpp"

namespace wavecheck::triage {

/// GitHub Actions prints a step's script and settings before it runs them. A group that a script opens itself
/// looks alike, but does not repeat its title.
class EchoFilter {
 public:
  void step_started(std::string_view title) {
    title_ = title;
    state_ = title.empty() ? State::Output : State::Title;
  }

  bool is_echo(std::string_view text) {
    if (state_ == State::Title)
      state_ = trim(text) == title_ || text == "with:" || text == "env:" ? State::Echo : State::Output;
    if (state_ == State::Echo && text.starts_with("##[")) state_ = State::Output;
    return state_ == State::Echo;
  }

 private:
  enum class State { Output, Title, Echo };
  State state_ = State::Output;
  std::string title_;
};

}  // namespace wavecheck::triage
