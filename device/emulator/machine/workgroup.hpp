#pragma once

#include <optional>

#include "device/emulator/checks/lds_arrivals.hpp"
#include "device/emulator/checks/race_detector.hpp"
#include "device/emulator/machine/local_memory.hpp"
#include "device/emulator/machine/run.hpp"
#include "device/emulator/machine/wave.hpp"

namespace wavecheck::emulator {

/// The waves of one workgroup and the memory that they share. One thread runs them in turns. The same object
/// serves one workgroup after another.
struct Workgroup {
  explicit Workgroup(const Run& run);
  Workgroup(const Workgroup&) = delete;
  Workgroup& operator=(const Workgroup&) = delete;

  void start(u64 workgroup_index);
  /// Runs until every wave has ended, which returns true, or until one has used up its fuel.
  bool run_lap();
  /// Equal for equal states of the waves, LDS and scratch.
  u64 state_hash() const;

  const Run& run;
  u64 index = 0;
  std::vector<Wave> waves;
  LocalMemory lds;
  LocalMemory scratch;  // lane after lane
  std::optional<RaceDetector> races;
  LdsArrivals arrivals;

  // What the scheduler asks after a lap.
  bool watches_stores = false;  // whether to keep `changed_memory` exact, which costs time
  bool changed_memory = false;
  bool read_memory = false;
  bool idled = false;
  u64 wave_instructions = 0;

 private:
  template <bool kCheckWaits>
  void run_wave(Wave& wave);
  void release_barrier();

  std::vector<Register> registers_;
};

}  // namespace wavecheck::emulator
