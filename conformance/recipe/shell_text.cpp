#include "conformance/recipe/shell_text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <utility>

#include "support/escape.hpp"
#include "support/text.hpp"

namespace wavecheck::recipe {
namespace {

bool is_blank(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }

/// The length of the match that `text` starts with, or 0.
std::size_t leading_match(std::string_view text, const RE2& pattern) {
  re2::StringPiece rest(text.data(), text.size());
  return RE2::Consume(&rest, pattern) ? text.size() - rest.size() : 0;
}

/// As in `bash -c "sglang serve --tp 8"`, or an option that was quoted together with its value.
bool holds_options(std::string_view word) {
  return contains(word, " --") || (word.starts_with("--") && word.find(' ') < word.find('='));
}

class ShellReader {
 public:
  ShellReader(std::string_view text, const Location& location, bool has_operators)
      : text_(text), rest_(text), location_(location), has_operators_(has_operators) {}

  std::vector<ShellWords> read() {
    while (!rest_.empty()) {
      if (!read_gap() && !(has_operators_ && read_operator())) read_part_of_word();
    }
    end_word();
    return std::move(commands_);
  }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(location_, fmt::format("{} in: {}", cause, trim(text_)));
  }

  bool read_gap() {
    // YAML may have folded the line end after a backslash into a space.
    if (is_blank(rest_[0]) || (rest_[0] == '\\' && (rest_.size() == 1 || is_blank(rest_[1])))) {
      end_word();
      take(1);
      return true;
    }
    if (rest_[0] != '#' || word_) return false;
    if (contains(take(rest_.find('\n')), " --") && !contains(trim(text_), "\n"))
      fail("a comment may have swallowed the options of later lines (keep lines apart with `|`, not `>`)");
    return true;
  }

  bool read_operator() {
    static const RE2 placeholder(R"(<[\w./:-]+>)");
    static const RE2 redirection(R"(&>>?|[<>]&(?:\d+|-)?|>[>|]?|<+)");
    if (!contains("<>;&|()", rest_.substr(0, 1))) return false;
    if (const std::size_t size = leading_match(rest_, placeholder)) {
      append(take(size));
    } else if (const std::size_t length = leading_match(rest_, redirection)) {
      if (word_ == "1" || word_ == "2") word_.reset();
      end_word();
      awaits_file_ = contains("<>&|", take(length).substr(length - 1));
    } else {
      end_word();
      if (!contains("()", take(1)) && !commands_.back().empty()) commands_.emplace_back();
    }
    return true;
  }

  void read_part_of_word() {
    // Soft hyphens, dashes, curly quotes and unusual spaces, which a web page or a chat puts in.
    static const RE2 typographic(R"([\x{a0}\x{ad}\x{2000}-\x{206f}\x{2212}\x{3000}\x{feff}\x{ff0d}])");
    if (rest_[0] == '"' || rest_[0] == '\'') {
      read_quoted();
    } else if (rest_.starts_with("$(") || rest_.starts_with("${")) {
      append(take(bracketed_size()));
    } else if (rest_[0] == '\\') {
      append(take(2).substr(1));
    } else if (utf8_character_size(rest_) > 1 && leading_match(rest_, typographic) > 0) {
      fail(fmt::format("the typographic character '{}' is no dash, quote or space to a shell; retype it",
                       take(utf8_character_size(rest_))));
    } else {
      append(take(1));
    }
  }

  void read_quoted() {
    const char quote = take(1)[0];
    append("");
    is_quoted_ = true;
    while (!rest_.starts_with(quote)) {
      if (rest_.empty()) fail("a quote is not closed");
      if (quote == '"' && (rest_.starts_with("\\\"") || rest_.starts_with("\\\\"))) take(1);
      const char c = take(1)[0];
      *word_ += is_blank(c) ? ' ' : c;
    }
    take(1);
  }

  std::size_t bracketed_size() const {
    const char open = rest_[1];
    int depth = 0;
    for (std::size_t i = 1; i < rest_.size(); ++i) {
      if (rest_[i] == open) ++depth;
      if (rest_[i] == (open == '(' ? ')' : '}') && --depth == 0) return i + 1;
    }
    fail("a bracket is not closed");
  }

  void append(std::string_view part) {
    if (!word_) word_.emplace();
    *word_ += part;
  }

  void end_word() {
    if (!word_) return;
    const std::string word = *std::exchange(word_, std::nullopt);
    const bool is_command = std::exchange(is_quoted_, false) && has_operators_ && holds_options(word);
    if (std::exchange(awaits_file_, false) && !word.starts_with('-')) return;
    if (!is_command) {
      commands_.back().push_back(word);
      return;
    }
    for (const ShellWords& inner : shell_commands(word, location_))
      std::ranges::copy(inner, std::back_inserter(commands_.back()));
  }

  std::string_view text_;
  std::string_view rest_;
  const Location& location_;
  bool has_operators_;
  std::vector<ShellWords> commands_{1};
  std::optional<std::string> word_;
  bool is_quoted_ = false;    // in part, at least
  bool awaits_file_ = false;  // of a redirection
};

}  // namespace

std::vector<ShellWords> shell_commands(std::string_view text, const Location& location) {
  return ShellReader(text, location, true).read();
}

ShellWords pattern_words(std::string_view text, const Location& location) {
  return ShellReader(text, location, false).read().front();
}

}  // namespace wavecheck::recipe
