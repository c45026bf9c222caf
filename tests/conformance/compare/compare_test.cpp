#include "conformance/compare/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "conformance/compare/element_rule.hpp"
#include "conformance/tensor/fill.hpp"
#include "conformance/tensor/tensor_file.hpp"
#include "support/json.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(Compare, DefaultGivesPyTorchsVerdictOnEveryPair) {
  const TensorMap torch =
      read_tensor_file(source_dir() / "tests/conformance/fixtures/pytorch.safetensors").tensors;
  for (const DType dtype : {DType::F16, DType::BF16, DType::F32, DType::F64}) {
    const auto part = [&](const char* name) {
      return torch.at(fmt::format("{}.{}", info(dtype).torch_name, name));
    };
    const Tensor actual = part("actual");
    const Tensor expected = part("expected");
    const Tensor passes = part("passes");
    const ElementRule rule(dtype, dtype, Tolerance::dtype_default());
    std::uint64_t failures = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) {
      ASSERT_EQ(rule.judge(actual.bits(i), expected.bits(i)).passes, passes.bits(i) == 1)
          << describe_element(actual, i) << " against " << describe_element(expected, i);
      failures += 1 - passes.bits(i);
    }
    EXPECT_GT(failures, 500);
    EXPECT_EQ(compare(actual, expected, Tolerance::dtype_default()).mismatches, failures);
  }
}

TEST(Compare, TheFastPathAgreesWithTheRuleForAllBitsAndTolerances) {
  Random random(5);
  for (const DTypeInfo& type : all_dtypes()) {
    Tensor actual(type.dtype, {6002});
    Tensor expected = actual;
    for (std::size_t i = 0; i < actual.size(); ++i) {
      expected.set_bits(i, random.bits());
      actual.set_bits(i, i % 50 == 0 ? random.bits() : expected.bits(i) + random.integer(-3, 3));
    }
    for (const Tolerance& tolerance :
         {Tolerance::exact(), Tolerance::dtype_default(), Tolerance::within_ulp(2),
          Tolerance::close(2e-3, 1e-7), Tolerance::close(0, 1e30)}) {
      const ElementRule rule(type.dtype, type.dtype, tolerance);
      std::uint64_t failures = 0;
      std::uint64_t max_ulp = 0;
      for (std::size_t i = 0; i < actual.size(); ++i) {
        const ElementError error = rule.judge(actual.bits(i), expected.bits(i));
        failures += error.passes ? 0 : 1;
        max_ulp = std::max(max_ulp, error.ulp);
      }
      const Comparison comparison = compare(actual, expected, tolerance);
      EXPECT_EQ(std::pair(comparison.mismatches, comparison.extent.max_ulp), std::pair(failures, max_ulp))
          << type.name << " " << to_string(tolerance);
    }
  }
}

TEST(Compare, OnlyExactTellsZerosApartAndAcceptsANan) {
  const auto passes = [](double actual, double expected, const Tolerance& tolerance) {
    return compare(Tensor::from_values(DType::F32, {1}, {actual}),
                   Tensor::from_values(DType::F32, {1}, {expected}), tolerance)
        .passed();
  };
  EXPECT_FALSE(passes(-0.0, 0, Tolerance::exact()));
  EXPECT_TRUE(passes(-0.0, 0, Tolerance::within_ulp(0)));
  EXPECT_TRUE(passes(NAN, NAN, Tolerance::exact()));
  EXPECT_FALSE(passes(NAN, NAN, Tolerance::close(1, 1)));
  EXPECT_FALSE(passes(INFINITY, 3.4028234e38, Tolerance::within_ulp(10)));
}

TEST(Compare, TheToleranceThatItSuggestsPassesAndATighterOneDoesNot) {
  Random random(7);
  for (const DType dtype : {DType::F16, DType::BF16, DType::F32, DType::I32}) {
    const Tensor expected = normal_tensor(dtype, {999}, random, 0, 30);
    const Tensor actual = normal_tensor(dtype, {999}, random, 0, 30);
    const std::vector<Tolerance> suggested =
        compare(actual, expected, Tolerance::dtype_default()).smallest_passing;
    ASSERT_EQ(suggested.size(), 2);
    for (const Tolerance& tolerance : suggested)
      EXPECT_TRUE(compare(actual, expected, parse_tolerance(to_string(tolerance), "")).passed());
    EXPECT_FALSE(compare(actual, expected, Tolerance::within_ulp(suggested[0].ulp - 1)).passed());
    EXPECT_FALSE(
        compare(actual, expected, Tolerance::close(suggested[1].rtol, suggested[1].atol * 0.97)).passed());
  }
}

TEST(Compare, MapsWhereTheMismatchesAreAcrossThreads) {
  const Tensor expected(DType::U8, {2200, 1000});
  Tensor actual = expected;
  for (const std::size_t index : {999, 2199'000}) actual.set_bits(index, 1);
  const MismatchMap map = compare(actual, expected, Tolerance::exact()).map;
  EXPECT_EQ(std::tuple(map.height, map.width, map.rows, map.columns), std::tuple(2200, 1000, 32, 64));
  EXPECT_EQ(std::accumulate(map.counts.begin(), map.counts.end(), std::uint64_t{0}), 2);
  EXPECT_EQ(map.counts[63] + map.counts[31 * 64], 2);
}

class CompareCommand : public testing::Test {
 protected:
  void SetUp() override {
    write_safetensors(files_.path() / "a", {{{"x", Tensor::from_values(DType::F16, {2, 2}, {1, 2, 3, 4})}}});
    write_safetensors(files_.path() / "b",
                      {{{"x", Tensor::from_values(DType::F16, {2, 2}, {1, 2.5, 3, 5})}}});
  }

  Workspace files_;
};

TEST_F(CompareCommand, ShowsTheCountTheWorstElementsAndWhatWouldPass) {
  const Outcome outcome = files_.wavecheck({"compare", "a", "b"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, R"(a: error: 'x': the values are wrong within column 1
  2 of 4 elements (50%) of f16[2, 2] differ under default {rtol: 0.001, atol: 1e-05}
  at [1, 1]: 4 (0x4400), expected 5 (0x4500), off by 1 (256 ULP)
  at [0, 1]: 2 (0x4000), expected 2.5 (0x4100), off by 0.5 (256 ULP)
  smallest tolerance that would pass: {ulp: 256} or {rtol: 0.001, atol: 0.995} [mismatch]
fail
)");
  EXPECT_EQ(files_.wavecheck({"compare", "a", "b", "--ulp", "256", "--json"}).json()["status"], "pass");
}

TEST_F(CompareCommand, NeverPassesForWantOfSomethingToCompare) {
  write_safetensors(files_.path() / "none", {});
  write_safetensors(files_.path() / "other",
                    {{{"x", Tensor::from_values(DType::F32, {2, 2}, {1, 2, 3, 4})}}});
  expect_bad_input(files_.wavecheck({"compare", "a", "none"}), "none: the file has no tensors");
  EXPECT_EQ(files_.wavecheck({"compare", "none", "a"}).status, 1);
  EXPECT_EQ(files_.wavecheck({"compare", "other", "a"}).status, 1);
  expect_bad_input(files_.wavecheck({"compare", "a", "a", "--tensor", "y"}), "there is no tensor 'y'");
  expect_bad_input(files_.wavecheck({"compare", "a", "b", "--exact", "--ulp", "999"}),
                   "give one of --tolerance");
  expect_bad_input(files_.wavecheck({"compare", "a", "b", "--atol", "inf"}), "expected a finite number");
}

TEST_F(CompareCommand, NeedsAnElementInSomeTensor) {
  write_safetensors(files_.path() / "c", {{{"empty", Tensor(DType::F32, {0, 4})},
                                           {"x", Tensor::from_values(DType::F32, {1}, {1})}}});
  EXPECT_EQ(files_.wavecheck({"compare", "c", "c"}).status, 0);
  expect_bad_input(files_.wavecheck({"compare", "c", "c", "--tensor", "empty"}), "every tensor is empty");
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
