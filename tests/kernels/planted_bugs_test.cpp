// The suite has teeth: with each of these bugs in the engine, cases fail that pass without it.
#include "support/text.hpp"
#include "tests/harness/case_program.hpp"

namespace wavecheck::test {
namespace {

struct PlantedBug {
  std::string name;
  std::string cases;  // every one must fail
  FailureClass failure_class;
  /// An edit of device code. Without one, the bug is in planted_cases: see CMakeLists.txt.
  std::string file;
  std::string right;
  std::string wrong;
  std::string message;  // part of it, where the class says too little
};

class PlantedBugs : public ::testing::TestWithParam<PlantedBug> {};

CaseRun run_with_bug(const PlantedBug& bug) {
  if (bug.file.empty()) return run_case_program("planted_cases", bug.cases);
  const Workspace project;
  project.copy(source_dir() / "kernels", "kernels");
  const std::string source = project.read(bug.file);
  EXPECT_THAT(source, HasSubstr(bug.right));
  project.write(bug.file, replace_all(source, bug.right, bug.wrong));
  return run_case_program("kernel_cases", bug.cases,
                          {"WAVECHECK_ROOT=" + project.path().string(),
                           "WAVECHECK_CACHE=" + (project.path() / "cache").string()});
}

TEST_P(PlantedBugs, FailsItsCases) {
  SKIP_UNLESS(emulator_built(), "this build has no emulator");
  const PlantedBug& bug = GetParam();
  const CaseRun sound = run_case_program("kernel_cases", bug.cases);
  ASSERT_EQ(sound.outcome.status, 0) << sound.outcome;
  ASSERT_FALSE(sound.results.empty());

  const CaseRun planted = run_with_bug(bug);
  EXPECT_EQ(planted.results.size(), sound.results.size()) << planted.outcome;
  for (const auto& [name, result] : planted.results) {
    EXPECT_EQ(to_string(result.status), "fail") << name << ": " << result.message;
    EXPECT_EQ(result.failure_class, bug.failure_class) << name << ": " << result.message;
    EXPECT_THAT(result.message, HasSubstr(bug.message)) << name;
  }
}

const PlantedBug kPlantedBugs[] = {
    {"HardCodedCausalMask", "Attention.EncoderOnly/*", FailureClass::WrongResult},
    {.name = "NoZeroRopeGuard",
     .cases = "ConcatMhaK.ZeroRope/*absent*",
     .failure_class = FailureClass::Unknown,
     .message = "the case threw: bad optional access"},
    {"UnshuffledWeight", "Fp8Gemm.Rowwise/*m8_n64_k128*:Fp8Gemm.Block/*m7_n256_k256",
     FailureClass::WrongResult},
    {"MissingSpFixture", "Ulysses.Attention/ranks2_*", FailureClass::FixtureState},
    {"UndoubledFnuzScale", "Fp8Gemm.QuantizedActivations/*:Fp8Weight.NormalizeEveryCode/*",
     FailureClass::DtypeFormat, "kernels/fp8/fp8.hip", "2 * load<float>(args.ocp_scales",
     "load<float>(args.ocp_scales"},
    {"NanOnAnEmptyRow", "SparseDecode.Attend/fp8_empty_row:SparseDecode.Attend/fp4_all_invalid_row",
     FailureClass::WrongResult, "kernels/sparse_decode/sparse_decode.hip", "is_empty = sum == 0",
     "is_empty = false"},
    {"PeakPinnedAtZero", "SparseDecode.Attend/fp8_negative_logits*", FailureClass::WrongResult,
     "kernels/common/softmax.cuh", "peak[row] = top", "peak[row] = origin"},
    {"DroppedTail", "ResidualGate.Add2/*hidden250_row_gate", FailureClass::WrongResult,
     "kernels/residual_gate/residual_gate.hip", "chunk < args.chunks;", "chunk < args.chunks / 256 * 256;"},
    {"WaveSize32", "RmsNorm.Random/*hidden512*", FailureClass::WrongResult, "kernels/common/reduce.cuh",
     "lanes_reduce(value, kWaveSize,", "lanes_reduce(value, 32,"},
};

INSTANTIATE_TEST_SUITE_P(Kernels, PlantedBugs, ::testing::ValuesIn(kPlantedBugs),
                         [](const auto& bug) { return bug.param.name; });

TEST(MissingSpFixture, FailsAlikeAfterCasesThatHadTheFixture) {
  SKIP_UNLESS(emulator_built(), "this build has no emulator");
  const std::string name = "Ulysses.Attention/ranks1_plain_causal";
  const Result alone = run_case_program("planted_cases", name).results.at(name);
  const CaseRun later = run_case_program("planted_cases", "Ulysses.AllToAll/*:" + name);
  EXPECT_EQ(later.results.at("Ulysses.AllToAll/ranks1_tokens_first_width5").status, Status::Pass);
  EXPECT_THAT(alone.message, HasSubstr("the sequence parallel group is not initialized"));
  EXPECT_EQ(later.results.at(name).message, alone.message);
}

}  // namespace
}  // namespace wavecheck::test
