#include "device/code_object/code_object.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "device/code_object/elf_file.hpp"
#include "device/code_object/kernel_symbols.hpp"
#include "device/code_object/offload_bundle.hpp"
#include "support/json_limits.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr std::uint32_t kAmdgpuMetadataNote = 32;
constexpr int kOldestCodeObjectVersion = 4;
constexpr int kNewestCodeObjectVersion = 6;

Json read_metadata_note(const ElfFile& elf) {
  const auto note = elf.find_note("AMDGPU", kAmdgpuMetadataNote);
  if (!note) throw InputError("the code object has no kernel metadata");
  const auto* first = reinterpret_cast<const char*>(note->data());
  Json metadata;
  BoundedJsonBuilder builder(metadata);
  try {
    Json::sax_parse(first, first + note->size(), &builder, Json::input_format_t::msgpack, false);
  } catch (const InputError& error) {
    throw InputError("the code object's metadata is damaged: " + error.cause());
  }
  return metadata;
}

std::uint32_t metadata_number(const Json& value) {
  try {
    return json_integer<std::uint32_t>(value);
  } catch (const InputError& error) {
    throw InputError("the code object's metadata is damaged: " + error.cause());
  }
}

KernelMetadata read_kernel_metadata(const Json& entry) {
  const auto number = [&](const char* key) { return metadata_number(entry.value(key, Json(0))); };
  KernelMetadata kernel;
  kernel.symbol = entry.at(".symbol").get<std::string>();
  if (kernel.symbol.ends_with(".kd")) kernel.symbol.resize(kernel.symbol.size() - 3);
  kernel.kernarg_bytes = number(".kernarg_segment_size");
  kernel.lds_bytes = number(".group_segment_fixed_size");
  kernel.scratch_bytes = number(".private_segment_fixed_size");
  kernel.max_block_size = number(".max_flat_workgroup_size");
  kernel.wave_size = number(".wavefront_size");
  kernel.sgprs = number(".sgpr_count");
  kernel.vgprs = number(".vgpr_count");
  kernel.spilled_sgprs = number(".sgpr_spill_count");
  kernel.spilled_vgprs = number(".vgpr_spill_count");
  kernel.dynamic_stack = entry.value(".uses_dynamic_stack", false);
  if (const auto size = entry.find(".reqd_workgroup_size"); size != entry.end()) {
    kernel.required_block =
        Dim3{metadata_number(size->at(0)), metadata_number(size->at(1)), metadata_number(size->at(2))};
  }
  for (const Json& item : entry.value(".args", Json::array())) {
    KernelArgument argument{item.at(".value_kind"), item.value(".name", ""),
                            metadata_number(item.at(".offset")), metadata_number(item.at(".size"))};
    if (std::uint64_t{argument.offset} + argument.size > kernel.kernarg_bytes) {
      throw InputError(
          fmt::format("the code object's metadata is damaged: an argument of {} lies outside its {} bytes",
                      kernel.symbol, kernel.kernarg_bytes));
    }
    kernel.arguments.push_back(std::move(argument));
  }
  return kernel;
}

/// "amdgcn-amd-amdhsa--gfx942:sramecc+" gives "gfx942".
std::string target_processor(const Json& metadata) {
  const std::string target = metadata.at("amdhsa.target");
  const std::size_t start = std::min(target.find("gfx"), target.size());
  return target.substr(start, target.find(':', start) - start);
}

}  // namespace

CodeObject::CodeObject(std::span<const std::byte> bytes, const Arch& arch) : elf_(unbundle(bytes, arch)) {
  const ElfFile file(elf_);
  if (file.header().e_machine != EM_AMDGPU)
    throw InputError("not a code object: the ELF file is not for an AMD GPU");
  if (file.header().e_type != ET_DYN)
    throw InputError("the code object is not linked; link it with ld.lld -shared");
  version_ = file.header().e_ident[EI_ABIVERSION] + 2;
  if (version_ < kOldestCodeObjectVersion || version_ > kNewestCodeObjectVersion) {
    throw InputError(
        fmt::format("code object version {} is not supported; compile with -mcode-object-version={} to {}",
                    version_, kOldestCodeObjectVersion, kNewestCodeObjectVersion));
  }
  try {
    const Json metadata = read_metadata_note(file);
    const std::string processor = target_processor(metadata);
    if (!processor_serves(processor, arch)) {
      throw InputError(fmt::format("the code object is for {}, not {}", processor, arch.name));
    }
    for (const Json& entry : metadata.at("amdhsa.kernels")) kernels_.push_back(read_kernel_metadata(entry));
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("the code object's metadata is damaged: {}", error.what()));
  }
}

const KernelMetadata& CodeObject::kernel(std::string_view symbol) const {
  const auto found = std::ranges::find(kernels_, symbol, &KernelMetadata::symbol);
  if (found != kernels_.end()) return *found;
  std::vector<std::string> symbols(kernels_.size());
  std::ranges::transform(kernels_, symbols.begin(), &KernelMetadata::symbol);
  throw InputError(fmt::format("the code object has no kernel '{}'{}", symbol, suggest(symbol, symbols)));
}

void check_arguments(const KernelMetadata& kernel, const Dispatch& dispatch) {
  std::vector<KernelArgument> expected = kernel.arguments;
  std::erase_if(expected, std::mem_fn(&KernelArgument::hidden));
  if (expected.size() != dispatch.arguments.size()) {
    throw InputError(fmt::format("kernel '{}' takes {}, but the launch gives {}",
                                 kernel_name_of(kernel.symbol), counted(expected.size(), "argument"),
                                 dispatch.arguments.size()));
  }
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (expected[i].size == dispatch.arguments[i].size()) continue;
    throw InputError(fmt::format(
        "argument {} of kernel '{}' is {} of {}, but the launch gives {}", i + 1,
        kernel_name_of(kernel.symbol), expected[i].kind == "global_buffer" ? "a pointer" : "a value",
        counted(expected[i].size, "byte"), counted(dispatch.arguments[i].size(), "byte")));
  }
}

std::vector<Finding> check_resources(const KernelMetadata& kernel, const Dispatch& dispatch,
                                     const Arch& arch) {
  std::vector<Finding> findings;
  const auto exceeded = [&](std::string message) {
    findings.push_back({"resource-limit", Severity::Error, std::move(message)});
  };
  const std::uint64_t lds = std::uint64_t{kernel.lds_bytes} + dispatch.shared_bytes;
  if (lds > arch.lds_bytes) {
    exceeded(fmt::format("the launch needs {} bytes of LDS ({} static, {} dynamic), but {} has {}", lds,
                         kernel.lds_bytes, dispatch.shared_bytes, arch.name, arch.lds_bytes));
  }
  const Dim3 block = dispatch.block;
  const std::uint32_t most_threads =
      std::min(kernel.max_block_size == 0 ? 1024 : kernel.max_block_size, 1024U);
  if (std::max({block.x, block.y, block.z}) > most_threads || block.volume() > most_threads) {
    exceeded(fmt::format("a workgroup of {} x {} x {} is more than the {} threads that the kernel allows",
                         block.x, block.y, block.z, most_threads));
  } else if (kernel.required_block && *kernel.required_block != block) {
    exceeded(fmt::format("the kernel was compiled for workgroups of exactly {} x {} x {}",
                         kernel.required_block->x, kernel.required_block->y, kernel.required_block->z));
  }
  const Dim3 grid = dispatch.grid;
  if (std::max({std::uint64_t{grid.x} * block.x, std::uint64_t{grid.y} * block.y,
                std::uint64_t{grid.z} * block.z}) > UINT32_MAX) {
    exceeded("the grid has 2^32 or more threads along one axis, which AMD GPUs cannot dispatch");
  } else if (std::max(grid.y, grid.z) > 65536) {
    exceeded("the grid has more than 65536 workgroups along y or z, which ROCm 6 refuses");
  }
  return findings;
}

}  // namespace wavecheck
