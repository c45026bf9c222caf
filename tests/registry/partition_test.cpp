#include "registry/partition.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <set>

#include "conformance/tensor/fill.hpp"
#include "registry/partition_index.hpp"
#include "support/error.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

double longest_total(const std::vector<WorkItem>& items, const Split& split) {
  double longest = 0;
  for (const auto& partition : split) longest = std::max(longest, total_seconds(items, partition));
  return longest;
}

TEST(Partition, SwapsBeatLongestFirst) {
  const std::vector<WorkItem> items = {{"a", 3}, {"b", 3}, {"c", 2}, {"d", 2}, {"e", 2}};
  EXPECT_EQ(longest_first(items, 2), (Split{{0, 2, 4}, {1, 3}}));
  EXPECT_EQ(longest_total(items, balanced_split(items, 2)), 6);
}

TEST(Partition, SpreadsTestsThatCostNothing) {
  EXPECT_EQ(balanced_split(std::vector<WorkItem>{{"a", 0}, {"b", 0}, {"c", 0}}, 3), (Split{{0}, {1}, {2}}));
}

TEST(Partition, RandomWorkIsDealtOnceNoWorseThanLongestFirstAndWithinBudget) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  for (int round = 0; round < 200; ++round) {
    std::vector<WorkItem> items(random() % 60);
    for (WorkItem& item : items)
      item.seconds = static_cast<double>(random() % (round % 2 == 0 ? 10 : 3000)) / 3;
    const std::size_t count = 1 + random() % 12;
    const Split split = balanced_split(items, count);
    std::vector<int> dealt(items.size());
    for (const auto& partition : split) {
      for (const std::size_t item : partition) ++dealt.at(item);
    }
    ASSERT_EQ(split.size(), count);
    ASSERT_EQ(dealt, std::vector<int>(items.size(), 1)) << round;
    ASSERT_LE(longest_total(items, split), longest_total(items, longest_first(items, count)) + 1e-9) << round;

    const double budget = 1000 + static_cast<double>(random() % 3000);
    const std::size_t needed = partitions_for_budget(items, budget);
    ASSERT_LE(longest_total(items, balanced_split(items, needed)), budget + 1e-3) << round;
    ASSERT_TRUE(needed == 1 || longest_total(items, balanced_split(items, needed - 1)) > budget) << round;
  }
}

TEST(Partition, ATestOverTheBudgetGetsAPartitionToItself) {
  EXPECT_EQ(partitions_for_budget(std::vector<WorkItem>{{"a", 500}, {"b", 6}, {"c", 4}}, 10), 2U);
}

std::string partition_from(const std::string& flag, const std::map<std::string, std::string>& variables) {
  try {
    const PartitionIndex found = resolve_partition(flag, [&](const char* name) {
      return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
    });
    return std::to_string(found.index) + "/" + std::to_string(found.count);
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(PartitionIndex, ComesFromTheFlagOrTheCiSystem) {
  const std::map<std::string, std::string> slurm = {{"SLURM_ARRAY_TASK_ID", "5"},
                                                    {"SLURM_ARRAY_TASK_COUNT", "4"},
                                                    {"SLURM_ARRAY_TASK_MIN", "1"},
                                                    {"SLURM_ARRAY_TASK_MAX", "7"},
                                                    {"SLURM_ARRAY_TASK_STEP", "2"}};
  EXPECT_EQ(partition_from("", {}), "0/1");
  EXPECT_EQ(partition_from("", slurm), "2/4");
  EXPECT_EQ(partition_from("0/1", slurm), "0/1");
  EXPECT_EQ(partition_from("auto/8", slurm), "5/8");
  EXPECT_EQ(partition_from("auto", {{"BUILDKITE_PARALLEL_JOB", "0"}, {"BUILDKITE_PARALLEL_JOB_COUNT", "3"}}),
            "0/3");
  EXPECT_EQ(partition_from("", {{"CI_NODE_INDEX", "3"}, {"CI_NODE_TOTAL", "3"}}), "2/3");
  EXPECT_EQ(partition_from("auto/4", {{"JOB_COMPLETION_INDEX", "3"}}), "3/4");
}

TEST(PartitionIndex, IsNeverGuessed) {
  EXPECT_THAT(partition_from("", {{"JOB_COMPLETION_INDEX", "3"}}), HasSubstr("pass --partition auto/N"));
  EXPECT_THAT(partition_from("auto", {}), HasSubstr("this is no Slurm array"));
  EXPECT_THAT(partition_from("auto/4", {{"CI_NODE_INDEX", "1"}, {"CI_NODE_TOTAL", "3"}}),
              HasSubstr("GitLab started 3 jobs"));
  EXPECT_THAT(partition_from("1", {}), HasSubstr("takes I/N"));
  EXPECT_THAT(partition_from("0/0", {}), HasSubstr("must be from 1"));
}

double shortest_makespan(std::span<const WorkItem> items, std::vector<double> totals) {
  if (items.empty()) return std::ranges::max(totals);
  double best = INFINITY;
  for (double& total : totals) {
    total += items[0].seconds;
    best = std::min(best, shortest_makespan(items.subspan(1), totals));
    total -= items[0].seconds;
  }
  return best;
}

TEST(PartitionProperty, IsWithinGrahamsBoundOfTheBestSplit) {
  Random random(1);
  for (int round = 0; round < 100; ++round) {
    std::vector<WorkItem> items(random.integer(1, 7));
    for (WorkItem& item : items) item.seconds = static_cast<double>(random.integer(0, 20));
    const auto count = static_cast<double>(random.integer(1, 3));
    double longest = 0;
    for (const auto& partition : balanced_split(items, count))
      longest = std::max(longest, total_seconds(items, partition));
    ASSERT_LE(3 * count * longest, (4 * count - 1) * shortest_makespan(items, std::vector<double>(count)))
        << round;
  }
}

TEST(PartitionProperty, DoesNotDependOnTheOrderInWhichTestsWereFound) {
  const auto names_by_partition = [](const std::vector<WorkItem>& items, const Split& split) {
    std::vector<std::set<std::string_view>> names(split.size());
    for (std::size_t i = 0; i < split.size(); ++i) {
      for (const std::size_t item : split[i]) names[i].insert(items[item].name);
    }
    return names;
  };
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";
  Random random(2);
  for (int round = 0; round < 100; ++round) {
    std::vector<WorkItem> items;
    for (auto i = random.integer(0, 25); i >= 0; --i)
      items.push_back({kLetters.substr(i, 1), static_cast<double>(random.integer(0, 6)) / 10});
    std::vector<WorkItem> shuffled = items;
    for (WorkItem& item : shuffled) std::swap(item, shuffled[random.bits() % shuffled.size()]);
    const std::size_t count = random.integer(1, 5);
    for (const auto split : {longest_first, balanced_split})
      ASSERT_EQ(names_by_partition(items, split(items, count)),
                names_by_partition(shuffled, split(shuffled, count)))
          << round;
  }
}

}  // namespace
}  // namespace wavecheck::test
