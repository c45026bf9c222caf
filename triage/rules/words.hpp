#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace wavecheck::triage {

/// Finds the phrases of many lists in one pass. Spelling makes no difference: "out of memory" is found in
/// `OutOfMemoryError` and `OUT_OF_MEMORY`, "not fit" in "doesn't fit", and "# bytes" in "4096 bytes". A
/// phrase covers whole words, unless it ends in `*`. Folders and the inside of URLs are not read.
class PhraseFinder {
 public:
  /// Returns false if the phrase has no word in it.
  bool add(std::string_view phrase, std::size_t list);
  /// For each list, the part of `text` that is its first phrase there, or nothing.
  std::vector<std::string_view> find_in(std::string_view text) const;

 private:
  struct Ending {
    std::size_t list;
    bool inside_word;
  };

  // A trie: the key is a node's index and the next character.
  std::unordered_map<std::uint64_t, std::uint32_t> children_;
  std::vector<std::vector<Ending>> endings_{1};
  std::size_t list_count_ = 0;
};

}  // namespace wavecheck::triage
