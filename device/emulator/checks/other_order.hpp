#pragma once

#include "device/emulator/machine/run.hpp"

namespace wavecheck::emulator {

/// An atomic orders waves as they happened to reach it, which may hide a race. This repeats a completed
/// launch with each workgroup's last wave first, and leaves memory as the usual order does.
std::vector<Fault> find_faults_in_other_order(const Run& run);

}  // namespace wavecheck::emulator
