#include "device/code_object/code_object.hpp"

#include <zstd.h>

#include "conformance/tensor/fill.hpp"
#include "device/code_object/kernel_symbols.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

std::string sample_object(const std::string& arch) {
  return read_file(source_dir() / "examples/launches/triton/add_f32" / (arch + ".hsaco"));
}

CodeObject parse_for(const std::string& bytes, const char* arch = "gfx942") {
  return {bytes_of(bytes), require_arch(arch)};
}

template <typename Word>
std::string little_endian(Word word) {
  return {reinterpret_cast<const char*>(&word), sizeof word};
}

/// Each entry is a label and the arch of the sample under it.
std::string bundle_of(const std::vector<std::pair<std::string, std::string>>& entries) {
  std::string header = "__CLANG_OFFLOAD_BUNDLE__" + little_endian<std::uint64_t>(entries.size());
  std::string contents;
  for (const auto& [label, arch] : entries) {
    const std::string id = "hipv4-amdgcn-amd-amdhsa--" + label;
    header += little_endian(4096 + contents.size()) + little_endian(sample_object(arch).size()) +
              little_endian(id.size()) + id;
    contents += sample_object(arch);
  }
  header.resize(4096);
  return header + contents;
}

std::string bundle_of_both_archs() { return bundle_of({{"gfx942", "gfx942"}, {"gfx950", "gfx950"}}); }

TEST(CodeObject, GivesTheKernelsMetadata) {
  const KernelMetadata kernel = parse_for(sample_object("gfx942")).kernel("add");
  EXPECT_EQ(kernel.wave_size, 64);
  EXPECT_EQ(kernel.max_block_size, 256);
  EXPECT_EQ(kernel.arguments.at(2).kind, "global_buffer");
  EXPECT_EQ(kernel.arguments.at(3).offset, 24);
  EXPECT_EQ(kernel.arguments.at(3).size, 4);
}

TEST(CodeObject, ComesOutOfABundleCompressedOrNot) {
  const std::string bundle = bundle_of_both_archs();
  std::string packed(ZSTD_compressBound(bundle.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bundle.data(), bundle.size(), 1));
  const std::string compressed = "CCOB" + little_endian<std::uint16_t>(2) + little_endian<std::uint16_t>(1) +
                                 little_endian<std::uint32_t>(24 + packed.size()) +
                                 little_endian<std::uint32_t>(bundle.size()) +
                                 little_endian<std::uint64_t>(0) + packed;
  for (const std::string& bytes : {bundle, compressed}) {
    EXPECT_EQ(text_of(parse_for(bytes, "gfx950").elf()), sample_object("gfx950"));
    EXPECT_EQ(input_error_of([&] { parse_for(bytes, "gfx90a"); }),
              "the offload bundle has no code for gfx90a; it holds: gfx942, gfx950");
  }
}

TEST(CodeObject, AGenericEntryServesItsArchsThatHaveNoneOfTheirOwn) {
  const std::string bundle = bundle_of({{"gfx9-4-generic:xnack-", "gfx942"}, {"gfx950", "gfx950"}});
  for (const char* arch : {"gfx942", "gfx950"})
    EXPECT_EQ(text_of(parse_for(bundle, arch).elf()), sample_object(arch));
  EXPECT_THAT(input_error_of([&] { parse_for(bundle, "gfx90a"); }), HasSubstr("no code for gfx90a"));
}

TEST(CodeObject, RefusesAnotherArchAndOtherFiles) {
  EXPECT_EQ(input_error_of([] { parse_for(sample_object("gfx950")); }),
            "the code object is for gfx950, not gfx942");
  EXPECT_THAT(input_error_of([] { parse_for("__global__ void kernel() {}"); }),
              HasSubstr("not a code object"));
}

TEST(CodeObject, EveryTruncationIsAnError) {
  for (const std::string& whole : {sample_object("gfx942"), bundle_of_both_archs()}) {
    for (std::size_t size = 0; size < whole.size(); size += 37) {
      ASSERT_THAT(input_error_of([&] { parse_for(whole.substr(0, size)); }), HasSubstr("truncated")) << size;
    }
  }
}

TEST(CodeObject, DamageIsAnInputErrorOrHarmless) {
  const std::string whole = sample_object("gfx942");
  Random random(1);
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::string damaged = whole;
    damaged[random.integer(0, 1500)] = static_cast<char>(random.bits());
    refused += input_error_of([&] { kernel_symbols(parse_for(damaged).elf()); }) == "no error" ? 0 : 1;
  }
  EXPECT_GT(refused, 20);
}

TEST(Dispatch, MustGiveEachArgumentAtItsSize) {
  const KernelMetadata kernel{
      "_Z5scalePfi", {{"global_buffer", "", 0, 8}, {"by_value", "", 8, 4}, {"hidden_none", "", 16, 8}}};
  const auto error_for = [&](const std::vector<std::size_t>& sizes) {
    Dispatch dispatch;
    for (const std::size_t size : sizes) dispatch.arguments.emplace_back(size);
    return input_error_of([&] { check_arguments(kernel, dispatch); });
  };
  EXPECT_EQ(error_for({8, 4}), "no error");
  EXPECT_EQ(error_for({8}), "kernel 'scale' takes 2 arguments, but the launch gives 1");
  EXPECT_EQ(error_for({8, 8}),
            "argument 2 of kernel 'scale' is a value of 4 bytes, but the launch gives 8 bytes");
}

TEST(Dispatch, MeetsEachResourceLimitExactlyAtItsEdge) {
  const auto limits = [](const Dispatch& dispatch, const char* arch = "gfx942") {
    return check_resources({.lds_bytes = 1024, .max_block_size = 512}, dispatch, require_arch(arch)).size();
  };
  EXPECT_EQ(limits({{}, {512}, 64512}), 0);
  EXPECT_EQ(limits({{}, {512}, 64513}), 1);
  EXPECT_EQ(limits({{}, {512}, 64513}, "gfx950"), 0);
  EXPECT_EQ(limits({{}, {32, 17}}), 1);
  EXPECT_EQ(limits({{1, 65537}, {64}}), 1);
  EXPECT_EQ(limits({{1U << 23}, {512}}), 1);
}

TEST(KernelSymbols, AreFoundByTheirCppNames) {
  const std::vector<std::string> symbols = {"_ZN1n12_GLOBAL__N_11kIfLi4EEEvPT_", "_ZN1a3addEPf",
                                            "_ZN1b3addEPf", "plain"};
  EXPECT_EQ(kernel_name_of(symbols[0]), "n::k<float, 4>");
  EXPECT_EQ(find_kernel_symbol(symbols, "k<float,4>"), symbols[0]);
  EXPECT_EQ(find_kernel_symbol(symbols, "b::add"), symbols[2]);
  EXPECT_THAT(input_error_of([&] { find_kernel_symbol(symbols, "add"); }),
              HasSubstr("several kernels are called 'add'"));
  EXPECT_EQ(input_error_of([&] { find_kernel_symbol(symbols, "plian"); }),
            "there is no kernel 'plian'; did you mean 'plain'?");
}

}  // namespace
}  // namespace wavecheck::test
