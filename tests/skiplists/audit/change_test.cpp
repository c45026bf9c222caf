#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/harness/git_workspace.hpp"

namespace wavecheck::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

const std::string kUnitEntry = "kind: pytest, path: test";
const std::string kBroadSkip = "tests: 'test/*', action: skip";
const std::string kNarrowXfail = "tests: 'test/test_x.py::test_a', action: xfail, class: timeout";

std::string skiplist_of(const std::vector<std::string>& rules) {
  std::string text = "version: 1\nrules:\n";
  for (const std::string& rule : rules) text += "  - {" + rule + ", reason: Known.}\n";
  return text;
}

std::string manifest_of(const std::string& entry) { return "version: 1\ntests:\n  - {" + entry + "}\n"; }

class AuditChange : public ::testing::Test {
 protected:
  AuditChange() {
    project.write("wavecheck.yaml", manifest_of(kUnitEntry));
    project.write("test/test_x.py", "def test_a(): pass\ndef test_b(): pass\n");
  }

  void start_from(const std::string& file, const std::string& text) const {
    project.write(file, text);
    project.git({"add", "--all"});
    if (!project.git({"status", "--porcelain"}).empty()) project.commit("Base");
  }

  /// "file:line: message" for each new waiver, once the file has this text.
  std::vector<std::string> added_by(const std::string& file, const std::string& text) const {
    project.write(file, text);
    const Json report = project.wavecheck({"audit", "--base", "HEAD", "--json"}).json();
    std::vector<std::string> added;
    for (const Json& finding : report["findings"]) {
      if (finding["id"] != "new-waiver") continue;
      added.push_back(to_string(Location{finding["file"], finding.value("line", 0)}) + ": " +
                      finding["message"].get<std::string>());
    }
    return added;
  }

  void start_from_rules(const std::vector<std::string>& rules) const {
    start_from("skiplists/s.yaml", skiplist_of(rules));
  }
  std::vector<std::string> added_by_rules(const std::vector<std::string>& rules) const {
    return added_by("skiplists/s.yaml", skiplist_of(rules));
  }

  void start_from_code(const std::string& source) {
    code = "import pytest\n" + source;
    start_from("test/test_x.py", code);
  }
  std::vector<std::string> added_by_edit(const std::string& from, const std::string& to) const {
    EXPECT_THAT(code, HasSubstr(from));
    return added_by("test/test_x.py", replace_all(code, from, to));
  }

  GitWorkspace project;
  std::string code;
};

TEST_F(AuditChange, ALaxerRuleTakesOverFromOneThatGoesOrShrinks) {
  start_from_rules({kBroadSkip, kNarrowXfail});
  EXPECT_THAT(added_by_rules({kBroadSkip}),
              ElementsAre("skiplists/s.yaml:3: this skip takes over from xfail (timeout) for "
                          "test/test_x.py::test_a on every arch; reason: Known."));
  for (const char* narrowing :
       {", arch: gfx942", ", rocm: '<7'", ", except: '*::test_a[f16]'", ", except: '*[f16]'"})
    EXPECT_THAT(added_by_rules({kBroadSkip, kNarrowXfail + narrowing}), ElementsAre(HasSubstr("takes over")))
        << narrowing;
  EXPECT_THAT(added_by_rules({kNarrowXfail}), IsEmpty());
  EXPECT_THAT(added_by_rules({kBroadSkip + ", except: '*::test_a'"}), IsEmpty());
  EXPECT_THAT(added_by_rules({kBroadSkip, kNarrowXfail + ", rocm: '<7'", kNarrowXfail + ", rocm: '>=7'"}),
              IsEmpty());
  project.write("test/test_x.py", "def test_b(): pass\n");
  EXPECT_THAT(added_by_rules({kBroadSkip}), IsEmpty());
}

TEST_F(AuditChange, ARuleForACaseOfAnyFileShieldsItToo) {
  start_from_rules({kBroadSkip, "tests: '*::test_a', action: xfail, class: timeout"});
  EXPECT_THAT(added_by_rules({kBroadSkip}), ElementsAre(HasSubstr("for test/*::test_a on every arch")));
}

TEST_F(AuditChange, OnlyAWiderToleranceThatTakesOverIsNew) {
  const std::string broad = "tests: 'test/*', action: tolerance, tolerance: {ulp: 4}";
  const std::string tight = "tests: 'test/test_x.py::test_a', action: tolerance, tolerance: {ulp: 1}";
  const std::string loose = "tests: 'test/test_x.py::test_b', action: tolerance, tolerance: {ulp: 8}";
  start_from_rules({broad, tight, loose});
  EXPECT_THAT(added_by_rules({broad, loose}), ElementsAre(HasSubstr("takes over from tolerance {ulp: 1}")));
  EXPECT_THAT(added_by_rules({broad, tight}), IsEmpty());
}

TEST_F(AuditChange, AnExceptionLoosensAnExactRuleButNotASkip) {
  const std::string exact = "tests: 'test/test_x.py::*', action: tolerance, tolerance: exact";
  const std::string exception = ", except: 'test/test_x.py::test_a'";
  start_from_rules({exact, kBroadSkip});
  EXPECT_THAT(added_by_rules({exact + exception, kBroadSkip}),
              ElementsAre("skiplists/s.yaml: the change drops the `exact` rule for test/test_x.py::test_a"));
  EXPECT_THAT(added_by_rules({exact, kBroadSkip + exception}), IsEmpty());
}

TEST_F(AuditChange, TheBaseHasItsOwnSkiplistFolder) {
  project.write("unused/s.yaml", skiplist_of({kBroadSkip}));
  start_from_rules({kNarrowXfail});
  EXPECT_THAT(added_by("wavecheck.yaml", manifest_of(kUnitEntry) + "skiplists: unused\n"),
              ElementsAre(HasSubstr("unused/s.yaml:3: this rule adds skip")));
  project.write("moved/s.yaml", skiplist_of({kNarrowXfail}));
  EXPECT_THAT(added_by("wavecheck.yaml", manifest_of(kUnitEntry) + "skiplists: moved\n"), IsEmpty());
}

TEST_F(AuditChange, ASkipMovesOnlyWithItsTest) {
  const std::string mark = "@pytest.mark.skipif(is_hip(), reason='LDS')\n";
  const std::string first = "def test_a(): pass\n";
  start_from_code(mark + first + "def test_b(): pass\n");
  const auto is_new_skip = HasSubstr("the change adds skip for test/test_x.py::test_");
  EXPECT_THAT(added_by_edit(mark + first, first + mark), ElementsAre(is_new_skip));
  EXPECT_THAT(added_by_edit(first, ""), ElementsAre(is_new_skip));
  EXPECT_THAT(added_by_edit(mark + first, first + mark + "def test_c(): pass\n"), ElementsAre(is_new_skip));
  EXPECT_THAT(added_by_edit("test_a", "test_renamed"), IsEmpty());
}

TEST_F(AuditChange, AConstantInAConditionWidensASkip) {
  start_from_code(R"(BAD = [7, 9]
GOOD = {'f16', 'f32'}
LIMIT = 128
def test_a(n, dtype):
  x = torch.randn(4)
  if is_hip() and (n in BAD or dtype not in GOOD or n > LIMIT or x.is_sparse): pytest.skip('Hangs')
)");
  EXPECT_THAT(added_by_edit("[7, 9]", "[1, 7, 9]"), ElementsAre(HasSubstr("`BAD` now has 1")));
  EXPECT_THAT(added_by_edit("'f16', ", ""), ElementsAre(HasSubstr("`GOOD` no longer has 'f16'")));
  EXPECT_THAT(added_by_edit("128", "64"), ElementsAre(HasSubstr("`LIMIT` now has 64")));
  EXPECT_THAT(added_by_edit("[7, 9]", "(9,)"), IsEmpty());
  EXPECT_THAT(added_by_edit("'f16', ", "\"f16\", 'f64', "), IsEmpty());
  EXPECT_THAT(added_by_edit("randn(4)", "randn(8)"), IsEmpty());
}

TEST_F(AuditChange, AnOuterConditionWidensAWaiver) {
  start_from_code(R"(def test_a(n):
  if n == 7:
    if is_hip(): pytest.skip('Hangs')
  if n == 8:
    atol = 0.1 if is_hip() else 0.01
  if n == 9: pass
)");
  EXPECT_THAT(added_by_edit("n == 7", "n > 0"), ElementsAre(HasSubstr("`if n == 7` no longer bounds it")));
  EXPECT_THAT(added_by_edit("n == 8", "n > 0"), ElementsAre(HasSubstr("alters tolerance")));
  EXPECT_THAT(added_by_edit("n == 9", "n > 0"), IsEmpty());
  EXPECT_THAT(added_by_edit("if is_hip(): ", "if small:\n      if is_hip(): "), IsEmpty());
}

TEST_F(AuditChange, AnXfailThatDemandsLessIsLooser) {
  start_from_code(
      "@pytest.mark.xfail(is_hip(), reason='LDS', strict=True, raises=(OSError, KeyError))\n"
      "def test_a(): pass\n");
  EXPECT_THAT(added_by_edit(", strict=True", ""),
              ElementsAre(HasSubstr("`strict=True` no longer bounds it")));
  EXPECT_THAT(added_by_edit(", raises=(OSError, KeyError)", ""), ElementsAre(HasSubstr("`raises=`")));
  EXPECT_THAT(added_by_edit("KeyError", "Exception"), ElementsAre(HasSubstr("now has Exception")));
  EXPECT_THAT(added_by_edit("'LDS'", "'LDS', run=False"), ElementsAre(HasSubstr("now has run=False")));
  EXPECT_THAT(added_by_edit("(OSError, KeyError)", "OSError"), IsEmpty());
  start_from_code("@pytest.mark.xfail(is_hip(), reason='LDS')\ndef test_a(): pass\n");
  EXPECT_THAT(added_by_edit("'LDS'", "'LDS', strict=True, raises=OSError"), IsEmpty());
}

TEST_F(AuditChange, FewerCasesOnRocmAreANewWaiver) {
  start_from_code(R"(CASES = [1, 2] if is_hip() else [1, 2, 3, 4]
MORE = [64, 128]
SHAPES = [8]
if is_cuda():
  SHAPES += [16, 32]
  SHAPES.extend(MORE)
)");
  const auto is_looser = HasSubstr("the change loosens skip");
  EXPECT_THAT(added_by_edit("[1, 2] ", "[1] "), ElementsAre(is_looser));
  EXPECT_THAT(added_by_edit("[16, 32]", "[16, 24, 32]"), ElementsAre(is_looser));
  EXPECT_THAT(added_by_edit("[64, 128]", "[64, 96, 128]"), ElementsAre(is_looser));
  EXPECT_THAT(added_by_edit("[1, 2] ", "[1, 2, 3] "), IsEmpty());
  EXPECT_THAT(added_by_edit("[16, 32]", "[16]"), IsEmpty());
}

TEST_F(AuditChange, ALaunchFilesLooserTargetIsAWaiver) {
  const auto launch = [](const std::string& targets) {
    return "version: 1\ncompare: {out: {ulp: 2}}\ntargets:\n  " + targets + "\n";
  };
  const auto within = [](int ulp) { return ": {compare: {out: {ulp: " + std::to_string(ulp) + "}}}"; };
  const std::string file = "kernels/gate/launch.yaml";
  start_from(file, launch("rocm: {block: [64]}"));
  EXPECT_THAT(added_by(file, launch("rocm" + within(8))),
              ElementsAre(file + ":4: the change adds tolerance for " + file +
                          " on rocm: out: {ulp: 8} instead of {ulp: 2}"));
  EXPECT_THAT(added_by(file, launch("cuda" + within(1))), ElementsAre(HasSubstr("instead of {ulp: 1}")));
  EXPECT_THAT(added_by(file, launch("rocm" + within(1))), IsEmpty());
  EXPECT_THAT(added_by(file, launch("cuda" + within(8))), IsEmpty());

  start_from(file, launch("gfx942" + within(8)));
  EXPECT_EQ(project.wavecheck({"audit", "--json"}).json()["waivers"][0]["source"], "launch");
  EXPECT_THAT(added_by(file, launch("gfx942" + within(16))), ElementsAre(HasSubstr("loosens")));
  EXPECT_THAT(added_by(file, launch("rocm" + within(8))), ElementsAre(HasSubstr("widens")));
  EXPECT_THAT(added_by(file, launch("MI300X" + within(4))), IsEmpty());
}

TEST_F(AuditChange, AnEntryThatLeavesTestsOutIsAWaiver) {
  const auto added_with = [&](const std::string& keys) {
    return added_by("wavecheck.yaml", manifest_of(kUnitEntry + ", " + keys));
  };
  start_from("wavecheck.yaml", manifest_of(kUnitEntry));
  EXPECT_THAT(added_with("requires: [numpy, flashinfer]"),
              ElementsAre("wavecheck.yaml:3: the change adds skip for test on gfx942, gfx950: requires "
                          "flashinfer"));
  for (const char* keys : {"args: [--deselect, 'test/test_x.py::test_a']", "args: [--ignore=test/test_x.py]",
                           "args: [--ignore-glob, '*x.py']", "args: [-k, 'test and not a']",
                           "env: {PYTEST_ADDOPTS: '-k \"not a\"'}", "env: {GATE_TOLERANCE: 2}"})
    EXPECT_THAT(added_with(keys), ElementsAre(HasSubstr("wavecheck.yaml:3: the change adds"))) << keys;
  EXPECT_THAT(added_with("args: [-x, -k, a], requires: [numpy]"), IsEmpty());
  EXPECT_THAT(added_with("hw: cuda, args: [--ignore=slow], requires: [flashinfer]"), IsEmpty());

  start_from("wavecheck.yaml", manifest_of(kUnitEntry + ", requires: [flashinfer]"));
  EXPECT_THAT(added_with("requires: [flashinfer], suite: renamed"), IsEmpty());
}

TEST(AuditOfNothing, IsBadUsageUnlikeAProjectWithoutWaivers) {
  const Workspace folder;
  expect_bad_input(folder.wavecheck({"audit", "--strict"}), "nothing to audit");
  folder.write("engine.py", "");
  EXPECT_EQ(folder.wavecheck({"audit", "--strict"}).status, 0);
  fs::remove(folder.path() / "engine.py");
  folder.write("wavecheck.yaml", manifest_of("kind: command, name: a, command: 'true'"));
  EXPECT_EQ(folder.wavecheck({"audit", "--strict"}).status, 0);
}

}  // namespace
}  // namespace wavecheck::test
