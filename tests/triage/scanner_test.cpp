#include <fmt/core.h>

#include "support/text.hpp"
#include "tests/triage/scan.hpp"

namespace wavecheck::triage {
namespace {

constexpr std::string_view kPytestLog = R"(=== test session starts ===
a.py::test_ok PASSED [ 33%]
a.py::TestA::test_import[x y] FAILED [ 66%]
b.py::test_bug FAILED [100%]
=== FAILURES ===
___ TestA.test_import[x y] ___
    def test_import():
        """Raises HIP out of memory on purpose."""
>       import flashinfer
E       ModuleNotFoundError: No module named 'flashinfer'
a.py:3: ModuleNotFoundError
___ test_bug ___
b.py:9: in test_bug
    config["x"]
E   KeyError: 'x'
=== warnings summary ===
a.py::test_ok
  RuntimeError: invalid device function was expected
=== short test summary info ===
FAILED a.py::TestA::test_import[x y] - ModuleNotFoundErr...
FAILED b.py::test_bug - KeyError: 'x'
=== 2 failed, 1 passed in 0.1s ===
)";

TEST(Scanner, SplitsPytestByTest) {
  const LogReport report = scan(kPytestLog);
  EXPECT_THAT(outline(report.failures),
              ElementsAre("a.py::TestA::test_import[x y] cuda-only-package", "b.py::test_bug unexplained"));
  EXPECT_EQ(report.failures[0].diagnosis.line, 10);
  EXPECT_TRUE(report.passed.has("a.py::test_ok"));
  EXPECT_FALSE(report.passed.has("b.py::test_bug"));
}

TEST(Scanner, IgnoresWhatWrapsALine) {
  const std::vector<std::pair<std::string, std::string>> wrappers{
      {"2026-06-18T03:10:00.1029734Z ", ""},
      {"\x1b[1m\x1b[31m", "\x1b[0m\r"},
      {"^[[31m", "^[[0m"},
      {"\x1b_bk;t=1718\a", ""},
      {"unit (0)\tRun tests\t2026-06-18T03:10:00.1029734Z ", ""},
      {"[rank3]: ", ""},
      {"[2026-08-06 02:49:32 DP0 TP1] ", ""},
      {"(Worker_TP0 pid=29) ERROR 03-01 04:24:25 [core.py:863] ", ""},
      {"20:39:00 7: ", ""},
      {" 50%|#####     | 1/2 [00:01<00:01,  1.00it/s]\r", ""},
      {" 50%|#####     | 1/2 [00:01<00:01,  1.00it/s]", ""},
      {"\xff", "\xc3"},
  };
  for (const auto& [before, after] : wrappers) {
    std::string log;
    for (const std::string_view line : split_lines(kPytestLog))
      log += before + std::string(line) + after + "\n";
    const LogReport report = scan(log);
    ASSERT_EQ(outline(report.failures), failures_in(kPytestLog)) << before;
    EXPECT_EQ(report.failures[0].diagnosis.evidence, "ModuleNotFoundError: No module named 'flashinfer'")
        << before;
    EXPECT_EQ(report.failures[0].diagnosis.line, 10) << before;
  }
}

TEST(Scanner, ReadsUtf16WithOrWithoutItsMark) {
  std::string little;
  for (const char c : kPytestLog) little += {c, '\0'};
  EXPECT_EQ(failures_in("\xFF\xFE" + little), failures_in(kPytestLog));
  EXPECT_EQ(failures_in('\0' + little.substr(0, little.size() - 1)), failures_in(kPytestLog));
}

TEST(Scanner, KeepsApartTestsOfOneNameInTwoFiles) {
  EXPECT_THAT(
      failures_in("=== FAILURES ===\n___ test_x ___\nE   KeyError: 1\n___ test_x ___\nE   RuntimeError: HIP "
                  "out of memory\n"
                  "=== short test summary info ===\nFAILED a.py::test_x - Key\nFAILED b.py::test_x - Run\n"),
      ElementsAre("b.py::test_x device-memory", "a.py::test_x unexplained"));
}

TEST(Scanner, FindsNothingInAGreenLog) {
  const LogReport report = scan(R"(##[group]Run ./ci.sh
./ci.sh
check_label || fail "Missing required label 'run-ci'"
shell: /usr/bin/bash -e {0}
##[endgroup]
ERROR: pip's dependency resolver does not currently take into account all the packages
Error response from daemon: toomanyrequests
+ grep -c "Memory access fault by GPU" dmesg.txt
=== test session starts ===
a.py::test_handles_oom Traceback (most recent call last):
  File "a.py", line 2, in run
torch.OutOfMemoryError: HIP out of memory.
PASSED
a.py::test_failed_error XFAIL (HIP error: invalid device function)
=== 1 passed, 1 xfailed in 1.0s ===
[ RUN      ] Death.Aborts
Segmentation fault
[       OK ] Death.Aborts (1 ms)
[  PASSED  ] 1 test.
Post job cleanup.
Error: No such container: ci
Cleaning up orphan processes
)");
  EXPECT_THAT(outline(report.failures), IsEmpty());
  EXPECT_THAT(report.gaps, IsEmpty());
}

TEST(Scanner, DoesNotCallATruncatedLogGreen) {
  EXPECT_THAT(scan("=== test session starts ===\na.py::t1 PASSED\n").gaps,
              ElementsAre("it ends while tests are running"));
  EXPECT_THAT(scan("[ RUN      ] A.B\n").gaps, ElementsAre("it ends while tests are running"));
  EXPECT_THAT(scan("Begin (0/3):\npython3 a.py\nloading\n").gaps,
              ElementsAre("it ends while tests are running"));
  EXPECT_THAT(scan("").gaps, ElementsAre("it is empty"));
  EXPECT_THAT(failures_in("a.py ..F. [ 50%]\n"), ElementsAre("job unexplained"));
}

TEST(Scanner, FollowsAChainOfExceptionsToItsCause) {
  EXPECT_THAT(failures_in(R"(ERROR: test_a (__main__.TestA.test_a)
Traceback (most recent call last):
  File "/sglang-checkout/test/registered/test_a.py", line 3, in test_a
    cache[key]
KeyError: 'k'
During handling of the above exception, another exception occurred:
Traceback (most recent call last):
RuntimeError: PassManager::run failed
During handling of the above exception, another exception occurred:
Traceback (most recent call last):
Exception: retry() exceed maximum number of retries.
Ran 1 test in 1s
FAILED (errors=1)
)"),
              ElementsAre("TestA::test_a build-failed"));
}

TEST(Scanner, BlamesAServersDeathOnItsFirstError) {
  EXPECT_THAT(failures_in(R"(Begin (0/1):
python3 /sglang-checkout/test/registered/test_a.py
Traceback (most recent call last):
ModuleNotFoundError: No module named 'optional_plugin'
[2026-08-06 02:49:30] The server is fired up and ready to roll!
[CI Test Method] TestA.test_one
[rank1]: Traceback (most recent call last):
[rank0]: Traceback (most recent call last):
[rank1]:   File "model.py", line 2, in forward
[rank0]:   File "comm.py", line 9, in reduce
[rank1]:     out = attend(q)
[rank0]:     check("No HIP GPUs are available")
[rank1]: RuntimeError: HIP error: an illegal memory access was encountered
[rank0]: RuntimeError: NCCL error: remote process exited
[CI Test Method] TestA.test_two
ERROR: test_one (__main__.TestA.test_one)
requests.exceptions.ConnectionError: ('Connection aborted.', RemoteDisconnected())
ERROR: test_two (__main__.TestA.test_two)
ConnectionRefusedError: [Errno 111] Connection refused
Ran 2 tests in 9s
FAILED (errors=2)
End (0/1):
✗ FAILED: /sglang-checkout/test/registered/test_a.py returned exit code 1
Begin (1/1):
python3 /sglang-checkout/test/registered/test_b.py
loading
✗ TIMEOUT: /sglang-checkout/test/registered/test_b.py after 1200 seconds
Fail. Time elapsed: 1300.00s
Test Summary: 0/2 passed
✗ FAILED:
  /sglang-checkout/test/registered/test_a.py (exit code 1)
  /sglang-checkout/test/registered/test_b.py (timeout after 1200s)
##[error]Process completed with exit code 255.
)"),
              ElementsAre("test/registered/test_a.py::TestA::test_one memory-fault",
                          "test/registered/test_a.py::TestA::test_two memory-fault",
                          "test/registered/test_b.py test-timeout"));
}

TEST(Scanner, TakesTheCauseOfAFailedSetUpFromTheServersOutput) {
  EXPECT_THAT(
      failures_in("torch.OutOfMemoryError: HIP out of memory.\nERROR: setUpClass (__main__.TestA)\n"
                  "Exception: Server process exited with code -9.\nRan 0 tests in 1s\nFAILED (errors=1)\n"),
      ElementsAre("TestA::setUpClass device-memory"));
}

TEST(Scanner, ReadsAServerLogThatALaterStepPrints) {
  EXPECT_THAT(failures_in("TimeoutError: Server failed to start within the timeout period.\n##[error]Process "
                          "completed with exit code 1.\n"
                          "##[group]Run cat server.log\ncat server.log\n##[endgroup]\nRuntimeError: No HIP "
                          "GPUs are available\nPost job cleanup.\n"),
              ElementsAre("job no-gpu"));
}

TEST(Scanner, CountsWhatPassesOnARetryAsFlaky) {
  for (const char* log : {
           "Begin (0/0):\npython3 a.py\nAssertionError: 0.91 not greater than 0.92\n[CI Retry] a.py failed "
           "with retriable pattern: x\n"
           "Begin (0/0):\npython3 a.py\n✓ PASSED on retry (attempt 2): a.py\nSuccess. Time elapsed: 9s\n",
           "a.py::t RERUN\na.py::t PASSED\n=== 1 passed, 1 rerun in 1s ===\n",
           "FAILED a.py::t - TimeoutError\n=== 1 failed in 1s ===\nStarting pytest attempt 2/7: pytest\n=== "
           "1 passed in 1s ===\n",
       }) {
    const LogReport report = scan(log);
    EXPECT_THAT(outline(report.failures), IsEmpty()) << log;
    EXPECT_EQ(report.retried.size(), 1) << log;
  }
}

TEST(Scanner, KeepsAFailureThatPassesOnlyInAnotherConfiguration) {
  EXPECT_THAT(
      failures_in(
          "FAILED a.py::t - KeyError: 1\n=== 1 failed in 1s ===\na.py::t PASSED\n=== 1 passed in 1s ===\n"
          "##[error]Process completed with exit code 1.\n"),
      ElementsAre("a.py::t unexplained"));
}

TEST(Scanner, SplitsGoogleTestAndBlamesACrashOnTheRunningCase) {
  EXPECT_THAT(failures_in(R"([ RUN      ] Gemm.Small
gemm_test.cpp:12: Failure
The difference between a and b is 0.002, which exceeds 0.001, where
a evaluates to 1.002,
b evaluates to 1, and
[  FAILED  ] Gemm.Small (3 ms)
[ RUN      ] P/Gemm.Large/0
Memory access fault by GPU node-2 on address 0x7f00.
command exited with status 134
)"),
              ElementsAre("Gemm.Small small-mismatch", "P/Gemm.Large/0 memory-fault"));
}

TEST(Scanner, SplitsCTest) {
  EXPECT_THAT(failures_in(R"(    Start 1: scan
    Start 2: sort
1/3 Test #2: sort ......***Failed    1.04 sec
hipErrorNoBinaryForGpu: Unable to find code object
2/3 Test #1: scan ......   Passed    1.62 sec
    Start 3: reduce
3/3 Test #3: reduce ....***Timeout  60.0 sec
33% tests passed, 2 tests failed out of 3
The following tests FAILED:
	  2 - sort (Failed)
	  3 - reduce (Timeout)
Errors while running CTest
)"),
              ElementsAre("sort missing-arch", "reduce test-timeout"));
}

TEST(Scanner, PutsASilentFailureDownToAnEarlierError) {
  EXPECT_THAT(failures_in("OSError: libhsa.so: cannot open shared object file\n    Start 1: load\n"
                          "1/1 Test #1: load ......***Failed    0.04 sec\n"),
              ElementsAre("load missing-library"));
}

TEST(Scanner, ReadsAPytestSummaryThatGoesOnInItsNextLine) {
  EXPECT_THAT(failures_in("FAILED a.py::t - AssertionError: benchmark time should not regress\n"
                          "assert 295.0 <= 288.5\n"),
              ElementsAre("a.py::t guessed-perf-regression"));
}

TEST(Scanner, ReportsAJobThatDiesAfterATestFailed) {
  EXPECT_THAT(failures_in("FAILED a.py::t - KeyError: 1\n=== 1 failed in 1s ===\nuploading\n"
                          "##[error]The self-hosted runner lost communication with the server.\n"),
              ElementsAre("job runner-lost", "a.py::t unexplained"));
}

TEST(Scanner, ForgetsAnErrorThatTheProgramSurvived) {
  std::string log = "ImportError: libcuda.so.1: cannot open shared object file\n";
  for (int step = 0; step < 300; ++step) log += fmt::format("step {}\n", step);
  EXPECT_THAT(failures_in(log + "KeyError: 'x'\ncommand exited with status 1\n"),
              ElementsAre("job unexplained"));
}

TEST(Scanner, TakesNoCauseFromAdviceTestIdsOrQuotedSource) {
  EXPECT_THAT(
      failures_in("Running 2 items: a.py::test_mismatching_dtypes_unsupported, a.py::test_OutOfMemoryError\n"
                  "If the job requires the 'keep-going' label to run, add it.\n"
                  ">>>  51  |    assert x.is_contiguous()\n"
                  "Custom allreduce is disabled due to an unsupported world size\n"
                  "command exited with status 1\n"),
      ElementsAre("job failed-command"));
}

TEST(Scanner, ReadsPyTorchsDurationsAndReruns) {
  EXPECT_THAT(
      failures_in(
          "a.py::t RERUN [0.1s] [100%]\na.py::t FAILED [0.3s] [100%]\n=== RERUNS ===\n___ test_t ___\nE   "
          "KeyError: 1\n"
          "=== short test summary info ===\nFAILED [0.3s] a.py::t - RuntimeError: HIP out of memory\n"),
      ElementsAre("a.py::t device-memory"));
}

TEST(Scanner, SeesALineThatDiffersFromManyOnlyInItsDigits) {
  std::string log;
  for (int i = 0; i < 21'000; ++i) log += "status hipError_t(10)\n";
  EXPECT_THAT(failures_in(log + "status hipError_t(98)\n"), ElementsAre("job missing-arch"));
  EXPECT_EQ(Pattern(R"((?P<a1>gfx9[45]\d{1,2})\x27[^a-z])").for_zeroed_digits().expression(),
            R"((?P<a1>gfx0(?:[45]|0)\d{1,2})\x27[^a-z])");
  EXPECT_FALSE(RuleSet::builtin().may_match_with_any_digits("step 00 loss 0.000"));
}

TEST(Scanner, CutsAHugeLineAndSaysSo) {
  const LogReport report = scan(std::string(3 << 20, 'x') + " HIP error: out of memory\n");
  ASSERT_THAT(outline(report.failures), ElementsAre("job device-memory"));
  EXPECT_THAT(report.failures[0].diagnosis.evidence, HasSubstr("out of memory"));
  EXPECT_LT(report.failures[0].diagnosis.evidence.size(), 500);
  EXPECT_THAT(report.gaps, ElementsAre("line 1 is longer than 1 MiB, so its middle was not read"));
}

TEST(Scanner, FindsTheArchAndTheTimes) {
  const LogReport report =
      scan("2026-10-20T09:00:00.1Z Runner name: 'linux-mi35x-gpu-8'\n2026-10-20T09:01:30.1Z OK\n");
  EXPECT_EQ(report.arch, find_arch("gfx950"));
  EXPECT_EQ(*report.ended - *report.started, 90);
  EXPECT_EQ(scan("OK", "3_unit (linux-mi325-1gpu, 0).txt").arch, find_arch("gfx942"));
}

}  // namespace
}  // namespace wavecheck::triage
