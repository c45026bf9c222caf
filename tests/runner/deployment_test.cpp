// What a team sets up once: init, the CI examples and the tarball.
#include <fmt/core.h>

#include "support/escape.hpp"
#include "support/json.hpp"
#include "tests/runner/project.hpp"

namespace wavecheck::test {
namespace {

TEST(Init, WritesAProjectThatRunsAndKeepsWhatIsThere) {
  const TestProject project;
  EXPECT_EQ(project.command({"init"}).status, 2);
  const std::string passing = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n";
  for (const char* file : {"tests/test_a.py", "tests/deep/test_b.py", "third_party/test_theirs.py",
                           "env/lib/test_installed.py", "env/pyvenv.cfg"}) {
    project.write(file, passing);
  }
  project.copy(binary_dir() / "misbehaving", "build/cases");
  project.copy("/bin/true", "build/tool");
  ASSERT_EQ(project.command({"init", "--arch", "MI355X"}).status, 0);
  EXPECT_THAT(project.read("wavecheck.yaml"), testing::EndsWith(R"(tests:
  - kind: gtest
    path: build/cases
    suite: gtest
  - kind: pytest
    path: tests/**/test_*.py
    suite: pytest
)"));
  EXPECT_THAT(project.read(".github/workflows/wavecheck.yml"), HasSubstr("ARCH: gfx950"));
  const Outcome outcome = project.run_tests({"--batch", "tests", "*::Basic.Passes"});
  EXPECT_THAT(outcome.out, testing::StartsWith("3 pass")) << outcome;

  project.write("wavecheck.yaml", "edited");
  project.write("skiplists/rocm.yaml", "edited");
  EXPECT_THAT(project.command({"init"}).out, HasSubstr("kept  wavecheck.yaml"));
  EXPECT_THAT(project.command({"init", "--force"}).out, HasSubstr("wrote wavecheck.yaml"));
  EXPECT_EQ(project.read("skiplists/rocm.yaml"), "edited");
}

TEST(Init, GivesTheWorkflowOfARegistryOneSuite) {
  const TestProject project;
  for (const auto& [name, suite] : {std::pair{"a", "8-gpu"}, {"b", "1-gpu"}, {"c", "1-gpu"}}) {
    project.write(std::string("test/registered/") + name + ".py",
                  std::string("register_amd_ci(1, '") + suite + "')\nif __name__ == '__main__': main()\n");
  }
  EXPECT_THAT(project.command({"init"}).out, HasSubstr("wavecheck run --suite 1-gpu\n"));
  EXPECT_THAT(
      project.read(".github/workflows/wavecheck.yml"),
      testing::AllOf(HasSubstr("  SUITE: 1-gpu\n"), HasSubstr(R"(plan --arch "$ARCH" --suite "$SUITE")"),
                     HasSubstr(R"(run --arch "$ARCH" --suite "$SUITE")")));
  EXPECT_THAT(project.command({"lint"}).out, testing::AllOf(HasSubstr("'8-gpu'"), Not(HasSubstr("'1-gpu'"))));
}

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

TEST(Tarball, RunsFromAnywhereWithItsOwnLibrariesOnGlibc235) {
  const fs::path program = binary_dir() / "wavecheck_portable";
  SKIP_UNLESS(fs::exists(program), "needs a build without sanitizers, and a static libarchive");
  const TestProject project;
  const Outcome packed = project.shell(shell_join({source_dir() / "scripts/tarball", program, "w.tar.gz"}) +
                                       " && tar xzf w.tar.gz && mv wavecheck 'moved here'");
  ASSERT_EQ(packed.status, 0) << packed;
  EXPECT_EQ(packed.err, "");
  EXPECT_EQ(project
                .shell("(objdump -p moved*/bin/* moved*/lib/* | grep -o 'GLIBC_2[.0-9]*'; echo GLIBC_2.35) | "
                       "sort -V | tail -1")
                .out,
            "GLIBC_2.35\n");
  EXPECT_EQ(project
                .shell("ldd moved*/bin/wavecheck | grep '=> /' | grep -v 'moved here' | grep -vE "
                       "'lib(c|m|resolv|stdc..|gcc_s)\\.so'")
                .out,
            "");

  project.entries({"{kind: command, name: clean, command: 'test -z \"$LD_LIBRARY_PATH\"'}"});
  EXPECT_EQ(project.shell("LD_LIBRARY_PATH= moved*/bin/wavecheck run").status, 0);
  if (!emulator_built()) return;  // HIP's runtime comes with the emulator's packages
  const Outcome doctor = project.shell("moved*/bin/wavecheck doctor");
  EXPECT_THAT(doctor.out, testing::ContainsRegex("HIP [0-9.]+.*libamdhip64")) << doctor;
}

}  // namespace
}  // namespace wavecheck::test
