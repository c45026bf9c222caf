#include "registry/project/workflows.hpp"

#include <fmt/core.h>

#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

/// Each as "line: code".
std::vector<std::string> workflow_waivers(const std::string& text) {
  const Workspace project;
  const lint::Workflows found = lint::read_workflow("ci.yml", text, lint::Config::load(project.path()));
  EXPECT_TRUE(found.faults.empty());
  std::vector<std::string> waivers;
  waivers.reserve(found.waivers.size());
  for (const lint::WorkflowWaiver& waiver : found.waivers)
    waivers.push_back(fmt::format("{}: {}", waiver.location.line, waiver.code));
  return waivers;
}

TEST(WorkflowWaivers, AreFoundInEveryFormOfRunsOn) {
  const auto on = [](const std::string& runner) {
    return workflow_waivers(
        "jobs:\n  unit:\n    steps:\n      - run: pytest --ignore a.py\n    runs-on:" + runner + "\n");
  };
  for (const char* runner : {" rocm", " [self-hosted, rocm]", "\n      - self-hosted\n\n      - mi300",
                             "\n    - linux\n    # the pool\n    - rocm", "\n      group: amd-gpus",
                             "\n      group: gpus\n      labels: [linux, rocm]"})
    EXPECT_THAT(on(runner), testing::ElementsAre("4: --ignore a.py")) << runner;
  EXPECT_THAT(on(" [self-hosted, amd64, h100]"), testing::IsEmpty());
}

TEST(WorkflowWaivers, AFilterIsOneOnlyIfItLeavesTestsOut) {
  const auto of = [](const std::string& arguments) {
    return workflow_waivers("jobs:\n  unit:\n    runs-on: rocm\n    steps:\n      - run: pytest " +
                            arguments);
  };
  EXPECT_THAT(of("-k \"a and not b\" -x"), testing::ElementsAre("5: -k \"a and not b\""));
  EXPECT_THAT(of("-k '(not b)'"), testing::ElementsAre("5: -k \"(not b)\""));
  EXPECT_THAT(of("; cases --gtest_filter=-A.*"), testing::ElementsAre("5: --gtest_filter=-A.*"));
  for (const char* arguments :
       {"-k a", "-k 'a or nothing'", "-k a -m 'not slow'", "; cases --gtest_filter=A.*"})
    EXPECT_THAT(of(arguments), testing::IsEmpty()) << arguments;
}

TEST(WorkflowWaivers, IncludeJoinedOptionsAndInheritedVariables) {
  EXPECT_THAT(workflow_waivers(R"(env:
  A_TOLERANCE: 1
jobs:
  other:
    runs-on: h100
    env: {D_TOLERANCE: 4}
  unit:
    runs-on: rocm
    env: {B_TOLERANCE: 2}
    steps:
      - run: |
          pytest --deselect="a.py::b" \
            --ignore=slow
        env: {C_TOLERANCE: 3}
)"),
              testing::ElementsAre("2: A_TOLERANCE=1", "9: B_TOLERANCE=2", "12: --deselect=a.py::b",
                                   "13: --ignore=slow", "14: C_TOLERANCE=3"));
}

}  // namespace
}  // namespace wavecheck::test
