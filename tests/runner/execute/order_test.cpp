#include "runner/execute/order.hpp"

#include <algorithm>

#include "support/json.hpp"
#include "tests/runner/project.hpp"

namespace wavecheck::test {
namespace {

TEST(BisectOrder, FindsCulpritsThatOnlyActTogether) {
  std::vector<std::string> candidates(1000);
  for (std::size_t index = 0; index < candidates.size(); ++index) candidates[index] = std::to_string(index);
  int trials = 0;
  const OrderFinding finding = bisect_order(candidates, true, [&](const std::vector<std::string>& earlier) {
    ++trials;
    return std::ranges::count(earlier, "17") + std::ranges::count(earlier, "640") < 2;
  });
  EXPECT_EQ(finding.verdict, OrderVerdict::BrokenBy);
  EXPECT_THAT(finding.culprits, testing::ElementsAre("17", "640"));
  EXPECT_LE(trials, 24);
}

TEST(BisectOrder, BlamesNobodyForStateThatPersists) {
  const OrderFinding finding =
      bisect_order({"a", "b"}, true, [](const std::vector<std::string>&) { return false; });
  EXPECT_EQ(finding.verdict, OrderVerdict::Unstable);
  EXPECT_TRUE(finding.culprits.empty());
}

TEST(OrderCommand, FindsThePolluterAndThePrerequisiteInAGtestProgram) {
  const TestProject project;
  project.use_misbehaving();
  project.rules({"{tests: ['*::Slow.*', '*::Forks.*', '*::Floods.*'], action: skip, reason: slow}"});
  const Json broken = project.command({"order", "cases::State.Victim", "--json"}).json();
  EXPECT_EQ(broken["verdict"], "broken-by");
  EXPECT_EQ(broken["culprits"], Json::array({"cases::State.Pollutes"}));
  EXPECT_EQ(project.shell(broken["rerun"]).status, 1);
  EXPECT_EQ(project.shell(broken["passes_with"]).status, 0);

  const Outcome dependent = project.command({"order", "cases::State.Dependent"});
  EXPECT_EQ(dependent.status, 1);
  EXPECT_THAT(dependent.out, HasSubstr("depends-on: cases::State.Dependent fails alone, and passes only "
                                       "after:\n  cases::State.Prepares\n"));
  EXPECT_EQ(project.command({"order", "cases::Basic.Passes"}).status, 0);
  EXPECT_EQ(project.command({"order", "cases::Basic.Fails", "--json"}).json()["verdict"], "always-fails");
  EXPECT_EQ(project.command({"order", "cases::Basic.Skips"}).status, 3);
}

TEST(OrderCommand, FindsTheFileThatLeftAProcessGroupSetUp) {
  SKIP_UNLESS(has_pytest(), "Debian's python3-pytest is not installed");
  const TestProject project;
  project.entries({"{kind: pytest, path: 'test_*.py'}"});
  project.write("parallel_state.py", "sp_group = None\n");
  project.write(
      "test_dit.py",
      "import parallel_state\ndef test_shapes(): pass\ndef test_forward(): parallel_state.sp_group = 1\n");
  project.write("test_dit_quant.py",
                "import parallel_state\ndef test_build(): assert parallel_state.sp_group\n");
  const Json found = project.command({"order", "test_dit_quant.py::test_build", "--json"}).json();
  EXPECT_EQ(found["verdict"], "depends-on");
  EXPECT_EQ(found["culprits"], Json::array({"test_dit.py::test_forward"}));
  EXPECT_EQ(project.shell(found["passes_with"]).status, 0);
}

}  // namespace
}  // namespace wavecheck::test
