#include "triage/rules/pattern.hpp"

#include <re2/filtered_re2.h>
#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <mutex>

namespace wavecheck::triage {
namespace {

RE2::Options pattern_options(std::int64_t max_memory) {
  RE2::Options options;
  options.set_encoding(RE2::Options::EncodingLatin1);
  options.set_case_sensitive(false);
  options.set_log_errors(false);
  options.set_max_mem(max_memory);
  return options;
}

}  // namespace

struct Pattern::State {
  std::string expression;
  std::once_flag once;
  std::optional<RE2> regex;

  const RE2& compiled() {
    std::call_once(once, [this] { regex.emplace(expression, pattern_options(2 << 20)); });
    return *regex;
  }
};

Pattern::Pattern(std::string expression) : state_(std::make_shared<State>()) {
  state_->expression = std::move(expression);
}

const std::string& Pattern::expression() const { return state_->expression; }

std::string Pattern::error() const { return state_->compiled().error(); }

bool Pattern::found_in(std::string_view text) const { return RE2::PartialMatch(text, state_->compiled()); }

std::optional<Pattern::Match> Pattern::find(std::string_view text) const {
  const RE2& regex = state_->compiled();
  const auto& names = regex.CapturingGroupNames();
  std::vector<re2::StringPiece> groups(names.empty() ? 1 : names.rbegin()->first + 1);
  if (!regex.Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(groups.size()))) {
    return std::nullopt;
  }
  Match match{static_cast<std::size_t>(groups[0].data() - text.data()), groups[0].size()};
  for (const auto& [index, name] : names) {
    if (!groups[index].empty()) match.groups.emplace(name, std::string(groups[index]));
  }
  return match;
}

std::vector<std::string_view> Pattern::find_all(std::string_view text) const {
  std::vector<std::string_view> found;
  re2::StringPiece rest = text;
  for (re2::StringPiece group; RE2::FindAndConsume(&rest, state_->compiled(), &group);) {
    found.emplace_back(group.data(), group.size());
  }
  return found;
}

Pattern Pattern::for_zeroed_digits() const {
  // The pieces of an expression: a rare escape that may spell a digit, any other escape, a count, the start
  // of a named group, a class, or one character.
  static const RE2 piece(
      R"((\\(?:[0-7Q]|x[3{]))|(\\x..|\\.|\{[\d,]+\}|\(\?P<\w+>)|(\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\])|((?s:.)))",
      pattern_options(1 << 20));
  const auto has_digit = [](std::string_view text) {
    return text.find_first_of("0123456789") != std::string_view::npos;
  };
  std::string zeroed;
  re2::StringPiece rest = expression();
  for (std::string rare, kept, set, character; RE2::Consume(&rest, piece, &rare, &kept, &set, &character);) {
    if (!rare.empty()) return Pattern("");
    zeroed += kept + (has_digit(set) ? "(?:" + set + "|0)" : set) + (has_digit(character) ? "0" : character);
  }
  return Pattern(zeroed);
}

// One automaton for all the patterns needs new states for nearly every new message, and thrashes its cache.
// The literal pieces that the patterns demand make a small one, and leave a few patterns to try on a line.
struct PatternSet::State {
  static constexpr int kShortestLiteral = 3;

  std::vector<Pattern> patterns;
  re2::FilteredRE2 filter{kShortestLiteral};
  RE2::Set literals{pattern_options(32 << 20), RE2::UNANCHORED};
  bool compiled = false;
};

PatternSet::PatternSet(std::vector<Pattern> patterns) : state_(std::make_shared<State>()) {
  state_->patterns = std::move(patterns);
  for (const Pattern& pattern : state_->patterns) {
    int index = 0;
    if (state_->filter.Add(pattern.expression(), pattern_options(2 << 20), &index) != RE2::NoError) return;
  }
  std::vector<std::string> literals;
  state_->filter.Compile(&literals);
  const auto add = [&](const std::string& literal) {
    return state_->literals.Add(RE2::QuoteMeta(literal), nullptr) >= 0;
  };
  state_->compiled = std::ranges::all_of(literals, add) && state_->literals.Compile();
}

std::vector<int> PatternSet::found_in(std::string_view text) const {
  std::vector<int> found;
  if (state_->compiled) {
    std::vector<int> literals;
    RE2::Set::ErrorInfo error{};
    state_->literals.Match(text, &literals, &error);
    if (error.kind == RE2::Set::kNoError) {
      state_->filter.AllMatches(text, literals, &found);
      std::ranges::sort(found);
      return found;
    }
  }
  // The literals outgrew RE2's memory. One by one is slower and gives the same answer.
  for (std::size_t i = 0; i < state_->patterns.size(); ++i) {
    if (state_->patterns[i].found_in(text)) found.push_back(static_cast<int>(i));
  }
  return found;
}

}  // namespace wavecheck::triage
