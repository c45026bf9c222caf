#include "conformance/launch/launch.hpp"

#include <fmt/format.h>

#include "conformance/launch/launch_tensors.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

using testing::ElementsAre;

Argument argument_from(const std::string& text) { return read_argument(YamlNode::parse(text, "a.yaml")); }
std::string hex_of(const std::string& text) {
  return fmt::format("{:02x}", fmt::join(argument_from(text).bytes, ""));
}

TEST(Argument, ValuesHaveTheirExactBits) {
  EXPECT_EQ(hex_of("{i16: -2}"), "feff");
  EXPECT_EQ(hex_of("{u64: 18446744073709551615}"), "ffffffffffffffff");
  EXPECT_EQ(hex_of("{i64: 9007199254740993}"), "0100000000002000");
  EXPECT_EQ(hex_of("{bf16: 1}"), "803f");
  EXPECT_EQ(hex_of("{f32: -.inf}"), "000080ff");
  EXPECT_EQ(hex_of("{bool: true}"), "01");
}

TEST(Argument, StructsArePaddedAsInC) {
  EXPECT_EQ(hex_of("{struct: [{u8: 1}, {i32: 2}, {struct: [{u8: 3}, {u16: 4}]}, {u8: 5}]}"),
            "01000000"
            "02000000"
            "03000400"
            "05000000");
  EXPECT_EQ(argument_from("{struct: [{f32: 1}], align: 16}").bytes.size(), 16);
  EXPECT_EQ(argument_from("{struct: [{i32: 1}, {struct: [{u8: 0}, {tensor: x}]}]}").pointers.at(0).at, 16);
}

TEST(Argument, AValueThatDoesNotFitIsRefused) {
  for (const char* text : {"{i32: 2147483648}", "{u8: -1}", "{i32: 1.5}", "{f16: 70000}", "{pointer: 4096}",
                           "{i32: 1, f32: 2}", "{int: 1}", "7"}) {
    EXPECT_THAT(input_error_of([&] { argument_from(text); }), testing::StartsWith("a.yaml:1: ")) << text;
  }
}

TEST(TensorDeclaration, FillsAreAsWrittenAndSeededByName) {
  const auto values = [](const std::string& fill, const std::string& name = "x") {
    return read_tensor_declaration(name,
                                   YamlNode::parse("{dtype: f32, shape: [2, 2], fill: " + fill + "}", ""))
        .fill()
        .values();
  };
  EXPECT_THAT(values("{ramp: [1, 2]}"), ElementsAre(1, 3, 5, 7));
  EXPECT_THAT(values("{values: [4, 5]}"), ElementsAre(4, 5, 4, 5));
  EXPECT_THAT(values("{uniform: [8, 9]}"), testing::Each(testing::DoubleNear(8.5, 0.5)));
  EXPECT_EQ(values("normal"), values("normal, seed: 0"));
  EXPECT_NE(values("normal"), values("normal, seed: 1"));
  EXPECT_NE(values("normal"), values("normal", "y"));
}

TEST(LaunchFile, TheNarrowestTargetWinsAndFlagsAddUp) {
  const Workspace files;
  const fs::path file = files.write("launch.yaml", R"(version: 1
kernel: k
source: k.cu
grid: 4
block: [32]
defines: {N: 4, FAST: }
targets:
  MI300X: {block: [128], flags: -O1}
  rocm: {block: [64], include: [rocm]}
  gfx950: {code: k.hsaco}
reference: r
compare: {out: exact}
)");
  const Launch mi300 = read_launch(file, require_arch("gfx942"));
  EXPECT_EQ(mi300.block->x, 128);
  EXPECT_THAT(mi300.flags, ElementsAre("-DN=4", "-DFAST", "-Irocm", "-O1"));
  const Launch mi355 = read_launch(files.path(), require_arch("gfx950"));
  EXPECT_EQ(std::tuple(mi355.block->x, mi355.source, mi355.code),
            std::tuple(64, fs::path(), files.path() / "k.hsaco"));
  EXPECT_EQ(read_launch(file, require_arch("H100")).block->x, 32);
}

class CheckCommand : public testing::Test {
 protected:
  void SetUp() override { SKIP_UNLESS(emulator_built(), "this build has no emulator"); }

  void take(const std::string& sample) const {
    files_.copy(source_dir() / "examples/launches" / sample, ".");
  }

  Outcome check(std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"check", "launch.yaml", "--device", "emulator"});
    return files_.wavecheck(more);
  }

  Outcome check_edited(std::string_view from, std::string_view to) const {
    const std::string original = files_.read("launch.yaml");
    EXPECT_THAT(original, HasSubstr(from));
    files_.write("launch.yaml", replace_all(original, from, to));
    Outcome outcome = check();
    files_.write("launch.yaml", original);
    return outcome;
  }

  static void expect_bad_input(const Outcome& outcome, std::string_view message) {
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }

  Workspace files_;
};

TEST_F(CheckCommand, EachMistakeInALaunchFileGetsItsLineAndCause) {
  take("triton/add_f32");
  expect_bad_input(check_edited("grid:", "gird:"), "launch.yaml:3: unknown key 'gird'; did you mean 'grid'?");
  expect_bad_input(check_edited("  gfx950:", "  gfx955:"), "launch.yaml:9: unknown arch 'gfx955'");
  expect_bad_input(check_edited("code: gfx950", "cdoe: gfx950"), "launch.yaml:10: unknown key 'cdoe'");
  expect_bad_input(check_edited("- {i32: 5003}\n", ""),
                   "launch.yaml:14: kernel 'add' takes 6 arguments, but the launch gives 5");
  expect_bad_input(check_edited("i32: 5003", "i64: 5003"),
                   "argument 4 of kernel 'add' is a value of 4 bytes, but the launch gives 8 bytes");
  expect_bad_input(check_edited("kernel: add", "kernel: adds"),
                   "launch.yaml:2: there is no kernel 'adds'; did you mean 'add'?");
  expect_bad_input(check_edited("tensor: y", "tensor: z"), "launch.yaml:15: there is no tensor 'z'");
  expect_bad_input(check_edited("tensor: y", "tensor: y, offset: 99999"), "the offset 99999 lies beyond");
  expect_bad_input(check_edited("{out: exact}", "{out: exact, x: exact}"),
                   "'x' is compared, but the reference has no such tensor");
  expect_bad_input(check_edited("{out: exact}", "{}"), "the launch compares nothing");
  expect_bad_input(check_edited("grid: [5]", "grid: [0]"), "launch.yaml:3: ");
  expect_bad_input(check_edited("gfx942.hsaco", "gfx950.hsaco"),
                   "gfx950.hsaco: the code object is for gfx950, not gfx942");
  expect_bad_input(check({"--arch", "gfx999"}), "unknown arch 'gfx999'");
}

TEST_F(CheckCommand, AReferenceTensorThatIsNotComparedIsRefused) {
  take("triton/add_f32");
  TensorFile reference = read_tensor_file(files_.path() / "cuda.safetensors");
  reference.tensors["extra"] = Tensor(DType::F32, {1});
  write_safetensors(files_.path() / "cuda.safetensors", reference);
  expect_bad_input(check(), "the reference has a tensor 'extra', but `compare` has no entry for it");
}

TEST_F(CheckCommand, TruncatedFilesAreNamed) {
  take("triton/add_f32");
  for (const std::string name : {"gfx942.hsaco", "inputs.safetensors", "cuda.safetensors"}) {
    const std::string whole = files_.read(name);
    files_.write(name, whole.substr(0, whole.size() / 2));
    const Outcome outcome = check();
    expect_bad_input(outcome, name + ": ");
    EXPECT_THAT(outcome.err, HasSubstr("truncated"));
    files_.write(name, whole);
  }
}

TEST_F(CheckCommand, OneBadFileLeavesTheOthersJudged) {
  take("triton/add_f32");
  const Outcome outcome = check({"absent.yaml", "--json"});
  EXPECT_EQ(outcome.status, 2);
  const Json results = outcome.json()["results"];
  EXPECT_EQ(results[0]["status"], "pass");
  EXPECT_EQ(results[0]["device"], "emulator");
  EXPECT_EQ(results[1]["status"], "error");
}

TEST_F(CheckCommand, AnArchWithoutCodeCannotBeJudgedAndOneThatDidNotCompileFails) {
  take("triton/add_f32");
  EXPECT_EQ(check_edited("  gfx942:", "  gfx90a:").status, 3);
  const Outcome outcome = check_edited("code: gfx942.hsaco", "compile_error: no such type");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("no such type [compile-error]"));
}

TEST_F(CheckCommand, ASecondCheckCompilesNothingAndAStaleRecordingIsRefused) {
  take("cuda/rope");
  EXPECT_EQ(check({"--json"}).json()["results"][0]["compiled"], true);
  const Outcome second = check({"--json"});
  EXPECT_EQ(second.json()["results"][0]["compiled"], false);
  EXPECT_EQ(second.err, "");
  expect_bad_input(check_edited("f32: 10000", "f32: 500000"),
                   "the reference is stale: the arguments changed");
  expect_bad_input(check_edited("fill: normal", "fill: normal, seed: 2"),
                   "the reference is stale: the inputs changed");
}

TEST_F(CheckCommand, AWorkgroupBeyondTheKernelsLimitsIsAResourceLimit) {
  take("triton/add_f32");
  for (const Outcome& outcome : {check_edited("block: [256]", "block: [512]"),
                                 check_edited("shared_bytes: 0", "shared_bytes: 65537")}) {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr("[resource-limit]"));
  }
}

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
