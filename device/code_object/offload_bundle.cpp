#include "device/code_object/offload_bundle.hpp"

#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include "device/code_object/elf_file.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kCompressedBundleMagic = "CCOB";

/// Reads the little-endian fields of a bundle's header in turn.
struct BundleCursor {
  template <typename Field>
  Field next() {
    at += sizeof(Field);
    return read_record<Field>(bytes, at - sizeof(Field), "the bundle's header");
  }

  std::span<const std::byte> bytes;
  std::uint64_t at;
};

std::vector<std::byte> decompress_bundle(std::span<const std::byte> bytes) {
  constexpr std::uint64_t kLargestBundle = std::uint64_t{1} << 30;
  BundleCursor cursor{bytes, kCompressedBundleMagic.size()};
  const auto version = cursor.next<std::uint16_t>();
  const bool zstd = cursor.next<std::uint16_t>() == 1;
  if (version < 1 || version > 3)
    throw InputError(fmt::format("unknown compressed bundle version {}", version));
  // Version 2 added the size of the whole file, and version 3 widened both sizes.
  const auto next_size = [&] {
    return version == 3 ? cursor.next<std::uint64_t>() : cursor.next<std::uint32_t>();
  };
  const std::uint64_t file_size = version == 1 ? bytes.size() : next_size();
  const std::uint64_t size = next_size();
  cursor.next<std::uint64_t>();  // a hash of the contents
  if (size > kLargestBundle) throw InputError("the compressed bundle expands to more than 1 GiB");
  const auto packed = checked_slice(bytes, cursor.at, file_size - cursor.at, "the compressed bundle");

  // Neither method packs more tightly, so a damaged size need not cost memory.
  if (size / (zstd ? 1 << 16 : 1 << 11) > packed.size())
    throw InputError(
        "the code object is truncated or damaged: its bundle cannot expand to the size that it gives");

  std::vector<std::byte> bundle(size);
  uLongf written = size;
  if (zstd) {
    written = ZSTD_decompress(bundle.data(), size, packed.data(), packed.size());
  } else if (uncompress(reinterpret_cast<Bytef*>(bundle.data()), &written,
                        reinterpret_cast<const Bytef*>(packed.data()), packed.size()) != Z_OK) {
    written = size + 1;
  }
  if (written != size)
    throw InputError("the code object is truncated or damaged: its bundle does not decompress");
  return bundle;
}

std::vector<std::byte> extract_bundle_entry(std::span<const std::byte> bundle, const Arch& arch) {
  BundleCursor cursor{bundle, kBundleMagic.size()};
  std::vector<std::string> targets;
  std::span<const std::byte> chosen;
  std::pair<bool, bool> chosen_rank;
  for (auto entries = cursor.next<std::uint64_t>(); entries > 0; --entries) {
    const auto offset = cursor.next<std::uint64_t>();
    const auto size = cursor.next<std::uint64_t>();
    const auto id_size = cursor.next<std::uint64_t>();
    // An id reads like hipv4-amdgcn-amd-amdhsa--gfx942:xnack-.
    const std::string_view id = text_of(checked_slice(bundle, cursor.at, id_size, "the bundle's header"));
    cursor.at += id_size;
    const auto contents = checked_slice(bundle, offset, size, "a bundle entry");
    const std::size_t target_at = id.find("gfx");
    if (target_at == std::string_view::npos) continue;
    targets.emplace_back(id.substr(target_at));
    const std::string_view processor = split(targets.back(), ':').front();
    // The arch's own code wins over generic code. Servers run with XNACK off, so that variant comes next.
    const std::pair rank(processor == arch.name, contains(id, "xnack-"));
    if (!processor_serves(processor, arch) || (!chosen.empty() && rank <= chosen_rank)) continue;
    chosen = contents;
    chosen_rank = rank;
  }
  if (chosen.empty()) {
    throw InputError(fmt::format("the offload bundle has no code for {}; it holds: {}", arch.name,
                                 targets.empty() ? "no GPU code" : join(targets, ", ")));
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace

bool processor_serves(std::string_view processor, const Arch& arch) {
  if (processor == "gfx9-4-generic") return arch.name == "gfx942" || arch.name == "gfx950";
  if (processor == "gfx11-generic") return arch.name == "gfx1100";
  if (processor == "gfx12-generic") return arch.name == "gfx1201";
  return processor == arch.name;
}

std::vector<std::byte> unbundle(std::span<const std::byte> bytes, const Arch& arch) {
  std::vector<std::byte> expanded;
  if (text_of(bytes).starts_with(kCompressedBundleMagic)) {
    expanded = decompress_bundle(bytes);
    bytes = expanded;
  }
  if (text_of(bytes).starts_with(kBundleMagic)) return extract_bundle_entry(bytes, arch);
  return {bytes.begin(), bytes.end()};
}

}  // namespace wavecheck
