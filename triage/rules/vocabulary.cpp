#include "triage/rules/vocabulary.hpp"

#include <algorithm>
#include <functional>

#include "support/text.hpp"

namespace wavecheck::triage {
namespace {

constexpr double kLeastPoints = 10;
constexpr double kLeastLead = 1;
/// Cues of one class overlap, so all but the weightiest count for little.
constexpr double kShareOfFurtherCues = 0.1;
constexpr std::size_t kMaxMessageBytes = 600;

std::vector<std::string> phrases_of(const YamlNode& node) {
  std::vector<std::string> phrases;
  const std::string text = node.text();
  for (const std::string_view phrase : split(text, ',')) phrases.emplace_back(trim(phrase));
  return phrases;
}

std::string_view first_found(const std::vector<std::size_t>& lists,
                             const std::vector<std::string_view>& found) {
  for (const std::size_t list : lists) {
    if (!found[list].empty()) return found[list];
  }
  return {};
}

}  // namespace

Vocabulary::Vocabulary(const std::vector<YamlNode>& files, std::size_t user_files) {
  for (const YamlNode& file : files) {
    if (const auto words = file.find("words")) read_words(*words);
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto guesses = files[i].find("guesses");
    for (const YamlNode& node : guesses ? guesses->items() : std::vector<YamlNode>{})
      read_entry(node, i >= user_files);
  }
  std::ranges::stable_sort(cues_, std::greater{}, &Cue::weight);
}

void Vocabulary::read_words(const YamlNode& words) {
  for (const auto& [name, value] : words.entries()) {
    const auto [list, is_new] = named_lists_.try_emplace("$" + name.word(), list_count_);
    if (is_new) ++list_count_;
    for (const std::string& phrase : phrases_of(value)) {
      if (phrase.starts_with('$')) value.fail("only a cue can name a list such as " + phrase);
      add_phrase(value, phrase, list->second);
    }
  }
}

void Vocabulary::read_entry(const YamlNode& node, bool builtin) {
  node.allow_keys({"class", "cues", "remedy", "examples"});
  const YamlNode name = node.required("class");
  Entry entry{require_failure_class(name.text(), name.location()),
              {},
              node.required("examples").texts(),
              node.location(),
              builtin};
  if (entry.examples.empty()) node.fail("a guess needs an example");
  if (const auto remedy = node.find("remedy")) entry.remedy = trim(remedy->text());
  for (const YamlNode& item : node.required("cues").items()) {
    item.allow_keys({"weight", "all", "near", "unless"});
    Cue cue{entry.failure_class, static_cast<int>(item.required("weight").integer(1, 100))};
    for (const YamlNode& choice : item.required("all").one_or_many()) cue.all.push_back(read_choice(choice));
    if (cue.all.empty()) item.fail("a cue needs words under 'all'");
    if (const auto near = item.find("near")) cue.near = read_choice(*near);
    if (const auto unless = item.find("unless")) cue.unless = read_choice(*unless);
    cues_.push_back(std::move(cue));
  }
  entries_.push_back(std::move(entry));
}

std::vector<std::size_t> Vocabulary::read_choice(const YamlNode& node) {
  std::vector<std::size_t> lists;
  std::optional<std::size_t> own;
  for (const std::string& phrase : phrases_of(node)) {
    if (!phrase.starts_with('$')) {
      if (!own) own = lists.emplace_back(list_count_++);
      add_phrase(node, phrase, *own);
    } else if (const auto named = named_lists_.find(to_lower(phrase)); named != named_lists_.end()) {
      lists.push_back(named->second);
    } else {
      std::vector<std::string> names;
      names.reserve(named_lists_.size());
      for (const auto& list : named_lists_) names.push_back(list.first);
      node.fail("no list of words is named " + phrase + suggest(phrase, names));
    }
  }
  return lists;
}

void Vocabulary::add_phrase(const YamlNode& node, std::string_view phrase, std::size_t list) {
  if (!phrases_.add(phrase, list)) node.fail("the phrase '" + std::string(phrase) + "' has no word in it");
}

std::optional<Guess> Vocabulary::guess(std::string_view message, std::string_view context) const {
  const std::vector<std::string_view> said = phrases_.find_in(message.substr(0, kMaxMessageBytes));
  std::vector<std::string_view> around;
  std::vector<Guess> guesses;
  for (const Cue& cue : cues_) {
    const auto is_said = [&](const std::vector<std::size_t>& lists) {
      return !first_found(lists, said).empty();
    };
    if (!std::ranges::all_of(cue.all, is_said) || is_said(cue.unless)) continue;
    if (!cue.near.empty()) {
      if (around.empty()) around = phrases_.find_in(context);
      if (first_found(cue.near, around).empty()) continue;
    }
    const auto earlier = std::ranges::find(guesses, cue.failure_class, &Guess::failure_class);
    if (earlier != guesses.end()) {
      earlier->points += cue.weight * kShareOfFurtherCues;
      continue;
    }
    Guess guess{cue.failure_class, static_cast<double>(cue.weight)};
    for (const auto& lists : cue.all) guess.words.emplace_back(first_found(lists, said));
    if (!cue.near.empty()) guess.words.emplace_back(first_found(cue.near, around));
    guesses.push_back(std::move(guess));
  }
  std::ranges::sort(guesses, std::greater{}, &Guess::points);
  if (guesses.empty() || guesses[0].points < kLeastPoints ||
      guesses[0].failure_class == FailureClass::Unknown ||
      (guesses.size() > 1 && guesses[0].points - guesses[1].points < kLeastLead)) {
    return std::nullopt;
  }
  Guess best = std::move(guesses[0]);
  for (const Entry& entry : entries_) {
    if (entry.failure_class == best.failure_class && best.remedy.empty()) best.remedy = entry.remedy;
  }
  return best;
}

}  // namespace wavecheck::triage
