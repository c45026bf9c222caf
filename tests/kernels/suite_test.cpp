#include "conformance/compare/compare.hpp"
#include "conformance/engine/stream.hpp"
#include "conformance/tensor/fill.hpp"
#include "device/emulator_module.hpp"
#include "kernels/residual_gate/residual_gate.hpp"
#include "model/result_folder.hpp"
#include "support/environment.hpp"
#include "tests/harness/case_program.hpp"

namespace wavecheck::test {
namespace {

class KernelSuite : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { SKIP_UNLESS(emulator_built(), "this build has no emulator"); }
};

TEST_P(KernelSuite, PassesUnderItsPolicyWhichTheAuditAccepts) {
  const Workspace project;
  project.copy(source_dir() / "wavecheck.yaml", "wavecheck.yaml");
  for (const fs::path& skiplist : expand_glob(source_dir(), "skiplists/*.yaml"))
    project.copy(source_dir() / skiplist, skiplist);
  fs::create_directory_symlink(binary_dir(), project.path() / "build");
  const Outcome run = project.wavecheck(
      {"run", "--suite", "kernels", "--arch", GetParam(), "--device", "emulator", "--out", "results"},
      {"WAVECHECK_ROOT=" + source_dir().string()});
  ASSERT_EQ(run.status, 0) << run;

  std::size_t emulated = 0;
  std::size_t measured = 0;
  for (const RunRecord& record : read_result_folders({project.path() / "results"})) {
    for (const Result& result : record.results) {
      EXPECT_EQ(result.status, Status::Pass) << result.id;
      for (const Measurement& measurement : result.measurements) {
        EXPECT_EQ(measurement.zeros_pass, false) << result.id << " checks too little";
        EXPECT_EQ(measurement.doubled_pass, false) << result.id << " checks too little";
      }
      measured += result.measurements.empty() ? 0 : 1;
      emulated += result.device == "emulator" ? 1 : 0;
    }
  }
  EXPECT_GE(emulated, 300U);
  EXPECT_GE(measured, 300U);
  const Outcome audit = project.wavecheck({"audit", "--strict", "--history", "results"});
  EXPECT_EQ(audit.status, 0) << audit;
}

TEST_P(KernelSuite, OnlyThePlainScalarF16ResidualGateNeedsItsRule) {
  const CaseRun run = run_case_program("kernel_cases", "ResidualGate.*Add2/*_ties",
                                       {"WAVECHECK_ARCH=" + GetParam(), "WAVECHECK_SKIPLISTS="});
  ASSERT_EQ(run.results.size(), 8U) << run.outcome;
  for (const auto& [name, result] : run.results) {
    const bool drifts = name == "ResidualGate.PlainAdd2/f16_hidden250_ties";
    EXPECT_EQ(result.status, drifts ? Status::Fail : Status::Pass) << name;
    EXPECT_EQ(result.failure_class, drifts ? std::optional(FailureClass::NumericDrift) : std::nullopt)
        << name;
    EXPECT_FALSE(result.measurements.empty()) << name;
    for (const Measurement& measurement : result.measurements)
      EXPECT_EQ(measurement.max_ulp, drifts ? 1U : 0U) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Emulated, KernelSuite, ::testing::Values("gfx942", "gfx950"),
                         [](const auto& arch) { return arch.param; });

/// Sets a variable of this process for as long as it lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name), before_(environment_variable(name)) {
    setenv(name, value, 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() {
    if (before_) {
      setenv(name_, before_->c_str(), 1);
    } else {
      unsetenv(name_);
    }
  }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

// Only about four normal values in a million round differently, so it takes millions to meet some. 17000 x
// 250 is the size in SGLang's test: rows of 250 take the scalar path, and the same data in rows of 2000 the
// vector path.
TEST(PlainResidualGate, DriftsOnNormalDataInTheScalarPathAlone) {
  SKIP_UNLESS(emulator_built(), "this build has no emulator");
  const ScopedVariable root("WAVECHECK_ROOT", source_dir().c_str());
  engine::Stream stream(open_emulator(require_arch("gfx942"), {.sanitize = false}));
  Random random(0);
  std::vector<engine::DeviceTensor> in;
  for (const char* name : {"residual", "a", "b", "gate"})
    in.push_back(stream.upload(normal_tensor(DType::F16, {17000, 250}, random), name));
  const auto run = [&](auto launcher, const Shape& shape) {
    const engine::DeviceTensor out = stream.upload(Tensor(DType::F16, shape), "out");
    launcher(out, in[0].view(shape), in[1].view(shape), in[2].view(shape), in[3].view(shape));
    return out.view(in[0].shape()).to_host();
  };
  const Tensor exact = run(engine::residual_gate_add2, {17000, 250});
  EXPECT_EQ(
      compare(run(engine::plain_residual_gate_add2, {2125, 2000}), exact, Tolerance::exact()).mismatches, 0U);
  const Comparison scalar =
      compare(run(engine::plain_residual_gate_add2, {17000, 250}), exact, Tolerance::exact());
  EXPECT_EQ(scalar.mismatches, 16U);
  EXPECT_EQ(scalar.extent.max_ulp, 1U);
}

TEST(Recordings, TakeLessThanTenMegabytes) {
  std::uintmax_t bytes = 0;
  for (const fs::path& file : expand_glob(source_dir(), "kernels/*/*.safetensors"))
    bytes += fs::file_size(source_dir() / file);
  EXPECT_GT(bytes, 0U);
  EXPECT_LT(bytes, 10'000'000U);
}

TEST(Recordings, AgreeWithPyTorch) {
  const auto python = peer_program("python");
  SKIP_UNLESS(python && emulator_built(), "needs PyTorch (scripts/test --peers) and the emulator");
  const Workspace work;
  const Outcome dump = work.run({binary_dir() / "kernel_cases", "--dump=dumps", "--gtest_brief=1"},
                                {"WAVECHECK_ROOT=" + source_dir().string()});
  ASSERT_EQ(dump.status, 0) << dump;
  const Outcome check =
      work.run({*python, "-B", source_dir() / "tests/kernels/check_with_pytorch.py", "dumps"});
  EXPECT_EQ(check.status, 0) << check;
}

}  // namespace
}  // namespace wavecheck::test
