#include "conformance/recipe/flags.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "conformance/recipe/shell_text.hpp"
#include "support/text.hpp"

namespace wavecheck::recipe {
namespace {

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

bool has_long_option(const ShellWords& words) {
  return std::ranges::any_of(words, [](const std::string& word) { return word.starts_with("--"); });
}

bool is_expansion(std::string_view word) {
  return word.size() > 1 && (word.starts_with('$') || word.starts_with('`')) && !contains(word, "/");
}

Flag flag_of(const std::string& word, const Location& location) {
  const std::size_t equals = std::min(word.find('='), word.size());
  const std::string name = word.substr(0, equals);
  return {is_option(word) ? replace_all(to_lower(name), "_", "-") : name,
          word.substr(std::min(equals + 1, word.size())), location};
}

/// `in_option` says whether the last flag is an option that further words belong to.
void append_words(std::vector<Flag>& flags, const ShellWords& words, bool in_option,
                  const Location& location) {
  const bool is_server = has_long_option(words);
  for (const std::string& word : words) {
    const bool is_first_value = in_option && flags.back().value.empty();
    if (word == "-m") {  // python -m sglang.launch_server
      in_option = false;
    } else if (is_option(word)) {
      flags.push_back(flag_of(word, location));
      in_option = true;
    } else if (is_assignment(word)) {
      // After an option it may be that option's value, as for `docker run -e`, and a variable as well.
      if (is_first_value) flags.back().value = word;
      flags.push_back(flag_of(word, location));
      in_option = false;
    } else if (is_server && is_expansion(word) && !is_first_value && &word != &words.front()) {
      flags.push_back({word, "", location});
      in_option = false;
    } else if (in_option) {
      flags.back().value += (is_first_value ? "" : " ") + word;
    }
  }
}

void append_commands(std::vector<Flag>& flags, const std::vector<ShellWords>& commands, std::string_view text,
                     const Location& location) {
  if (std::ranges::count_if(commands, has_long_option) > 1) {
    throw InputError(
        location,
        fmt::format("more than one command has options; give only the server's, in: {}", trim(text)));
  }
  const std::size_t before = flags.size();
  const bool in_option = !flags.empty() && flags.back().name.starts_with('-');
  const bool awaits_value = in_option && flags.back().value.empty();
  for (const ShellWords& words : commands)
    append_words(flags, words, in_option && &words == &commands.front(), location);
  if (flags.size() == before && !awaits_value && !commands.front().empty())
    throw InputError(location, fmt::format("'{}' is neither an --option nor NAME=value", text));
}

}  // namespace

void append_flags(std::vector<Flag>& flags, std::string_view text, const Location& location) {
  append_commands(flags, shell_commands(text, location), text, location);
}

void append_patterns(std::vector<Flag>& patterns, std::string_view text, const Location& location) {
  append_commands(patterns, {pattern_words(text, location)}, text, location);
}

const Flag* find_flag(const std::vector<Flag>& flags, std::string_view name) {
  const auto found =
      std::find_if(flags.rbegin(), flags.rend(), [&](const Flag& flag) { return flag.name == name; });
  return found == flags.rend() ? nullptr : &*found;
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

bool fits_in_part(const Flag& flag, const Flag& pattern) {
  if (!matches_one_of(pattern.name, flag.name)) return false;
  std::string words = flag.value;
  std::ranges::replace_if(
      words, [](char c) { return std::string_view(",;[]'\"").find(c) != std::string_view::npos; }, ' ');
  return fits(flag, pattern) || std::ranges::any_of(split(words, ' '), [&](std::string_view word) {
           return matches_one_of(pattern.value, word);
         });
}

bool hides_value_from(const Flag& flag, const Flag& pattern) {
  const bool is_unknown = flag.value.find_first_of("$`<") != std::string::npos || contains(flag.value, "{{");
  return is_unknown && !pattern.value.empty() && matches_one_of(pattern.name, flag.name);
}

}  // namespace wavecheck::recipe
