#include "conformance/tensor/fill.hpp"
#include "conformance/testing/recordings.hpp"
#include "support/digest.hpp"
#include "support/text.hpp"
#include "tests/harness/case_program.hpp"
#include "tests/harness/fake_gpus.hpp"

namespace wavecheck::test {
namespace {

class SampleCases : public ::testing::Test {
 protected:
  void SetUp() override { SKIP_UNLESS(emulator_built(), "this build has no emulator"); }

  static Result run(const std::string& name, const std::vector<std::string>& environment = {}) {
    return run_case_program("sample_cases", name, environment).results.at(name);
  }

  static std::string verdict(const Result& result) {
    return std::string(to_string(result.status)) +
           (result.failure_class ? " " + std::string(to_string(*result.failure_class)) : "");
  }

  std::string one_ulp_for(const std::string& arch) const {
    return "WAVECHECK_SKIPLISTS=" +
           project_
               .write(
                   "rules.yaml",
                   "version: 1\nrules:\n  - {tests: '*::Sample.*', arch: [" + arch +
                       "], action: tolerance, tolerance: {ulp: 1}, class: numeric-drift, reason: A test.}\n")
               .string();
  }

  /// Moves the project to a folder in which the cases have this recording, made from the inputs 1, 1 + step
  /// and so on.
  std::vector<std::string> recorded(double input_step, double output_step) const {
    project_.copy(source_dir() / "tests/conformance/testing/fixtures", "fixtures");
    const Tensor x = ramp_tensor(DType::F32, {8}, 1, input_step);
    engine::RecordingFile file(project_.path() / "fixtures/sample_cases.cuda.safetensors");
    const std::set<std::string> names = {"Sample.Recorded/right", "Sample.Recorded/wrong"};
    for (const std::string& name : names) {
      file.replace(name, {{"out",
                           {ramp_tensor(DType::F32, {8}, 1, output_step),
                            Digest().add("x").add(x.describe()).add(text_of(x.bytes())).hex(), "a GPU",
                            "a toolkit"}}});
    }
    file.save(names);
    return {"WAVECHECK_ROOT=" + project_.path().string(),
            "WAVECHECK_CACHE=" + (project_.path() / "cache").string()};
  }

  Workspace project_;
};

TEST_F(SampleCases, EachEndsWithItsVerdictAndLeavesTheOthersAlone) {
  const std::map<std::string, std::string> expected = {
      {"Sample.Copy/right_short", "fail wrong-result"},
      {"Sample.Copy/right_whole", "pass"},
      {"Sample.Copy/right_overrun", "fail gpu-fault"},
      {"Sample.Copy/drifting_short", "fail wrong-result"},
      {"Sample.Copy/drifting_whole", "fail numeric-drift"},
      {"Sample.Copy/drifting_overrun", "fail gpu-fault"},
      {"Sample.Recorded/right", "error"},
      {"Sample.Recorded/wrong", "fail wrong-result"},
      {"Sample.Untouched", "fail numeric-drift"},
      {"Sample.WritesBesideInput", "fail wrong-result"},
      {"Sample.InPlace/whole", "pass"},
      {"Sample.InPlace/overrun", "fail wrong-result"},
      {"Sample.OwnSource/right", "pass"},
      {"Sample.OwnSource/wrong", "fail wrong-result"},
      {"Sample.Same/short", "fail wrong-result"},
      {"Sample.Same/whole", "pass"},
      {"Sample.Index", "fail wrong-result"},
      {"Sample.UnusedContract", "fail unknown"},
      {"Sample.Maximum/cleared", "pass"},
      {"Sample.Maximum/uncleared", "fail wrong-result"},
      {"Sample.Misuse/no_expectation", "fail unknown"},
      {"Sample.Misuse/no_refusal", "fail shape-edge"},
      {"Sample.Misuse/cuda_answer", "fail backend-dispatch"},
      {"Sample.Misuse/cuda_row_only", "fail backend-dispatch"},
      {"Sample.Misuse/skip_after_failure", "fail wrong-result"},
      {"Sample.Guard/absent_library", "skip missing-dependency"},
      {"Sample.Guard/present_library", "pass"},
      {"Sample.Guard/absent_module", "skip missing-dependency"},
      {"Sample.Guard/present_module", "pass"},
      {"Sample.Guard/absent_mxfp4", "skip arch-unsupported"},
      {"Sample.Guard/present_fp8", "pass"},
      {"Sample.Guard/present_gpus", "pass"},
      {"Sample.Ranks", "pass"},
  };
  for (const char* order : {"GTEST_SHUFFLE=0", "GTEST_SHUFFLE=1"}) {
    std::map<std::string, std::string> verdicts;
    for (const auto& [name, result] :
         run_case_program("sample_cases", "*", {order, "GTEST_RANDOM_SEED=7"}).results)
      verdicts[name] = verdict(result);
    EXPECT_EQ(verdicts, expected);
  }
}

TEST_F(SampleCases, ARuleWidensOneArchAndTheMeasurementShowsIt) {
  const Result result = run("Sample.Copy/drifting_whole", {one_ulp_for("gfx942")});
  EXPECT_EQ(verdict(result), "pass");
  EXPECT_EQ(result.device, "emulator");
  ASSERT_EQ(result.measurements.size(), 1U);
  EXPECT_EQ(result.measurements[0].budget, Tolerance::within_ulp(1));
  EXPECT_EQ(result.measurements[0].max_ulp, 1U);
  EXPECT_EQ(result.measurements[0].own_budget_passes, false);
  EXPECT_EQ(result.measurements[0].location.file, "tests/conformance/testing/fixtures/sample_cases.cpp");
  EXPECT_EQ(verdict(run("Sample.Copy/drifting_whole", {one_ulp_for("gfx950")})), "fail numeric-drift");
}

TEST_F(SampleCases, NoRuleExcusesAFaultOrChangedWeights) {
  EXPECT_EQ(verdict(run("Sample.Copy/drifting_overrun", {one_ulp_for("rocm")})), "fail gpu-fault");
  EXPECT_EQ(run("Sample.Untouched", {one_ulp_for("rocm")}).status, Status::Fail);
}

TEST_F(SampleCases, AFailedResolutionGivesItsReason) {
  EXPECT_EQ(
      run("Sample.Misuse/cuda_answer").message,
      "gfx942 resolves to sdpa (FA3 is CUDA-only, so on ROCm FA resolves to SDPA), but the table says fa");
  EXPECT_EQ(run("Sample.Misuse/cuda_answer").device, "host");
}

TEST_F(SampleCases, ARecordingIsComparedUnlessItIsStale) {
  EXPECT_THAT(run("Sample.Recorded/right").message,
              HasSubstr("has no recording of 'out'; on an NVIDIA GPU, run the program with --record"));
  EXPECT_EQ(verdict(run("Sample.Recorded/right", recorded(0.0625, 0.0625))), "pass");
  const Result differing = run("Sample.Recorded/right", recorded(0.0625, 0.5));
  EXPECT_EQ(differing.status, Status::Fail);
  EXPECT_THAT(differing.message, HasSubstr("'out against CUDA'"));
  const Result stale = run("Sample.Recorded/right", recorded(0.5, 0.0625));
  EXPECT_EQ(stale.status, Status::Error);
  EXPECT_THAT(stale.message, HasSubstr("(a GPU, a toolkit) is stale"));
}

TEST_F(SampleCases, ADamagedRecordingOrSettingIsNoVerdict) {
  const std::vector<std::string> environment = recorded(0.0625, 0.0625);
  project_.write("fixtures/sample_cases.cuda.safetensors", "version https://git-lfs");
  EXPECT_EQ(run("Sample.Recorded/right", environment).status, Status::Error);
  EXPECT_THAT(run("Sample.Copy/right_whole", {"WAVECHECK_ARCH=gfx924"}).message,
              HasSubstr("unknown arch 'gfx924'"));
  EXPECT_EQ(run("Sample.Guard/absent_module", {"WAVECHECK_PYTHON=false"}).status, Status::Error);
}

TEST_F(SampleCases, WithTwoGpusRanksShareThemAndACaseForEightSkips) {
  std::vector<std::string> two = hip_double("gfx942,gfx942");
  two.emplace_back("WAVECHECK_DEVICE=hip");
  EXPECT_EQ(verdict(run("Sample.Guard/present_gpus", two)), "skip device-visibility");
  const Result ranks = run("Sample.Ranks", two);
  EXPECT_EQ(verdict(ranks), "pass");
  EXPECT_EQ(ranks.device, "hip");
}

TEST_F(SampleCases, AMachineWithoutItsGpusDoesNotSkip) {
  const std::string no_runtime = "WAVECHECK_HIP_LIBRARY=" + (project_.path() / "absent.so").string();
  EXPECT_EQ(run("Sample.Guard/present_gpus", {"WAVECHECK_DEVICE=hip", no_runtime}).status, Status::Error);
}

TEST_F(SampleCases, TheEmulatorCannotRecordAndFlagsAreChecked) {
  const fs::path program = binary_dir() / "sample_cases";
  const Outcome record = project_.run({program, "--record"}, {"WAVECHECK_DEVICE=emulator"});
  EXPECT_EQ(record.status, 2);
  EXPECT_THAT(record.err, HasSubstr("--record needs an NVIDIA GPU"));
  EXPECT_THAT(project_.run({program, "--recrod"}).err, HasSubstr("did you mean '--record'"));
  EXPECT_THAT(project_.run({program, "--help"}).out, HasSubstr("--compile=ARCH"));
}

TEST(RecordingFile, KeepsOtherCasesAndDropsThoseThatAreGone) {
  const Workspace work;
  const fs::path path = work.path() / "cases.cuda.safetensors";
  const engine::Recording recording{Tensor(DType::F16, {2}), "digest", "gpu", "toolkit"};
  engine::RecordingFile first(path);
  for (const char* name : {"A.Kept", "A.Redone", "A.Gone"}) first.replace(name, {{"old", recording}});
  first.save({"A.Kept", "A.Redone", "A.Gone"});
  engine::RecordingFile second(path);
  second.replace("A.Redone", {{"new", recording}});
  second.save({"A.Kept", "A.Redone"});
  EXPECT_THAT(tensor_names(read_tensor_file(path).tensors),
              ::testing::ElementsAre("A.Kept:old", "A.Redone:new"));
}

}  // namespace
}  // namespace wavecheck::test
