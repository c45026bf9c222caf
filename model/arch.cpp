#include "model/arch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace wavecheck {
namespace {

/// Drops what people vary freely: case, separators, brand words and target features.
std::string arch_key(std::string_view name) {
  std::string key = to_lower(name.substr(0, name.find(':')));
  for (const std::string_view noise : {" ", "\t", "_", "-", "amd", "instinct", "radeon", "nvidia"}) {
    key = replace_all(key, noise, "");
  }
  return key;
}

[[noreturn]] void fail_unknown_arch(std::string_view name, const Location& where, bool with_groups) {
  std::vector<std::string> names;
  std::vector<std::string> aliases;
  for (const Arch& arch : all_archs()) {
    names.emplace_back(arch.name);
    aliases.emplace_back(arch.name);
    aliases.insert(aliases.end(), arch.products.begin(), arch.products.end());
    if (with_groups) aliases.emplace_back(arch.family);
  }
  if (with_groups) aliases.insert(aliases.end(), {"rocm", "cuda"});
  const std::string hint = suggest(trim(name), aliases);
  throw InputError(where, fmt::format("unknown arch '{}'{} (known: {})", name, hint, join(names, ", ")));
}

template <typename Predicate>
std::vector<const Arch*> archs_where(Predicate predicate) {
  std::vector<const Arch*> archs;
  for (const Arch& arch : all_archs()) {
    if (predicate(arch)) archs.push_back(&arch);
  }
  return archs;
}

}  // namespace

std::span<const Arch> all_archs() {
  using enum Vendor;
  using enum Fp8Flavour;
  constexpr std::uint32_t kKiB = 1024;
  static const std::vector<Arch> archs = {
      {"gfx90a", "cdna2", Amd, {"MI250X", "MI250", "MI210"}, 64, 64 * kKiB, None, false, false},
      {"gfx942",
       "cdna3",
       Amd,
       {"MI300X", "MI325X", "MI300A", "MI308X", "MI300"},
       64,
       64 * kKiB,
       Fnuz,
       false,
       true},
      {"gfx950",
       "cdna4",
       Amd,
       {"MI355X", "MI350X", "MI355", "MI350", "MI35x"},
       64,
       160 * kKiB,
       Ocp,
       true,
       true},
      {"gfx1100", "rdna3", Amd, {"RX 7900 XTX", "Pro W7900", "W7900"}, 32, 64 * kKiB, None, false, false},
      {"gfx1201",
       "rdna4",
       Amd,
       {"RX 9070 XT", "RX 9070", "AI PRO R9700", "R9700"},
       32,
       64 * kKiB,
       Ocp,
       false,
       false},
      {"gfx1250", "cdna5", Amd, {"MI455X", "MI450"}, 32, 320 * kKiB, Ocp, true, false},
      {"sm_80", "ampere", Nvidia, {"A100"}, 32, 163 * kKiB, None, false, false},
      {"sm_90", "hopper", Nvidia, {"H100", "H200"}, 32, 227 * kKiB, Ocp, false, false},
      {"sm_100", "blackwell", Nvidia, {"B200", "GB200"}, 32, 227 * kKiB, Ocp, true, false},
  };
  return archs;
}

const Arch* find_arch(std::string_view name) {
  static const auto keys = [] {
    std::vector<std::pair<std::string, const Arch*>> table;
    for (const Arch& arch : all_archs()) {
      table.emplace_back(arch_key(arch.name), &arch);
      for (const std::string_view product : arch.products) table.emplace_back(arch_key(product), &arch);
    }
    return table;
  }();
  const auto found = std::ranges::find(keys, arch_key(name), [](const auto& row) { return row.first; });
  return found == keys.end() ? nullptr : found->second;
}

const Arch& require_arch(std::string_view name, const Location& where) {
  if (const Arch* arch = find_arch(name)) return *arch;
  fail_unknown_arch(name, where, false);
}

ArchSelection select_archs(std::string_view selector, const Location& where) {
  if (const Arch* arch = find_arch(selector)) return {ArchScope::Arch, {arch}};
  const std::string word = to_lower(trim(selector));
  if (word == "*" || word == "all") return {ArchScope::Any, archs_where([](const Arch&) { return true; })};
  const bool amd = word == "rocm" || word == "amd" || word == "hip";
  if (amd || word == "cuda" || word == "nvidia") {
    return {ArchScope::Vendor,
            archs_where([&](const Arch& arch) { return (arch.vendor == Vendor::Amd) == amd; })};
  }
  auto archs = archs_where([&](const Arch& arch) {
    const auto matches = [&](std::string_view name) { return glob_matches(word, to_lower(name)); };
    const bool whole_line = (word == "cdna" || word == "rdna") && arch.family.starts_with(word);
    return whole_line || matches(arch.name) || matches(arch.family) ||
           std::ranges::any_of(arch.products, matches);
  });
  if (archs.empty()) fail_unknown_arch(selector, where, true);
  return {ArchScope::Family, std::move(archs)};
}

}  // namespace wavecheck
