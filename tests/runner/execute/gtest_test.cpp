#include <pugixml.hpp>

#include "tests/runner/project.hpp"

namespace wavecheck::test {
namespace {

struct GtestRun : testing::Test, TestProject {
  GtestRun() { use_misbehaving(); }
};

TEST_F(GtestRun, GivesEachCaseItsResultAndOutput) {
  const Outcome outcome = run_tests({"*::Basic.*", "*::Small/*"});
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_EQ(statuses(), (Statuses{{"cases::Basic.Passes", "pass"},
                                  {"cases::Basic.Fails", "fail unknown"},
                                  {"cases::Basic.Skips", "skip unknown"},
                                  {"cases::Basic.DISABLED_Passes", "skip unknown"},
                                  {"cases::Small/Sizes.IsEven/0", "pass"},
                                  {"cases::Small/Sizes.IsEven/1", "fail unknown"}}));
  EXPECT_EQ(result("cases::Basic.Passes").output, "from Passes, with no line end");
  EXPECT_EQ(result("cases::Basic.Passes").device, "host");
  EXPECT_EQ(result("cases::Basic.Skips").message, "not today");
  const Result failure = result("cases::Basic.Fails");
  EXPECT_THAT(failure.output, testing::AllOf(HasSubstr("from Fails"), Not(HasSubstr("from Passes"))));
  EXPECT_THAT(failure.location.file, testing::EndsWith("misbehaving.cpp"));
  EXPECT_THAT(outcome.out, HasSubstr("rerun: wavecheck run --arch gfx942 --suite unit cases::Basic.Fails\n"));

  EXPECT_EQ(shell(failure.rerun + " --out again").status, 1);
  EXPECT_EQ(statuses("again"), (Statuses{{"cases::Basic.Fails", "fail unknown"}}));
}

TEST_F(GtestRun, NamesTheCaseThatEndedTheProcessAndResumes) {
  const Statuses expected = {{"cases::Rough.Before", "pass"},
                             {"cases::Rough.Crashes", "crash process-crash"},
                             {"cases::Rough.Exits", "crash process-crash"},
                             {"cases::Rough.ForgesItsVerdict", "crash process-crash"},
                             {"cases::Rough.QuotesMarkers", "pass"},
                             {"cases::Rough.After", "pass"}};
  for (const char* mode : {"--jobs=1", "--jobs=3", "--isolate", "--shuffle=7"}) {
    EXPECT_EQ(run_tests({"*::Rough.*", mode}).status, 1);
    EXPECT_EQ(statuses(), expected) << mode;
  }
  EXPECT_THAT(result("cases::Rough.Crashes").message, HasSubstr("SIGABRT"));
  EXPECT_THAT(result("cases::Rough.Exits").message,
              HasSubstr("exited with status 0 before the case had ended"));
}

TEST_F(GtestRun, TimeoutKillsTheWholeTreeAndResumes) {
  EXPECT_EQ(run_tests({"*::Slow.*", "--jobs=1", timeout_for_a_hang()}).status, 1);
  EXPECT_EQ(statuses(),
            (Statuses{{"cases::Slow.HangsWithDaemon", "timeout timeout"}, {"cases::Slow.After", "pass"}}));
  EXPECT_FALSE(is_alive("daemon.pid"));
}

TEST_F(GtestRun, StopsWhatAPassingCaseLeftRunning) {
  const Outcome outcome = run_tests({"*::Forks.*"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("running; stopped"));
  EXPECT_FALSE(is_alive("daemon.pid"));
}

TEST_F(GtestRun, AFailedSetUpFailsItsCasesAndNoOthers) {
  EXPECT_EQ(run_tests({"*SetUp.*", "*::State.Innocent", "--jobs=1"}).status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"cases::BrokenSetUp.First", "fail unknown"},
                                  {"cases::BrokenSetUp.Second", "fail unknown"},
                                  {"cases::CrashingSetUp.First", "crash process-crash"},
                                  {"cases::CrashingSetUp.Second", "crash process-crash"},
                                  {"cases::State.Innocent", "pass"}}));
  EXPECT_THAT(result("cases::BrokenSetUp.Second").output, HasSubstr("no fixture"));
}

TEST_F(GtestRun, AnExpectedFailureDoesNotHideAFailedTearDown) {
  rules({"{tests: '*::Basic.Fails', action: xfail, class: unknown, reason: known}"});
  EXPECT_EQ(run_tests({"*::Basic.Fails", "*::BrokenTearDown.*", "--jobs=1", "--batch", "--retries=1"}).status,
            1);
  EXPECT_EQ(statuses().at("cases::Basic.Fails"), "xfail unknown");
  EXPECT_THAT(result("cases").message, HasSubstr("left a mess"));
}

TEST_F(GtestRun, AnExpectedFailureDoesNotHideOtherCausesOfStatusOne) {
  rules({"{tests: '*::Basic.Fails', action: xfail, class: unknown, reason: known}"});
  EXPECT_EQ(run_tests({"*::Basic.*", "--jobs=1"}).status, 0);
  EXPECT_EQ(run_tests({"*::Basic.*", "--jobs=1", "--batch"}, {"LEAK_AT_EXIT=1"}).status, 1);
  EXPECT_THAT(result("cases").output, HasSubstr("AddressSanitizer"));
  EXPECT_EQ(
      run_tests({"*::Basic.Fails", "*::BrokenTearDown.*", "--jobs=1", "--batch"}, {"OWN_PRINTER=1"}).status,
      1);
  EXPECT_EQ(result("cases::BrokenTearDown.First").status, Status::Fail);
}

TEST_F(GtestRun, AnExpectedFailureDoesNotHideAProgramThatSilentlyReturnsOne) {
  rules({"{tests: '*::Basic.Fails', action: xfail, class: unknown, reason: known}"});
  EXPECT_EQ(run_tests({"*::Basic.*", "--jobs=1"}, {"RETURN_ONE=1"}).status, 1);
  EXPECT_EQ(result("cases::Basic.Fails").status, Status::Xfail);
}

TEST_F(GtestRun, ARuleForACrashDoesNotHideAFailureBeforeIt) {
  rules({"{tests: cases, action: xfail, class: process-crash, reason: known}"});
  EXPECT_EQ(run_tests({"*::Rough.Crashes"}).status, 0);
  EXPECT_EQ(run_tests({"*::Twice.*"}).status, 1);
}

TEST_F(GtestRun, AFailedTearDownOutlivesAStopForAnExcusedGpuFault) {
  add_gpus(1);
  rules({"{tests: '*::Gpu.Faults', action: xfail, class: gpu-fault, reason: known}"});
  EXPECT_EQ(run_tests({"*::BrokenTearDown.*", "*::Gpu.Faults", "*::Small/*/0", "--jobs=1", "--batch",
                       "--gpu-probe=true"})
                .status,
            1);
  EXPECT_EQ(result("cases::Gpu.Faults").status, Status::Xfail);
  EXPECT_THAT(result("cases").message, HasSubstr("left a mess"));
}

TEST_F(GtestRun, AForkedChildCannotPassItsCase) {
  for (const char* mode : {"--jobs=1", "--isolate"}) {
    EXPECT_EQ(run_tests({"*::Twins.*", mode}).status, 1);
    EXPECT_EQ(statuses(),
              (Statuses{{"cases::Twins.ChildReturns", "fail unknown"}, {"cases::Twins.After", "pass"}}));
    EXPECT_THAT(result("cases::Twins.ChildReturns").message, HasSubstr("in the parent")) << mode;
  }
}

TEST_F(GtestRun, DeathTestsKeepTheirVerdicts) {
  EXPECT_EQ(run_tests({"*DeathTest.*", "--jobs=1"}).status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"cases::EndsDeathTest.InBothStyles", "pass"},
                                  {"cases::EndsDeathTest.Survives", "fail unknown"}}));
}

TEST_F(GtestRun, ASkipInTheGlobalSetUpPassesNoCase) {
  const std::vector<std::string> two_cases = {"*::Basic.Passes", "*::Basic.Fails", "--jobs=1"};
  EXPECT_EQ(run_tests(two_cases, {"SKIP_ALL=1"}).status, 3);
  EXPECT_EQ(statuses(),
            (Statuses{{"cases::Basic.Passes", "skip unknown"}, {"cases::Basic.Fails", "skip unknown"}}));
  EXPECT_EQ(result("cases::Basic.Fails").message, "no GPU here");
  EXPECT_EQ(run_tests(two_cases, {"SKIP_ALL=1", "OWN_PRINTER=1"}).status, 3);
  EXPECT_EQ(result("cases::Basic.Fails").status, Status::Error);
}

TEST_F(GtestRun, AnEntryCannotTurnTheCasesAfterAFailureIntoSkips) {
  for (const char* keys : {"args: [--gtest_fail_fast]", "env: {GTEST_FAIL_FAST: '1'}"}) {
    use_misbehaving(keys);
    run_tests({"*::Basic.Fails", "*::State.Innocent", "--jobs=1"});
    EXPECT_EQ(result("cases::State.Innocent").status, Status::Pass) << keys;
  }
}

TEST_F(GtestRun, ABadExitAfterTheLastCaseIsAFailure) {
  EXPECT_EQ(run_tests({"*::Basic.Passes"}, {"FAIL_AT_EXIT=1"}).status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"cases::Basic.Passes", "fail unknown"}}));
}

TEST_F(GtestRun, ACaseThatTheProgramLeavesOutIsNoPass) {
  EXPECT_EQ(run_tests({"*::Rough.Before", "*::Rough.After", "--jobs=1"}, {"OWN_FILTER=Nothing"}).status, 3);
  EXPECT_EQ(statuses(),
            (Statuses{{"cases::Rough.Before", "error unknown"}, {"cases::Rough.After", "error unknown"}}));
  EXPECT_EQ(run_tests({"*::Rough.Before", "*::Rough.After", "--jobs=1"}, {"OWN_FILTER=Rough.After"}).status,
            3);
  EXPECT_EQ(statuses(), (Statuses{{"cases::Rough.Before", "error unknown"}, {"cases::Rough.After", "pass"}}));
}

TEST_F(GtestRun, IgnoresInheritedShardsAndFilters) {
  const Outcome outcome =
      run_tests({"*::Rough.Before", "*::Rough.After", "--jobs=1"},
                {"GTEST_TOTAL_SHARDS=2", "GTEST_SHARD_INDEX=1", "GTEST_FILTER=None", "GTEST_BRIEF=1"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(statuses().size(), 2U);
}

TEST_F(GtestRun, ReadsAProgramThatPrintsNoMarkers) {
  const Statuses orderly = {{"cases::Basic.Passes", "pass"}, {"cases::Basic.Fails", "fail unknown"}};
  EXPECT_EQ(run_tests({"*::Basic.Passes", "*::Basic.Fails", "--jobs=1"}, {"OWN_PRINTER=1"}).status, 1);
  EXPECT_EQ(statuses(), orderly);
  EXPECT_EQ(run_tests({"*::Rough.Before", "*::Rough.Crashes", "--jobs=1"}, {"OWN_PRINTER=1"}).status, 1);
  EXPECT_EQ(statuses(),
            (Statuses{{"cases::Rough.Before", "pass"}, {"cases::Rough.Crashes", "crash process-crash"}}));
}

TEST_F(GtestRun, KeepsTheHeadAndTailOfAFlood) {
  const Outcome peak = shell(std::string(kSystemPython) + R"py( -c "
import resource, subprocess
assert subprocess.run(['wavecheck', 'run', '--out', 'out', '*::Floods.*'], capture_output=True).returncode == 1
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)")py");
  EXPECT_LT(std::stoi(peak.out), 400) << "MiB, for 512 MiB of output";
  const std::string output = result("cases::Floods.Output").output;
  EXPECT_THAT(output.substr(0, 20), testing::StartsWith("the head\n"));
  EXPECT_THAT(output.substr(output.size() - 40), HasSubstr("the tail"));
  EXPECT_LT(output.size(), 300'000U);
  EXPECT_TRUE(pugi::xml_document().load_file((path() / "out/junit.xml").c_str()));
}

TEST_F(GtestRun, TakesDeviceFindingsAndMeasurementsFromACase) {
  rules({"{tests: '*::Kernel.Cannot*', action: xfail, class: unknown, reason: an error is never excused}"});
  const Outcome outcome = run_tests({"*::Kernel.*"});
  EXPECT_EQ(statuses(), (Statuses{{"cases::Kernel.Drifts", "fail numeric-drift"},
                                  {"cases::Kernel.CannotBeJudged", "error unknown"}}));
  EXPECT_EQ(result("cases::Kernel.Drifts").measurements.at(0).max_ulp, 1U);
  EXPECT_THAT(outcome.out, HasSubstr("1 on the gfx942 emulator"));
}

TEST_F(GtestRun, APassOnRetryIsFlaky) {
  EXPECT_EQ(run_tests({"*::Flaky.*"}).status, 1);
  fs::remove(path() / "ran-before");
  EXPECT_EQ(run_tests({"*::Flaky.*", "--retries=2"}).status, 0);
  EXPECT_EQ(statuses(), (Statuses{{"cases::Flaky.FailsOnce", "flaky unknown"}}));
  EXPECT_EQ(result("cases::Flaky.FailsOnce").attempts, 2);
  EXPECT_EQ(run_tests({"*::Basic.Fails", "--retries=2"}).status, 1);
  EXPECT_EQ(result("cases::Basic.Fails").attempts, 3);
}

TEST_F(GtestRun, IsolationSeparatesLeakedState) {
  EXPECT_EQ(run_tests({"*::State.Pollutes", "*::State.Victim", "--jobs=1"}).status, 1);
  EXPECT_EQ(run_tests({"*::State.Pollutes", "*::State.Victim", "--jobs=1", "--isolate"}).status, 0);
}

TEST_F(GtestRun, RunsMoreCasesThanOneArgumentCanName) {
  EXPECT_EQ(run_tests({"*::Empty*", "--jobs=1"}, {"EMPTY_CASES=8000"}).status, 0);
  EXPECT_EQ(record().results.size(), 8000U);
}

TEST_F(GtestRun, ProbesSkippedCasesWithoutFailingTheRun) {
  rules({"{tests: ['*::Rough.Before', '*::Rough.Crashes'], action: skip, class: gpu-fault, reason: hangs}"});
  const Outcome outcome =
      run_tests({"*::Rough.Before", "*::Rough.Crashes", "*::Rough.After", "*DISABLED_*", "--probe-skips"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(statuses().at("cases::Rough.Crashes"), "skip gpu-fault");
  EXPECT_EQ(result("cases::Rough.Crashes").probe, Status::Crash);
  EXPECT_EQ(result("cases::Rough.Before").probe, Status::Pass);
  EXPECT_EQ(result("cases::Basic.DISABLED_Passes").probe, Status::Pass);
  EXPECT_EQ(result("cases::Rough.After").probe, std::nullopt);
}

TEST_F(GtestRun, MovesTheRestOfABatchOffADeadGpu) {
  use_misbehaving("gpus: 1");
  add_gpus(2);
  EXPECT_EQ(run_tests({"*::Gpu.*", "--jobs=1", "--gpu-probe", "test $ROCR_VISIBLE_DEVICES != 0"}).status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"cases::Gpu.Faults", "fail gpu-fault"},
                                  {"gpu:0", "error infrastructure"},
                                  {"cases::Gpu.After", "pass"}}));
  EXPECT_EQ(result("cases::Gpu.After").output, "sees 1");
}

TEST_F(GtestRun, ReadsAProgramWhoseOutputAWrapperDecorates) {
  const std::vector<std::string> cases = {"*::Basic.Passes", "*::Basic.Fails", "*::BrokenSetUp.First",
                                          "--jobs=1"};
  entries({"{kind: gtest, path: wrapped, suite: unit}"});
  for (const std::string edit :
       {"1s/^/Initializing HIP... /", "s/$/\\r/", "s/$/ /", "s/.*/\\x1b[32m&\\x1b[0m/"}) {
    fs::permissions(
        write("wrapped", "#!/bin/bash\nset -o pipefail\n./cases \"$@\" | sed -u '" + edit + "'\n"),
        fs::perms::owner_all);
    EXPECT_EQ(run_tests(cases).status, 1) << edit;
    EXPECT_EQ(statuses(), (Statuses{{"wrapped::Basic.Passes", "pass"},
                                    {"wrapped::Basic.Fails", "fail unknown"},
                                    {"wrapped::BrokenSetUp.First", "fail unknown"}}))
        << edit;
    EXPECT_THAT(result("wrapped::Basic.Fails").location.file, testing::EndsWith("misbehaving.cpp")) << edit;
  }
}

TEST_F(GtestRun, ListsOnlyWhatTheEntrysOwnFilterLeaves) {
  use_misbehaving("args: [--gtest_filter=Basic.Passes]");
  EXPECT_EQ(run_tests().status, 0);
  EXPECT_EQ(statuses(), (Statuses{{"cases::Basic.Passes", "pass"}}));
}

}  // namespace
}  // namespace wavecheck::test
