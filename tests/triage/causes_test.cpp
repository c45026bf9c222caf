#include "triage/causes/causes.hpp"

#include <map>

#include "skiplists/policy/policy.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/triage/scan.hpp"
#include "triage/causes/proposal.hpp"

namespace wavecheck::triage {
namespace {

TEST(Causes, OfFourPartitionsHaveTheirRemediesAndStanding) {
  const test::Workspace here;
  const test::Outcome outcome =
      here.wavecheck({"triage", example_logs("pull-request"), "--baseline", example_logs("main"), "--json"});
  EXPECT_EQ(outcome.status, 1);
  const Json json = outcome.json();
  std::map<std::string, std::string> advice;
  std::string skiplist = "version: 1\nrules:\n";
  for (const Json& cause : json["causes"]) {
    advice[cause["kind"]] = cause["status"].get<std::string>() + " " + cause["guard"].get<std::string>();
    skiplist += cause["skiplist_rule"].get<std::string>();
  }
  using ::testing::Pair;
  EXPECT_THAT(advice,
              UnorderedElementsAre(Pair("cuda-only-package", "new pytest.importorskip(\"flashinfer\")"),
                                   Pair("fp8-gemm", HasSubstr("new fp8_dtype = torch.float8_e4m3fnuz")),
                                   Pair("backend-assertion", HasSubstr("new @pytest.mark.skipif")),
                                   Pair("not-bit-identical", HasSubstr("new torch.testing.assert_close")),
                                   Pair("missing-process-group", HasSubstr("single_process_model_parallel")),
                                   Pair("hidden-gpu", HasSubstr("new torch.cuda.is_available()")),
                                   Pair("small-mismatch", "already-failing ")));
  EXPECT_EQ(json["fixed"], Json::array({"unit/test_scheduler.py::test_step_count"}));

  const Policy policy = Policy::load(here.write("skiplists/proposed.yaml", skiplist));
  const std::string audio =
      "unit/test_kandinsky6_layerwise_offload.py::test_offload_matches_resident[audio-vae]";
  EXPECT_EQ(policy.decide(audio, {find_arch("gfx942")}).tolerance->tolerance, Tolerance::close(0, 2e-6));
  EXPECT_EQ(policy.decide(audio, {find_arch("gfx950")}).tolerance, nullptr);
  EXPECT_EQ(policy.decide(replace_all(audio, "audio-vae", "dit"), {find_arch("gfx942")}).tolerance, nullptr);
}

TEST(Causes, SevenJobsBehindOneLabelAreOne) {
  std::vector<std::string> logs(
      4, "Missing required label 'run-ci'.\n##[error]Process completed with exit code 1.\n");
  logs.resize(7, "The above jobs failed.\n##[error]Process completed with exit code 1.\n");
  const auto reports = scan_all(logs);
  const Triage triage = find_causes(reports, {});
  ASSERT_EQ(triage.causes.size(), 1);
  EXPECT_EQ(triage.causes[0].occurrences.size(), 7);
  EXPECT_THAT(triage.causes[0].diagnosis().remedy, HasSubstr("add the label run-ci,"));
  EXPECT_EQ(propose_skiplist_rule(triage.causes[0]), "");
}

TEST(Causes, IgnoreAddressesPathsAndTimesButNotNames) {
  const auto reports =
      scan_all({"OSError: worker at 0x7f12 lost /tmp/tmpa1/x.sock after 1.5 s",
                "OSError: worker at 0x55aa lost /var/run/x.sock after 20 s",
                "ModuleNotFoundError: No module named 'a'", "ModuleNotFoundError: No module named 'b'"});
  EXPECT_EQ(find_causes(reports, {}).causes.size(), 3);
}

TEST(Causes, AreSortedAgainstTheBaseline) {
  const std::string oom = " - RuntimeError: HIP out of memory\n";
  const auto main = scan_all({"FAILED a.py::old" + oom + "FAILED a.py::flaky" + oom +
                                  "FAILED a.py::other - KeyError: 1\nFAILED a.py::gone" + oom,
                              "a.py::flaky PASSED\na.py::new PASSED\n"});
  const auto now = scan_all({"FAILED a.py::old" + oom + "FAILED a.py::flaky" + oom + "FAILED a.py::other" +
                             oom + "FAILED a.py::new" + oom});
  const Triage triage = find_causes(now, main);
  std::vector<std::string> standings;
  for (const Occurrence& one : triage.causes.at(0).occurrences)
    standings.push_back(one.failure->test + " " + std::string(to_string(one.standing)));
  EXPECT_THAT(standings, ElementsAre("a.py::other new", "a.py::new new", "a.py::old already-failing",
                                     "a.py::flaky flaky"));
  EXPECT_THAT(triage.fixed, IsEmpty()) << "a test that did not run is not fixed";
}

TEST(Causes, AreComparedWithTheSameJobOfAMatrix) {
  const std::string failed = "FAILED a.py::t - KeyError: 1\n";
  const std::vector<LogReport> main = {scan(failed, "main/1_aiter.txt"),
                                       scan("a.py::t PASSED\n", "main/2_triton.txt")};
  const std::vector<LogReport> now = {scan(failed, "now/3_triton.txt")};
  EXPECT_EQ(find_causes(now, main).causes.at(0).standing, Standing::New);
}

TEST(Causes, DoNotCallATestFixedIfItsFileLeftSomeOut) {
  const auto main = scan_all({"FAILED a.py::test_b - KeyError: 1\n"});
  const auto run_with = [](const std::string& counts) {
    return scan_all({"=== test session starts ===\na.py . [100%]\n=== " + counts + " in 0.1s ===\n"});
  };
  EXPECT_THAT(find_causes(run_with("1 passed"), main).fixed, ::testing::SizeIs(1));
  EXPECT_THAT(find_causes(run_with("1 passed, 1 deselected"), main).fixed, IsEmpty());
}

TEST(Causes, DoNotCallASkippedTestFixedBecauseItsFilePassed) {
  const auto main = scan_all({"FAILED a.py::T::test_b - KeyError: 1\n"});
  const auto run_with = [](const std::string& verdict) {
    return scan_all(
        {"test_b (__main__.T.test_b) ... " + verdict + "\n{\"file\": \"a.py\", \"passed\": true}\n"});
  };
  EXPECT_THAT(find_causes(run_with("ok"), main).fixed, ::testing::SizeIs(1));
  EXPECT_THAT(find_causes(run_with("skipped 'no GPU'"), main).fixed, IsEmpty());
}

TEST(Causes, OnAnotherArchAreNoExcuse) {
  const auto main = scan_all({"Runner name: mi300\nFAILED a.py::t - RuntimeError: HIP out of memory\n"});
  const auto now = scan_all({"Runner name: mi355\nFAILED a.py::t - RuntimeError: HIP out of memory\n"});
  EXPECT_EQ(find_causes(now, main).causes.at(0).standing, Standing::New);
}

TEST(Causes, NeverGetAToleranceForAWrongResultOrAFault) {
  const auto reports = scan_all(
      {"___ test_a ___\nE   Mismatched elements: 90 / 99 (91%)\nE   Greatest absolute difference: 7.5\n",
       "FAILED a.py::t - RuntimeError: HIP error: an illegal memory access was encountered\n"});
  const Triage triage = find_causes(reports, {});
  ASSERT_EQ(triage.causes.size(), 2);
  EXPECT_THAT(propose_skiplist_rule(triage.causes[0]), HasSubstr("action: xfail\n  class: wrong-result"));
  EXPECT_THAT(propose_skiplist_rule(triage.causes[1]), HasSubstr("action: skip\n  class: gpu-fault"));
}

TEST(Causes, DecideTheExitStatusAsAsked) {
  const test::Workspace here;
  const std::string main = example_logs("main");
  EXPECT_EQ(here.wavecheck({"triage", main, "--baseline", main}).status, 1);
  EXPECT_EQ(here.wavecheck({"triage", main, "--baseline", main, "--fail-on", "new"}).status, 0);
  EXPECT_EQ(
      here.wavecheck({"triage", example_logs("pull-request"), "--baseline", main, "--fail-on", "new"}).status,
      1);
  EXPECT_EQ(here.wavecheck({"triage", here.write("green.log", "=== 3 passed in 1s ===\n")}).status, 0);
}

}  // namespace
}  // namespace wavecheck::triage
