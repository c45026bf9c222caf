#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "device/emulator/lanes.hpp"

namespace wavecheck::emulator {

/// Finds bytes of LDS that two waves use between the same barriers, where one of them changes the value. It
/// goes by who accessed what, not by the order in which the waves happened to run. Waves that signal through
/// an atomic or a polled flag are ordered by that.
class RaceDetector {
 public:
  struct Accessor {
    unsigned wave;
    u32 instruction;  // its address
  };
  struct Conflict {
    Accessor earlier;
    bool earlier_wrote;
  };

  explicit RaceDetector(u64 lds_bytes) : cells_((lds_bytes + 3) / 4) {}

  void pass_barrier();
  /// Call once for each LDS instruction, before its lanes' accesses.
  void next_instruction() { ++clock_; }

  std::optional<Conflict> read(Accessor by, u32 offset, unsigned bytes);
  /// `changed` has a bit for each byte that gets a new value.
  std::optional<Conflict> write(Accessor by, u32 offset, unsigned bytes, u32 changed);
  /// A `signal` is an atomic that may pair with a plain store, as in a lock. One that `returns` its old value
  /// orders the wave after those that wrote it.
  std::optional<Conflict> update(Accessor by, u32 offset, unsigned bytes, bool signal, bool returns);
  void poll(unsigned wave, u32 offset);

  /// Whether some of what `from` did since the barrier is known to come before what `to` does now.
  bool has_signalled(unsigned from, unsigned to) const { return ordered_[to][from] != 0; }
  /// True once: after the first access that only a signal kept from being a conflict.
  bool first_relied_on_signal() { return relied_on_signal_ && !std::exchange(reliance_told_, true); }

 private:
  static constexpr unsigned kMostWaves = 16;

  /// One dword. `writers` and `readers` hold a 16-bit set of waves for each of its bytes. Only the
  /// latest write and the latest read are timed.
  struct Cell {
    u64 writers = 0;
    u64 readers = 0;
    u32 last_writer = 0;
    u32 last_reader = 0;
    u32 written_at = 0;
    u16 updaters = 0;
    u16 epoch = 0;
    u32 read_at = 0;
    u8 written_by = 0;
    u8 read_by = 0;
    u8 read_bytes = 0;
  };

  Cell& cell_at(u32 dword) {
    Cell& cell = cells_[dword];
    if (cell.epoch != epoch_) cell = {.epoch = epoch_};
    return cell;
  }
  std::optional<Conflict> unordered(unsigned wave, const Cell& cell, u64 writers, u64 readers);
  void order_after_writers(unsigned wave, const Cell& cell);

  std::vector<Cell> cells_;
  u16 epoch_ = 0;
  u32 clock_ = 0;
  bool any_ordered_ = false;
  bool relied_on_signal_ = false;
  bool reliance_told_ = false;
  /// When each wave last did an atomic.
  std::array<u32, kMostWaves> updated_at_{};
  /// [w][v]: the time up to which wave v's accesses come before whatever wave w does now.
  std::array<std::array<u32, kMostWaves>, kMostWaves> ordered_{};
};

}  // namespace wavecheck::emulator
