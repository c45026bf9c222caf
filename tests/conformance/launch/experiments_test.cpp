#include "device/compiler/compiler.hpp"
#include "support/text.hpp"
#include "tests/conformance/launch/own_kernel.hpp"

namespace wavecheck::test {
namespace {

TEST(Experiments, PointAtTheInstructionAndItsLine) {
  SKIP_UNLESS(emulator_built(), "this build has no emulator");
  const Finding fused =
      check_on_emulator(source_dir() / "examples/launches/hip/residual_gate", "gfx942").findings.at(0);
  EXPECT_THAT(fused.message, HasSubstr("passes when compiled with -ffp-contract=off"));
  EXPECT_THAT(fused.message, HasSubstr("v_fma_f16 at kernel.hip:7"));
  EXPECT_EQ(fused.location.line, 7);

  const fs::path causes = source_dir() / "tests/conformance/launch/fixtures/causes";
  const Finding root = check_on_emulator(causes / "negative_root.yaml", "gfx942").findings.at(0);
  EXPECT_THAT(root.message, HasSubstr("v_sqrt_f32"));
  const std::string source = read_text(causes / "kernels.hip");
  EXPECT_THAT(split_lines(source).at(root.location.line - 1), HasSubstr("negative_root"));
  EXPECT_THAT(check_on_emulator(causes / "rounding_order.yaml", "gfx942").findings.at(0).message,
              HasSubstr("-ffp-contract=off does not cure it"));
}

TEST_F(OwnKernel, RoundingInPrebuiltCodeIsTracedToTheInstructionThatFedTheElement) {
  write("const float exact = __builtin_fmaf(x[i], 2.0f, 0.5f);\nout[i] = x[i] * x[i ^ 1] + exact;",
        [](int i) { return x(i) * x(i ^ 1) + (x(i) * 2 + 0.5F); });
  files_.write("k.hsaco", compile_kernels({files_.path() / "k.hip", {"k"}}, require_arch("gfx942")).bytes);
  const Finding finding = check("code: k.hsaco").findings.at(0);
  EXPECT_EQ(finding.id, "rounding");
  EXPECT_THAT(finding.message, HasSubstr("passes when the emulator rounds each product first"));
  EXPECT_THAT(finding.message, HasSubstr("k.hip:3: with the product rounded first, it equals the reference"));
  EXPECT_THAT(finding.message, testing::Not(HasSubstr("k.hip:2")));
  EXPECT_EQ(finding.location.line, 3);
}

}  // namespace
}  // namespace wavecheck::test
