#pragma once

#include <span>

#include "device/emulator/decode/program.hpp"

namespace wavecheck::emulator {

/// Marks the read of a loop that holds one LDS read of one place and otherwise only waits, compares and
/// branches. `stretch` is the code decoded so far, and ends in a branch.
void mark_polling_read(std::span<Instruction* const> stretch);

}  // namespace wavecheck::emulator
