#include "device/emulator/machine/workgroup.hpp"

#include <xxhash.h>

#include <algorithm>

namespace wavecheck::emulator {
namespace {

/// Enough that hashing the state after each lap costs little beside the lap.
constexpr int kFuelPerLap = 1024;

}  // namespace

Workgroup::Workgroup(const Run& run)
    : run(run),
      waves(run.start.waves()),
      lds(run.lds_bytes(), run.options.sanitize),
      scratch(u64{run.scratch_bytes()} * waves.size() * kLanes, run.options.sanitize),
      arrivals(run.lds_bytes()),
      registers_(waves.size() * run.kernel.descriptor.registers().total) {
  if (run.options.sanitize && waves.size() > 1) races.emplace(lds.bytes.size());
  for (unsigned i = 0; i < waves.size(); ++i) {
    waves[i].vectors = &registers_[i * registers_.size() / waves.size()];
    waves[i].simd = &run.simd;
    waves[i].workgroup = this;
    waves[i].index = i;
  }
}

void Workgroup::start(u64 workgroup_index) {
  index = workgroup_index;
  const Dim3 position = position_in(run.dispatch.grid, index);
  for (Wave& wave : waves) {
    run.start.initialise(wave, position);
    wave.state = WaveState::Ready;
    wave.resume = run.kernel.entry;
    wave.clock = 0;
    wave.polled_addresses = {};
    wave.waits.wait_for_all();
  }
  lds.reset();
  scratch.reset();
  release_barrier();
  watches_stores = false;
}

template <bool kCheckWaits>
void Workgroup::run_wave(Wave& wave) {
  u64 count = 0;
  for (const Instruction* instruction = wave.resume; instruction != nullptr;
       instruction = wave.next, ++count) {
    wave.current = instruction;
    wave.next = instruction->following;
    if (kCheckWaits && wave.waits.anything_pending()) check_operands_arrived(wave);
    if ((instruction->traits & (kInexact | kFused)) != 0 &&
        !instruction->ran.load(std::memory_order_relaxed)) {
      instruction->ran.store(true, std::memory_order_relaxed);
    }
    instruction->execute(wave);
  }
  wave_instructions += count;
}

void Workgroup::release_barrier() {
  for (Wave& wave : waves) {
    if (wave.state == WaveState::AtBarrier) wave.state = WaveState::Ready;
    wave.waits.pass_barrier();
  }
  arrivals.pass_barrier(waves);
  if (races) races->pass_barrier();
}

bool Workgroup::run_lap() {
  changed_memory = false;
  read_memory = false;
  idled = false;
  for (Wave& wave : waves) wave.fuel = kFuelPerLap;
  const auto any_is = [&](WaveState state) {
    return std::ranges::find(waves, state, &Wave::state) != waves.end();
  };
  while (true) {
    for (std::size_t turn = 0; turn < waves.size(); ++turn) {
      Wave& wave = waves[run.last_wave_first ? waves.size() - 1 - turn : turn];
      if (wave.state != WaveState::Ready) continue;
      if (run.options.sanitize) {
        run_wave<true>(wave);
      } else {
        run_wave<false>(wave);
      }
    }
    if (any_is(WaveState::Ready)) return false;
    // As on the hardware, a barrier does not wait for waves that have ended.
    if (!any_is(WaveState::AtBarrier)) return true;
    release_barrier();
  }
}

u64 Workgroup::state_hash() const {
  u64 hash = 0;
  const auto add = [&](const auto& values) {
    hash = XXH3_64bits_withSeed(values.data(), values.size() * sizeof values[0], hash);
  };
  for (const Wave& wave : waves) {
    add(wave.scalars);
    add(std::array<u64, 3>{reinterpret_cast<u64>(wave.resume), static_cast<u64>(wave.state), wave.clock});
  }
  add(registers_);
  add(lds.bytes);
  add(scratch.bytes);
  return hash;
}

}  // namespace wavecheck::emulator
