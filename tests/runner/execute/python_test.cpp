#include "support/text.hpp"
#include "tests/runner/project.hpp"

namespace wavecheck::test {
namespace {

constexpr const char* kRegistration =
    "def register_amd_ci(**_): pass\nregister_amd_ci(est_time=1, suite='s')\n";

struct PytestRun : testing::Test, TestProject {
  void SetUp() override {
    SKIP_UNLESS(has_pytest(), "Debian's python3-pytest is not installed");
    entries({"{kind: pytest, path: 'test_*.py'}"});
  }
};

TEST_F(PytestRun, ReportsEachCaseAndAppliesRulesToIt) {
  write("test_a.py", R"(
import pytest, unittest
def test_ok(): print("only mine")
@pytest.mark.parametrize("size", [1, 2, 3])
def test_size(size): assert size == 1
def test_dangerous(): open("touched", "w")
def test_import(): import flashinfer
@pytest.mark.skip(reason="own reason")
def test_marked(): pass
@pytest.fixture
def messy():
    yield
    raise ValueError("in teardown")
def test_teardown(messy): pass
class Old(unittest.TestCase):
    def test_style(self): pass
)");
  rules({"{tests: ['*::test_dangerous', '*[3]'], action: skip, class: gpu-fault, reason: hangs}",
         "{tests: '*::test_import', action: xfail, class: missing-dependency, reason: absent}"});
  EXPECT_EQ(run_tests().status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"test_a.py::test_ok", "pass"},
                                  {"test_a.py::test_size[1]", "pass"},
                                  {"test_a.py::test_size[2]", "fail unknown"},
                                  {"test_a.py::test_size[3]", "skip gpu-fault"},
                                  {"test_a.py::test_dangerous", "skip gpu-fault"},
                                  {"test_a.py::test_import", "xfail missing-dependency"},
                                  {"test_a.py::test_marked", "skip unknown"},
                                  {"test_a.py::test_teardown", "fail unknown"},
                                  {"test_a.py::Old::test_style", "pass"}}));
  EXPECT_FALSE(fs::exists(path() / "touched"));
  EXPECT_EQ(result("test_a.py::test_ok").output, "only mine\n");
  EXPECT_EQ(result("test_a.py::test_size[2]").location, (Location{"test_a.py", 5}));

  EXPECT_EQ(shell(result("test_a.py::test_size[2]").rerun + " --out again").status, 1);
  EXPECT_EQ(statuses("again"), (Statuses{{"test_a.py::test_size[2]", "fail unknown"}}));
}

TEST_F(PytestRun, OneFilesTroubleDoesNotStopTheOthers) {
  write("test_a_import.py", "import flashinfer\n");
  write("test_b_dies.py", "import os\nos._exit(0)\n");
  write("test_c_empty.py", "size = 1\n");
  write("test_d_skips.py", "import pytest\npytest.importorskip('flashinfer')\n");
  write("test_e_crashes.py", "import os\ndef test_exits(): os._exit(0)\ndef test_after(): pass\n");
  for (const char* mode : {"--isolate", "--batch"}) {
    const Outcome outcome = run_tests({mode});
    EXPECT_EQ(statuses(), (Statuses{{"test_a_import.py", "fail missing-dependency"},
                                    {"test_b_dies.py", "error unknown"},
                                    {"test_c_empty.py", "error unknown"},
                                    {"test_d_skips.py", "skip missing-dependency"},
                                    {"test_e_crashes.py::test_exits", "crash process-crash"},
                                    {"test_e_crashes.py::test_after", "pass"}}))
        << mode;
    EXPECT_THAT(outcome.out, HasSubstr("no case ran in test_d_skips.py"));
    EXPECT_THAT(outcome.out, Not(HasSubstr("missing-test")));
  }
}

TEST_F(PytestRun, SelectsCasesByIdAndKeyword) {
  write("test_a.py", "def test_keep(): pass\ndef test_drop(): assert False\n");
  write("test_b.py", "def test_drop(): assert False\n");
  EXPECT_EQ(run_tests({"-k", "not drop", "--batch"}).status, 0);
  EXPECT_EQ(statuses(), (Statuses{{"test_a.py::test_keep", "pass"}}));
  const Outcome mistyped = run_tests({"test_a.py::test_keep", "test_a.py::test_kep"});
  EXPECT_EQ(mistyped.status, 2);
  EXPECT_THAT(mistyped.err, HasSubstr("no case matches 'test_a.py::test_kep'"));
}

TEST_F(PytestRun, APartitionRefusesAMistypedCaseOfItsOwnFile) {
  for (const char* name : {"test_a.py", "test_b.py"}) write(name, "def test_one(): pass\n");
  const auto status_of = [&](const std::string& partition) {
    return run_tests({"test_a.py::test_one", "test_b.py::test_on", "--partition", partition}).status;
  };
  EXPECT_THAT((std::vector{status_of("0/2"), status_of("1/2")}), testing::UnorderedElementsAre(0, 2));
}

TEST_F(PytestRun, WarnsOfEachExclusionThatMatchesNothing) {
  write("test_a.py", "def test_keep(): pass\ndef test_drop(): assert False\n");
  write("test_b.py", "assert False\n");
  const Outcome outcome =
      run_tests({"--exclude=*_b.py", "--exclude=*drop", "--exclude=test_a.py::test_drop",
                 "--exclude=test_c.py", "--exclude=test_a.py::test_dorp", "--exclude=*slow*"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  std::vector<std::string_view> warnings = split_lines(outcome.err);
  std::erase_if(warnings, [](std::string_view line) { return !contains(line, "matches no selected test"); });
  EXPECT_THAT(warnings,
              testing::ElementsAre(HasSubstr("'test_c.py'"), HasSubstr("test_dorp"), HasSubstr("*slow*")));
  EXPECT_THAT(command({"plan", "--partitions=1", "--exclude=test_c.py"}).err,
              HasSubstr("--exclude 'test_c.py'"));
}

TEST_F(PytestRun, ProbesRulesAndSkipDecorators) {
  write("test_a.py",
        "import pytest\ndef test_runs(): pass\ndef test_ruled(): assert False\n"
        "@pytest.mark.skipif(True, reason='ROCm')\ndef test_marked(): pass\n");
  rules({"{tests: '*::test_ruled', action: skip, reason: fails}"});
  EXPECT_EQ(run_tests({"--probe-skips"}).status, 0);
  EXPECT_EQ(result("test_a.py::test_ruled").probe, Status::Fail);
  EXPECT_EQ(result("test_a.py::test_marked").probe, Status::Pass);
  EXPECT_TRUE(record().done.contains("test_a.py"));
}

TEST_F(PytestRun, AToleranceRuleReachesAssertClose) {
  const auto python = peer_program("python");
  SKIP_UNLESS(python, "needs PyTorch");
  write("test_a.py", R"(
import pytest, torch
from torch.testing import assert_close
@pytest.mark.parametrize("rule", ["none", "wide", "narrow", "one_ulp", "two_ulp"])
def test_drift(rule):
    expected = torch.ones(4, dtype=torch.float16)
    assert_close(expected + 2 * 2**-10, expected, rtol=0, atol=0)
)");
  rules({"{tests: '*[wide]', action: tolerance, tolerance: {rtol: 0, atol: 0.004}, reason: r}",
         "{tests: '*[narrow]', action: tolerance, tolerance: {rtol: 0, atol: 0.001}, reason: r}",
         "{tests: '*[one_ulp]', action: tolerance, tolerance: {ulp: 1}, reason: r}",
         "{tests: '*[two_ulp]', action: tolerance, tolerance: {ulp: 2}, reason: r}"});
  EXPECT_EQ(run_tests({}, {"WAVECHECK_PYTHON=" + python->string()}).status, 1);
  for (const auto& [rule, status] : std::map<std::string, Status>{{"none", Status::Fail},
                                                                  {"wide", Status::Pass},
                                                                  {"narrow", Status::Fail},
                                                                  {"one_ulp", Status::Fail},
                                                                  {"two_ulp", Status::Pass}}) {
    EXPECT_EQ(result("test_a.py::test_drift[" + rule + "]").status, status) << rule;
  }
  const Measurement seen = result("test_a.py::test_drift[wide]").measurements.at(0);
  EXPECT_EQ(seen.max_ulp, 2U);
  EXPECT_DOUBLE_EQ(seen.budget_used, 0.001953125 / 0.004);
  EXPECT_EQ(seen.zeros_pass, false);
}

struct ScriptRun : testing::Test, TestProject {
  ScriptRun() { entries({"{kind: registered, path: t}"}); }
  void script(const std::string& name, const std::string& body) const {
    write("t/" + name, kRegistration + body);
  }
};

TEST_F(ScriptRun, ReportsEveryUnittestCaseInSpiteOfFailFast) {
  script("a.py", R"(
import os, unittest
class A(unittest.TestCase):
    def test_1_fails(self): self.assertEqual(1, 2)
    def test_2_dies(self): os.kill(os.getpid(), 9)
    def test_3_passes(self): pass
    def test_4_subtests(self):
        for size in (0, 1):
            with self.subTest(size=size): self.assertEqual(size, 1)
    @unittest.expectedFailure
    def test_5_known(self): self.fail()
    def test_6_runs_tests_itself(self):
        self.assertFalse(unittest.TextTestRunner().run(A("test_1_fails")).wasSuccessful())
class BrokenServer(unittest.TestCase):
    @classmethod
    def setUpClass(cls): import flashinfer
    def test_1(self): pass
    def test_2(self): pass
class Ruled(unittest.TestCase):
    @classmethod
    def setUpClass(cls): open("server-started", "w")
    def test_1(self): pass
if __name__ == "__main__":
    unittest.main()
)");
  rules({"{tests: '*::Ruled', action: skip, reason: slow}"});
  EXPECT_EQ(run_tests().status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"t/a.py::A::test_1_fails", "fail unknown"},
                                  {"t/a.py::A::test_2_dies", "crash process-crash"},
                                  {"t/a.py::A::test_3_passes", "pass"},
                                  {"t/a.py::A::test_4_subtests", "fail unknown"},
                                  {"t/a.py::A::test_5_known", "xfail unknown"},
                                  {"t/a.py::A::test_6_runs_tests_itself", "pass"},
                                  {"t/a.py::BrokenServer::test_1", "fail missing-dependency"},
                                  {"t/a.py::BrokenServer::test_2", "fail missing-dependency"},
                                  {"t/a.py::Ruled::test_1", "skip unknown"}}));
  EXPECT_FALSE(fs::exists(path() / "server-started"));
}

TEST_F(ScriptRun, RunsAPlainScriptAsTheOriginalDoesAndLeavesNoTrace) {
  write("site/sitecustomize.py", "import builtins\nbuiltins.customized = True\n");
  script("plain.py", R"(
import os, sys
if __name__ == "__main__":
    assert sys.argv[1:] == ["-f"] and os.path.isabs(sys.argv[0]) and customized
    assert os.environ["PYTHONPATH"] == "site" and "WAVECHECK_PYTHON_REQUEST" not in os.environ
    print("fine")
)");
  script("fails.py", "if __name__ == '__main__':\n    exit(4)\n");
  EXPECT_EQ(run_tests({}, {"PYTHONPATH=site"}).status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"t/plain.py", "pass"}, {"t/fails.py", "fail unknown"}}));
}

TEST_F(ScriptRun, AFileIsNotGreenJustBecauseItExitsWithZero) {
  const std::string one_case = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n";
  script("unused.py", one_case + "if __name__ == '__main__':\n    print('forgot')\n");
  script("none.py", "import unittest\nif __name__ == '__main__':\n    unittest.main()\n");
  script("late.py", one_case + "if __name__ == '__main__':\n    unittest.main(exit=False)\n    exit(5)\n");
  script("messy.py", one_case +
                         "    @classmethod\n    def tearDownClass(cls): raise ValueError\nif __name__ == "
                         "'__main__':\n    unittest.main(exit=False)\n");
  EXPECT_EQ(run_tests({"--retries=1"}).status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"t/unused.py", "error unknown"},
                                  {"t/none.py", "error unknown"},
                                  {"t/late.py::A::test_a", "pass"},
                                  {"t/late.py", "fail unknown"},
                                  {"t/messy.py::A::test_a", "pass"},
                                  {"t/messy.py", "fail unknown"}}));
}

TEST_F(ScriptRun, SeesFailuresOfAPytestMainWhoseStatusIsDropped) {
  SKIP_UNLESS(has_pytest(), "Debian's python3-pytest is not installed");
  script("a.py",
         "import pytest\ndef test_a(): assert False\ndef test_b(): pass\nif __name__ == '__main__':\n    "
         "pytest.main([__file__, '-x'])\n");
  EXPECT_EQ(run_tests().status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"t/a.py::test_a", "fail unknown"}, {"t/a.py::test_b", "pass"}}));
  write("t/conftest.py", "import flashinfer\n");
  EXPECT_EQ(run_tests().status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"t/a.py", "fail missing-dependency"}}));
}

TEST_F(ScriptRun, CasesThatChangeTheirNamesAreNeitherLostNorRunForever) {
  script("a.py", R"(
import os, unittest
class A(unittest.TestCase): pass
for name in "ab": setattr(A, f"test_{name}_{os.getpid()}", lambda self: os._exit(0))
if __name__ == "__main__":
    unittest.main()
)");
  EXPECT_EQ(run_tests().status, 1);
  EXPECT_THAT(command({"report", "out"}).out, HasSubstr("\n2 crash, 2 error;"));
}

TEST_F(ScriptRun, ShowsWhereACaseHung) {
  script("a.py",
         "import time, unittest\nclass A(unittest.TestCase):\n    def test_hangs(self): time.sleep(600)\n"
         "if __name__ == '__main__':\n    unittest.main()\n");
  EXPECT_EQ(run_tests({"--timeout=4"}).status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"t/a.py::A::test_hangs", "timeout timeout"}}));
  EXPECT_THAT(result("t/a.py::A::test_hangs").output, HasSubstr("line 5 in test_hangs"));
}

TEST_F(ScriptRun, RetriesOnlyTheCaseOrImportThatFailed) {
  script("a.py", R"(
import os, unittest
def first_time(name): return not os.path.exists(name) and open(name, "w")
assert not first_time("imported")
class A(unittest.TestCase):
    def test_flaky(self): self.assertFalse(first_time("flaky"))
    def test_once(self): self.assertTrue(first_time("once"))
if __name__ == "__main__":
    unittest.main()
)");
  const Outcome outcome = run_tests({"--retries=1"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(statuses(), (Statuses{{"t/a.py", "flaky unknown"},
                                  {"t/a.py::A::test_flaky", "flaky unknown"},
                                  {"t/a.py::A::test_once", "pass"}}));
}

TEST_F(ScriptRun, AMoreSpecificRuleFreesACaseOfASkippedFile) {
  script("a.py",
         "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): self.fail()\n    def "
         "test_b(self): self.fail()\n"
         "if __name__ == '__main__':\n    unittest.main()\n");
  rules({"{tests: t/a.py, action: skip, reason: r}",
         "{tests: 't/a.py::A::test_b', action: xfail, class: unknown, reason: r}"});
  EXPECT_EQ(run_tests().status, 0);
  EXPECT_EQ(statuses(),
            (Statuses{{"t/a.py::A::test_a", "skip unknown"}, {"t/a.py::A::test_b", "xfail unknown"}}));
}

TEST_F(ScriptRun, RunsUnittestFilesWherePytestIsAbsent) {
  entries({"{kind: pytest, path: 'test_*.py'}"});
  write("test_a.py", "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n");
  write("test_b.py", "def test_b(): pass\n");
  ASSERT_EQ(run({kSystemPython, "-m", "venv", "--without-pip", "bare"}).status, 0);
  EXPECT_EQ(run_tests({}, {"WAVECHECK_PYTHON=" + (path() / "bare/bin/python").string()}).status, 3);
  EXPECT_EQ(statuses(),
            (Statuses{{"test_a.py::A::test_a", "pass"}, {"test_b.py", "error missing-dependency"}}));
}

TEST_F(PytestRun, OtherCasesOfTheSameFilesAreAnotherPlan) {
  write("test_a.py", "def test_good(): pass\ndef test_bad(): assert False\n");
  const std::vector<std::vector<std::string>> narrowings = {
      {"-k", "good"}, {"test_a.py::test_good"}, {"--exclude", "*bad"}};
  for (const auto& narrowing : narrowings) {
    EXPECT_EQ(run_tests(narrowing).status, 0);
    EXPECT_EQ(run_tests({"--resume"}).status, 2) << narrowing.front();
  }
}

TEST_F(PytestRun, RefusesTwoEntriesThatRunOneFileInDifferentWays) {
  write("test_a.py", "import os\ndef test_mode(): assert os.environ['MODE'] == 'a'\n");
  entries({"{kind: pytest, path: test_a.py, suite: a, env: {MODE: a}}",
           "{kind: pytest, path: test_a.py, suite: b, env: {MODE: b}}",
           "{kind: pytest, path: 'test_*.py', suite: c, env: {MODE: a}}"});
  const Outcome both = run_tests();
  EXPECT_EQ(both.status, 2);
  EXPECT_THAT(both.err, testing::HasSubstr("run 'test_a.py' in different ways"));
  EXPECT_EQ(run_tests({"--suite", "a,c"}).status, 0);
}

TEST_F(PytestRun, AGlobInExceptFreesACaseOfASkippedFile) {
  write("test_a.py", "def test_kept(): assert False\ndef test_other(): pass\n");
  rules({"{tests: test_a.py, except: '*::test_kept', action: skip, reason: hangs}"});
  run_tests();
  EXPECT_EQ(statuses(),
            (Statuses{{"test_a.py::test_kept", "fail unknown"}, {"test_a.py::test_other", "skip unknown"}}));
}

TEST_F(PytestRun, ARuleForOneClassDoesNotHideAnotherFailureOfTheCase) {
  write("test_a.py", R"py(
import pytest, traceback
@pytest.fixture
def messy():
    yield
    raise ValueError("in teardown")
def test_twice(messy): import flashinfer
def test_falls_back():
    try: import flashinfer
    except ImportError: traceback.print_exc()
    raise AssertionError("Tensor-likes are not close!\n\nMismatched elements: 100 / 100 (100.0%)\n"
        "Greatest absolute difference: 55.0 at index (1,) (up to 1e-05 allowed)\n"
        "Greatest relative difference: 1.0 at index (1,) (up to 1.3e-06 allowed)")
def test_server_dies():
    try: import flashinfer
    except ImportError: traceback.print_exc()
    raise Exception("no answer")
)py");
  const auto outcomes_under = [&](const std::string& classes) {
    rules({"{tests: test_a.py, action: xfail, class: " + classes + ", reason: absent}"});
    run_tests();
    return std::vector{result("test_a.py::test_twice").status, result("test_a.py::test_falls_back").status,
                       result("test_a.py::test_server_dies").status};
  };
  EXPECT_THAT(outcomes_under("missing-dependency"),
              testing::ElementsAre(Status::Fail, Status::Fail, Status::Xfail));
  EXPECT_THAT(outcomes_under("[missing-dependency, wrong-result, unknown]"), testing::Each(Status::Xfail));
}

TEST_F(PytestRun, APrintedImportErrorDoesNotExcuseALaterAssertion) {
  const std::string fall_back =
      "import pytest, traceback, unittest\n"
      "def fall_back():\n    try: import flashinfer\n    except ImportError: traceback.print_exc()\n";
  write("test_a.py", fall_back + R"py(
def test_bare(): fall_back(); assert 1 == 2
def test_fail(): fall_back(); pytest.fail("wrong")
class Retried(unittest.TestCase):
    def test_wrapped(self):
        fall_back()
        try: self.assertEqual(1, 2)
        except AssertionError: raise Exception("retry() exceed maximum number of retries.")
)py");
  write("test_b.py", fall_back + "fall_back(); assert 1 == 2\n");
  write("t/plain.py", kRegistration + fall_back + "if __name__ == '__main__':\n    fall_back(); assert 0\n");
  write("t/cases.py", kRegistration + fall_back +
                          "class A(unittest.TestCase):\n    def test_a(self): fall_back(); assert 0\n"
                          "if __name__ == '__main__':\n    unittest.main()\n");
  entries({"{kind: pytest, path: 'test_*.py'}", "{kind: registered, path: t}"});
  rules({"{tests: '*', action: xfail, class: missing-dependency, reason: absent}"});
  EXPECT_EQ(run_tests().status, 1);
  EXPECT_THAT(record().results, testing::AllOf(testing::SizeIs(6),
                                               testing::Each(testing::Field(&Result::status, Status::Fail))));
}

TEST_F(PytestRun, AnExcusedCaseDoesNotHideAPluginsVerdict) {
  write("test_a.py", "def test_import(): import flashinfer\n");
  rules({"{tests: test_a.py, action: xfail, class: missing-dependency, reason: absent}"});
  EXPECT_EQ(run_tests().status, 0);
  write("conftest.py", "def pytest_sessionfinish(session): session.exitstatus = 1\n");
  EXPECT_EQ(run_tests().status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"test_a.py::test_import", "xfail missing-dependency"},
                                  {"test_a.py", "fail unknown"}}));
}

TEST_F(PytestRun, AgreesWithTheNewestPytestOnSubtestsAndExpectedFailures) {
  const auto python = peer_program("python");
  SKIP_UNLESS(python, "needs pytest 9");
  write("test_a.py", R"(
import pytest, unittest
def test_fixture(subtests):
    with subtests.test(): import flashinfer
    with subtests.test(): pass
class Old(unittest.TestCase):
    def test_sub(self):
        for size in (0, 1):
            with self.subTest(size=size): self.assertEqual(size, 1)
    @unittest.expectedFailure
    def test_unexpected(self): pass
@pytest.mark.xfail
def test_known(): assert False
@pytest.mark.xfail
def test_lenient(): pass
@pytest.mark.xfail(strict=True)
def test_strict(): pass
@pytest.mark.xfail(raises=KeyError)
def test_other_error(): raise ValueError
@pytest.mark.parametrize("name", ["a::b", "\xe9 [x]"])
def test_id(name): pass
)");
  write("t/a.py", std::string(kRegistration) +
                      "import unittest\nclass A(unittest.TestCase):\n"
                      "    @classmethod\n    def setUpClass(cls): import flashinfer\n"
                      "    def test_a(self): pass\nif __name__ == '__main__':\n    unittest.main()\n");
  entries({"{kind: pytest, path: test_a.py}", "{kind: registered, path: t}"});
  rules({"{tests: ['*::test_fixture', '*::A'], action: xfail, class: missing-dependency, reason: absent}"});
  EXPECT_EQ(run_tests({}, {"WAVECHECK_PYTHON=" + python->string()}).status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"test_a.py::test_fixture", "xfail missing-dependency"},
                                  {"test_a.py::Old::test_sub", "fail unknown"},
                                  {"test_a.py::Old::test_unexpected", "fail unknown"},
                                  {"test_a.py::test_known", "xfail unknown"},
                                  {"test_a.py::test_lenient", "pass"},
                                  {"test_a.py::test_strict", "xpass unknown"},
                                  {"test_a.py::test_other_error", "fail unknown"},
                                  {"test_a.py::test_id[a::b]", "pass"},
                                  {"test_a.py::test_id[\\xe9 [x]]", "pass"},
                                  {"t/a.py::A::test_a", "xfail missing-dependency"}}));
}

TEST_F(PytestRun, ReportsAFileThatItsArgumentsEmptyAndRefusesAMalformedKeyword) {
  write("test_a.py", "def test_one(): pass\n");
  EXPECT_EQ(run_tests({"-k", "one and"}).status, 2);
  entries({"{kind: pytest, path: test_a.py, args: [-m, absent]}"});
  EXPECT_EQ(run_tests().status, 3);
  EXPECT_EQ(statuses(), (Statuses{{"test_a.py", "skip unknown"}}));
}

TEST_F(PytestRun, TakesPathsAsTheShellCompletesThem) {
  write("t/test_a.py", "def test_good(): pass\ndef test_bad(): assert False\n");
  entries({"{kind: pytest, path: t}"});
  for (const std::string typed : {"test_a.py", "$(pwd -P)/test_a.py", "../t/test_a.py", "t/test_a.py"}) {
    EXPECT_EQ(shell("cd t && wavecheck run --out ../out " + typed + "::test_good").status, 0) << typed;
    EXPECT_EQ(statuses(), (Statuses{{"t/test_a.py::test_good", "pass"}}));
  }
}

TEST_F(ScriptRun, AnExcusedCaseDoesNotHideALaterException) {
  rules({"{tests: '*::test_import', action: xfail, class: missing-dependency, reason: absent}"});
  write("t/a.py", std::string(kRegistration) + R"(
import unittest
class A(unittest.TestCase):
    def test_import(self): import flashinfer
if __name__ == "__main__":
    unittest.main(exit=False)
    assert 1 == 2
)");
  EXPECT_EQ(run_tests().status, 1);
  EXPECT_EQ(statuses(),
            (Statuses{{"t/a.py::A::test_import", "xfail missing-dependency"}, {"t/a.py", "fail unknown"}}));
}

TEST_F(ScriptRun, AnExcusedCaseExplainsOnlyTheFrameworksExitStatus) {
  SKIP_UNLESS(has_pytest(), "Debian's python3-pytest is not installed");
  const auto ending_with = [&](const std::string& name, const std::string& main) {
    script(name,
           "import sys, unittest\nclass A(unittest.TestCase):\n    def test_a(self): import flashinfer\n"
           "if __name__ == '__main__':\n    " +
               main + "\n");
  };
  ending_with("main.py", "unittest.main()");
  ending_with("derived.py", "sys.exit(not unittest.main(exit=False).result.wasSuccessful())");
  ending_with("with_pytest.py", "import pytest; sys.exit(pytest.main([__file__]))");
  ending_with("own.py", "unittest.main(exit=False); sys.exit(1)");
  ending_with("own_after_pytest.py", "import pytest; pytest.main([__file__]); sys.exit('bad')");
  rules({"{tests: 't/*', action: xfail, class: missing-dependency, reason: absent}"});
  EXPECT_EQ(run_tests().status, 1);
  Statuses of_files = statuses();
  EXPECT_EQ(std::erase_if(of_files, [](const auto& row) { return row.second == "xfail missing-dependency"; }),
            5U);
  EXPECT_EQ(of_files, (Statuses{{"t/own.py", "fail unknown"}, {"t/own_after_pytest.py", "fail unknown"}}));
}

TEST_F(ScriptRun, AnExcusedFailureOfAFileDoesNotHideItsNextOne) {
  SKIP_UNLESS(has_pytest(), "Debian's python3-pytest is not installed");
  script("tear_down.py", R"(
import sys, unittest
class A(unittest.TestCase):
    def test_a(self): pass
    @classmethod
    def tearDownClass(cls): import flashinfer
if __name__ == "__main__":
    unittest.main(exit=False)
    sys.exit(1)
)");
  const std::string uncollectable =
      "import pytest, sys\nif __name__ != '__main__': import flashinfer\nif __name__ == '__main__':\n    ";
  script("own.py", uncollectable + "pytest.main([__file__]); sys.exit(1)\n");
  script("passed_on.py", uncollectable + "sys.exit(pytest.main([__file__]))\n");
  rules({"{tests: 't/*', except: '*::*', action: xfail, class: missing-dependency, reason: absent}"});
  EXPECT_EQ(run_tests().status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"t/tear_down.py::A::test_a", "pass"},
                                  {"t/tear_down.py", "fail unknown"},
                                  {"t/own.py", "fail unknown"},
                                  {"t/passed_on.py", "xfail missing-dependency"}}));
}

TEST_F(ScriptRun, NamesAScriptThatCallsNoneOfItsTestFunctions) {
  const std::string start = std::string(kRegistration) + "def test_one(): pass\nif __name__ == '__main__':\n";
  write("t/calls.py", start + "    test_one()\n");
  write("t/forgets.py", start + "    print('done')\n");
  run_tests();
  EXPECT_THAT(result("t/calls.py").findings, testing::IsEmpty());
  EXPECT_THAT(result("t/forgets.py").findings,
              testing::ElementsAre(testing::Field(&Finding::id, kNoCaseSeenFinding)));
}

}  // namespace
}  // namespace wavecheck::test
