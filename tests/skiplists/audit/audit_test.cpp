#include "model/result_folder.hpp"
#include "skiplists/audit/fix.hpp"
#include "skiplists/policy/skiplist.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/harness/findings.hpp"
#include "tests/harness/git_workspace.hpp"
#include "tests/harness/skiplist_of.hpp"

namespace wavecheck::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

const std::string kSkippedTest = "import unittest\n@unittest.skipIf(is_hip(), 'LDS')\ndef test_a(): pass\n";

Result probed(const std::string& id, Status outcome) {
  return {.id = id, .status = Status::Skip, .probe = outcome};
}

Result measured(const Tolerance& budget, double used, std::uint64_t ulp = 1, bool zeros_pass = false) {
  return {.id = "a",
          .status = Status::Pass,
          .measurements = {{.name = "out",
                            .budget = budget,
                            .max_abs = used * std::max(budget.atol, 1.0),
                            .max_ulp = ulp,
                            .budget_used = used,
                            .zeros_pass = zeros_pass}}};
}

class Audit : public ::testing::Test {
 protected:
  Audit() {
    project.write("wavecheck.yaml",
                  "version: 1\ntests:\n  - {kind: command, name: a, command: ['true']}\n  - {kind: command, "
                  "name: ab, command: ['true']}\n");
  }

  /// One a line, from line 3.
  void rules(std::vector<std::string> rules) const {
    for (std::string& rule : rules) rule += contains(rule, "reason") ? "" : ", reason: Known.";
    project.write("skiplists/s.yaml", skiplist_of(rules));
  }

  void run(const std::string& arch, const std::vector<Result>& results, const std::string& commit = "c1") {
    ResultWriter writer(history.path() / std::to_string(++runs));
    writer.start({.arch = arch, .commit = commit, .started = 1.6e9 + runs});
    for (const Result& result : results) writer.append(result);
  }

  Outcome audit(std::vector<std::string> arguments = {"--json"}) const {
    arguments.insert(arguments.begin(), "audit");
    if (runs > 0) arguments.insert(arguments.end(), {"--history", history.path()});
    return project.wavecheck(arguments);
  }
  std::vector<std::string> findings() const { return findings_of(audit()); }
  std::string against_base() const { return audit({"--base", "HEAD"}).out; }

  GitWorkspace project;
  TempDir history;
  int runs = 0;
};

TEST_F(Audit, ReportsThatAnExactRuleIsGone) {
  const std::string exact = "tests: ab, action: tolerance, tolerance: exact, class: numeric-drift";
  rules({exact + ", arch: [gfx942, gfx950]"});
  project.commit("Tighten", "first", "2024-01-01");
  const Outcome unchanged = audit({"--base", "HEAD"});
  EXPECT_EQ(unchanged.status, 0) << unchanged;
  EXPECT_THAT(unchanged.out, Not(HasSubstr("new-waiver")));
  rules({exact + ", arch: [gfx942]"});
  EXPECT_THAT(against_base(), HasSubstr("drops the `exact` rule for ab"));
}

TEST_F(Audit, ListsEveryKindOfWaiverWithItsOrigin) {
  project.write("test/test_x.py", kSkippedTest);
  const std::string first = project.commit("Skip", "first", "2024-01-01");
  project.write("test/test_x.py", "import os\n" + kSkippedTest);
  project.write(
      "test/registered/y.py",
      "register_amd_ci(1, 'amd-mi35x', disabled='Hangs')\nregister_cpu_ci(1, 's', disabled='No')\n");
  project.write(".github/workflows/amd.yml",
                "jobs:\n  unit:\n    steps:\n      - run: pytest -k \"not flux\"\n");
  project.commit("More", "second", "2025-01-01");
  rules({"tests: a, action: skip"});
  const Json waivers = audit().json()["waivers"];
  ASSERT_EQ(waivers.size(), 4U) << waivers;
  EXPECT_EQ(waivers[0]["change"], "-k \"not flux\"");
  EXPECT_EQ(waivers[1]["history"], "uncommitted");
  EXPECT_EQ(waivers[2]["archs"], Json({"gfx950"}));
  EXPECT_EQ(waivers[2]["author"], "second");
  EXPECT_EQ(waivers[3]["line"], 3);
  EXPECT_EQ(waivers[3]["commit"], first);
  EXPECT_EQ(waivers[3]["date"], "2024-01-01");

  const Workspace clones;
  project.git(
      {"clone", "--quiet", "--depth=1", "file://" + project.path().string(), clones.path() / "shallow"});
  EXPECT_THAT(clones.wavecheck({"audit", "-C", "shallow"}).out, HasSubstr("author unknown: shallow clone"));
  project.git({"worktree", "add", "--quiet", clones.path() / "linked"});
  EXPECT_THAT(clones.wavecheck({"audit", "-C", "linked"}).out, HasSubstr(", first, " + first.substr(0, 10)));
}

TEST_F(Audit, JudgesRulesByThemselves) {
  rules({"tests: a, arch: gfx950, action: skip, expires: 2020-01-01", "tests: gone, action: skip",
         "tests: a, arch: gfx942, action: skip", "tests: a, arch: MI300X, action: xfail, class: timeout",
         "tests: ab, action: skip, reason: TODO", "tests: '?b', action: flaky, class: timeout"});
  EXPECT_THAT(findings(),
              ElementsAre("expired error skiplists/s.yaml:3", "dead-rule warning skiplists/s.yaml:4",
                          "conflict warning skiplists/s.yaml:5", "unexplained error skiplists/s.yaml:7",
                          "dead-rule warning skiplists/s.yaml:8"));
  EXPECT_EQ(audit().status, 1);
}

TEST_F(Audit, RulesThatNeverMeetDoNotConflict) {
  rules({"tests: a, action: skip, rocm: '<7'", "tests: a, action: xfail, class: timeout, rocm: '>=7'",
         "tests: a, action: tolerance, tolerance: default"});
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Audit, ARuleForUnlistedCasesIsNotDead) {
  project.write("wavecheck.yaml",
                "version: 1\ntests: [{kind: pytest, path: test}, {kind: gtest, path: build/cases}]\n");
  project.write("test/test_x.py", kSkippedTest);
  rules({"tests: 'test/test_x.py::test_a[f16]', action: skip", "tests: 'build/cases::A.B', action: skip",
         "tests: 'test/test_x.py::test_gone', action: skip"});
  EXPECT_THAT(findings(), ElementsAre("dead-rule warning skiplists/s.yaml:5"));
}

TEST_F(Audit, ARuleIsStaleOnlyWithResultsForAllThatItCovers) {
  rules({"tests: 'a*', arch: rocm, action: skip"});
  run("gfx942", {probed("a", Status::Pass), probed("ab", Status::Pass)});
  EXPECT_THAT(findings(), ElementsAre("stale note skiplists/s.yaml:3"));
  const std::string before = project.read("skiplists/s.yaml");
  EXPECT_EQ(audit({"--fix"}).status, 0);
  EXPECT_EQ(project.read("skiplists/s.yaml"), before);
  run("gfx950", {probed("a", Status::Pass), probed("ab", Status::Pass)});
  EXPECT_THAT(findings(), ElementsAre("stale warning skiplists/s.yaml:3"));
}

TEST_F(Audit, AProbingRunGivesTheEvidenceToRemoveASkip) {
  rules({"tests: a, arch: gfx942, action: skip"});
  EXPECT_EQ(project.wavecheck({"run", "--arch", "gfx942", "--probe-skips", "--out", history.path()}).status,
            0);
  EXPECT_THAT(project.wavecheck({"audit", "--fix", "--history", history.path()}).out,
              HasSubstr("1 rule fixed"));
  EXPECT_THAT(project.wavecheck({"explain", "a", "--arch", "gfx942"}).out, HasSubstr("No rule names it."));
}

TEST_F(Audit, FixLeavesAStaleRuleThatShieldsATestFromALaxerOne) {
  rules({"tests: 'a*', arch: gfx942, action: skip", "tests: a, arch: gfx942, action: xfail, class: timeout"});
  const std::string before = project.read("skiplists/s.yaml");
  run("gfx942", {{.id = "a", .status = Status::Xpass}});
  EXPECT_THAT(audit({"--fix"}).out, HasSubstr("the skip at skiplists/s.yaml:3 would take over; add a to"));
  EXPECT_EQ(project.read("skiplists/s.yaml"), before);
  EXPECT_THAT(findings(), ElementsAre("stale warning skiplists/s.yaml:4"));
  // Nothing is left to take over once both are stale.
  run("gfx942", {probed("ab", Status::Pass)});
  EXPECT_THAT(audit({"--fix"}).out, HasSubstr("2 rules fixed"));
}

TEST_F(Audit, FixDoesNotCountOnARuleThatItRemovesToo) {
  rules({"tests: '*', arch: gfx942, action: skip", "tests: 'a*', arch: gfx942, action: xfail, class: timeout",
         "tests: a, arch: gfx942, action: xfail, class: timeout"});
  run("gfx942", {{.id = "a", .status = Status::Xpass}, {.id = "ab", .status = Status::Xpass}});
  audit({"--fix"});
  for (const char* id : {"a", "ab"})
    EXPECT_EQ(project.wavecheck({"explain", id, "--arch", "gfx942", "--json"}).json()["action"], "xfail");
}

TEST_F(Audit, ProposesANarrowerRule) {
  rules({"tests: 'a*', arch: rocm, action: xfail, class: timeout"});
  run("gfx942", {{.id = "a", .status = Status::Xfail}, {.id = "ab", .status = Status::Xpass}});
  run("gfx950", {{.id = "a", .status = Status::Xpass}, {.id = "ab", .status = Status::Xpass}});
  EXPECT_THAT(audit({}).out, HasSubstr("narrow it to arch: [gfx942] and tests: [a] [too-wide]"));
}

TEST_F(Audit, OnePassAfterAFailureOfTheSameCommitProvesNothing) {
  rules({"tests: a, arch: gfx942, action: skip", "tests: ab, arch: gfx942, action: flaky, class: timeout"});
  run("gfx942", {probed("a", Status::Fail), {.id = "ab", .status = Status::Pass}});
  run("gfx942", {probed("a", Status::Pass), {.id = "ab", .status = Status::Pass}});
  EXPECT_THAT(findings(), IsEmpty());
  run("gfx942", {probed("a", Status::Pass), {.id = "ab", .status = Status::Pass}}, "c2");
  EXPECT_THAT(findings_of(audit({"--json", "--flaky-runs", "3"})),
              ElementsAre("stale warning skiplists/s.yaml:3", "stale warning skiplists/s.yaml:4"));
}

TEST_F(Audit, PassesFromBeforeTheRuleOrOnTheEmulatorDoNotOutweighIt) {
  rules({"tests: a, arch: gfx942, action: skip", "tests: ab, arch: gfx942, action: xfail, class: timeout"});
  project.commit("Waive");
  run("gfx942",
      {{.id = "a", .status = Status::Pass}, {.id = "ab", .status = Status::Xfail, .device = "MI300X"}});
  run("gfx942", {{.id = "ab", .status = Status::Xpass, .device = "emulator"}}, "c2");
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Audit, FindsSlackAndVacuousTolerances) {
  rules({"tests: a, arch: gfx942, action: tolerance, tolerance: {rtol: 1, atol: 10}"});
  run("gfx942", {measured(Tolerance::close(1, 10), 0.001, 1, true)});
  EXPECT_THAT(findings(),
              ElementsAre("slack warning skiplists/s.yaml:3", "vacuous error skiplists/s.yaml:3"));
  EXPECT_EQ(audit({"--fix"}).status, 0);
  EXPECT_THAT(project.read("skiplists/s.yaml"), HasSubstr("tolerance: {rtol: 0.002, atol: 0.02}"));
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Audit, AVacuousToleranceThatFixTightensStaysAsAWarning) {
  rules({"tests: a, arch: gfx942, action: tolerance, tolerance: {rtol: 1, atol: 10}"});
  run("gfx942", {measured(Tolerance::close(1, 10), 0.001, 1, true)});
  EXPECT_THAT(findings_of(audit({"--fix", "--json"})), ElementsAre("vacuous warning skiplists/s.yaml:3"));
}

TEST_F(Audit, ARuleNoTighterThanAVacuousBudgetIsVacuous) {
  run("gfx942", {measured(Tolerance::close(1, 10), 0.9, 1, true)});
  rules({"tests: a, arch: gfx942, action: tolerance, tolerance: {rtol: 1, atol: 11}"});
  EXPECT_THAT(findings(), ElementsAre("vacuous error skiplists/s.yaml:3"));
  rules({"tests: a, arch: gfx942, action: tolerance, tolerance: {rtol: 0.5, atol: 9}"});
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Audit, AnApproximateResultLeavesRoomForTheHardware) {
  rules({"tests: a, arch: gfx942, action: tolerance, tolerance: {ulp: 64}"});
  Result result = measured(Tolerance::within_ulp(64), 1.0 / 64);
  result.approximate = true;
  run("gfx942", {result});
  EXPECT_THAT(audit({}).out, HasSubstr("tighten it to {ulp: 3}"));
}

TEST_F(Audit, OneLargeErrorKeepsATolerance) {
  rules({"tests: a, arch: gfx942, action: tolerance, tolerance: {ulp: 8}"});
  run("gfx942", {measured(Tolerance::within_ulp(8), 0.5, 4)});
  run("gfx942", {measured(Tolerance::within_ulp(8), 0.125, 1)});
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Audit, FixKeepsCommentsOrderAndLineEnds) {
  const std::string stale =
      "  - tests: a\n    arch: gfx942\n    action: skip\n    reason: |\n      Two\n\n      - lines\n\n";
  const std::string text = "# Header\nversion: 1\nrules:\n\n" + stale +
                           "  # Why\n  - tests: a\n    arch: gfx942\n    action: tolerance\n    reason: "
                           "'ulp: 64 was a guess'\n    tolerance:\n      ulp: 64  # wide\n";
  project.write("skiplists/s.yaml", replace_all(text, "\n", "\r\n"));
  Result result = measured(Tolerance::within_ulp(64), 0.03, 2);
  result.status = Status::Skip;
  result.probe = Status::Pass;
  run("gfx942", {result});
  EXPECT_THAT(audit({"--fix"}).out, HasSubstr("2 rules fixed"));
  EXPECT_EQ(project.read("skiplists/s.yaml"),
            replace_all(replace_all(replace_all(text, stale, ""), "64  #", "3  #"), "\n", "\r\n"));
}

TEST(AuditFix, RefusesAnEditThatWouldTouchAnotherRule) {
  for (const std::string text :
       {"version: 1\nrules: [{tests: a, action: skip}, {tests: b, action: skip}]\n",
        "version: 1\nrules:\n  - &r {tests: a, action: skip}\n  - {<<: *r, tests: b}\n"}) {
    const std::vector<Rule> rules = parse_skiplist(text, "s.yaml");
    EXPECT_FALSE(edit_skiplist(text, {{rules.data(), std::nullopt}})) << text;
  }
}

TEST_F(Audit, ABaseShowsRulesThatAreAddedOrLoosened) {
  const std::string tolerance = "tests: a, arch: gfx942, action: tolerance, tolerance: ";
  rules({tolerance + "{ulp: 2}", "tests: 'a*', arch: gfx942, action: xfail, class: timeout"});
  project.commit("First");
  rules({"tests: [a, ab], arch: gfx942, action: xfail, class: timeout, reason: Reworded.",
         tolerance + "{ulp: 1}"});
  EXPECT_THAT(against_base(), HasSubstr("2 existing waivers, none added or loosened"));
  rules({tolerance + "{ulp: 4}", "tests: 'a*', arch: [gfx942, gfx950], action: skip"});
  EXPECT_THAT(against_base(), HasSubstr("loosens tolerance {ulp: 2} to tolerance {ulp: 4} for a"));
  EXPECT_THAT(against_base(), HasSubstr("adds skip for a* on gfx950, and loosens xfail (timeout) to skip"));
}

TEST_F(Audit, ABaseShowsCodeThatIsAddedOrLoosened) {
  const auto source = [](const std::string& floor) {
    return kSkippedTest + "def test_b():\n  assert score > (" + floor + " if is_hip() else 0.9)\n";
  };
  project.write("test/test_x.py", source("0.8"));
  project.commit("First");
  fs::remove(project.path() / "test/test_x.py");
  project.write("test/test_y.py", "\n" + source("0.85"));
  EXPECT_THAT(against_base(), HasSubstr("none added"));
  project.write("test/test_y.py", source("0.7") + "@skipIfRocm(msg='New')\ndef test_c(): pass\n");
  EXPECT_THAT(findings_of(audit({"--base", "HEAD", "--json"})),
              ElementsAre("new-waiver warning test/test_y.py:5", "new-waiver warning test/test_y.py:6"));
}

TEST_F(Audit, TabulatesWhatOnlyCudaRuns) {
  const std::string cuda = "register_cuda_ci(1, stage='a', runner_config='gpu')\n";
  project.write("test/registered/both.py", cuda + "register_amd_ci(1, 'amd')\n");
  project.write("test/registered/off.py", cuda + "register_amd_ci(1, 'amd', disabled='Hangs')\n");
  project.write("test/registered/needs.py", cuda + "import flashinfer\n");
  project.write("test/registered/portable.py", cuda);
  project.write("test/registered/skipped.py", cuda + "register_amd_ci(1, 'amd')\n" + kSkippedTest);
  rules({"tests: ab, arch: rocm, action: skip"});
  EXPECT_THAT(audit({"--arch", "gfx942"}).out, HasSubstr(R"(
Suite       Arch      CUDA    AMD  Waived  Missing on AMD
a-test-gpu  gfx942       5      1       0  1 disabled, 1 needs flashinfer, 1 not registered, 1 skipped in code
default     gfx942       2      1       0  1 skip rule
)"));
}

TEST_F(Audit, AnUnreadableTestIsAnErrorAndFixNeedsHistory) {
  project.write("test/test_x.py", "def (:\n");
  EXPECT_THAT(findings(), ElementsAre("syntax-error error test/test_x.py:1"));
  expect_bad_input(audit({"--fix"}), "--fix needs --history");
}

}  // namespace
}  // namespace wavecheck::test
