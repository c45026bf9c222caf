#include "conformance/tensor/tensor_file.hpp"
#include "support/json.hpp"
#include "tests/conformance/launch/check_command.hpp"
#include "tests/conformance/launch/own_kernel.hpp"

namespace wavecheck::test {
namespace {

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

TEST_F(CheckCommand, CompilerKeysBesidePrebuiltCodeAreNotIgnoredSilently) {
  take("triton/add_f32");
  for (const std::string key : {"defines", "flags", "include"})
    expect_bad_input(check_edited("grid:", key + ": [A]\ngrid:"),
                     "launch.yaml:3: `defines`, `flags` and `include` cannot");
  files_.write("launch.yaml", files_.read("launch.yaml") + "source: k.hip\ndefines: [A]\n");
  const Outcome fine = check();
  EXPECT_EQ(fine.status, 0) << fine;
  EXPECT_THAT(fine.out, Not(HasSubstr("warning")));
  EXPECT_THAT(check_edited("code: gfx942.hsaco", "code: gfx942.hsaco\n    defines: [B]").out,
              HasSubstr("cannot change a prebuilt `code` object [launch-warning]"));
}

TEST_F(CheckCommand, WarnsOfAToleranceThatWouldAcceptZeros) {
  take("triton/add_f32");
  const Outcome wide = check_edited("{out: exact}", "{out: {rtol: 0, atol: 1000}}");
  EXPECT_EQ(wide.status, 0);
  EXPECT_THAT(wide.out, HasSubstr("warning: 'out' would pass as all zeros, so it checks little [vacuous]"));
  EXPECT_THAT(check_edited("{out: exact}", "{out: {rtol: 0, atol: 0.01}}").out, Not(HasSubstr("vacuous")));
}

TEST_F(CheckCommand, DriftInOneOutputDoesNotGiveItsClassToAWrongOne) {
  files_.write("k.hip", "extern \"C\" __global__ void k(float* a, float* b) { *a = 1.0000001f; *b = 5; }");
  files_.write("launch.yaml",
               "{version: 1, source: k.hip, kernel: k, grid: 1, block: 1, args: [{tensor: a}, {tensor: b}], "
               "reference: r, compare: {a: exact, b: exact}}");
  const auto result_for = [&](double b) {
    write_safetensors(files_.path() / "r", {{{"a", Tensor::from_values(DType::F32, {1}, {1})},
                                             {"b", Tensor::from_values(DType::F32, {1}, {b})}}});
    return check_on_emulator(files_.path(), "gfx942");
  };
  EXPECT_EQ(result_for(5).failure_class(), FailureClass::NumericDrift);
  const LaunchResult both = result_for(77);
  EXPECT_EQ(class_of(both.findings.at(0)), FailureClass::NumericDrift);
  EXPECT_EQ(both.failure_class(), FailureClass::WrongResult);
}

TEST_F(OwnKernel, AMaximumOrMinimumDoesNotHideAReadOfTheOutput) {
  for (const char* body : {"out[i] = fmaxf(out[i], x[i]);", "out[i] = fminf(out[i], x[i]);"}) {
    write(body, x);
    expect_only("uninitialized-read");
  }
  write("out[i ^ 1] = x[i ^ 1]; __syncthreads(); out[i] = fmaxf(((volatile float*)out)[i], 0);", x);
  EXPECT_EQ(check().status, Status::Pass);
}

TEST_F(OwnKernel, AMinimumDoesNotHideAReadOfUnwrittenLds) {
  write(
      "__shared__ float s[256]; if (i < 200) s[i] = -x[i]; __syncthreads(); out[i] = fminf(s[255 - i], -99);",
      [](int) { return -99.0F; });
  expect_only("uninitialized-read");
}

TEST_F(OwnKernel, AnEndlessLoopThatKeepsStoringIsAHang) {
  const std::string loop = "for (int n = 0; n < 9000; n = (n + 1) & mask) ((volatile float*)out)[i] = n;";
  write("const int mask = 7 * (x[0] > 0);" + loop, x);
  expect_only("hang");
  write("const int mask = -(x[0] > 0);" + loop, [](int) { return 8999.0F; });
  EXPECT_EQ(check().status, Status::Pass);
}

TEST_F(OwnKernel, ACompileErrorLeadsWithTheError) {
  write("out[i] = missing;", x);
  EXPECT_THAT(check().findings.at(0).message,
              testing::StartsWith("the kernel does not compile: use of undeclared identifier 'missing'\n"));
}

TEST(PolicyTolerance, ExcusesRoundingButNoUnwrittenOutput) {
  SKIP_UNLESS(emulator_built(), "this build has no emulator");
  LaunchRunner runner({DeviceKind::Emulator, &require_arch("gfx942")});
  const LaunchResult excused =
      runner.check(source_dir() / "examples/launches/hip/residual_gate", Tolerance::close(0, 0.01));
  EXPECT_EQ(excused.status, Status::Pass);
  EXPECT_EQ(excused.measurements.at(0).own_budget_passes, false);
  const LaunchResult unwritten =
      runner.check(source_dir() / "tests/conformance/launch/fixtures/causes/unwritten_poison_value.yaml",
                   Tolerance::within_ulp(255));
  EXPECT_EQ(unwritten.findings.at(0).id, "unwritten-output");
}

}  // namespace
}  // namespace wavecheck::test
