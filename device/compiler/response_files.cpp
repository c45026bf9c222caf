#include "device/compiler/response_files.hpp"

#include <cctype>
#include <set>

namespace wavecheck {
namespace {

/// Unlike a shell's, a backslash here escapes within either kind of quotes, and there are no comments.
std::vector<std::string> response_file_words(std::string_view text) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

void append_expanded(const std::vector<std::string>& flags, const fs::path& directory,
                     std::set<std::string>& open, std::vector<std::string>& expanded) {
  for (const std::string& flag : flags) {
    std::error_code ignored;
    if (flag.starts_with('@') && fs::is_regular_file(directory / flag.substr(1), ignored) &&
        open.insert(flag).second) {
      append_expanded(response_file_words(read_text(directory / flag.substr(1))), directory, open, expanded);
      open.erase(flag);
    } else {
      expanded.push_back(flag);
    }
  }
}

}  // namespace

std::vector<std::string> expand_response_files(const std::vector<std::string>& flags,
                                               const fs::path& directory) {
  std::set<std::string> open;
  std::vector<std::string> expanded;
  append_expanded(flags, directory, open, expanded);
  return expanded;
}

}  // namespace wavecheck
