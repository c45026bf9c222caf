#include "runner/execute/gtest_text.hpp"

#include <fmt/core.h>

#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(GtestText, AVerdictMustNameTheWholeCaseAndATime) {
  const auto verdict_in = [](std::string_view rest) {
    const auto verdict = parse_gtest_verdict("[  FAILED  ]", rest);
    return verdict ? fmt::format("{} {}", verdict->name, verdict->seconds) : "none";
  };
  EXPECT_EQ(verdict_in("A.b (12 ms)"), "A.b 0.012");
  EXPECT_EQ(verdict_in("A.b, where GetParam() = (1, 2) (3000 ms) another thread"), "A.b 3");
  EXPECT_EQ(verdict_in("A/pair<int, void (*)()>.b (0 ms)"), "A/pair<int, void (*)()>.b 0");
  EXPECT_EQ(verdict_in("A.b, where GetParam() = (1, 2)"), "none");
  EXPECT_EQ(gtest_filter({"A.B", "T/ns::f16.size-1"}), "A.B:T/ns?\?f16.size?1");
}

}  // namespace
}  // namespace wavecheck::test
