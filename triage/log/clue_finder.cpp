#include "triage/log/clue_finder.hpp"

#include <algorithm>
#include <utility>

#include "support/escape.hpp"
#include "support/text.hpp"
#include "triage/log/ranking.hpp"

namespace wavecheck::triage {
namespace {

constexpr std::size_t kMaxContextBytes = 1000;
constexpr std::size_t kMaxExcerptBytes = 240;
/// A storm of errors is sampled at this distance, at which a clue may have gone stale.
constexpr std::int64_t kLinesBetweenSamples = 20;

}  // namespace

bool ClueFinder::read(std::int64_t number, CleanLine line) {
  remember(number, line);
  while (!waiting_.empty() && waiting_.front().position + kLinesAfter < count_) weigh_oldest();

  const Role role = tracebacks_.read(line);
  if (role == Role::Code || (role != Role::Output && tracebacks_.traceback().handled)) return false;
  const std::string_view text = trim(line.text);
  std::vector<RuleHit> hits = hits_in(text, line.level);
  if (hits.empty() &&
      (line.level == Level::Chatter || (role == Role::Output && line.level != Level::Error))) {
    recent_[(count_ - 1) % recent_.size()].plain = line.level != Level::Chatter;
    return false;
  }
  // An exception's advice ("try disabling...") does not make it harmless.
  if (role != Role::Exception && rules_.is_harmless(text)) {
    std::erase_if(hits, [](const RuleHit& hit) { return !hit.rule->in_warnings; });
    if (hits.empty()) return false;
  }
  const bool ends_job = !hits.empty() && hits.front().rule->ends_job;
  Candidate candidate{number, std::string(text), std::move(hits), role, line.level};
  if (role != Role::Output) candidate.traceback = tracebacks_.traceback();
  if (can_win(candidate)) waiting_.push_back({std::move(candidate), count_ - 1});
  return ends_job;
}

std::vector<RuleHit> ClueFinder::hits_in(std::string_view text, Level level) {
  if (dull_lines_.has(text)) return {};
  if (level == Level::Chatter) return rules_.hits_in_warning(text);
  std::vector<RuleHit> hits = rules_.hits(text);
  if (!hits.empty() && contains(text, ".py::")) hits = rules_.hits(without_test_ids(text));
  return hits;
}

std::optional<Clue> ClueFinder::take() {
  while (!waiting_.empty()) weigh_oldest();
  if (guesses_ && (!best_ || best_->score <= score_of(Strength::Hint))) weigh_last_words();
  std::optional<Clue> clue = std::exchange(best_, std::nullopt);
  discard();
  return clue;
}

void ClueFinder::discard() {
  waiting_.clear();
  best_.reset();
  tracebacks_.reset();
  count_ = 0;
}

void ClueFinder::remember(std::int64_t number, const CleanLine& line) {
  RecentLine& slot = recent_[count_++ % recent_.size()];
  slot.line.number = number;
  slot.line.text = line.text.substr(0, kMaxContextBytes);
  slot.chatter = line.level == Level::Chatter;
  slot.plain = false;
}

bool ClueFinder::can_win(const Candidate& candidate) {
  if (!best_ || candidate.traceback.chained || candidate.line - best_->last_line > kLinesBetweenSamples)
    return true;
  const int unexplained = score_of(candidate.role == Role::Output ? Strength::Hint : Strength::Likely);
  const int by_rule = candidate.hits.empty() ? 0 : score_of(candidate.hits.front().rule->strength);
  return std::max(unexplained, by_rule) > best_->score ||
         (guesses_ && best_->score == score_of(Strength::Hint) &&
          rules_.vocabulary().guess(candidate.text, test_));
}

/// A program may print its complaint with no word of failure, and exit.
void ClueFinder::weigh_last_words() {
  for (std::size_t i = count_ - std::min(count_, kLastLines); i < count_; ++i) {
    const RecentLine& recent = recent_[i % recent_.size()];
    const std::string_view text = trim(recent.line.text);
    if (!recent.plain || !rules_.vocabulary().guess(text, test_) || rules_.is_harmless(text)) continue;
    waiting_.push_back({{recent.line.number, std::string(text)}, i});
    weigh_oldest();
  }
}

void ClueFinder::weigh_oldest() {
  const auto [candidate, position] = std::move(waiting_.front());
  waiting_.pop_front();
  const std::size_t begin = position - std::min(position, kLinesBefore);
  const std::size_t end = std::min(position + 1 + kLinesAfter, count_);
  const Traceback& traceback = candidate.traceback;
  Scene scene{.line = std::string_view(candidate.text).substr(0, 4 * kMaxContextBytes),
              .source = traceback.source,
              .test = test_};
  if (!traceback.files.empty()) scene.innermost_file = traceback.files.back();
  if (std::ranges::any_of(candidate.hits, [](const RuleHit& hit) {
        return hit.rule->near || hit.rule->judge != Judge::None;
      })) {
    scene.before = recent_text(begin, position);
    scene.after = recent_text(position + 1, end);
  }
  std::optional<Clue> clue = weigh(candidate, scene, rules_);
  if (guesses_) add_guess(clue, candidate, scene, rules_);
  if (!clue) return;
  if (traceback.chained) {
    keep_likelier_of_chain(best_, std::move(*clue));
  } else {
    keep_likelier(best_, std::move(clue));
  }
  if (best_->diagnosis.line != candidate.line || !best_->diagnosis.excerpt.empty()) return;
  for (std::size_t i = begin; i < end; ++i) {
    const LogLine& line = recent_[i % recent_.size()].line;
    best_->diagnosis.excerpt.push_back({line.number, i == position && line.text.size() > kMaxExcerptBytes
                                                         ? best_->diagnosis.evidence
                                                         : shorten(line.text, kMaxExcerptBytes)});
  }
}

std::string ClueFinder::recent_text(std::size_t begin, std::size_t end) const {
  std::string text;
  for (std::size_t i = begin; i < end; ++i) {
    const RecentLine& recent = recent_[i % recent_.size()];
    if (!recent.chatter && !rules_.is_harmless(recent.line.text))
      text.append(recent.line.text).push_back('\n');
  }
  return text;
}

}  // namespace wavecheck::triage
