// Laws that hold for seeded random values, each against a definition that shares no code with its subject.
#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "conformance/compare/compare.hpp"
#include "conformance/tensor/fill.hpp"
#include "registry/partition.hpp"
#include "skiplists/policy/pattern.hpp"
#include "skiplists/policy/rocm_version.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

std::string random_text(Random& random, const std::vector<std::string>& pieces, int most) {
  std::string text;
  for (auto count = random.integer(1, most); count > 0; --count)
    text += pieces[random.bits() % pieces.size()];
  return text;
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

bool matches_by_definition(std::string_view glob, std::string_view text) {
  if (glob.empty()) return text.empty();
  if (glob[0] == '*' && matches_by_definition(glob.substr(1), text)) return true;
  if (text.empty() || (glob[0] != '*' && glob[0] != '?' && glob[0] != text[0])) return false;
  return matches_by_definition(glob.substr(glob[0] == '*' ? 0 : 1), text.substr(1));
}

TEST(PolicyProperty, AGlobNamesAnIdOrWhatHoldsIt) {
  Random random(3);
  int matched = 0;
  for (int round = 0; round < 20000; ++round) {
    const std::string glob = random_text(random, {"a", "b", "*", "?", "::"}, 4);
    const std::string id = random_text(random, {"a", "b", "::a", "/"}, 5);
    bool expected = matches_by_definition(glob, id);
    for (std::size_t end = id.find("::"); end != std::string::npos; end = id.find("::", end + 2))
      expected = expected || matches_by_definition(glob, id.substr(0, end));
    ASSERT_EQ(TestPattern::glob(glob).matches(id), expected) << glob << " on " << id;
    matched += expected ? 1 : 0;
  }
  EXPECT_GT(matched, 2000);
}

TEST(PolicyProperty, RocmRangesOverlapAndCoverAsTheirSetsOfVersionsDo) {
  Random random(4);
  const auto bound = [&] {
    return random_text(random, {"<", "<=", ">", ">=", "==", "!="}, 1) + random_text(random, {"6", "7"}, 1) +
           random_text(random, {"", ".0", ".1", ".1.0", ".1.2"}, 1);
  };
  for (int round = 0; round < 500; ++round) {
    const RocmRange a(bound() + "," + bound(), {});
    const RocmRange b(bound(), {});
    bool overlaps = false;
    bool covers = true;
    for (int i = 0; i < 64; ++i) {
      const RocmVersion version = {5 + i / 16, i / 4 % 4, i % 4};
      overlaps = overlaps || (a.includes(version) && b.includes(version));
      covers = covers && (a.includes(version) || !b.includes(version));
    }
    ASSERT_EQ(std::pair(a.overlaps(b), a.covers(b)), std::pair(overlaps, covers))
        << a.text() << " and " << b.text();
  }
}

TEST(ConversionProperty, RoundingToF32IsTheHosts) {
  Random random(5);
  for (int round = 0; round < 100000; ++round) {
    // Clearing low bits makes ties common.
    const auto significand =
        static_cast<std::int64_t>(random.bits() & ~std::uint64_t{0} << random.integer(0, 45));
    const double value =
        std::ldexp(static_cast<double>(significand), static_cast<int>(random.integer(-220, 70)));
    ASSERT_EQ(encode(DType::F32, value), std::bit_cast<std::uint32_t>(static_cast<float>(value))) << value;
  }
}

TEST(ConversionProperty, KeepsOrderChangesNothingTwiceAndSaturatesIntegers) {
  Random random(6);
  const auto draw = [&] { return std::ldexp(random.normal(), static_cast<int>(random.integer(-30, 70))); };
  for (const DTypeInfo& type : all_dtypes()) {
    if (type.dtype == DType::Bool || type.dtype == DType::E8M0) continue;  // they drop the sign
    const auto rounded = [&](double value) { return decode(type.dtype, encode(type.dtype, value)); };
    for (int round = 0; round < 2000; ++round) {
      const double a = draw();
      const double b = draw();
      if (std::isnan(rounded(a))) continue;
      ASSERT_EQ(rounded(rounded(a)), rounded(a)) << type.name << " " << a;
      ASSERT_FALSE(a < b && rounded(a) > rounded(b)) << type.name << " " << a << " " << b;
      if (is_float(type.dtype)) continue;
      const double least = type.kind == DTypeInfo::Kind::Signed ? -std::ldexp(1, type.bits - 1) : 0;
      ASSERT_EQ(rounded(a), std::clamp(std::nearbyint(a), least, least + std::ldexp(1, type.bits) - 1))
          << type.name;
    }
  }
}

TEST(ComparisonProperty, OneWrongBitIsFoundWhereverItIs) {
  Random random(7);
  for (const DTypeInfo& type : all_dtypes()) {
    for (int round = 0; round < 30; ++round) {
      Tensor expected(type.dtype, {static_cast<std::uint64_t>(2 * random.integer(1, 150))});
      for (std::size_t i = 0; i < expected.size(); ++i) expected.set_bits(i, random.bits());
      ASSERT_TRUE(compare(expected, expected, Tolerance::exact()).passed()) << type.name;
      Tensor actual = expected;
      const std::size_t index = round % 3 == 0 ? actual.size() - 1 : random.bits() % actual.size();
      actual.set_bits(index, actual.bits(index) ^ std::uint64_t{1} << random.integer(0, type.bits - 1));
      const Comparison comparison = compare(actual, expected, Tolerance::exact());
      ASSERT_EQ(comparison.mismatches, 1) << type.name;
      ASSERT_EQ(comparison.worst.at(0).index, index) << type.name;
    }
  }
}

TEST(ComparisonProperty, AWiderToleranceNeverFailsMoreAndNoneExcusesANan) {
  Random random(8);
  for (const DType dtype : {DType::F64, DType::F32, DType::F16, DType::BF16, DType::E4M3, DType::E5M2Fnuz}) {
    const Tensor expected = normal_tensor(dtype, {501}, random);
    Tensor actual = expected;
    for (std::size_t i = 0; i < actual.size(); ++i)
      actual.set_value(i, expected.value(i) + std::ldexp(random.normal(), -static_cast<int>(i % 24)));
    actual.set_value(random.bits() % actual.size(), NAN);
    std::vector<std::uint64_t> by_rtol;
    std::vector<std::uint64_t> by_atol;
    std::vector<std::uint64_t> by_ulp;
    for (int step = 0; step < 64; ++step) {
      by_rtol.push_back(
          compare(actual, expected, Tolerance::close(std::ldexp(1, step - 30), 1e-6)).mismatches);
      by_atol.push_back(
          compare(actual, expected, Tolerance::close(1e-6, std::ldexp(1, step - 30))).mismatches);
      by_ulp.push_back(
          compare(actual, expected, Tolerance::within_ulp(UINT64_MAX >> (63 - step))).mismatches);
    }
    for (const auto& mismatches : {by_rtol, by_atol, by_ulp}) {
      EXPECT_TRUE(std::ranges::is_sorted(mismatches, std::greater{})) << to_string(dtype);
      EXPECT_GT(mismatches.front(), 1) << to_string(dtype);
      EXPECT_GE(mismatches.back(), 1) << to_string(dtype);
    }
  }
}

}  // namespace
}  // namespace wavecheck::test
