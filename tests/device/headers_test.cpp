#include <cmath>

#include "conformance/compare/compare.hpp"
#include "conformance/launch/execution.hpp"
#include "conformance/tensor/fill.hpp"
#include "device/compiler/toolchain.hpp"
#include "device/emulator_module.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

class KernelHeaders : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override { SKIP_UNLESS(emulator_built(), "this build has no emulator"); }

  static const Arch& arch() { return require_arch(GetParam()); }

  /// One thread for each element of `x`.
  static Execution run(const std::string& kernel, const Tensor& x, const Tensor& out) {
    Launch launch{
        .file = source_dir() / "tests/device/fixtures/headers.cu", .arch = &arch(), .kernel = kernel};
    launch.source = launch.file;
    launch.grid = {static_cast<std::uint32_t>(x.size() / 64)};
    launch.block = {64};
    for (const char* text : {"{tensor: x}", "{tensor: out}"})
      launch.arguments.push_back(read_argument(YamlNode::parse(text, "")));
    return execute(*open_emulator(arch()), launch, kernel_code(launch), {{"x", x}, {"out", out}});
  }

  static void expect_converts(const std::string& kernel, const Tensor& x, const Tensor& expected) {
    const Tensor actual = run(kernel, x, Tensor(expected.dtype(), x.shape())).tensors.at("out");
    for (std::size_t i = 0; i < x.size(); ++i) {
      const bool both_nan = std::isnan(actual.value(i)) && std::isnan(expected.value(i));
      ASSERT_TRUE(both_nan || actual.bits(i) == expected.bits(i))
          << kernel << " of " << describe_element(x, i) << " gave " << describe_element(actual, i);
    }
  }

  static Tensor every_code(DType dtype) {
    Tensor codes(dtype, {std::uint64_t{1} << info(dtype).bits});
    for (std::size_t i = 0; i < codes.size(); ++i) codes.set_bits(i, i);
    return codes;
  }
};

/// The bits of an f32 that lies halfway between two bf16 values.
std::uint64_t bf16_tie(Random& random) { return (random.bits() & 0xffff0000) | 0x8000; }

TEST_P(KernelHeaders, Bf16RoundsToNearestEvenAndKeepsNans) {
  Tensor singles(DType::F32, {4096});
  Random random(1);
  for (std::size_t i = 0; i < singles.size(); ++i) singles.set_bits(i, bf16_tie(random) + i % 3 - 1);
  singles.set_bits(0, 0x7f800001);
  expect_converts("to_bf16", singles, singles.cast(DType::BF16));
}

TEST_P(KernelHeaders, Bf16RoundsADoubleOnce) {
  SKIP_UNLESS(find_toolchain(Vendor::Amd).kind != Toolchain::Kind::Rocm,
              "ROCm 6.3's own header rounds some doubles twice");
  Tensor doubles(DType::F64, {4096});
  Random random(1);
  for (std::size_t i = 0; i < doubles.size(); ++i)
    doubles.set_value(i,
                      decode(DType::F32, bf16_tie(random)) * (1 + 0x1p-40 * (static_cast<int>(i % 3) - 1)));
  expect_converts("double_to_bf16", doubles, doubles.cast(DType::BF16));
}

TEST_P(KernelHeaders, Fp8IsTheHardwaresFlavourAndSaturatesFiniteValues) {
  const bool fnuz = arch().fp8 == Fp8Flavour::Fnuz;
  const DType e4m3 = fnuz ? DType::E4M3Fnuz : DType::E4M3;
  const Tensor halves = every_code(DType::F16);
  for (const auto& [kernel, dtype] :
       {std::pair("to_e4m3", e4m3), std::pair("to_e5m2", fnuz ? DType::E5M2Fnuz : DType::E5M2)}) {
    Tensor expected = halves.cast(dtype);
    for (std::size_t i = 0; i < halves.size(); ++i) {
      if (std::isfinite(halves.value(i)))
        expected.set_bits(i, encode_float(*info(dtype).format, halves.value(i), Overflow::Saturate));
    }
    expect_converts(kernel, halves, expected);
  }
  expect_converts("from_e4m3", every_code(e4m3), every_code(e4m3).cast(DType::F32));
}

TEST_P(KernelHeaders, SyncFunctionsSpanAWaveOf64) {
  const Tensor out =
      run("across_lanes", ramp_tensor(DType::I32, {64}, 0, 1), Tensor(DType::I64, {6, 64})).tensors.at("out");
  for (std::uint64_t lane = 0; lane < 64; ++lane) {
    const std::uint64_t expected[] = {
        0, lane / 32 * 32 + 1, lane ^ 32, 0xfULL << 60, 3ULL << (lane / 2 * 2), lane < 32 ? 1U : 0U};
    for (std::size_t row = 0; row < 6; ++row)
      ASSERT_EQ(out.bits(row * 64 + lane), expected[row]) << "row " << row << ", lane " << lane;
  }
}

TEST_P(KernelHeaders, AMaskThatLeavesOutActiveLanesTrapsAsOnRocm) {
  const ExecutionReport report =
      run("half_a_mask", Tensor(DType::I32, {64}), Tensor(DType::I64, {64})).report;
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].id, "trap");
  EXPECT_THAT(report.findings[0].location.file, testing::EndsWith("headers.cu"));
}

INSTANTIATE_TEST_SUITE_P(Emulated, KernelHeaders, testing::Values("gfx942", "gfx950"));

}  // namespace
}  // namespace wavecheck::test
