// What the compiled kernels must be like for an engine to use them.
#include "device/code_object/code_object.hpp"
#include "device/compiler/compiler.hpp"
#include "support/environment.hpp"
#include "support/text.hpp"
#include "tests/harness/amd_compiler.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

/// The request that KernelSource makes, so that the build's code objects are found in the cache.
std::string engine_code(const fs::path& source, const Arch& arch) {
  return compile_kernels({.source = source_dir() / source,
                          .flags = {"-I" + source_dir().string()},
                          .directory = source_dir()},
                         arch)
      .bytes;
}

class EngineCode : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { SKIP_UNLESS(amd_compiler_expected(), "needs a compiler for AMD GPUs"); }

  const Arch& arch() const { return require_arch(GetParam()); }

  /// The instructions of each kernel whose demangled name matches.
  std::vector<std::string> disassemble(const std::string& folder, const std::string& kernels) const {
    const Workspace work;
    work.write("code", engine_code(fs::path("kernels") / folder / (folder + ".hip"), arch()));
    const std::string listing = work.run({"llvm-objdump-22", "-dC", "--no-show-raw-insn", "code"}).out;
    std::vector<std::string> bodies;
    bool wanted = false;
    for (const std::string_view line : split_lines(listing)) {
      if (line.ends_with(">:")) wanted = glob_matches("*" + kernels + "(*", line);
      if (line.ends_with(">:") && wanted) bodies.emplace_back();
      if (wanted) bodies.back() += line;
    }
    return bodies;
  }
};

TEST_P(EngineCode, SpillsNothingAndUsesNoScratch) {
  const std::vector<fs::path> sources = expand_glob(source_dir(), "kernels/*/*.hip");
  ASSERT_FALSE(sources.empty());
  for (const fs::path& source : sources) {
    const std::string bytes = engine_code(source, arch());
    const CodeObject object(bytes_of(bytes), arch());
    EXPECT_FALSE(object.kernels().empty()) << source;
    for (const KernelMetadata& kernel : object.kernels()) {
      EXPECT_EQ(kernel.spilled_sgprs + kernel.spilled_vgprs, 0U) << kernel.symbol;
      EXPECT_EQ(kernel.scratch_bytes, 0U) << kernel.symbol;
    }
  }
}

TEST_P(EngineCode, UsesMatrixCoresAndWideAccesses) {
  SKIP_UNLESS(find_program("llvm-objdump-22"), "needs llvm-objdump-22");
  const std::string wide = "global_load_dwordx4";
  const std::vector<std::array<std::string, 3>> demands = {
      {"attention", "tiled_attention<*>", "v_mfma_f32_16x16x16"},
      {"attention", "_attention<*>", wide},
      {"sparse_decode", "sparse_decode", "v_mfma_f32_16x16x16_bf16"},
      {"sparse_decode", "<sparse_*", wide},
      {"fp8", "_gemm<*>", "v_mfma_f32_16x16x32_fp8_fp8"},
      {"fp8", "_gemm<true>", wide},
      {"fp8", "quantize_groups<*>", wide},
      {"fp8", "quantize_rows<*, 8>", wide},
      {"mxfp4", "mx_gemm", arch().mxfp4 ? "v_mfma_scale_f32_16x16x128_f8f6f4" : "v_mfma_f32_16x16x16_bf16"},
      {"mxfp4", "mx_quantize<*>", wide},
      {"residual_gate", "residual_gate<*, 8>", wide},
      {"residual_gate", "residual_gate<PlainAdd2, f16, 1>", "v_fma_mixlo_f16"},
      {"concat_mha_k", "concat_mha_k<*, 8>", wide},
      {"swiglu", "swiglu<*, 8, *>", wide},
      {"rms_norm", "rms_norm<*, 8, *>", wide},
      {"copy", "strided_copy<16>", wide},
  };
  for (const auto& [folder, kernels, instruction] : demands) {
    const std::vector<std::string> bodies = disassemble(folder, kernels);
    EXPECT_FALSE(bodies.empty()) << kernels;
    for (const std::string& body : bodies)
      EXPECT_TRUE(contains(body, instruction)) << body.substr(0, body.find(">:")) << " lacks " << instruction;
  }
}

INSTANTIATE_TEST_SUITE_P(Amd, EngineCode, ::testing::Values("gfx942", "gfx950"),
                         [](const auto& arch) { return arch.param; });

}  // namespace
}  // namespace wavecheck::test
