#include "tests/triage/scan.hpp"

namespace wavecheck::triage {
namespace {

const std::string kStart = "=== test session starts ===\n";
const std::string kPassed = kStart + "a.py::ok PASSED\n=== 1 passed in 0.1s ===\n";
const std::string kFailed = kStart + "FAILED a.py::old - KeyError: 1\n=== 1 failed in 0.1s ===\n";
const std::string kRed = "##[error]Process completed with exit code 1.\n";

TEST(Completeness, NeitherAPassNorAnOlderFailureCoversASessionThatDied) {
  EXPECT_THAT(scan(kStart + "b.py .\n" + kPassed).gaps, ElementsAre("a test session has no end"));
  EXPECT_THAT(scan(kFailed + kStart + "b.py .\n" + kRed).gaps, ElementsAre("a test session has no end"));
  EXPECT_THAT(scan(kStart + kPassed + "=== 1 passed in 0.2s ===\n").gaps, IsEmpty()) << "nested";
  EXPECT_THAT(scan(kStart + "Starting pytest attempt 2\n" + kPassed).gaps, IsEmpty());
  EXPECT_THAT(scan(kStart + "b.py .\n" + kRed).gaps, IsEmpty()) << "the job's failure says it";
}

TEST(Completeness, AnInterruptedOrEmptySessionIsNoPass) {
  for (const std::string stop : {"!!!! KeyboardInterrupt !!!!", "!!!! _pytest.outcomes.Exit: no GPU !!!!",
                                 "ERROR: file or directory not found: gone.py"}) {
    EXPECT_THAT(scan(kPassed + stop + "\n").gaps, testing::Contains(HasSubstr("pytest stopped early")))
        << stop;
  }
  const std::string empty = kStart + "=== 3 deselected in 0.1s ===\n";
  EXPECT_THAT(scan(empty).gaps, ElementsAre("no test ran"));
  EXPECT_THAT(scan(empty + kPassed).gaps, IsEmpty());
}

TEST(Completeness, AKnownErrorAfterTheLastPassNeedsAnExitStatus) {
  const std::string log = kPassed + "Memory access fault by GPU node-2 on address 0x7f00. Reason: Unknown.\n";
  EXPECT_THAT(scan(log).gaps, ElementsAre("no exit status follows the error on line 4"));
  EXPECT_THAT(scan(log + "Process completed with exit code 0\n").gaps, IsEmpty());
}

TEST(Retries, ALaterPassInARedStepOrARepeatIsNoRetry) {
  const std::string two_backends = kStart + "FAILED a.py::ok - KeyError: 2\n=== 1 failed in 0.1s ===\n";
  EXPECT_THAT(scan(two_backends + kPassed + kFailed + kRed).failures, testing::SizeIs(2));
  EXPECT_THAT(scan(two_backends + "Starting pytest attempt 2\n" + kPassed + kFailed + kRed).failures,
              testing::SizeIs(1));
  EXPECT_THAT(
      failures_in("[ RUN      ] A.B\n[  FAILED  ] A.B (0 ms)\nRepeating all tests (iteration 2) . . .\n"
                  "[ RUN      ] A.B\n[       OK ] A.B (0 ms)\n"),
      ElementsAre("A.B unexplained"));
}

TEST(Subtests, OfPytestAreFailuresOfTheirCase) {
  for (const std::string verdict : {"SUBFAILED(n=2)", "SUBFAILED[odd size] (n=2)", "(n=2) SUBFAIL"}) {
    EXPECT_THAT(failures_in(kStart + "___ K.test_s (n=2) ___\nE   RuntimeError: HIP out of memory\n" +
                            verdict + " a.py::K::test_s - Runt...\n=== 1 failed in 0.1s ===\n"),
                ElementsAre("a.py::K::test_s device-memory"))
        << verdict;
  }
}

}  // namespace
}  // namespace wavecheck::triage
