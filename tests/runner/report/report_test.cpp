#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "runner/report/github.hpp"
#include "runner/report/junit.hpp"
#include "runner/report/terminal.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/runner/project.hpp"

namespace wavecheck::test {
namespace {

/// Partition `index` of a plan in which partition 0 has "a" and partition 1 has "b".
RunRecord partition_of_two(int index, Status status = Status::Pass) {
  const std::string own = index == 0 ? "a" : "b";
  return {.file = own,
          .header = {.arch = "gfx942",
                     .plan = "p",
                     .partition = index,
                     .partitions = 2,
                     .tests = {own},
                     .other_tests = {index == 0 ? "b" : "a"}},
          .results = {{.id = own, .status = status}}};
}

std::vector<std::string> plan_faults(std::vector<RunRecord> runs) {
  const Summary summary(std::move(runs), Coverage::AllPartitions);
  std::vector<std::string> ids(summary.findings.size());
  std::ranges::transform(summary.findings, ids.begin(), &Finding::id);
  EXPECT_EQ(summary.exit_status(false), ids.empty() ? ExitStatus::Ok : ExitStatus::Failed);
  return ids;
}

RunRecord failures_with(int count, const std::string& text) {
  RunRecord run{.header = {.arch = "gfx942"}};
  for (int index = 0; index < count; ++index) {
    run.results.push_back({.id = fmt::format("t.py::{}{}", text, index),
                           .status = Status::Fail,
                           .failure_class = FailureClass::Unknown,
                           .message = text,
                           .location = {"t.py", 3},
                           .output = text,
                           .rerun = "wavecheck run t.py"});
  }
  return run;
}

TEST(PlanProof, OneSuitesPassesDoNotHideThatAnotherOnlySkipped) {
  const RunRecord other{.header = {.suite = "cpu"}, .results = {{.id = "c", .status = Status::Pass}}};
  const Summary summary({partition_of_two(0, Status::Skip), partition_of_two(1, Status::Skip), other},
                        Coverage::AllPartitions);
  EXPECT_EQ(summary.exit_status(false), ExitStatus::CannotJudge);
  EXPECT_EQ(summary.exit_status(true), ExitStatus::Ok);
}

TEST(PlanProof, WarnsOfPartitionsOnDifferentDevices) {
  RunRecord emulated = partition_of_two(1);
  emulated.header.device = "emulator";
  const Summary summary({partition_of_two(0), emulated}, Coverage::AllPartitions);
  EXPECT_EQ(summary.findings.at(0).id, "mixed-devices");
  EXPECT_EQ(summary.exit_status(false), ExitStatus::Ok);
}

TEST(PlanProof, ResultsWithoutTheirPlanProveNothing) {
  const Workspace workspace;
  const fs::path file = workspace.write("results.jsonl", R"({"type":"result","id":"a","status":"pass"})");
  EXPECT_THAT(plan_faults({read_run(file)}), testing::ElementsAre("missing-plan"));
}

TEST(PlanProof, AcceptsOnlyOnePlanRunOnce) {
  using testing::ElementsAre;
  EXPECT_THAT(plan_faults({partition_of_two(0), partition_of_two(1)}), ElementsAre());
  EXPECT_THAT(plan_faults({partition_of_two(0)}), ElementsAre("missing-partition", "missing-test"));
  EXPECT_THAT(plan_faults({partition_of_two(0), partition_of_two(1), partition_of_two(1)}),
              ElementsAre("duplicate-partition", "duplicate-test"));
  const auto with_changed = [](const auto& change) {
    RunRecord run = partition_of_two(1);
    change(run);
    return plan_faults({partition_of_two(0), run});
  };
  EXPECT_THAT(with_changed([](RunRecord& run) { run.header.plan = "q"; }), ElementsAre("mixed-plans"));
  EXPECT_THAT(with_changed([](RunRecord& run) { run.header.commit = "abc"; }), ElementsAre("mixed-commits"));
  EXPECT_THAT(with_changed([](RunRecord& run) { run.header.arch = "gfx950"; }),
              testing::Contains("missing-partition"));
  EXPECT_THAT(with_changed([](RunRecord& run) { run.results.clear(); }), ElementsAre("missing-test"));
  EXPECT_THAT(with_changed([](RunRecord& run) {
                run.results = {{.id = "b::case", .parent = "b", .status = Status::Pass}};
              }),
              ElementsAre("missing-test"));
}

TEST(PlanProof, JudgesEmptinessOverAllPartitions) {
  const auto status = [](Status first, Status second) {
    return Summary({partition_of_two(0, first), partition_of_two(1, second)}, Coverage::AllPartitions)
        .exit_status(false);
  };
  EXPECT_EQ(status(Status::Skip, Status::Pass), ExitStatus::Ok);
  EXPECT_EQ(status(Status::Skip, Status::Skip), ExitStatus::CannotJudge);
  EXPECT_EQ(status(Status::NotRun, Status::Pass), ExitStatus::CannotJudge);
  EXPECT_EQ(status(Status::Error, Status::Xpass), ExitStatus::Failed);
}

TEST(Junit, StaysValidForEveryByteAndShowsWhatIsMissing) {
  std::string bytes = "]]></testcase>&";
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  RunRecord run = failures_with(2, bytes);
  run.header.tests = {"never-ran"};
  const Workspace workspace;
  const fs::path file = workspace.write("junit.xml", junit_xml(Summary({run}, Coverage::AllPartitions)));
  // expat, unlike pugixml, refuses the characters that XML forbids.
  const Outcome parsed =
      workspace.run({kSystemPython, "-c", "import xml.dom.minidom as m; m.parse('junit.xml')"});
  EXPECT_EQ(parsed.status, 0) << parsed;
  pugi::xml_document document;
  ASSERT_TRUE(document.load_file(file.c_str()));
  EXPECT_EQ(document.select_nodes("//testcase[@classname='t.py']/failure[@type='unknown']").size(), 2U);
  EXPECT_EQ(document.select_nodes("//testcase[@name='never-ran']/error").size(), 1U);
  EXPECT_EQ(document.child("testsuites").attribute("tests").as_int(), 3);
}

TEST(Junit, GivesEachCaseItsOwnNameAndMarksAFlakyOne) {
  RunRecord first{.header = {.arch = "gfx942", .suite = "a"},
                  .results = {{.id = "t::x", .status = Status::Flaky}}};
  RunRecord second{.header = {.arch = "gfx942", .suite = "b"},
                   .results = {{.id = "t::x", .status = Status::Fail}}};
  pugi::xml_document document;
  ASSERT_TRUE(document.load_string(junit_xml(Summary({first, second}, Coverage::AllPartitions)).c_str()));
  EXPECT_EQ(document.select_nodes("//testcase[@name='x']/flakyFailure[@type]").size(), 1U);
  EXPECT_EQ(document.select_nodes("//testcase[@name='x (2)']/failure").size(), 1U);
}

TEST(Github, PlacesAnnotationsFromTheRepositorysRoot) {
  const TestProject project;
  project.write("engine/wavecheck.yaml", "version: 1\ntests: [{kind: launch, path: launch.yaml}]\n");
  project.write("engine/launch.yaml", "version: 1\n");
  project.shell("git init -q . && wavecheck -C engine run --out ../out");
  EXPECT_THAT(project.command({"report", "out"}, {"GITHUB_ACTIONS=true"}).out,
              testing::StartsWith("::error file=engine/launch.yaml,"));
}

TEST(Github, KeepsToItsLimits) {
  const Summary summary({failures_with(40, std::string(5000, 'x'))}, Coverage::AllPartitions);
  const std::string annotations = github_annotations(summary);
  const std::vector<std::string_view> lines = split_lines(annotations);
  ASSERT_EQ(lines.size(), 10U);
  EXPECT_THAT(lines.front(),
              testing::StartsWith("::error file=t.py,line=3,title=fail (unknown)%3A t.py%3A%3Ax"));
  EXPECT_EQ(lines.front().size() - lines.front().rfind("::") - 2, 4096U);
  EXPECT_EQ(lines.back(), "::error title=wavecheck::31 more; see the step's summary");
  const std::string markdown = github_step_summary(summary, 50'000);
  EXPECT_LE(markdown.size(), 50'000U);
  EXPECT_THAT(markdown, testing::AllOf(testing::StartsWith("## wavecheck: 40 fail\n"),
                                       testing::EndsWith("The rest is in results.jsonl.\n")));
}

TEST(Terminal, ShowsFailuresThenClassesThenTotals) {
  RunRecord run = failures_with(1, "boom");
  run.results.push_back({.id = "k",
                         .status = Status::Xfail,
                         .failure_class = FailureClass::NumericDrift,
                         .device = "emulator",
                         .arch = "gfx942"});
  EXPECT_EQ(summary_text(Summary({run}, Coverage::AllPartitions), {}), R"(FAIL    t.py::boom0  (unknown, 0.0s)
    t.py:3: boom
    | boom
    rerun: wavecheck run t.py

class               failed waived
numeric-drift            0      1  values land just outside a tolerance
unknown                  1      0  none of the other classes

1 fail, 1 xfail; 1 on the gfx942 emulator, 1 on the host
)");
}

TEST(Terminal, ShowsTheOutputOfOneKnownCauseOnce) {
  RunRecord run = failures_with(3, "boom");
  const auto excerpts = [&] {
    const std::string text = summary_text(Summary({run}, Coverage::AllPartitions), {});
    return std::ranges::count(split_lines(text), "    | boom");
  };
  EXPECT_EQ(excerpts(), 3);
  for (Result& result : run.results) result.failure_class = FailureClass::MissingDependency;
  EXPECT_EQ(excerpts(), 1);
}

TEST(Terminal, ATestCannotIssueWorkflowCommands) {
  const TestProject project;
  project.entries({"{kind: command, name: a, command: 'echo ::add-mask::x; echo \"##[group]y\"; exit 1'}"});
  const Outcome outcome =
      project.run_tests({"--show-output"}, {"GITHUB_ACTIONS=true", "GITHUB_STEP_SUMMARY=summary.md"});
  EXPECT_THAT(outcome.out + outcome.err,
              testing::AllOf(Not(HasSubstr("::add-mask")), Not(HasSubstr("##[")), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(outcome.out,
              testing::StartsWith("::error title=fail (unknown)%3A a::exited with status 1%0Arerun: "));
  EXPECT_THAT(project.read("summary.md"), HasSubstr("| unknown | 1 |"));
}

TEST(Terminal, DrawsProgressOnATerminalAndHonoursNoColor) {
  const TestProject project;
  // The test ends only once the terminal has been sent a status line.
  project.entries(
      {"{kind: command, name: a, command: 'until test -e drawn; do sleep 0.01; done; exit 1', est_time: "
       "600}"});
  project.write("terminal.py", R"(
import os, pty
sent = bytearray()
def read(terminal):
    data = os.read(terminal, 1024)
    sent.extend(data)
    if b"[0/1]" in sent: open("drawn", "w").close()
    return data
pty.spawn(["wavecheck", "run", "--timeout=60"], read)
)");
  const std::string on_terminal = fmt::format("TERM=xterm {} terminal.py", kSystemPython);
  const std::string coloured = project.shell("NO_COLOR= " + on_terminal).out;
  EXPECT_THAT(coloured, HasSubstr("\x1b[1;31mFAIL"));
  EXPECT_THAT(coloured, testing::ContainsRegex("\\[0/1\\] [0-9.]+s"));
  EXPECT_THAT(project.shell("NO_COLOR=1 " + on_terminal).out,
              testing::AllOf(HasSubstr("FAIL"), Not(HasSubstr("\x1b[1;31m"))));
}

}  // namespace
}  // namespace wavecheck::test
