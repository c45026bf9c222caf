#include "support/text.hpp"
#include "tests/runner/execute/registration.hpp"
#include "tests/runner/project.hpp"

namespace wavecheck::test {
namespace {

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

TEST_F(PytestRun, OtherCasesOfTheSameFilesAreAnotherPlan) {
  write("test_a.py", "def test_good(): pass\ndef test_bad(): assert False\n");
  const std::vector<std::vector<std::string>> narrowings = {
      {"-k", "good"}, {"test_a.py::test_good"}, {"--exclude", "*bad"}};
  for (const auto& narrowing : narrowings) {
    SCOPED_TRACE(narrowing.front());
    EXPECT_EQ(run_tests(narrowing).status, 0);
    expect_bad_input(run_tests({"--resume"}), "cannot resume: it planned other tests");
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

TEST_F(PytestRun, AgreesWithPytest9OnSubtestsAndExpectedFailures) {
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
  expect_bad_input(run_tests({"-k", "one and"}), "-k 'one and' is no pytest expression");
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

TEST_F(PytestRun, ARuleForACrashDoesNotHideAFailureBeforeIt) {
  write("test_a.py", R"(
import os, pytest
@pytest.fixture
def aborts():
    yield
    os.abort()
def test_wrong(aborts): assert 1 + 1 == 3
def test_right(aborts): pass
)");
  rules({"{tests: test_a.py, action: xfail, class: process-crash, reason: known}"});
  EXPECT_EQ(run_tests().status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"test_a.py::test_wrong", "crash process-crash"},
                                  {"test_a.py::test_right", "xfail process-crash"}}));
  EXPECT_THAT(result("test_a.py::test_wrong").output, HasSubstr("assert (1 + 1) == 3"));
}

TEST_F(PytestRun, ARuleDoesNotHideAFailureWithinAnother) {
  write("test_a.py", R"(
def test_covered():
    try: assert 1 == 2
    finally: import flashinfer
def test_grouped(): raise ExceptionGroup("both", [ModuleNotFoundError("No module named 'flashinfer'"), KeyError(1)])
)");
  rules({"{tests: test_a.py, action: xfail, class: missing-dependency, reason: absent}"});
  run_tests();
  for (const std::string name : {"test_covered", "test_grouped"})
    EXPECT_EQ(result("test_a.py::" + name).status, Status::Fail) << name;
}

TEST_F(PytestRun, ARetryDoesNotClearTheTearDownOfASharedFixture) {
  write("test_a.py", R"(
import pytest
@pytest.fixture(scope="module")
def pool():
    held = []
    yield held
    assert not held
def test_leaks(pool): pool.append(1)
def test_last(pool): pass
)");
  EXPECT_EQ(run_tests({"--retries=1"}).status, 1);
  EXPECT_EQ(result("test_a.py::test_last").attempts, 1);
}

TEST_F(PytestRun, RefusesAMistypedGlobOverCases) {
  write("test_a.py", "def test_ok(): pass\ndef test_fp8(): assert False\n");
  expect_bad_input(run_tests({"*::test_ok", "*::test_pf8"}), "no case matches '*::test_pf8'");
}

TEST_F(PytestRun, OnlyAnAbsentModuleIsAMissingRequirement) {
  write("test_a.py", "def test_a(): import broken.ops\n");
  write("broken/__init__.py", "raise ImportError('undefined symbol')\n");
  entries({"{kind: pytest, path: test_a.py, requires: [broken.ops]}"});
  EXPECT_EQ(run_tests().status, 1);
  entries({"{kind: pytest, path: test_a.py, requires: [absent.ops]}"});
  run_tests();
  EXPECT_EQ(statuses(), (Statuses{{"test_a.py", "skip missing-dependency"}}));
  EXPECT_THAT(run_tests({}, {"WAVECHECK_PYTHON=/no/python"}).err,
              HasSubstr("there is no Python at '/no/python'"));
}

TEST_F(PytestRun, AToleranceRuleReachesIntoContainersButNotIntegers) {
  const auto python = peer_program("python");
  SKIP_UNLESS(python, "needs PyTorch");
  write("test_a.py", R"(
from torch import float16, ones, tensor
from torch.testing import assert_close
def test_values(): assert_close({"v": [ones(2) * 1.005]}, {"v": [ones(2)]})
def test_indices(): assert_close((ones(2), tensor([1000])), (ones(2), tensor([1009])))
def test_count(): assert_close(1000, 1009)
def test_lengths(): assert_close([ones(2)], [ones(2), ones(2)])
def test_tight_tuple(): assert_close((ones(2) * 1.05,), (ones(2),), rtol=0.1, atol=0)
def test_tight_mixed(): assert_close(ones(2, dtype=float16) * 1.05, ones(2), rtol=0.1, atol=0, check_dtype=False)
)");
  rules({"{tests: test_a.py, action: tolerance, tolerance: {rtol: 0.01, atol: 0.01}, reason: r}",
         "{tests: 'test_a.py::test_tight*', action: tolerance, tolerance: {ulp: 1}, reason: r}"});
  run_tests({}, {"WAVECHECK_PYTHON=" + python->string()});
  EXPECT_EQ(result("test_a.py::test_values").status, Status::Pass);
  EXPECT_EQ(result("test_a.py::test_values").measurements.at(0).location.line, 4);
  for (const std::string name : {"indices", "count", "lengths", "tight_tuple", "tight_mixed"})
    EXPECT_EQ(result("test_a.py::test_" + name).status, Status::Fail) << name;
}

TEST_F(PytestRun, ShowsOutputWithoutItsOwnMarkers) {
  write("test_a.py", "def test_a(): print('mine')\n");
  EXPECT_THAT(run_tests({"--show-output"}).err,
              testing::AllOf(HasSubstr("mine\n"), Not(HasSubstr("WAVECHECK]"))));
}

}  // namespace
}  // namespace wavecheck::test
