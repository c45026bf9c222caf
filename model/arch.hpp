#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace wavecheck {

enum class Vendor { Amd, Nvidia };
enum class Fp8Flavour { None, Fnuz, Ocp };

/// A GPU architecture. There is one object per arch, so compare addresses or names.
struct Arch {
  std::string_view name;    // gfx942, sm_90
  std::string_view family;  // cdna3, hopper
  Vendor vendor;
  std::vector<std::string_view> products;
  unsigned wave_size;
  std::uint32_t lds_bytes;  // the most LDS (shared memory) that one workgroup can have
  Fp8Flavour fp8;           // what the hardware's FP8 instructions mean
  bool mxfp4;
  bool emulated;
};

std::span<const Arch> all_archs();

/// By name ("gfx942", "gfx942:sramecc+:xnack-", "sm90") or product ("MI300X", "AMD Instinct MI300X"), in any
/// letter case. Null if unknown.
const Arch* find_arch(std::string_view name);
/// Like find_arch, but an unknown name is an InputError with a suggestion.
const Arch& require_arch(std::string_view name, const Location& where = {});

/// How narrowly a selector names archs; greater is narrower. A wildcard counts as a family.
enum class ArchScope { Any, Vendor, Family, Arch };

struct ArchSelection {
  ArchScope scope;
  std::vector<const Arch*> archs;  // never empty
};

/// Resolves gfx942, MI300X, gfx94*, cdna3, cdna, rocm or cuda. A selector that matches no arch is an
/// InputError.
ArchSelection select_archs(std::string_view selector, const Location& where = {});

}  // namespace wavecheck
