#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "model/arch.hpp"

namespace wavecheck {

/// Whether code for that processor, such as gfx942 or gfx9-4-generic, runs on the arch.
bool processor_serves(std::string_view processor, const Arch& arch);

/// The entry for `arch` if the bytes are a clang offload bundle, compressed or not; otherwise the bytes.
std::vector<std::byte> unbundle(std::span<const std::byte> bytes, const Arch& arch);

}  // namespace wavecheck
