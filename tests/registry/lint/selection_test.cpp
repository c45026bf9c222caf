// Which code lint takes to run on AMD, and what it says when a setting selects none.
#include "tests/registry/lint/linted_project.hpp"

namespace wavecheck::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST_F(Lint, AChangeThatPutsATestOnAmdAddsItsFindings) {
  const std::string manifest = "version: 1\ntests:\n  - {kind: pytest, path: unit}\n";
  project.write("unit/test_a.py", "import cutlass\n");
  project.write("kernels/test_b.py", "import flashinfer\n");
  project.write("wavecheck.yaml", manifest);
  project.commit("First");
  for (const char* addition : {"lint: {amd_tests: ['kernels/*']}", "lint: {entry_points: ['kernels/*']}",
                               "  - {kind: pytest, path: kernels}"}) {
    project.write("wavecheck.yaml", manifest + addition + "\n");
    EXPECT_THAT(findings({"--base", "HEAD"}), ElementsAre("cuda-only-import error kernels/test_b.py:1"))
        << addition;
  }
  project.write("wavecheck.yaml", manifest + "lint: {amd_tests: ['unit/*']}\n");
  EXPECT_EQ(lint({"--base", "HEAD"}).out, "1 existing, none added\n");
}

TEST_F(Lint, SglangsListOfNestedUnitTestsIsReadAtTheBaseToo) {
  const std::string tests = "python/sglang/multimodal_gen/test/";
  workflow("--suite small-amd");
  project.write(tests + "unit/deep/test_a.py", "import flashinfer\n");
  project.write(tests + "server/gpu_cases.py", "_AMD_READY_NESTED_UNIT_TESTS = []\n");
  project.commit("First");
  project.write(tests + "server/gpu_cases.py", "_AMD_READY_NESTED_UNIT_TESTS = ['deep/test_a.py']\n");
  EXPECT_THAT(findings({"--base", "HEAD"}),
              ElementsAre("cuda-only-import error " + tests + "unit/deep/test_a.py:1"));
  project.commit("Second");
  EXPECT_THAT(findings({"--base", "HEAD"}), IsEmpty());
}

TEST_F(Lint, APathThatNamesNothingIsBadInput) {
  project.write("test/test_a.py", "");
  const auto with = [&](const std::string& setting) {
    project.write("wavecheck.yaml", "version: 1\n" + setting + "\n");
    return lint();
  };
  expect_bad_input(with("tests: [{kind: pytest, path: 'tests/test_*.py'}]"),
                   "wavecheck.yaml:2: no pytest file matches 'tests/test_*.py'");
  expect_bad_input(with("tests: [{kind: registered, path: tests}]"), "no registered file matches 'tests'");
  expect_bad_input(with("lint: {amd_tests: ['test/*', 'tests/*']}"),
                   "wavecheck.yaml:2: amd_tests: 'tests/*' matches no Python file");
  expect_bad_input(with("lint: {extra_entry_points: [test]}"), "end a folder with /*");
  EXPECT_EQ(with("lint: {amd_tests: ['test/*'], manual_tests: [gone]}").status, 0);
  EXPECT_EQ(with("tests: [{kind: gtest, path: unbuilt}, {kind: pytest, path: third_party/tests}]").status, 0);
}

TEST_F(Lint, AnOptionThatWouldCheckNothingIsBadUsage) {
  const Workspace other;
  other.write("aiter/__init__.py", "");
  const std::string tree = (other.path() / "aiter").string();
  project.write("engine.py", "def load():\n  import aiter\n");
  EXPECT_EQ(lint({"--against", "aiter=" + tree, "--only", "portability"}).status, 0);
  expect_bad_input(lint({"--against", "aitr=" + tree}), "nothing in the project imports 'aitr'");
  expect_bad_input(lint({"--against", "aiter=" + tree, "--only", "registry"}), "which --only leaves out");
  expect_bad_input(lint({"--taxonomy", "kind-first", "--only", "no-main"}), "which --only leaves out");
}

TEST_F(Lint, AWorkflowsWavecheckRunDispatchesWhatItSelects) {
  const auto nightly_in = [](const std::string& suite) {
    return "register_amd_ci(est_time=1, suite='" + suite + "', nightly=True)\n" + kMain;
  };
  registered("a.py", kOnAmd);
  registered("b.py", nightly_in("small-amd"));
  registered("c.py", nightly_in("late-amd"));
  const auto left_out_by = [&](const std::string& arguments) {
    project.write(".github/workflows/amd.yml",
                  "jobs:\n  test:\n    steps:\n      - run: wavecheck run " + arguments + "\n");
    std::string files;
    for (const std::string& finding : findings({"--only", "undispatched"}))
      files += finding.substr(finding.rfind('/') + 1, 1);
    return files;
  };
  EXPECT_EQ(left_out_by(""), "bc");
  EXPECT_EQ(left_out_by("--nightly"), "a");
  EXPECT_EQ(left_out_by("--suite small-amd"), "bc");
  EXPECT_EQ(left_out_by("--suite late-amd"), "ab");
  EXPECT_EQ(left_out_by("test/registered/b.py"), "ac");
  EXPECT_EQ(left_out_by("--exclude test/registered/c.py"), "bc");
}

}  // namespace
}  // namespace wavecheck::test
