// Counts the opcodes that LLVM knows for each arch and those that the emulator runs. docs/emulator.md has the
// result.
#include <fmt/format.h>

#include <bit>
#include <map>

#include "support/text.hpp"
#include "tests/emulator/encodings.hpp"
#include "tests/emulator/kernel_rig.hpp"

namespace wavecheck::test {
namespace {

/// A line of assembly for each mnemonic.
std::map<std::string, std::string> known_instructions(const Arch& arch) {
  std::string listing;
  for (const Encoding& words : candidate_encodings()) {
    listing += fmt::format("[{:#04x}]\n", fmt::join(std::bit_cast<std::array<std::uint8_t, 8>>(words), ","));
  }
  const Workspace workspace;
  const Outcome outcome =
      workspace.run({"llvm-mc-22", "--disassemble", "-triple=amdgcn-amd-amdhsa",
                     fmt::format("-mcpu={}", arch.name), workspace.write("words", listing)});
  std::map<std::string, std::string> instructions;
  for (const std::string_view line : split_lines(outcome.out)) {
    const std::string text(trim(line));
    const std::string mnemonic =
        replace_all(replace_all(text.substr(0, text.find(' ')), "_e32", ""), "_e64", "");
    if (!text.starts_with('.') && !contains(text, "/*")) instructions.emplace(mnemonic, text);
  }
  return instructions;
}

/// A kernel for each instruction, which runs it with no lane active.
std::string assemble_kernels(const std::map<std::string, std::string>& instructions, const Arch& arch) {
  std::string code = ".text\n";
  std::string metadata = fmt::format(
      ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.target: amdgcn-amd-amdhsa--{}\namdhsa.kernels:\n",
      arch.name);
  for (const auto& [mnemonic, text] : instructions) {
    code += fmt::format(
        ".text\n.globl k_{0}\n.protected k_{0}\n.p2align 8\nk_{0}:\n s_mov_b64 exec, 0\n s_mov_b64 s[8:9], "
        "0\n {1}\n s_nop 0\n s_endpgm\n.rodata\n.p2align 6\n"
        ".amdhsa_kernel k_{0}\n .amdhsa_next_free_vgpr 256\n .amdhsa_next_free_sgpr 96\n "
        ".amdhsa_accum_offset 128\n.end_amdhsa_kernel\n",
        mnemonic, text);
    metadata += fmt::format(
        "  - {{.name: k_{0}, .symbol: k_{0}.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 8, "
        ".group_segment_fixed_size: 0, "
        ".private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 96, .vgpr_count: 256, "
        ".max_flat_workgroup_size: 64}}\n",
        mnemonic);
  }
  const Workspace workspace;
  const Outcome outcome = workspace.run(
      {"clang-22", "--target=amdgcn-amd-amdhsa", fmt::format("-mcpu={}", arch.name),
       workspace.write("all.s", code + metadata + ".end_amdgpu_metadata\n"), "-o", "all.hsaco"});
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return workspace.read("all.hsaco");
}

bool is_documented_as_missing(std::string_view mnemonic) {
  constexpr std::string_view kMissing[] = {
      "v_smfmac_*",        "*buffer_*_format_*",  "ds_gws_*",       "ds_append",
      "ds_consume",        "ds_condxchg32*",      "v_cube*",        "v_*qsad_*",
      "v_*_legacy_f32",    "v_screen_partition*", "s_scratch_*",    "s_atc_probe*",
      "s_dcache_discard*", "s_cbranch_*fork",     "s_cbranch_join", "s_cbranch_cdbg*",
      "s_rfe_*",           "s_sendmsg*",          "s_sethalt",      "s_setkill",
      "s_setvskip",        "s_endpgm_*"};
  return std::ranges::any_of(kMissing,
                             [&](std::string_view pattern) { return glob_matches(pattern, mnemonic); });
}

void expect_coverage(const Arch& arch) {
  const auto instructions = known_instructions(arch);
  const std::string code = assemble_kernels(instructions, arch);
  const auto device = open_emulator(arch);
  std::size_t run = 0;
  for (const auto& [mnemonic, text] : instructions) {
    try {
      device->launch(device->load(bytes_of(code), "k_" + mnemonic), {{}, {64}});
      device->wait();
      ++run;
    } catch (const UnsupportedInstruction& refusal) {
      EXPECT_TRUE(is_documented_as_missing(mnemonic)) << refusal.what();
    }
  }
  const std::string page =
      replace_all(replace_all(read_text(source_dir() / "docs/emulator.md"), ",", ""), "\n", " ");
  const std::string claim = fmt::format(" {} of (the )?{} [^.]*for {}", run, instructions.size(), arch.name);
  EXPECT_TRUE(testing::Value(page, testing::ContainsRegex(claim)))
      << "docs/emulator.md does not say:" << claim;
}

TEST(Coverage, OfGfx942IsAsDocumented) { expect_coverage(gfx942()); }
TEST(Coverage, OfGfx950IsAsDocumented) { expect_coverage(gfx950()); }

}  // namespace
}  // namespace wavecheck::test
