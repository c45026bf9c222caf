#include <fmt/core.h>

#include "support/escape.hpp"
#include "tests/runner/project.hpp"

namespace wavecheck::test {
namespace {

TEST(Examples, WorkflowsPassActionlint) {
  const auto actionlint = peer_program("actionlint");
  SKIP_UNLESS(actionlint, "needs actionlint");
  const fs::path folder = source_dir() / "examples/github-actions";
  const Outcome outcome = Workspace().run({*actionlint, folder / "wavecheck.yml", folder / "sglang.yml"});
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST(Examples, ASlurmArrayRunsEachTestOnce) {
  SKIP_UNLESS(peer_program("slurmctld"), "needs Slurm");
  const TestProject project;
  std::vector<std::string> list(7);
  for (std::size_t index = 0; index < list.size(); ++index)
    list[index] = fmt::format("{{kind: command, name: t{}, command: 'true'}}", index);
  project.entries(list);
  const Outcome outcome = project.shell(shell_join({source_dir() / "tests/runner/one_node_slurm.sh",
                                                    source_dir() / "examples/slurm/submit.sh", "3", "out"}));
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.out, "7 pass; 7 on the host\n");
  EXPECT_THAT(project.read("out/slurm-2.log"), HasSubstr("partition 2/3 from Slurm"));
}

}  // namespace
}  // namespace wavecheck::test
