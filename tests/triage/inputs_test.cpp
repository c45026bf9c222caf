#include "triage/input/inputs.hpp"

#include "model/result_folder.hpp"
#include "support/text.hpp"
#include "tests/triage/scan.hpp"

namespace wavecheck::triage {
namespace {

constexpr std::string_view kOomLog =
    "RuntimeError: HIP out of memory\n##[error]Process completed with exit code 1.\n";

class Inputs : public ::testing::Test {
 protected:
  void shell(const std::string& script) const {
    ASSERT_EQ(here.run({"sh", "-ec", script}).status, 0) << script;
  }
  std::vector<LogReport> read(const std::string& name) const {
    return read_inputs({(here.path() / name).string()}, RuleSet::builtin());
  }

  test::Workspace here;
};

TEST_F(Inputs, ReadGitHubsDownloadOncePerJob) {
  here.write("logs/0_unit (0).txt", kOomLog);
  here.write("logs/unit (0)/3_Run tests.txt", kOomLog);
  here.write("logs/plot.png", kOomLog);
  shell("cd logs; zip -qr ../logs.zip .; tar czf ../logs.tgz .; gzip -c 0_* > ../job.gz");
  for (const char* name : {"logs", "logs.zip", "logs.tgz", "job.gz"}) {
    const std::vector<LogReport> reports = read(name);
    ASSERT_EQ(reports.size(), 1) << name;
    EXPECT_THAT(outline(reports[0].failures), ElementsAre("job device-memory")) << name;
  }
}

TEST_F(Inputs, ReadALogThatLiesInAResultFolder) {
  here.write("wavecheck.yaml", "version: 1\ntests: [{kind: command, name: smoke, command: ['true']}]\n");
  for (int run = 0; run < 2; ++run) ASSERT_EQ(here.wavecheck({"run", "--out", "out"}).status, 0);
  EXPECT_EQ(read("out").size(), 1);
  here.write("out/job.log", kOomLog);
  EXPECT_EQ(read("out").size(), 2);
  EXPECT_EQ(here.wavecheck({"triage", "out"}).status, 1);
}

TEST_F(Inputs, ReadStandardInput) {
  here.write("job.log", kOomLog);
  const test::Outcome outcome = here.run(
      {"sh", "-c", "gzip -c job.log | \"$0\" triage -", (test::binary_dir() / "wavecheck").string()});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("out-of-memory (device-memory)"));
}

TEST_F(Inputs, SayWhereAnArchiveEnds) {
  shell(
      "seq 50000 | gzip | head -c 9000 > cut.gz; echo OK > a0; for i in 1 2 3 4 5; do zip -q a$i.zip "
      "a$((i-1))*; done");
  EXPECT_THAT(read("cut.gz").back().gaps, ::testing::Contains(HasSubstr("the archive is damaged")));
  EXPECT_THAT(read("a5.zip").back().gaps, ElementsAre("archives nested more than 4 deep are not opened"));
  EXPECT_EQ(here.wavecheck({"triage", "cut.gz"}).status, 3);
}

TEST_F(Inputs, StopAnArchiveBomb) {
  shell("head -c 30000000 /dev/zero | tr '\\0' '\\n' | gzip > bomb.gz");
  EXPECT_THAT(read("bomb.gz").back().gaps,
              ::testing::Contains(HasSubstr("unpacks to more than 200 times its size")));
}

TEST_F(Inputs, RefuseWhatHoldsNoLog) {
  here.write("empty/readme.md", "x");
  EXPECT_THAT(test::input_error_of([&] { read("empty"); }), HasSubstr("empty: it holds no log"));
  EXPECT_THAT(test::input_error_of([&] { read("absent.log"); }),
              HasSubstr("absent.log: cannot read: No such file"));
}

TEST_F(Inputs, ReadJunitOfPytestAndGoogleTest) {
  here.write("junit.xml", R"(<?xml version="1.0"?>
<testsuites><testsuite>
<testcase classname="unit.test_a.TestA" name="test_ok"/>
<testcase classname="unit.test_a" name="test_child[1]"><failure message="assert 1 == 0">&gt;   assert child.returncode == 0
E   assert 1 == 0</failure><system-err>RuntimeError: No HIP GPUs are available</system-err></testcase>
<testcase classname="" name="unit.test_b"><error message="collection failure">E   ModuleNotFoundError: No module named 'flashinfer'</error></testcase>
<testcase classname="Gemm" name="Large"><failure message="hipErrorIllegalAddress"/></testcase>
<testcase classname="Gemm" name="Skipped"><skipped/></testcase>
</testsuite></testsuites>)");
  const LogReport report = read("junit.xml").at(0);
  EXPECT_THAT(outline(report.failures),
              ElementsAre("unit/test_a.py::test_child[1] no-gpu", "unit/test_b.py cuda-only-package",
                          "Gemm.Large memory-fault"));
  EXPECT_EQ(report.failures[1].diagnosis.line, 6);
  EXPECT_TRUE(report.passed.has("unit/test_a.py::TestA::test_ok"));
  EXPECT_FALSE(report.passed.has("Gemm.Skipped"));
}

TEST_F(Inputs, SeeInJunitWhatCouldNotStartOrWasInterrupted) {
  here.write("junit.xml", R"(<testsuite>
<testcase name="unbuilt" status="notrun"><skipped message="Unable to find executable"/></testcase>
<testcase name="skips" status="notrun"><skipped message="SKIP_RETURN_CODE=77"/></testcase>
<testcase time="0.0"/></testsuite>)");
  const LogReport report = read("junit.xml").at(0);
  EXPECT_THAT(outline(report.failures), ElementsAre(testing::StartsWith("unbuilt ")));
  EXPECT_THAT(report.gaps, ElementsAre(HasSubstr("interrupted")));
}

TEST_F(Inputs, KeepTheClassOfOurOwnJunit) {
  here.write("junit.xml", R"(<testsuite><testcase classname="k.yaml on gfx942" name="k.yaml">
<failure type="dtype-format" message="odd">RuntimeError: HIP out of memory</failure></testcase></testsuite>)");
  const LogReport report = read("junit.xml").at(0);
  ASSERT_THAT(outline(report.failures), ElementsAre("k.yaml reported"));
  EXPECT_EQ(report.failures[0].diagnosis.failure_class, FailureClass::DtypeFormat);
}

TEST_F(Inputs, RefuseDamagedOrDeepXml) {
  here.write("cut.xml", "<testsuite>\n<testcase name=\"a\">");
  EXPECT_THAT(test::input_error_of([&] { read("cut.xml"); }), HasSubstr("cut.xml:2: bad XML"));
  here.write("deep.xml", test::repeated("<testsuite>", 50'000) + test::repeated("</testsuite>", 50'000));
  EXPECT_THAT(test::input_error_of([&] { read("deep.xml"); }), HasSubstr("elements nest more than 64 deep"));
}

TEST_F(Inputs, ReadOurResultsInAFolderOrAnArchive) {
  {
    ResultWriter writer(here.path() / "out");
    writer.start({.arch = "gfx950", .tests = {"race", "drift", "slow", "never"}});
    writer.append({.id = "race",
                   .status = Status::Fail,
                   .failure_class = FailureClass::WrongResult,
                   .findings = {{"race", Severity::Error, "LDS"}}});
    writer.append({.id = "drift",
                   .status = Status::Fail,
                   .failure_class = FailureClass::NumericDrift,
                   .measurements = {{.max_abs = 0.001, .max_ulp = 1}}});
    writer.append({.id = "slow", .status = Status::Timeout, .failure_class = FailureClass::Timeout});
  }
  here.write("out/junit.xml", "<testsuite/>");
  shell("zip -qr out.zip out");
  for (const char* name : {"out", "out.zip"}) {
    const std::vector<LogReport> reports = read(name);
    ASSERT_EQ(reports.size(), 1);
    ASSERT_THAT(outline(reports[0].failures),
                ElementsAre("race race", "drift small-mismatch", "slow test-timeout"));
    EXPECT_EQ(reports[0].failures[1].diagnosis.tolerance, Tolerance::within_ulp(1));
    EXPECT_THAT(reports[0].gaps, ElementsAre("1 test did not run to the end"));
  }
}

}  // namespace
}  // namespace wavecheck::triage
