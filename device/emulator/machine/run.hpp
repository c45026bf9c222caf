#pragma once

#include <algorithm>

#include "device/emulator/machine/fault_log.hpp"
#include "device/emulator/machine/hostcall.hpp"
#include "device/emulator/machine/kernel_start.hpp"

namespace wavecheck::emulator {

/// What reads of unwritten LDS and scratch see.
struct PoisonChoice {
  u8 other = kPoison;
  std::vector<const Instruction*> readers_of_other;

  u8 for_reader(const Instruction* reader) const {
    return std::ranges::find(readers_of_other, reader) == readers_of_other.end() ? kPoison : other;
  }
};

/// One execution of a launch: what all of its workgroups share.
struct Run {
  const Kernel& kernel;
  const Dispatch& dispatch;
  const KernelStart& start;
  const SimdRoutines& simd;
  GlobalMemory& memory;
  Hostcalls* hostcalls;
  EmulatorOptions options;
  PoisonChoice poison;
  FaultLog& faults;
  bool last_wave_first = false;

  u32 lds_bytes() const { return kernel.descriptor.lds_bytes + dispatch.shared_bytes; }
  /// For each lane; a multiple of 8, so that atomics keep their alignment.
  u32 scratch_bytes() const {
    constexpr u32 kStackForRecursion = 16 << 10;
    return (kernel.descriptor.scratch_bytes + 7) / 8 * 8 +
           (kernel.metadata.dynamic_stack ? kStackForRecursion : 0);
  }
};

struct RunResult {
  enum class End { Completed, Stopped, OutOfTime };

  End end;
  u64 wave_instructions;
  std::vector<Fault> faults;
};

/// Runs every workgroup, spread over threads. One that waits for another is set aside until the others have
/// had their turn.
RunResult run_grid(const Run& run);

}  // namespace wavecheck::emulator
