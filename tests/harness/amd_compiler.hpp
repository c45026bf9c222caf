#pragma once

#include "device/compiler/toolchain.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {

/// A build with the emulator must have a compiler for AMD GPUs; one without it may.
inline bool amd_compiler_expected() {
  try {
    find_toolchain(Vendor::Amd);
    return true;
  } catch (const CannotJudge&) {
    return emulator_built();
  }
}

}  // namespace wavecheck::test
