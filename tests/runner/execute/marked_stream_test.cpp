#include "runner/execute/marked_stream.hpp"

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

}  // namespace
}  // namespace wavecheck::test
