// Code objects and bundles, from their headers to a launch on the emulator, and the names of kernels.
#include <zlib.h>
#include <zstd.h>

#include <algorithm>

#include "device/code_object/code_object.hpp"
#include "device/code_object/elf_file.hpp"
#include "device/code_object/kernel_symbols.hpp"
#include "device/emulator_module.hpp"
#include "support/text.hpp"
#include "tests/fuzz/target.hpp"

namespace wavecheck::fuzz {
namespace {

template <typename Number>
std::string little_endian(Number number) {
  return std::string(text_of(std::as_bytes(std::span(&number, 1))));
}

/// Every argument holds as much as it can of one buffer's address, and else the number 3.
void launch_blindly(Device& device, const CodeObject& code, const KernelMetadata& kernel) {
  const KernelHandle handle = device.load(code.elf(), kernel.symbol);
  const std::string pointer = little_endian(device.allocate(4096, "the buffer"));
  Dispatch dispatch{{}, kernel.required_block.value_or(Dim3{64}), 1024};
  for (const KernelArgument& argument : kernel.arguments) {
    if (argument.hidden() || argument.size > 4096) continue;
    std::string value = argument.kind == "global_buffer" ? pointer : "\3";
    value.resize(argument.size);
    dispatch.arguments.emplace_back(bytes_of(value).begin(), bytes_of(value).end());
  }
  device.launch(handle, dispatch);
  device.wait();
}

void fuzz_code_object(const std::string& bytes, const Arch& arch) {
  const CodeObject code(bytes_of(bytes), arch);
  for (const std::string& symbol : kernel_symbols(code.elf())) kernel_name_of(symbol);
  const ElfFile elf(code.elf());
  for (const ElfSymbol& symbol : elf.symbols(SHT_DYNSYM)) kernel_in_variable(code.elf(), symbol.name);
  // The loader would rightly take such an image, and spend the fuzzer's time on clearing it.
  const auto is_huge = [](const Elf64_Phdr& segment) {
    const std::uint64_t extent = std::max(segment.p_vaddr, segment.p_memsz);
    return segment.p_type == PT_LOAD && extent > (1 << 20) && extent <= (1 << 30);
  };
  if (code.kernels().empty() || std::ranges::any_of(elf.segments(), is_huge)) return;
  launch_blindly(*open_emulator(arch, {.threads = 1, .time_limit_seconds = 0.5}), code, code.kernels()[0]);
}

std::vector<std::string> bundle_seeds() {
  const std::string code = read_file(checkout() / "examples/launches/triton/add_f32/gfx942.hsaco");
  const std::string id = "hipv4-amdgcn-amd-amdhsa--gfx942:xnack-";
  std::string bundle = "__CLANG_OFFLOAD_BUNDLE__";
  for (const std::uint64_t field : {std::size_t{1}, 56 + id.size(), code.size(), id.size()})
    bundle += little_endian(field);
  bundle += id + code;

  std::string zlib(bundle.size(), '\0');
  uLongf zlib_size = zlib.size();
  compress(reinterpret_cast<Bytef*>(zlib.data()), &zlib_size, reinterpret_cast<const Bytef*>(bundle.data()),
           bundle.size());
  zlib.resize(zlib_size);
  std::string zstd(bundle.size(), '\0');
  zstd.resize(ZSTD_compress(zstd.data(), zstd.size(), bundle.data(), bundle.size(), 1));
  const std::string hash(8, '\0');
  return {bundle, "CCOB" + little_endian(0x00001) + little_endian<std::uint32_t>(bundle.size()) + hash + zlib,
          "CCOB" + little_endian(0x10003) + little_endian(32 + zstd.size()) + little_endian(bundle.size()) +
              hash + zstd};
}

/// The name to look for, then a symbol on each line.
void fuzz_kernel_names(const std::string& bytes) {
  const std::vector<std::string_view> lines = split(bytes, '\n');
  const std::vector<std::string> symbols(lines.begin() + 1, lines.end());
  require(std::ranges::count(symbols, find_kernel_symbol(symbols, lines[0])) > 0, "the symbol is one given");
}

}  // namespace

Target loader_target() {
  const auto reader_for = [](const char* arch) {
    return [arch](const std::string& bytes) { fuzz_code_object(bytes, require_arch(arch)); };
  };
  return {
      "loader",
      {"device/code_object/*.cpp", "device/emulator/machine/kernel_start.cpp"},
      {{"gfx942-object", reader_for("gfx942"), {"examples/launches/triton/*32/gfx942.hsaco"}, bundle_seeds},
       {"gfx950-object", reader_for("gfx950"), {"examples/launches/triton/*_bf16/gfx950.hsaco"}},
       {"kernel-names", fuzz_kernel_names}}};
}

}  // namespace wavecheck::fuzz
