#include "triage/log/failure_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "support/text.hpp"
#include "triage/log/ranking.hpp"
#include "triage/log/test_id.hpp"

namespace wavecheck::triage {
namespace {

constexpr std::string_view kLostServerKind = "lost-server";

/// pytest prints paths from different folders in different places.
bool may_be_same_file(std::string_view a, std::string_view b) { return a.ends_with(b) || b.ends_with(a); }

bool lost_its_server(const std::optional<Clue>& clue) {
  // A guess may have replaced that kind.
  return clue && (clue->diagnosis.kind == kLostServerKind ||
                  (clue->diagnosis.guessed && clue->raised && clue->score <= score_of(Strength::Hint)));
}

bool can_kill_a_server(const Clue& clue) {
  const FailureClass failure_class = clue.diagnosis.failure_class;
  return !clue.offhand && clue.score >= score_of(Strength::Symptom) &&
         failure_class != FailureClass::NumericDrift && failure_class != FailureClass::PerfRegression &&
         failure_class != FailureClass::WrongResult;
}

/// unittest, and pytest without its summary, show a test's file only in the traceback.
std::string test_file_in(const FailureTable::Entry& entry) {
  if (entry.program.ends_with(".py")) return entry.program;
  if (!entry.raised) return {};
  for (const std::string& file : entry.raised->diagnosis.traceback) {
    const std::string_view name = std::string_view(file).substr(file.rfind('/') + 1);
    const bool is_test = name.starts_with("test") || name.ends_with("_test.py");
    if (is_test && name.ends_with(".py") && name != "test_utils.py")
      return std::string(path_in_checkout(file));
  }
  return {};
}

}  // namespace

std::optional<std::size_t> FailureTable::find(Mention mention, std::string_view file,
                                              const std::string& name) const {
  const auto named = step_entries_by_name_.find(name);
  if (named == step_entries_by_name_.end()) return std::nullopt;
  std::optional<std::size_t> repeated;
  for (const std::size_t index : named->second) {
    const Entry& entry = entries_[index];
    if (!may_be_same_file(entry.file, file) || (name.empty() && entry.file.empty() != file.empty())) continue;
    if ((entry.mentions & static_cast<int>(mention)) == 0) return index;
    // Two reports with one heading in one session are of two files, unless unittest reports subtests.
    if (!file.empty() || (!name.empty() && (mention != Mention::Report || !entry.unsettled)))
      repeated = index;
  }
  return repeated;
}

FailureTable::Entry& FailureTable::mention(Mention mention, std::string_view file, std::string_view name,
                                           const std::string& program, std::int64_t line) {
  if (!program.empty()) programs_.insert(program);
  if (file.empty() && program.ends_with(".py")) file = program;
  const std::string key(name);
  std::optional<std::size_t> index = file.empty() && name.empty() ? std::nullopt : find(mention, file, key);
  if (mention == Mention::Report) last_reported_ = index.value_or(entries_.size());
  if (!index) {
    overflowed_ = entries_.size() >= kMaxFailures;
    if (overflowed_) return overflow_ = {};
    index = entries_.size();
    entries_.push_back({.name = key, .program = program, .line = line});
    step_entries_by_name_[key].push_back(*index);
  }
  Entry& entry = entries_[*index];
  if (file.size() > entry.file.size()) entry.file = file;
  entry.mentions |= static_cast<int>(mention);
  entry.retried = false;
  if (!std::exchange(entry.unsettled, true)) unsettled_.push_back(*index);
  return entry;
}

void FailureTable::settle(const std::optional<Clue>& around) {
  std::optional<Clue> death;
  for (const std::size_t index : unsettled_) {
    Entry& entry = entries_[index];
    if (entry.file.empty()) entry.file = test_file_in(entry);
    std::optional<Clue> cause = deeper_of(entry.raised, entry.printed);
    if (entry.printed && cause->diagnosis.line == entry.printed->diagnosis.line && can_kill_a_server(*cause))
      death = cause;
    if (lost_its_server(cause) && death) cause = death;
    // Output outside the tests is this test's only if it asks for one, or if no other test could own it.
    const bool borrows =
        !cause || cause->score <= score_of(Strength::Hint) ||
        (cause->score <= score_of(Strength::Symptom) && (unsettled_.size() == 1 || has_class(*cause)));
    if (borrows) cause = deeper_of(cause, around);
    if (cause && (!entry.cause || cause->score > entry.cause->score)) entry.cause = std::move(cause);
    entry.raised.reset();
    entry.printed.reset();
    entry.unsettled = false;
  }
  unsettled_.clear();
}

void FailureTable::passed_later(std::string_view file, const std::string& name, bool is_stated_retry) {
  if (step_entries_by_name_.empty()) return;
  if (const auto named = step_entries_by_name_.find(name); named != step_entries_by_name_.end()) {
    for (const std::size_t index : named->second) {
      Entry& entry = entries_[index];
      // `-rA` lists a test as passed next to the error of its teardown.
      const bool same_attempt = entry.unsettled && entry.mentions != static_cast<int>(Mention::Verdict);
      if (same_attempt || entry.retried || !may_be_same_file(entry.file, file)) continue;
      entry.retried = true;
      entry.retry_is_assumed = !entry.unsettled && !is_stated_retry;
    }
  }
}

void FailureTable::program_passed_later(std::string_view program) {
  for (Entry& entry : std::span(entries_).subspan(step_begin_)) {
    if (entry.program != program) continue;
    entry.retried = true;
    entry.retry_is_assumed = false;
  }
}

void FailureTable::all_passed_later() {
  for (Entry& entry : std::span(entries_).subspan(step_begin_)) {
    entry.retried = true;
    entry.retry_is_assumed = false;
  }
}

bool FailureTable::has_failure_in_step() const {
  return !std::ranges::all_of(std::span(entries_).subspan(step_begin_), &Entry::retried);
}

void FailureTable::end_failed_step() {
  // A pass may have been of another configuration rather than a retry; it was, if nothing else is to blame.
  const bool has_other_failure = has_failure_in_step();
  for (Entry& entry : std::span(entries_).subspan(step_begin_))
    entry.retried = entry.retried && has_other_failure && !entry.retry_is_assumed;
  end_step();
}

void FailureTable::end_step() {
  step_begin_ = entries_.size();
  step_entries_by_name_.clear();
  programs_.clear();
}

void FailureTable::explain_lost_servers(const std::optional<Clue>& later) {
  if (!later || !can_kill_a_server(*later)) return;
  for (Entry& entry : entries_) {
    const bool waits = lost_its_server(entry.cause) ||
                       (entry.cause && entry.cause->diagnosis.kind == "server-start-timeout");
    if (waits && later->score >= entry.cause->score) entry.cause = later;
  }
}

void FailureTable::move_into(LogReport& report, const RuleSet& rules) {
  std::unordered_set<std::string> seen;
  for (Entry& entry : entries_) {
    Failure failure{test_id(entry.file, entry.name)};
    if (entry.cause) {
      failure.diagnosis = std::move(entry.cause->diagnosis);
    } else {
      failure.diagnosis = diagnosis_by(*rules.find(kUnexplainedKind));
      failure.diagnosis.line = entry.line;
      failure.diagnosis.evidence = "failed with no message";
    }
    const bool is_new =
        seen.insert(fmt::format("{}\n{}\n{}", entry.retried, failure.test, signature_of(failure))).second;
    if (is_new) (entry.retried ? report.retried : report.failures).push_back(std::move(failure));
  }
  entries_.clear();
  if (overflowed_) report.gaps.push_back(fmt::format("only the first {} failures are listed", kMaxFailures));
  put_main_failure_first(report.failures);
}

}  // namespace wavecheck::triage
