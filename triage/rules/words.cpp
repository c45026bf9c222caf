#include "triage/rules/words.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace wavecheck::triage {
namespace {

constexpr bool is_small(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_numeral(char c) { return c >= '0' && c <= '9'; }

/// A character of a text that has lost its case, spaces and punctuation.
struct Letter {
  char value;
  bool starts_word;
  std::uint32_t begin;  // in the text
  std::uint32_t end;
};

class Speller {
 public:
  explicit Speller(std::string_view text) : text_(text) {
    letters_.reserve(text.size());
    for (std::size_t begin = 0; begin < text.size();) {
      const std::size_t end = std::min(text.find(' ', begin), text.size());
      read_chunk(begin, end);
      begin = end + 1;
    }
  }

  const std::vector<Letter>& letters() const { return letters_; }

 private:
  void read_chunk(std::size_t begin, std::size_t end) {
    const std::string_view chunk = text_.substr(begin, end - begin);
    if (contains(chunk, "://")) {
      const bool local =
          contains(chunk, "localhost") || contains(chunk, "127.0.0.") || contains(chunk, "0.0.0.0");
      return add_word(local ? "localhost" : "url", begin, end);
    }
    const std::size_t slash = chunk.find('/');
    const bool rooted = slash != std::string_view::npos && chunk.find_first_not_of("'\"`([.~") == slash;
    const bool names_file = slash != std::string_view::npos && contains(chunk.substr(chunk.rfind('/')), ".");
    if ((rooted && !contains(chunk, "/dev/")) || names_file) begin += chunk.rfind('/') + 1;
    while (begin < end) begin = read_piece(begin, end);
  }

  std::size_t read_piece(std::size_t at, std::size_t end) {
    const std::string_view rest = text_.substr(at, end - at);
    const char c = rest.front();
    if (rest.starts_with("n't") || rest.starts_with("nnot")) {
      const std::size_t size = rest[1] == 'n' ? 4 : 3;
      if (at >= 2 && equals_ignoring_case(text_.substr(at - 2, 2), "ca")) add('n', false, at, at + 1);
      // The evidence quotes the whole contraction.
      const auto word = std::ranges::find(letters_.rbegin(), letters_.rend(), true, &Letter::starts_word);
      add_word("not", word == letters_.rend() ? at : word->begin, at + size);
      return at + size;
    }
    const char before = at == 0 ? ' ' : text_[at - 1];
    const bool in_word = is_small(before) || is_capital(before) || is_numeral(before);
    if (c == '#' || (is_numeral(c) && !in_word)) {
      const std::size_t size = std::min(rest.find_first_not_of("#0123456789.", 1), rest.size());
      add('#', true, at, at + size);
      return at + size;
    }
    if (is_capital(c)) {
      // "IOError" is two words, and "GPUs" one.
      const bool starts = !is_capital(before) || (rest.size() > 2 && is_small(rest[1]) && is_small(rest[2]));
      add(static_cast<char>(c | 0x20), starts, at, at + 1);
    } else if (is_small(c) || is_numeral(c)) {
      add(c, !in_word || (!letters_.empty() && letters_.back().value == '#'), at, at + 1);
    } else if (rest.starts_with("!=") || rest.starts_with("==") || rest.starts_with(">=") ||
               rest.starts_with("<=")) {
      add_word(rest.substr(0, 2), at, at + 2);
      return at + 2;
    } else if (c == '%' || ((c == '<' || c == '>') && before == ' ' && rest.size() == 1)) {
      add(c, true, at, at + 1);
    }
    return at + 1;
  }

  void add_word(std::string_view word, std::size_t begin, std::size_t end) {
    for (std::size_t i = 0; i < word.size(); ++i) add(word[i], i == 0, begin, end);
  }

  void add(char value, bool starts_word, std::size_t begin, std::size_t end) {
    letters_.push_back(
        {value, starts_word, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)});
  }

  std::string_view text_;
  std::vector<Letter> letters_;
};

std::uint64_t trie_key(std::uint32_t node, char next) {
  return std::uint64_t{node} << 8 | static_cast<unsigned char>(next);
}

}  // namespace

bool PhraseFinder::add(std::string_view phrase, std::size_t list) {
  const Speller speller(phrase);
  std::uint32_t node = 0;
  for (const Letter& letter : speller.letters()) {
    const auto [child, is_new] = children_.try_emplace(trie_key(node, letter.value), endings_.size());
    if (is_new) endings_.emplace_back();
    node = child->second;
  }
  if (node == 0) return false;
  endings_[node].push_back({list, phrase.ends_with('*')});
  list_count_ = std::max(list_count_, list + 1);
  return true;
}

std::vector<std::string_view> PhraseFinder::find_in(std::string_view text) const {
  std::vector<std::string_view> found(list_count_);
  const Speller speller(text);
  const std::vector<Letter>& letters = speller.letters();
  const auto ends_word = [&](std::size_t i) { return i + 1 == letters.size() || letters[i + 1].starts_word; };
  for (std::size_t first = 0; first < letters.size(); ++first) {
    if (!letters[first].starts_word) continue;
    std::uint32_t node = 0;
    for (std::size_t last = first; last < letters.size(); ++last) {
      const auto child = children_.find(trie_key(node, letters[last].value));
      if (child == children_.end()) break;
      node = child->second;
      for (const Ending& ending : endings_[node]) {
        if (!found[ending.list].empty() || !(ending.inside_word || ends_word(last))) continue;
        std::size_t whole = last;
        while (!ends_word(whole)) ++whole;
        found[ending.list] = text.substr(letters[first].begin, letters[whole].end - letters[first].begin);
      }
    }
  }
  return found;
}

}  // namespace wavecheck::triage
