#include "runner/execute/marked_stream.hpp"

#include <fmt/core.h>

#include "runner/execute/gtest_text.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(MarkedStream, FindsTheSameMarkersWhereverReadsEnd) {
  const std::string input =
      "[ RUN      ] a\n[x] [  IGNORED ] no line end[       OK ] a (1 ms)\n[\n[          ]\ntail";
  for (std::size_t size = 1; size <= input.size(); ++size) {
    std::string seen;
    MarkedStream stream([&](std::string_view text) { seen += text; },
                        [&](std::string_view tag, std::string_view rest) {
                          if (tag == "[  IGNORED ]") return false;
                          seen.append("<").append(rest).append(">");
                          return true;
                        });
    for (std::size_t start = 0; start < input.size(); start += size) stream.read(input.substr(start, size));
    stream.flush();
    EXPECT_EQ(seen, "<a>[x] [  IGNORED ] no line end<a (1 ms)>[\n[          ]\ntail") << size;
  }
}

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
