#include <fmt/core.h>

#include <algorithm>

#include "registry/sglang_tree.hpp"
#include "runner/sglang/retry_scan.hpp"
#include "runner/sglang/suite_plan.hpp"
#include "support/environment.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/runner/project.hpp"

namespace wavecheck::test {
namespace {

struct RunSuite : testing::Test, TestProject {
  void file(const std::string& name, const std::string& registration,
            const std::string& body = "print('ran')") const {
    write("test/registered/" + name,
          fmt::format("import os, sys, time\nregister_amd_ci = register_cuda_ci = lambda *a, **k: 0\n{}\n"
                      "if __name__ == '__main__':\n    {}\n",
                      registration, body));
  }

  /// With the checkout's path shortened to ~, and no times.
  Outcome run_suite(const std::string& flags) const {
    return shell("set -o pipefail; cd test; wavecheck run-suite --hw amd " + flags +
                 " 2>&1 | sed -E \"s|$(cd ..; pwd -P)|~|g; s/(elapsed\\\"?[=:] ?)[0-9.]+/\\1N/\"");
  }
};

TEST_F(RunSuite, PrintsTheOriginalsMarkersAndStopsAtAFailure) {
  file("a.py", "register_amd_ci(est_time=30, suite='s')",
       "print(sys.argv[1:], os.path.basename(os.getcwd()))");
  file("b.py", "register_amd_ci(20.5, 's')", "os.kill(os.getpid(), 9)");
  file("c.py", "register_amd_ci(10, 's')");
  file("off.py", "register_amd_ci(10, 's', disabled='see the tracker')");
  file("night.py", "register_amd_ci(10, 's', nightly=True)");
  const Outcome outcome = run_suite("--suite s --auto-partition-id 0 --auto-partition-size 1");
  EXPECT_EQ(outcome.status, 255);
  EXPECT_EQ(outcome.out, R"(LPT: no live est (None); using in-source est_time
+------------+---------+-----------+--------------------+
| Hardware   | Suite   | Nightly   | Partition          |
|------------+---------+-----------+--------------------|
| AMD        | s       | False     | 1/1 (0-based id=0) |
+------------+---------+-----------+--------------------+
⚠️  Skipped 1 test(s):
  - ~/test/registered/off.py (reason: see the tracker)

✅ Enabled 3 test(s) (est total 60.5s):
  - ~/test/registered/a.py (est_time=30.0)
  - ~/test/registered/b.py (est_time=20.5)
  - ~/test/registered/c.py (est_time=10.0)

.
.
Begin (0/2):
python3 ~/test/registered/a.py
.
.

['-f'] test
.
.
End (0/2):
filename='~/test/registered/a.py', elapsed=N, estimated_time=30.0
.
.

.
.
Begin (1/2):
python3 ~/test/registered/b.py
.
.

.
.
End (1/2):
filename='~/test/registered/b.py', elapsed=N, estimated_time=20.5
.
.


✗ FAILED: ~/test/registered/b.py returned exit code -9

Fail. Time elapsed: Ns

============================================================
Test Summary: 1/3 passed
============================================================
✓ PASSED:
  ~/test/registered/a.py

✗ FAILED:
  ~/test/registered/b.py (exit code -9)
============================================================

========== TIMINGS BEGIN ==========
{"file": "~/test/registered/a.py", "passed": true, "elapsed": N}
{"file": "~/test/registered/b.py", "passed": false, "elapsed": N}
========== TIMINGS END ==========
)");
}

TEST_F(RunSuite, RetriesWhatTheOriginalRetries) {
  file("a.py", "register_amd_ci(1, 's')",
       "assert os.path.exists('seen') or not open('seen', 'w'), 'low score'");
  file("b.py", "register_amd_ci(1, 's')", "raise RuntimeError('accuracy')");
  file("d.py", "register_amd_ci(1, 's')", "time.sleep(600)");
  const Outcome retried = run_suite(
      "--suite s --continue-on-error --enable-retry --retry-wait-seconds 0 --out ../out "
      "--only-file-list <(printf 'registered/a.py::A\\r\\ntest/registered/b.py\\n')");
  EXPECT_EQ(retried.status, 255);
  for (const char* line : {"[CI Retry] ~/test/registered/a.py failed with retriable pattern: score\n",
                           "✓ PASSED on retry (attempt 2): ~/test/registered/a.py\n",
                           "b.py failed with non-retriable error: RuntimeError - not retrying\n",
                           "↻ RETRIED:\n  ~/test/registered/a.py (2 attempts, passed)\n"}) {
    EXPECT_THAT(retried.out, HasSubstr(line));
  }
  EXPECT_EQ(result("test/registered/a.py").status, Status::Flaky);
  EXPECT_EQ(result("test/registered/b.py").status, Status::Fail);
  EXPECT_THAT(run_suite("--suite s --continue-on-error --timeout-override d.py=0.5").out,
              testing::AllOf(HasSubstr("✗ TIMEOUT: ~/test/registered/d.py after 0.5 seconds"),
                             HasSubstr("d.py (timeout after 0.5s)")));
}

TEST_F(RunSuite, KeepsTheOriginalsExitStatuses) {
  file("a.py", "register_amd_ci(1, 'stage-b')");
  const Outcome unknown = run_suite("--suite stage-c");
  EXPECT_EQ(unknown.status, 0);
  EXPECT_THAT(unknown.out, testing::AllOf(HasSubstr("Warning: Unknown suite stage-c for backend AMD"),
                                          HasSubstr("NO TEST WILL RUN for the unknown suite 'stage-c'"),
                                          HasSubstr("did you mean 'stage-b'?")));
  expect_bad_input(command({"run", "--suite", "stage-c"}), "unknown suite 'stage-c'");
  expect_bad_input(shell("wavecheck run-suite --hw amd --suite stage-b --auto-partition-id 0"),
                   "must be specified together");
  expect_bad_input(
      shell("wavecheck run-suite --hw amd --suite stage-b --auto-partition-id 2 --auto-partition-size 2"),
      "must be in range [0, 2), but got 2");
  EXPECT_EQ(
      command({"run-suite", "--hw", "amd", "--suite", "stage-b"}, {"WAVECHECK_PYTHON=no-python"}).status, 1);

  write("test/run_suite.py",
        "PER_COMMIT_SUITES = {HWBackend.CUDA: ['base-a']}\n_SUITE_CHECKED_BACKENDS = {HWBackend.CUDA}\n");
  file("b.py", "register_cuda_ci(1, 'base-z')");
  const Outcome invalid = run_suite("--suite stage-b");
  EXPECT_EQ(invalid.status, 1);
  EXPECT_THAT(
      invalid.out,
      HasSubstr(
          "Tests registered to invalid suites:\n  ~/test/registered/b.py: backend=CUDA, suite='base-z'"));
  file("b.py", "register_cuda_ci(suite='base-a')");
  EXPECT_THAT(run_suite("--suite stage-b").out,
              HasSubstr("test/registered/b.py:3: est_time is a required constant"));
}

TEST_F(RunSuite, SaysThatItDoesNotFork) {
  file("a.py", "register_amd_ci(1, 's')");
  const Outcome outcome = run_suite("--suite s --fork-worker-batch-size 20 --fork-worker-preload torch");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("warning: --fork-worker-batch-size has no effect"));
  const Outcome unbatched = run_suite("--suite s --fork-worker-batch-size 1");
  EXPECT_EQ(unbatched.status, 0) << unbatched;
  EXPECT_THAT(unbatched.out, Not(HasSubstr("warning")));
  expect_bad_input(shell("wavecheck run-suite --hw amd --suite s --fork-worker-batch-size 0"),
                   "--fork-worker-batch-size must be positive");
}

TEST_F(RunSuite, SaysWhyAKnownSuiteRunsNothing) {
  file("a.py", "register_amd_ci(1, 's')");
  file("b.py", "register_amd_ci(1, 'off', disabled='broken')");
  write("list", "test/registered/renamed.py\n");
  EXPECT_THAT(run_suite("--suite s, --only-file-list ../list").out,
              testing::AllOf(HasSubstr("Precision filter (--only-file-list ../list): 1 -> 0 test file(s)\n"),
                             HasSubstr("NO TEST WILL RUN for suite 's,': --only-file-list names none")));
  EXPECT_THAT(run_suite("--suite off").out,
              HasSubstr("NO TEST WILL RUN for suite 'off': all its files are disabled"));
}

TEST_F(RunSuite, AModelFileChangesTheSplit) {
  for (const char* name : {"a.py", "b.py", "c.py"}) file(name, "register_amd_ci(10, 's')");
  write("model.json", R"({"est": {"s": {"test/registered/c.py": 99}}})");
  const std::string flags = "--suite s --auto-partition-id 0 --auto-partition-size 2 --partition-model-file ";
  EXPECT_THAT(run_suite(flags + "../model.json").out,
              HasSubstr("Enabled 1 test(s) (est total 10.0s):\n  - ~/test/registered/c.py"));
  EXPECT_THAT(run_suite(flags + "absent.json").out,
              testing::AllOf(HasSubstr("no live est ('absent.json')"), HasSubstr("Enabled 2 test(s)")));
}

TEST_F(RunSuite, PartitionsTheDiffusionSuite) {
  SKIP_UNLESS(has_pytest(), "Debian's python3-pytest is not installed");
  const std::string tests = "python/sglang/multimodal_gen/test/";
  file("a.py", "register_amd_ci(1, 's')");
  write(tests + "server/gpu_cases.py", "_AMD_READY_NESTED_UNIT_TESTS = ('realtime/test_ready.py',)\n");
  for (const char* name : {"test_a.py", "test_b.py", "realtime/test_ready.py", "realtime/test_unready.py"}) {
    write(tests + "unit/" + name, "def test_fine(): pass\ndef test_channels_last(): assert False\n");
  }
  for (const std::string part : {"0", "1"}) {
    const Outcome outcome =
        command({"-C", "python", "run-suite", "--suite", "unit", "-k", "not channels_last", "--partition-id",
                 part, "--total-partitions", "2", "--out", "../out/" + part});
    EXPECT_EQ(outcome.status, 0) << outcome;
  }
  EXPECT_EQ(command({"report", "out"}).out, "3 pass; 3 on the host\n");
  EXPECT_EQ(command({"list", "--hw", "all", "--json"}).json()["tests"].size(), 1U);
}

TEST_F(RunSuite, RefusesWhatTheDiffusionSuiteWouldIgnore) {
  expect_bad_input(command({"run-suite", "--suite=unit", "--total-partitions=2"}), "must be given together");
  expect_bad_input(command({"run-suite", "--suite=unit", "--timeout-per-file=1"}),
                   "--timeout-per-file does not apply");
}

TEST_F(RunSuite, RunsTheFilesOfEveryRegisteredEntry) {
  file("one/a.py", "register_amd_ci(2, 's')");
  file("two/b.py", "register_amd_ci(1, 's')", "sys.exit(1)");
  entries({"{kind: registered, path: test/registered/one}", "{kind: registered, path: test/registered/two}"});
  EXPECT_EQ(run_suite("--suite s").status, 255);
  entries({"{kind: registered, path: test/registered/one, env: {A: b}}"});
  EXPECT_THAT(run_suite("--suite s").out, HasSubstr("cannot apply `env`"));
}

TEST(RetryScan, TheFirstRowDecidesWhereverItIsInTheOutput) {
  const auto advice = [](std::initializer_list<std::string_view> reads) {
    sglang::RetryScan scan;
    for (const std::string_view bytes : reads) scan.read(bytes);
    return fmt::format("{} {}", scan.advice().retry, scan.advice().reason);
  };
  EXPECT_EQ(advice({"score\nbl", "oom\n"}), "false non-retriable error: OOM");
  EXPECT_EQ(advice({"AssertionError: 1 not ", "less than 0\xff\n"}),
            "true retriable pattern: AssertionError:.*not less than");
  EXPECT_EQ(advice({"AssertionError:\nnot less than"}), "true AssertionError (assuming retriable)");
  EXPECT_EQ(advice({"assertionerror"}), "false unknown failure type");
}

/// $WAVECHECK_SGLANG names a checkout of sgl-project/sglang at 0e500feae642.
TEST(RealSglang, ListsItsRegistrationsAndKeepsItsSplit) {
  const auto checkout = environment_variable("WAVECHECK_SGLANG");
  const auto table = shared_file("data/sglang-registry.tsv");
  SKIP_UNLESS(checkout && table, "needs $WAVECHECK_SGLANG and the table of its registrations");
  const std::string text = read_text(*table);
  const std::vector<std::string_view> lines = split_lines(text);
  const std::multiset<std::string> expected(lines.begin() + 2, lines.end());
  std::multiset<std::string> listed;
  const Json list = Workspace().wavecheck({"-C", *checkout, "list", "--hw", "all", "--json"}).json();
  for (const Json& test : list["tests"]) {
    listed.insert(fmt::format("{}\t{}\t{}\t{}\t{:d}\t{:d}", test["path"].get<std::string>(),
                              test["backend"].get<std::string>(), test["suite"].get<std::string>(),
                              test["est_time"].get<double>(), test["nightly"].get<bool>(),
                              test["disabled"].get<bool>()));
  }
  EXPECT_EQ(listed, expected);

  const Entry entry = sglang_entries(*checkout).front();
  const sglang::SuitePlan plan =
      sglang::plan_suite(*checkout, entry, {"amd", "stage-b-test-1-gpu-small-amd", false, 0, 14});
  std::vector<std::size_t> counts;
  std::vector<double> totals;
  for (const auto& partition : plan.split) {
    counts.push_back(partition.size());
    totals.push_back(0);
    for (const std::size_t index : partition) totals.back() += plan.files[index].est_time;
  }
  EXPECT_THAT(counts, testing::ElementsAre(1, 1, 5, 8, 8, 9, 9, 9, 9, 9, 10, 9, 10, 10));
  EXPECT_THAT(totals, testing::ElementsAre(1400, 1100, 1054, 1053, 1050, 1050, 1051, 1050, 1050, 1050, 1053,
                                           1050, 1054, 1053));
}

}  // namespace
}  // namespace wavecheck::test
