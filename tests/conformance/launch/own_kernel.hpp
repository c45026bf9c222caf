#pragma once

#include <functional>
#include <string>

#include "conformance/launch/launch_runner.hpp"
#include "conformance/tensor/tensor_file.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {

inline LaunchResult check_on_emulator(const fs::path& launch, std::string_view arch) {
  return LaunchRunner({DeviceKind::Emulator, &require_arch(arch)}).check(launch);
}

/// One workgroup of 256 threads, from the f32 tensor `x` of 1, 2, 3... over 7 to `out`.
class OwnKernel : public testing::Test {
 protected:
  void SetUp() override { SKIP_UNLESS(emulator_built(), "this build has no emulator"); }

  static float x(int i) { return static_cast<float>((i + 1) / 7.0); }

  void write(const std::string& body, const std::function<float(int)>& expected) const {
    files_.write("k.hip",
                 "extern \"C\" __global__ void k(const float* x, float* out) { const int i = threadIdx.x;\n" +
                     body + "}");
    Tensor input(DType::F32, {256});
    Tensor output(DType::F32, {256});
    for (int i = 0; i < 256; ++i) {
      input.set_value(i, x(i));
      output.set_value(i, expected(i));
    }
    write_safetensors(files_.path() / "in.safetensors", {.tensors = {{"x", input}}});
    write_safetensors(files_.path() / "out.safetensors", {.tensors = {{"out", output}}});
  }

  LaunchResult check(const std::string& code = "source: k.hip") const {
    return check_on_emulator(files_.write("launch.yaml", code + R"(
version: 1
kernel: k
grid: [1]
block: [256]
args: [{tensor: x}, {tensor: out}]
inputs: in.safetensors
reference: out.safetensors
compare: {out: exact}
)"),
                             "gfx942");
  }

  void expect_only(std::string_view id) const {
    EXPECT_THAT(check().findings, testing::ElementsAre(testing::Field(&Finding::id, id)));
  }

  Workspace files_;
};

}  // namespace wavecheck::test
