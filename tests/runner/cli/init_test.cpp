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

}  // namespace
}  // namespace wavecheck::test
