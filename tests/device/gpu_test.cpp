// The HIP and CUDA back ends, through the program, against doubles of their runtimes.
#include <fmt/core.h>

#include "conformance/tensor/fill.hpp"
#include "conformance/tensor/tensor_file.hpp"
#include "device/compiler/compiler.hpp"
#include "device/gpu/fault.hpp"
#include "device/gpu/no_gpu.hpp"
#include "support/json.hpp"
#include "tests/harness/fake_gpus.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

using testing::ElementsAre;

class GpuBackEnd : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_UNLESS(emulator_built(), "this build has no emulator");
    files_.write(
        "gfx950.hsaco",
        compile_kernels({source_dir() / "tests/device/fixtures/faults.hip"}, require_arch("gfx950")).bytes);
    write_safetensors(files_.path() / "ramp.safetensors", {{{"out", ramp_tensor(DType::F32, {256}, 0, 1)}}});
  }

  std::string launch(const std::string& kernel, const std::string& reference = "ramp",
                     const std::string& more = "") const {
    files_.write(
        kernel + ".yaml",
        fmt::format(
            "version: 1\nkernel: {}\ncode: gfx950.hsaco\ngrid: [1]\nblock: [256]\nargs: [{{tensor: out}}]\n"
            "tensors: {{out: {{dtype: f32, shape: [256]}}}}\nreference: {}.safetensors\ncompare: {{out: "
            "exact}}\n{}",
            kernel, reference, more));
    return kernel + ".yaml";
  }

  Outcome on_hip(const std::vector<std::string>& arguments, const std::string& gpus = "gfx950",
                 int rocm = 6) const {
    return files_.wavecheck(arguments, hip_double(gpus, rocm));
  }

  Outcome on_cuda(const std::vector<std::string>& arguments) const {
    return files_.wavecheck(arguments,
                            {"WAVECHECK_CUDA_LIBRARY=" + (binary_dir() / "libcuda_double.so").string()});
  }

  /// For each launch its first finding, else its status.
  static std::vector<std::string> outcomes(const Outcome& outcome) {
    std::vector<std::string> words;
    const Json printed = outcome.json();
    for (const Json& result : printed.at("results"))
      words.push_back(result["findings"].empty() ? result["status"] : result["findings"][0]["id"]);
    return words;
  }

  Workspace files_;
};

TEST_F(GpuBackEnd, AutoPicksTheGpuPresentOnOldAndNewRocm) {
  for (const int rocm : {5, 6}) {
    const Outcome outcome = on_hip({"check", launch("sound")}, "gfx950", rocm);
    EXPECT_EQ(outcome.out, "pass  sound.yaml on Double 0 (gfx950)\n") << outcome;
  }
}

TEST_F(GpuBackEnd, TheArchAndTheIndexChooseAmongSeveralGpus) {
  const Outcome outcome =
      on_hip({"check", launch("sound"), "--arch", "MI355X", "--gpu", "1"}, "gfx950,gfx942,gfx950");
  EXPECT_EQ(outcome.out, "pass  sound.yaml on Double 2 (gfx950)\n") << outcome;
}

TEST_F(GpuBackEnd, OnlyAutoFallsBackToTheEmulator) {
  EXPECT_EQ(on_hip({"check", launch("sound"), "--arch", "gfx950"}, "gfx942").out,
            "pass  sound.yaml on emulated gfx950\n");
  const Outcome outcome = on_hip({"check", launch("sound"), "--arch", "gfx950", "--device", "hip"}, "gfx942");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err,
              HasSubstr("there is no gfx950; the GPUs here are: Double 0 (gfx942:sramecc+:xnack-)"));
}

TEST_F(GpuBackEnd, FaultsAndHangsEndOnlyTheirOwnLaunch) {
  const std::vector<std::string> command = {"check",         "--json",        launch("wild"),
                                            launch("sound"), launch("traps"), launch("overruns"),
                                            launch("sound")};
  for (const Outcome& outcome : {on_hip(command), on_cuda(command)}) {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcomes(outcome), ElementsAre("out-of-bounds", "pass", "trap", "out-of-bounds", "pass"))
        << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("wrote 4 bytes past the end of 'out', at offsets 1028 to 1031"));
  }
  EXPECT_THAT(outcomes(on_hip({"check", "--json", "--timeout", "2", launch("spins"), launch("sound")})),
              ElementsAre("hang", "pass"));
}

TEST_F(GpuBackEnd, AnErrorThatStaysInTheRuntimeSpoilsOnlyItsOwnLaunch) {
  fs::create_directories(files_.path() / "rocm/lib");
  // Found by its soname alone, as in a ROCm without the development files.
  files_.copy(binary_dir() / "libhip6_double.so", "rocm/lib/libamdhip64.so.7");
  const Outcome outcome =
      files_.wavecheck({"check", "--json", "--device", "hip", launch("traps"), launch("sound")},
                       {"ROCM_PATH=rocm", "DOUBLE_GPUS=gfx950", "DOUBLE_UNNAMED_FAULTS=1"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcomes(outcome), ElementsAre("error", "pass")) << outcome;
}

TEST_F(GpuBackEnd, CudaOptsInToLargeSharedMemory) {
  const Outcome outcome = on_cuda({"check", launch("staged", "ramp", "shared_bytes: 98304\n")});
  EXPECT_EQ(outcome.out, "pass  staged.yaml on CUDA double (sm_90)\n") << outcome;
}

TEST_F(GpuBackEnd, ARecordingSaysWhatMadeItAndChecksOnTheEmulator) {
  const Outcome recorded = on_cuda({"record", launch("sound", "new")});
  ASSERT_EQ(recorded.status, 0) << recorded;
  auto metadata = read_tensor_file(files_.path() / "new.safetensors").metadata;
  EXPECT_EQ(metadata["device"], "CUDA double");
  EXPECT_THAT(metadata["recorded_by"], testing::StartsWith("wavecheck record"));
  EXPECT_EQ(files_.wavecheck({"check", "sound.yaml", "--arch", "gfx950", "--device", "emulator"}).status, 0);
  EXPECT_EQ(on_cuda({"record", "sound.yaml"}).status, 0) << "our own recording needs no --force";
}

TEST_F(GpuBackEnd, RecordRefusesUnwrittenAndVaryingOutputs) {
  const Outcome outcome = on_cuda({"record", "--json", launch("skips", "new"), launch("adds", "new"),
                                   launch("keeps_larger", "new"), launch("overruns", "new")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcomes(outcome),
              ElementsAre("unwritten-output", "varying-output", "varying-output", "out-of-bounds"))
      << outcome;
  EXPECT_FALSE(fs::exists(files_.path() / "new.safetensors"));
}

TEST_F(GpuBackEnd, RecordReplacesAForeignReferenceOnlyByForce) {
  const std::string before = files_.read("ramp.safetensors");
  const Outcome outcome = on_cuda({"record", launch("sound")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("pass --force"));
  EXPECT_EQ(files_.read("ramp.safetensors"), before);
  EXPECT_EQ(on_cuda({"record", "sound.yaml", "--force"}).status, 0);
  EXPECT_NE(files_.read("ramp.safetensors"), before);
}

TEST_F(GpuBackEnd, WithoutAGpuTheSystemsOwnRuntimeGivesTheReason) {
  SKIP_UNLESS(!gpu_driver_present(Vendor::Amd), "this machine has an AMD GPU");
  const Outcome outcome = files_.wavecheck({"check", launch("sound"), "--device", "hip"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("there is no /dev/kfd"));
  EXPECT_THAT(outcome.err, HasSubstr("hipErrorNoDevice"));
  EXPECT_THAT(files_.wavecheck({"check", "sound.yaml", "--device", "hip"}, {"HIP_VISIBLE_DEVICES="}).err,
              HasSubstr("HIP_VISIBLE_DEVICES='' may hide every GPU"));
  EXPECT_THAT(
      files_.wavecheck({"check", "sound.yaml", "--device", "hip"}, {"WAVECHECK_HIP_LIBRARY=absent.so"}).err,
      HasSubstr("no library"));
}

TEST_F(GpuBackEnd, DoctorListsWhatIsThereAndTheFixForWhatIsNot) {
  std::vector<std::string> environment = hip_double("gfx942,gfx906");
  environment.emplace_back("WAVECHECK_NVCC=/absent/nvcc");
  const Outcome outcome = files_.wavecheck({"doctor"}, environment);
  EXPECT_EQ(outcome.status, 0);
  for (const char* line :
       {"ok +emulator +gfx942, gfx950", "ok +AMD runtime +HIP 6.3", "ok +AMD GPU 0 +Double 0",
        "missing +AMD GPU 1 .* is not an arch", "ok +AMD compiler .* compiles for gfx942",
        "missing +NVIDIA compiler .*WAVECHECK_NVCC"}) {
    EXPECT_THAT(outcome.out, testing::ContainsRegex(line));
  }
}

TEST(GpuFault, TheMachinesTroublesAreNotTheKernels) {
  const auto blamed = [](const std::string& words) {
    return kernel_fault_behind_abort(words).value_or(Finding{}).id;
  };
  EXPECT_EQ(blamed("HW Exception by GPU node-2 (Agent handle: 0x5) reason :GPU Hang"), "hang");
  EXPECT_EQ(blamed("HW Exception by GPU node-2 (Agent handle: 0x5) reason :ECC"), "");
  EXPECT_EQ(blamed("Queue 0x7 Aborting with error : HSA_STATUS_ERROR_OUT_OF_RESOURCES: The runtime failed"),
            "");
  EXPECT_EQ(blamed("Queue 0x7 aborting with error : HSA_STATUS_ERROR_EXCEPTION: An HSAIL operation"), "trap");
  EXPECT_FALSE(kernel_fault(214, "an uncorrectable ECC error"));
  EXPECT_TRUE(kernel_fault(721, "a leak of tensor memory"));
}

TEST(MissingGpu, AContainerWithoutRenderNodesIsToldWhatToPass) {
  const Workspace dev;
  dev.write("kfd", "");
  EXPECT_THAT(explain_missing_gpu(Vendor::Amd, dev.path()),
              HasSubstr("start the container with --device /dev/dri"));
}

}  // namespace
}  // namespace wavecheck::test
