#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <set>

#include "support/text.hpp"
#include "tests/runner/project.hpp"

namespace wavecheck::test {
namespace {

struct Interruption : testing::TestWithParam<const char*>, TestProject {};

TEST_P(Interruption, KeepsFinishedResultsAndLeavesNoChild) {
  write("serve.sh",
        "test -e daemon.pid && exit\nsetsid sh -c 'trap \"\" TERM; echo $$ > tmp.pid; mv tmp.pid daemon.pid; "
        "exec sleep 600' &\nwait\n");
  entries({"{kind: command, name: a, command: 'echo a >> log'}",
           "{kind: command, name: b, command: [sh, serve.sh]}",
           "{kind: command, name: c, command: 'echo c >> log'}"});
  // The signal goes to the whole process group, as a terminal's or a CI system's does.
  const Outcome outcome = shell(fmt::format(R"(
    set -m
    wavecheck run --out out &
    until test -e daemon.pid; do kill -0 $! || exit; sleep 0.01; done
    kill -{} -- -$!
    wait $!
    status=$?
    for _ in $(seq 1000); do test -e /proc/$(cat daemon.pid)/exe || break; sleep 0.01; done
    kill -l $status)",
                                            GetParam()));
  ASSERT_TRUE(fs::exists(path() / "daemon.pid")) << outcome;
  EXPECT_EQ(trim(outcome.out.substr(outcome.out.rfind('\n', outcome.out.size() - 2) + 1)), GetParam())
      << outcome;
  EXPECT_FALSE(is_alive("daemon.pid"));
  EXPECT_EQ(statuses(), (Statuses{{"a", "pass"}}));
  EXPECT_EQ(command({"report", "out"}).status, 1);
  EXPECT_EQ(run_tests({"--resume"}).status, 0);
  EXPECT_EQ(statuses().size(), 3U);
  EXPECT_EQ(read("log"), "a\nc\n");
}

INSTANTIATE_TEST_SUITE_P(Signals, Interruption, testing::Values("INT", "TERM", "KILL"));

/// What a killed run has recorded.
std::set<std::string> recorded_ids(const TestProject& project) {
  std::set<std::string> ids;
  if (!fs::exists(project.path() / "out/results.jsonl")) return ids;
  for (const auto& [id, status] : project.statuses()) ids.insert(id);
  return ids;
}

TEST(RandomKills, LoseNoFinishedResultAndRepeatNoRecordedTest) {
  constexpr int kCommands = 40;
  constexpr int kScriptCases = 30;
  constexpr int kGtestCases = 150;
  constexpr std::size_t kTests = kCommands + kScriptCases + kGtestCases;
  const TestProject project;
  project.use_misbehaving();
  project.write("t/a.py", fmt::format(R"(
import time, unittest
def register_amd_ci(**_): pass
register_amd_ci(est_time=1, suite="s")
class A(unittest.TestCase): pass
def case(self):
    with open("started", "a") as log: log.write("t/a.py::A::" + self._testMethodName + "\n")
    time.sleep(0.004)
for index in range({}): setattr(A, f"test_{{index}}", case)
if __name__ == "__main__":
    unittest.main()
)",
                                      kScriptCases));
  std::vector<std::string> list = {
      fmt::format("{{kind: gtest, path: cases, env: {{EMPTY_CASES: {}}}}}", kGtestCases),
      "{kind: registered, path: t}"};
  for (int index = 0; index < kCommands; ++index) {
    list.push_back(
        fmt::format("{{kind: command, name: c{0}, command: 'echo c{0} >> started; sleep 0.004'}}", index));
  }
  project.entries(list);
  const std::string run = "wavecheck run --out out --resume --jobs 1 '*::Empty*' 'c?' 'c?\?' t";

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  std::set<std::string> recorded;
  int kills_in_mid_run = 0;
  for (int kill = 0; kill < 100; ++kill) {
    // A finished run starts over. The wait is for progress, so that slow machines too are hit in mid-run.
    if (recorded.size() == kTests) {
      fs::remove_all(project.path() / "out");
      recorded.clear();
    }
    project.write("started", "");
    const char* await = kill % 4 == 0 ? "" : "while kill -0 $! && ! test -s started; do sleep 0.002; done;";
    project.shell(fmt::format("{} & {} sleep {}; kill -KILL $!; wait", run, await,
                              static_cast<double>(random() % 60) / 1000));

    const std::set<std::string> now = recorded_ids(project);
    ASSERT_TRUE(std::ranges::includes(now, recorded)) << "kill " << kill;
    const std::string log = project.read("started");
    std::size_t unrecorded_commands = 0;
    for (const std::string_view line : split_lines(log)) {
      ASSERT_FALSE(recorded.contains(std::string(line))) << line << " ran again after kill " << kill;
      if (line.starts_with('c') && !now.contains(std::string(line))) ++unrecorded_commands;
    }
    ASSERT_LE(unrecorded_commands, 1U) << "more than the running test was lost in kill " << kill;
    if (!log.empty() && now.size() < kTests) ++kills_in_mid_run;
    recorded = now;
  }
  EXPECT_GE(kills_in_mid_run, 10);
  EXPECT_EQ(project.shell(run).status, 0);
  EXPECT_THAT(project.command({"report", "out"}).out, testing::StartsWith("220 pass; 220 on the host"));
}

}  // namespace
}  // namespace wavecheck::test
