#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/taxonomy.hpp"
#include "support/yaml.hpp"
#include "triage/rules/words.hpp"

namespace wavecheck::triage {

struct Guess {
  FailureClass failure_class;
  double points;
  std::vector<std::string> words;  // that decided, as the log spells them
  std::string remedy;
};

/// Guesses the class of a failure that no rule knows, from what its message is about and what it says of
/// that.
class Vocabulary {
 public:
  /// One entry under `guesses`.
  struct Entry {
    FailureClass failure_class;
    std::string remedy;
    std::vector<std::string> examples;
    Location location;
    bool builtin;
  };

  /// Reads `words` and `guesses` of rule files. All of them add up; the first `user_files` are the user's.
  Vocabulary(const std::vector<YamlNode>& files, std::size_t user_files);

  const std::vector<Entry>& entries() const { return entries_; }
  /// Nothing unless one class has enough points and a clear lead, also over `unknown`. `context` is the file
  /// and the statement that raised, and the test's name.
  std::optional<Guess> guess(std::string_view message, std::string_view context) const;

 private:
  struct Cue {
    FailureClass failure_class;
    int weight;
    std::vector<std::vector<std::size_t>> all;  // in the message: of each, any of the lists
    std::vector<std::size_t> near;              // in the context
    std::vector<std::size_t> unless;            // not in the message
  };

  void read_words(const YamlNode& words);
  void read_entry(const YamlNode& node, bool builtin);
  std::vector<std::size_t> read_choice(const YamlNode& node);
  void add_phrase(const YamlNode& node, std::string_view phrase, std::size_t list);

  PhraseFinder phrases_;
  std::map<std::string, std::size_t> named_lists_;
  std::size_t list_count_ = 0;
  std::vector<Cue> cues_;  // the weightiest first
  std::vector<Entry> entries_;
};

}  // namespace wavecheck::triage
