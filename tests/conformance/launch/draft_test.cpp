#include "conformance/launch/launch.hpp"
#include "conformance/launch/launch_tensors.hpp"
#include "conformance/tensor/tensor_file.hpp"
#include "tests/conformance/launch/check_command.hpp"

namespace wavecheck::test {
namespace {

TEST_F(CheckCommand, InitTakesTheArgumentsOfACodeObjectFromItsMetadata) {
  take("triton/add_f32");
  const Outcome outcome =
      files_.wavecheck({"check", "--init", "gfx950.hsaco", "--arch", "gfx950", "--out", "draft.yaml"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  const Launch draft = read_launch(files_.path() / "draft.yaml", require_arch("gfx950"));
  EXPECT_EQ(draft.kernel, "add");
  ASSERT_EQ(draft.arguments.size(), 6);
  EXPECT_EQ(draft.arguments[2].pointers.size(), 1);
  EXPECT_EQ(draft.arguments[3].bytes.size(), 4);
}

TEST_F(CheckCommand, InitDescribesAPyTorchExtensionsKernelSoThatItRuns) {
  files_.write("op.cu", R"(#include <torch/extension.h>
namespace ops {
enum class Mode : short { Plain };
struct Params { const __half* x; Mode mode; alignas(16) float scale[2]; };
template <typename T> __global__ void scale(Params params, T* out, int n) {
  if (threadIdx.x < n) out[threadIdx.x] = float(params.x[threadIdx.x]) * params.scale[1];
}
void launch(torch::Tensor x) { scale<float><<<1, 1>>>({}, x.data_ptr<float>(), 1); }
}
)");
  expect_bad_input(files_.wavecheck({"check", "--init", "op.cu"}), "the file has only templates (scale)");
  files_.write("cub.cu", "#include <cub/cub.cuh>\n");
  EXPECT_THAT(files_.wavecheck({"check", "--init", "cub.cu"}).out, HasSubstr("--omit-include HEADER"));
  files_.write("three.cu", "template <class T, int N, bool B, int D = 1>\n__global__ void k(T* out) {}\n");
  expect_bad_input(files_.wavecheck({"check", "--init", "three.cu"}), "--kernel 'k<float, 4, true>'");
  const Outcome outcome = files_.wavecheck({"check", "--init", "op.cu", "--kernel", "ops::scale<float>"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(files_.read("launch.yaml"), HasSubstr("omit_host_code: true\n"));
  EXPECT_THAT(files_.read("launch.yaml"), HasSubstr("  - {i32: 256}  # n\n"));
  expect_bad_input(files_.wavecheck({"check", "--init", "op.cu"}), "the file exists");
  expect_bad_input(check(), "there is no reference yet; run `wavecheck record launch.yaml`");

  const Tensor x =
      load_for_recording(read_launch(files_.path(), require_arch("gfx942"))).inputs.at("params.x");
  write_safetensors(files_.path() / "cuda.safetensors", {{{"out", x.cast(DType::F32)}}});
  const Outcome checked = check();
  EXPECT_EQ(checked.status, 0) << checked;
}

}  // namespace
}  // namespace wavecheck::test
