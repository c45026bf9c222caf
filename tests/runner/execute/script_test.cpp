#include "tests/runner/execute/registration.hpp"
#include "tests/runner/project.hpp"

namespace wavecheck::test {
namespace {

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
  EXPECT_EQ(run_tests({timeout_for_a_hang()}).status, 1);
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

TEST_F(ScriptRun, AnEarlyExitPassesNoCaseOnARetryOrAfterResuming) {
  script("a.py", R"(
import os, unittest
if os.path.exists("gpu-gone"): exit(0)
class A(unittest.TestCase):
    def test_1(self): pass
    def test_2(self): open("gpu-gone", "w"); self.fail()
    def test_3(self): pass
if __name__ == "__main__":
    unittest.main()
)");
  EXPECT_EQ(run_tests({"--retries=1"}).status, 1);
  EXPECT_EQ(result("t/a.py::A::test_2").status, Status::Fail);
  ASSERT_EQ(shell("sed -i '3,$d' out/results.jsonl").status, 0);
  EXPECT_EQ(run_tests({"--resume"}).status, 3);
  EXPECT_THAT(result("t/a.py").message, HasSubstr("without offering its cases"));
}

}  // namespace
}  // namespace wavecheck::test
