#include <fmt/core.h>

#include "support/json.hpp"
#include "tests/runner/project.hpp"

namespace wavecheck::test {
namespace {

struct CommandRun : testing::Test, TestProject {
  void commands(const std::map<std::string, std::string>& scripts, const std::string& more_keys = "") const {
    std::vector<std::string> list;
    list.reserve(scripts.size());
    for (const auto& [name, script] : scripts)
      list.push_back(fmt::format("{{kind: command, name: {}, command: '{}', {}}}", name, script, more_keys));
    entries(list);
  }
};

TEST_F(CommandRun, NamesAnExceptionThatNoRuleKnows) {
  write("a.py", "raise KeyError('odd')\n");
  commands({{"a", "python3 a.py"}});
  run_tests();
  EXPECT_EQ(result("a").message, "exited with status 1: KeyError: 'odd'");
}

TEST_F(CommandRun, AppliesEachActionForItsArchAndClass) {
  const std::string lacks = "echo \"ModuleNotFoundError: No module named flashinfer\"; exit 1";
  commands({{"skipped", "touch ran"},
            {"expected", lacks},
            {"other-cause", "exit 1"},
            {"fixed", "true"},
            {"shaky", lacks},
            {"loose", "test \"$WAVECHECK_TOLERANCE\" = \"{ulp: 2}\""}});
  rules(
      {"{tests: skipped, arch: [cdna3], action: skip, class: gpu-fault, reason: hangs}",
       "{tests: [expected, other-cause, fixed], arch: [MI300X], action: xfail, class: missing-dependency, "
       "reason: absent}",
       "{tests: shaky, action: flaky, class: missing-dependency, reason: racy install, expires: 2020-01-01}",
       "{tests: loose, action: tolerance, tolerance: {ulp: 2}, reason: rounds once}"});
  const Outcome outcome = run_tests();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"skipped", "skip gpu-fault"},
                                  {"expected", "xfail missing-dependency"},
                                  {"other-cause", "fail unknown"},
                                  {"fixed", "xpass missing-dependency"},
                                  {"shaky", "flaky missing-dependency"},
                                  {"loose", "pass"}}));
  EXPECT_FALSE(fs::exists(path() / "ran"));
  EXPECT_EQ(result("skipped").rule, (Location{"skiplists/rules.yaml", 3}));
  EXPECT_THAT(outcome.err, HasSubstr("expired"));
  EXPECT_EQ(run_tests({"--arch", "gfx950", "skipped", "fixed"}).status, 0);
  EXPECT_TRUE(fs::exists(path() / "ran"));
}

TEST_F(CommandRun, ExitStatusSaysWhenNothingWasJudged) {
  entries({"{kind: command, name: absent, command: [no-such-program]}",
           "{kind: command, name: needy, command: 'false', requires: [json, sh, no_such_module]}",
           "{kind: command, name: served, command: 'test $A = b', requires: [json, sh], env: {A: b}}"});
  EXPECT_EQ(run_tests({"absent", "served"}).status, 3);
  EXPECT_EQ(statuses(), (Statuses{{"absent", "error missing-dependency"}, {"served", "pass"}}));
  EXPECT_EQ(run_tests({"needy"}).status, 3);
  EXPECT_EQ(result("needy").message, "requires no_such_module");
  EXPECT_EQ(run_tests({"needy", "--allow-empty"}).status, 0);
}

TEST_F(CommandRun, RefusesBadUsageBeforeTouchingEarlierResults) {
  commands({{"smoke", "true"}}, "suite: quick");
  ASSERT_EQ(run_tests().status, 0);
  for (const auto& [argument, message] :
       std::map<std::string, std::string>{{"--suite=quik", "unknown suite 'quik'; did you mean 'quick'?"},
                                          {"smok", "no test matches 'smok'; did you mean 'smoke'?"},
                                          {"--exclude=*", "no test is selected"},
                                          {"--partition=3/3", "there is no partition 3/3"},
                                          {"--jobs=0", "--jobs must be"},
                                          {"--timeout=soon", "--timeout takes a time"},
                                          {"--history=nowhere", "no such result folder"}}) {
    const Outcome outcome = run_tests({argument});
    EXPECT_EQ(outcome.status, 2) << argument;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(statuses(), (Statuses{{"smoke", "pass"}}));
}

TEST_F(CommandRun, FailFastThenResumeThenRerunFailures) {
  commands({{"a", "echo a >> log"}, {"b", "echo b >> log; test -e fixed"}, {"c", "echo c >> log"}});
  EXPECT_EQ(run_tests({"--fail-fast"}).status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"a", "pass"}, {"b", "fail unknown"}, {"c", "not-run ci-gate"}}));
  EXPECT_EQ(run_tests({"--resume"}).status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"a", "pass"}, {"b", "fail unknown"}, {"c", "pass"}}));
  EXPECT_THAT(run_tests({"--resume", "a"}).err, HasSubstr("cannot resume: it planned other tests"));
  write("fixed", "");
  EXPECT_EQ(run_tests({"--rerun-failed", "out"}).status, 0);
  EXPECT_EQ(read("log"), "a\nb\nc\nb\n");
  EXPECT_EQ(read_run(path() / "out/previous.jsonl").results.size(), 3U);
}

TEST_F(CommandRun, ResumesOnlyUnderTheSameSuiteVariablesAndRules) {
  const auto with_mode = [&](const std::string& mode) {
    entries({"{kind: command, name: a, command: 'true', suite: s, env: {MODE: " + mode + "}}"});
  };
  with_mode("f16");
  rules({"{tests: b, action: skip, reason: old words}"});
  ASSERT_EQ(run_tests().status, 0);
  rules({"{tests: b, action: skip, reason: new words}"});
  EXPECT_EQ(run_tests({"--resume"}).status, 0);
  expect_bad_input(run_tests({"--resume", "--suite=s"}), "its suite is ''");
  with_mode("fp8");
  expect_bad_input(run_tests({"--resume"}), "cannot resume");
  with_mode("f16");
  rules({"{tests: b, action: xfail, class: unknown, reason: new words}"});
  expect_bad_input(run_tests({"--resume"}), "cannot resume");
}

TEST_F(CommandRun, RerunsAFailureOnItsArchAndInItsPartition) {
  commands({{"a", "test $WAVECHECK_ARCH != gfx950"}, {"b", "test $WAVECHECK_ARCH != gfx950"}});
  ASSERT_EQ(command({"run", "--arch=gfx950", "--partition=1/2", "--out=first"}).status, 1);
  const Outcome again = run_tests({"--partition=1/2", "--rerun-failed", "first"});
  EXPECT_EQ(statuses(), statuses("first"));
  EXPECT_THAT(again.err, HasSubstr("was not given every partition"));
  EXPECT_EQ(run_tests({"--arch=gfx942", "--rerun-failed", "first"}).status, 0);
}

TEST_F(CommandRun, AHandledErrorDoesNotExcuseALaterComparison) {
  write("log", "ModuleNotFoundError: No module named 'flashinfer'\n");
  commands({{"a", "cat log; false"}});
  rules({"{tests: a, action: xfail, class: missing-dependency, reason: absent}"});
  EXPECT_EQ(run_tests().status, 0);
  write("log",
        read("log") + "AssertionError: Tensor-likes are not close!\nMismatched elements: 9 / 9 (100.0%)\n");
  EXPECT_EQ(run_tests().status, 1);
}

TEST_F(CommandRun, AShuffleRepeatsWithItsSeed) {
  std::map<std::string, std::string> scripts;
  for (char name = 'a'; name <= 'h'; ++name) scripts[{name}] = fmt::format("printf {} >> log", name);
  commands(scripts);
  for (const char* seed : {"1", "1", "2"}) ASSERT_EQ(run_tests({"--shuffle", seed}).status, 0);
  const std::string log = read("log");
  EXPECT_EQ(log.substr(0, 8), log.substr(8, 8));
  EXPECT_NE(log.substr(0, 8), log.substr(16, 8));
}

TEST_F(CommandRun, OneTestsVariablesDoNotReachTheNext) {
  fs::permissions(write("bin/own-tool", "#!/bin/sh\nprintf '%s|' \"$A\" \"$@\"\n"), fs::perms::owner_all);
  entries({"{kind: command, name: a, command: 'true', env: {B: leaked}}",
           "{kind: command, name: b, command: [own-tool, '', 'x y'], env: {A: 'k=v', PATH: bin}}",
           "{kind: command, name: c, command: 'printf ${A-none}${B-none}'}"});
  EXPECT_EQ(run_tests().status, 0);
  EXPECT_EQ(result("b").output, "k=v||x y|");
  EXPECT_EQ(result("c").output, "nonenone");
}

TEST_F(CommandRun, JobsRunSideBySide) {
  commands({{"a", "touch a; until test -e b; do sleep 0.01; done"},
            {"b", "touch b; until test -e a; do sleep 0.01; done"}},
           "timeout: 60");
  EXPECT_EQ(run_tests({"--jobs=2"}).status, 0);
}

TEST_F(CommandRun, HandsOutOnlyInheritedGpusAndEachToOneTest) {
  add_gpus(4);
  const std::string holds =
      "for gpu in $(echo $ROCR_VISIBLE_DEVICES | tr , \" \"); do mkdir held$gpu || exit; done; sleep 0.05; "
      "for gpu in $(echo $ROCR_VISIBLE_DEVICES | tr , \" \"); do rmdir held$gpu; done; "
      "printf $ROCR_VISIBLE_DEVICES/${HIP_VISIBLE_DEVICES-unset}";
  std::vector<std::string> list;
  for (const auto& [name, gpus] :
       std::map<std::string, int>{{"a", 1}, {"b", 1}, {"c", 1}, {"pair", 2}, {"triple", 3}}) {
    list.push_back(fmt::format("{{kind: command, name: {}, gpus: {}, command: '{}'}}", name, gpus, holds));
  }
  entries(list);
  EXPECT_EQ(run_tests({"--jobs=4"}, {"ROCR_VISIBLE_DEVICES=1,2,3", "HIP_VISIBLE_DEVICES=2,0"}).status, 3);
  EXPECT_EQ(statuses(), (Statuses{{"a", "pass"},
                                  {"b", "pass"},
                                  {"c", "pass"},
                                  {"pair", "pass"},
                                  {"triple", "error device-visibility"}}));
  EXPECT_EQ(result("pair").output, "3,1/unset");
  EXPECT_THAT(result("c").output, testing::AnyOf("3/unset", "1/unset"));
}

TEST_F(CommandRun, AGpuThatDiedIsReportedOnceAndNotUsedAgain) {
  add_gpus(1);
  const std::string fault = "echo HW Exception by GPU node-1 reason :GPU Hang; exit 1";
  commands({{"a-survived", fault},
            {"b-fatal", "rm machine/dev/dri/renderD128; " + fault},
            {"c", "true"},
            {"d", "true"}},
           "gpus: 1");
  EXPECT_EQ(run_tests({"--device=emulator"}).status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"a-survived", "fail gpu-fault"},
                                  {"b-fatal", "fail gpu-fault"},
                                  {"gpu:0", "error infrastructure"},
                                  {"c", "not-run infrastructure"},
                                  {"d", "not-run infrastructure"}}));
}

TEST_F(CommandRun, ATestThatKillsItsParentCrashesAlone) {
  commands({{"a", "echo $$ > a.pid; kill -KILL $PPID; exec sleep 600"},
            {"b", "while test -e /proc/$(cat a.pid)/exe; do sleep 0.01; done"}},
           "timeout: 60");
  EXPECT_EQ(run_tests().status, 1);
  EXPECT_EQ(statuses(), (Statuses{{"a", "crash process-crash"}, {"b", "pass"}}));
}

TEST_F(CommandRun, AFullDiskIsAnError) {
  commands({{"a", "seq 500"}, {"b", "seq 500"}});
  const Outcome outcome = shell("ulimit -f 3; wavecheck run --out out");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("results.jsonl: cannot write"));
  EXPECT_EQ(command({"report", "out"}).status, 1);
  EXPECT_EQ(run_tests({"--resume"}).status, 0);
  EXPECT_EQ(statuses().size(), 2U);
}

TEST_F(CommandRun, RefusesAFolderThatAnotherRunIsWriting) {
  commands({{"nested", "wavecheck run --out out 2>&1 | grep \"another run\""}});
  EXPECT_EQ(run_tests().status, 0);
}

TEST_F(CommandRun, PlansFromHistoryAndForABudget) {
  commands({{"a", "true"}, {"b", "true"}, {"c", "true"}}, "est_time: 40");
  const Outcome over = command({"plan", "--partitions=2", "--budget=1m", "--json"});
  EXPECT_EQ(over.json()["partitions"][0]["seconds"], 80);
  EXPECT_THAT(over.err, HasSubstr("partition 0 is estimated at 1m20s, over the budget of 1m00s"));
  EXPECT_EQ(command({"plan", "--budget=80", "--matrix"}).out,
            R"({"include":[{"index":0,"partition":"0/2"},{"index":1,"partition":"1/2"}]})"
            "\n");
  write("old/results.jsonl", R"({"type":"result","id":"c","status":"pass","seconds":500}
{"type":"result","id":"a","status":"skip","seconds":0}
)");
  const Json plan = command({"plan", "--partitions=2", "--history", "old", "--json"}).json();
  EXPECT_EQ(plan["partitions"][0]["tests"], Json::array({"c"}));
  EXPECT_EQ(plan["partitions"][1]["seconds"], 80);
}

TEST(LaunchRun, ThreePartitionsRunEachLaunchOnce) {
  SKIP_UNLESS(emulator_built(), "needs the emulator");
  const TestProject project;
  for (const std::string name : {"add_f32", "argmax_f32", "cumsum_i32", "histogram_i32"}) {
    project.copy(source_dir() / "examples/launches/triton" / name, name);
  }
  project.entries({"{kind: launch, path: '*/launch.yaml'}"});
  for (const std::string part : {"0", "1", "2"}) {
    const Outcome outcome =
        project.command({"run", "--partition", part + "/3", "--out", "out/" + part, "--device=emulator"});
    ASSERT_EQ(outcome.status, 0) << outcome;
  }
  const Outcome whole = project.command({"report", "out"});
  EXPECT_EQ(whole.status, 0);
  EXPECT_EQ(whole.out, "4 pass; 4 on the gfx942 emulator\n");
  EXPECT_FALSE(project.record("out/0").results.at(0).measurements.empty());

  const Outcome partial = project.command({"report", "out/0", "out/2", "--json"});
  EXPECT_EQ(partial.status, 1);
  EXPECT_EQ(partial.json()["missing"], project.record("out/1").header.tests);
  EXPECT_EQ(partial.json()["missing_partitions"], Json::array({1}));

  project.write("add_f32/gfx942.hsaco", "\177ELF");
  EXPECT_EQ(project.run_tests({"--device=emulator"}).status, 2);
  EXPECT_EQ(project.result("add_f32/launch.yaml").status, Status::Error);
  EXPECT_EQ(project.result("cumsum_i32/launch.yaml").status, Status::Pass);
}

}  // namespace
}  // namespace wavecheck::test
