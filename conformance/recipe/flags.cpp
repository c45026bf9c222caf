#include "conformance/recipe/flags.hpp"

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace wavecheck::recipe {
namespace {

std::vector<std::string> shell_words(std::string_view text, const Location& location) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (const char c : replace_all(text, "\\\n", "")) {
    if (quote == 0 && (std::isspace(static_cast<unsigned char>(c)) != 0 || (c == '\\' && !in_word))) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw InputError(location, "a quote is not closed in: " + std::string(text));
  return words;
}

bool is_option(std::string_view word) {
  return word.starts_with('-') && word.size() > 1 && !parse_number(word);
}

bool is_assignment(std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  const auto is_capital = [](char c) {
    return (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '*';
  };
  return !name.empty() && name.size() < word.size() && std::ranges::all_of(name, is_capital);
}

bool matches_one_of(std::string_view globs, std::string_view text) {
  const std::string lower = to_lower(text);
  return std::ranges::any_of(split(globs, '|'),
                             [&](std::string_view glob) { return glob_matches(to_lower(glob), lower); });
}

}  // namespace

std::vector<Flag> parse_flags(std::string_view text, const Location& location) {
  std::vector<Flag> flags;
  for (const std::string& word : shell_words(text, location)) {
    const bool after_option = !flags.empty() && flags.back().name.starts_with('-');
    if (is_option(word) || (!after_option && is_assignment(word))) {
      const std::size_t equals = std::min(word.find('='), word.size());
      const std::string name = word.substr(0, equals);
      if (name == "-m") continue;  // python -m sglang.launch_server
      flags.push_back({is_option(word) ? replace_all(to_lower(name), "_", "-") : name,
                       word.substr(std::min(equals + 1, word.size())), location});
    } else if (after_option) {
      flags.back().value += (flags.back().value.empty() ? "" : " ") + word;
    }
  }
  return flags;
}

std::string to_string(const Flag& flag) {
  return flag.value.empty() ? flag.name : flag.name + (flag.name.starts_with('-') ? " " : "=") + flag.value;
}

bool abbreviates(std::string_view name, std::string_view option) {
  return name.size() > 2 && name.size() < option.size() && name.starts_with("--") && option.starts_with(name);
}

bool fits(const Flag& flag, const Flag& pattern) {
  return matches_one_of(pattern.name, flag.name) &&
         (pattern.value.empty() || matches_one_of(pattern.value, flag.value));
}

}  // namespace wavecheck::recipe
