#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wavecheck::triage {

/// An RE2 expression over bytes that ignores letter case. It is compiled on first use: a log needs few.
class Pattern {
 public:
  struct Match {
    std::size_t position = 0;
    std::size_t size = 0;
    std::map<std::string, std::string> groups;  // the named ones that took part
  };

  explicit Pattern(std::string expression);

  const std::string& expression() const;
  /// Why the expression is not valid, or nothing.
  std::string error() const;
  bool found_in(std::string_view text) const;
  std::optional<Match> find(std::string_view text) const;
  /// What the first group captures in each match.
  std::vector<std::string_view> find_all(std::string_view text) const;
  /// A pattern that is found in every text that this one is found in, once the text's digits are all '0'.
  Pattern for_zeroed_digits() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Many patterns, searched for together.
class PatternSet {
 public:
  explicit PatternSet(std::vector<Pattern> patterns);

  /// The indices of the patterns found, ascending.
  std::vector<int> found_in(std::string_view text) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace wavecheck::triage
