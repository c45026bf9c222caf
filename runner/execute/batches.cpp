#include "runner/execute/batches.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "support/digest.hpp"

namespace wavecheck {
namespace {

/// A batch's names go into one argument, and Linux refuses one of 128 KiB.
constexpr std::size_t kMostBatchBytes = 100'000;
constexpr double kShortestBatchSeconds = 1;

double batch_weight(const Test* test) { return std::max(test->est_time, 1e-3); }

double batch_weight(const Batch& batch) {
  double seconds = 0;
  for (const Test* test : batch) seconds += batch_weight(test);
  return seconds;
}

bool may_batch(const Test& test, const RunSettings& settings) {
  const Entry& entry = *test.entry;
  return !settings.isolate && (entry.kind == EntryKind::Gtest ||
                               (entry.kind == EntryKind::Pytest && (entry.batch || settings.batch)));
}

/// Tests that could all be in one process, by their first member.
std::vector<Batch> compatible_groups(const std::vector<const Test*>& tests, const TestPredicate& may_fail,
                                     const RunSettings& settings) {
  const auto process_of = [&](const Test* test) {
    const Entry& entry = *test->entry;
    const bool stays_apart = !test->is_python() && !settings.batch && may_fail(*test);
    return std::tuple_cat(
        std::tuple(test->is_python() ? std::string_view() : std::string_view(test->path), stays_apart),
        std::tie(entry.arguments, entry.environment, entry.gpus, entry.timeout));
  };
  std::map<decltype(process_of(nullptr)), std::size_t> positions;
  std::vector<Batch> groups;
  for (const Test* test : tests) {
    const std::size_t position = may_batch(*test, settings)
                                     ? positions.emplace(process_of(test), groups.size()).first->second
                                     : groups.size();
    if (position == groups.size()) groups.emplace_back();
    groups[position].push_back(test);
  }
  return groups;
}

void cut_into_batches(const Batch& group, int workers, std::vector<Batch>& batches) {
  double seconds_left = batch_weight(group);
  const double shortest = std::min(kShortestBatchSeconds, seconds_left / workers);
  for (auto next = group.begin(); next != group.end();) {
    const double limit =
        workers == 1 ? HUGE_VAL : std::max(seconds_left / (2 * workers), shortest) * (1 + 1e-9);
    Batch& batch = batches.emplace_back();
    double seconds = 0;
    std::size_t bytes = 0;
    do {
      seconds += batch_weight(*next);
      bytes += (*next)->case_name().size() + 1;
      batch.push_back(*next++);
    } while (next != group.end() && seconds + batch_weight(*next) <= limit && bytes < kMostBatchBytes);
    seconds_left -= seconds;
  }
}

template <typename Item>
void sort_by_key(std::vector<Item>& items, const auto& key_of) {
  std::multimap<decltype(key_of(items.front())), Item> sorted;
  for (Item& item : items) {
    auto key = key_of(item);
    sorted.emplace(std::move(key), std::move(item));
  }
  items.clear();
  for (auto& [key, item] : sorted) items.push_back(std::move(item));
}

}  // namespace

bool runs_alone(const Test& test, const RunSettings& settings) {
  return !settings.jobs && test.entry->gpus == 0 &&
         (test.is_python() || test.entry->kind == EntryKind::Command);
}

std::vector<Batch> make_batches(std::vector<const Test*> tests, const TestPredicate& may_fail,
                                const RunSettings& settings, int workers) {
  if (settings.shuffle)
    sort_by_key(tests, [&](const Test* test) { return shuffle_key(*settings.shuffle, test->id); });
  std::vector<Batch> batches;
  for (const Batch& group : compatible_groups(tests, may_fail, settings)) {
    cut_into_batches(group, runs_alone(*group.front(), settings) ? 1 : workers, batches);
  }
  if (workers == 1 || settings.shuffle) return batches;
  // The widest and longest start first. Those that run alone gain nothing by that, and keep their order.
  sort_by_key(batches, [&](const Batch& batch) {
    const Test& test = *batch.front();
    return runs_alone(test, settings) ? std::pair(1, 0.0)
                                      : std::pair(-test.entry->gpus, -batch_weight(batch));
  });
  return batches;
}

std::string shuffle_key(std::uint64_t seed, std::string_view id) {
  return Digest().add(std::to_string(seed)).add(id).hex();
}

}  // namespace wavecheck
