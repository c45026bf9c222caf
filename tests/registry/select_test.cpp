#include "registry/select.hpp"

#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(IdFilter, NamesWholeFoldersFilesClassesAndFunctions) {
  const auto names = [](const std::string& pattern) {
    IdFilter filter;
    filter.add(pattern);
    return filter.matches("test/unit/a.py::Rope::test_f[x/1]");
  };
  for (const char* pattern : {"./test/unit/", "test/unit/a.py", "test/unit/a.py::Rope", "*::test_f", "*x/?]"})
    EXPECT_TRUE(names(pattern)) << pattern;
  for (const char* pattern : {"test/uni", "a.py", "*::Rop", "*::test_f[x"})
    EXPECT_FALSE(names(pattern)) << pattern;
}

struct SelectTests : testing::Test, Workspace {
  SelectTests() {
    add("both.py",
        "register_amd_ci(1, 'a', disabled='off')\nregister_amd_ci(2, 'b')\nregister_cuda_ci(3, 'c')");
    add("night.py", "register_amd_ci(1, 'n', nightly=True)");
    write("test/registered/conftest.py", "");
  }

  void add(const std::string& name, const std::string& calls) const {
    write("test/registered/" + name, calls + "\nif __name__ == '__main__':\n    main()\n");
  }

  std::string suites_of(const Selection& selection) const {
    std::string suites;
    const Manifest manifest = require_manifest(path() / "test");
    for (const wavecheck::Test& test : select_tests(manifest, selection)) suites += test.suite;
    return suites;
  }
};

TEST_F(SelectTests, RunsAFileOnceAndNightliesOnRequest) {
  EXPECT_EQ(suites_of({.backend = "amd"}), "b");
  EXPECT_EQ(suites_of({.backend = "cuda"}), "c");
  EXPECT_EQ(suites_of({.backend = "amd", .nightly = true}), "n");
  EXPECT_EQ(suites_of({.suites = {"n"}, .backend = "amd"}), "n");
  EXPECT_THAT(input_error_of([&] { suites_of({.suites = {"c"}, .backend = "amd"}); }),
              HasSubstr("--hw could be: cuda"));
}

TEST_F(SelectTests, WarnsOfANamedTestOrSuiteThatIsForAnotherBackend) {
  add("cuda.py", "register_cuda_ci(1, 'c')");
  const auto warnings_of = [&](const std::string& first, const std::string& second) {
    const Outcome plan = wavecheck({"plan", "--partitions", "1", "--arch", "gfx942", first, second});
    EXPECT_EQ(plan.status, 0) << plan;
    return plan.err;
  };
  EXPECT_THAT(warnings_of("test/registered/both.py", "test/registered/cuda.py"),
              HasSubstr("nothing of 'test/registered/cuda.py' is selected for 'amd'"));
  EXPECT_THAT(warnings_of("--suite", "b,c"), HasSubstr("nothing of 'c' is selected for 'amd'"));
  EXPECT_THAT(warnings_of("--suite", "b,n"), Not(HasSubstr("nothing of")));
}

TEST_F(SelectTests, AMistypedBackendDoesNotLeaveJustTheUntiedTests) {
  write("wavecheck.yaml",
        "version: 1\ntests:\n  - {kind: command, name: a, command: a, hw: amd}\n  - {kind: command, name: b, "
        "command: b}\n");
  EXPECT_THAT(input_error_of([&] { suites_of({.backend = "amdd"}); }), HasSubstr("did you mean 'amd'?"));
  EXPECT_EQ(suites_of({.backend = "cpu"}), "default");
}

TEST_F(SelectTests, SuggestsSuitesOfTheBackendAndTestsByTheirFileName) {
  add("small.py", "register_amd_ci(1, 'stage-b-small-amd')\nregister_cuda_ci(1, 'base-b-small')");
  for (char letter = 'a'; letter <= 'z'; ++letter)
    add(std::string(1, letter) + ".py", std::string("register_amd_ci(1, 'other-") + letter + "')");
  const auto error_for = [&](const std::string& suite) {
    return input_error_of([&] { suites_of({.suites = {suite}, .backend = "amd"}); });
  };
  EXPECT_THAT(error_for("stage-b-small"), HasSubstr("did you mean 'stage-b-small-amd'?"));
  EXPECT_THAT(error_for("small"), HasSubstr("expected one of: stage-b-small-amd"));
  EXPECT_THAT(error_for("something-else"), HasSubstr("`wavecheck list` shows"));
  Selection by_name;
  by_name.wanted.add("small.py");
  EXPECT_THAT(input_error_of([&] { suites_of(by_name); }),
              HasSubstr("did you mean 'test/registered/small.py'?"));
}

TEST_F(SelectTests, APathThatMatchesNothingMattersOnlyToItsSuite) {
  write("wavecheck.yaml",
        "version: 1\ntests:\n  - {kind: registered, path: test/registered}\n  - {kind: gtest, path: "
        "build/cases, suite: k}\n");
  EXPECT_EQ(suites_of({.suites = {"b"}}), "b");
  EXPECT_THAT(input_error_of([&] { suites_of({}); }),
              HasSubstr("wavecheck.yaml:4: no gtest file matches 'build/cases'; is it built?"));
}

}  // namespace
}  // namespace wavecheck::test
