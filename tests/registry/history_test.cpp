#include "registry/history.hpp"

#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(History, TakesTheMedianOnTheArchAndAFilesWholeTime) {
  const auto run = [](const std::string& arch, double seconds) {
    return RunRecord{.header = {.arch = arch},
                     .results = {{.id = "a", .status = Status::Pass, .seconds = seconds}}};
  };
  const RunRecord files{
      .results = {{.id = "whole.py::a", .parent = "whole.py", .status = Status::Pass, .seconds = 1},
                  {.id = "cut.py::a", .parent = "cut.py", .status = Status::Pass, .seconds = 1}},
      .done = {{"whole.py", 30}}};
  const std::vector<RunRecord> history = {run("gfx942", 5), run("gfx942", 900), run("gfx942", 6),
                                          run("gfx950", 1), files};
  std::vector<wavecheck::Test> tests = {{.id = "a"}, {.id = "whole.py"}, {.id = "cut.py", .est_time = 70}};
  EXPECT_EQ(learn_estimates(tests, history, "gfx942"), 2U);
  EXPECT_EQ(tests[0].est_time, 6);
  EXPECT_EQ(tests[1].est_time, 30);
  EXPECT_EQ(tests[2].est_time, 70);
}

}  // namespace
}  // namespace wavecheck::test
