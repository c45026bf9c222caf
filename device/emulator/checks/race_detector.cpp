#include "device/emulator/checks/race_detector.hpp"

#include <algorithm>

namespace wavecheck::emulator {
namespace {

constexpr u64 kEveryByte = 0x0001000100010001;

/// All ones in the sets of the bytes whose bits are among the low four.
constexpr u64 byte_sets(u32 bytes) { return (u64{bytes & 0xf} * 0x0000200040008001 & kEveryByte) * 0xffff; }
constexpr u16 waves_in(u64 sets) { return sets | sets >> 16 | sets >> 32 | sets >> 48; }
/// All ones in the sets that hold the wave.
constexpr u64 sets_with(u64 sets, unsigned wave) { return (sets >> wave & kEveryByte) * 0xffff; }

}  // namespace

void RaceDetector::pass_barrier() {
  if (++epoch_ == 0) std::ranges::fill(cells_, Cell{});
  if (any_ordered_) ordered_ = {};
  any_ordered_ = false;
  clock_ = 0;
}

std::optional<RaceDetector::Conflict> RaceDetector::unordered(unsigned wave, const Cell& cell, u64 writers,
                                                              u64 readers) {
  for (unsigned other = 0; other < kMostWaves; ++other) {
    if (other == wave) continue;
    // Any signal from a wave counts as coming after an access of its that is not timed.
    if (has_lane(waves_in(writers), other) &&
        ordered_[wave][other] < (other == cell.written_by ? cell.written_at : 1))
      return Conflict{{other, cell.last_writer}, true};
    const bool timed =
        other == cell.read_by && has_lane(waves_in(readers & byte_sets(cell.read_bytes)), other);
    if (has_lane(waves_in(readers), other) && ordered_[wave][other] < (timed ? cell.read_at : 1))
      return Conflict{{other, cell.last_reader}, false};
  }
  relied_on_signal_ |= any_ordered_;
  return std::nullopt;
}

void RaceDetector::order_after_writers(unsigned wave, const Cell& cell) {
  for_each_lane(waves_in(cell.writers) | cell.updaters, [&](unsigned other) {
    if (other == wave) return;
    // What a wave did after its last atomic is not covered, however late others updated the word.
    const u32 signalled_at = has_lane(waves_in(cell.writers), other)
                                 ? cell.written_at
                                 : std::min(cell.written_at, updated_at_[other]);
    for (unsigned third = 0; third < kMostWaves; ++third) {
      ordered_[wave][third] =
          std::max(ordered_[wave][third], third == other ? signalled_at : ordered_[other][third]);
    }
    any_ordered_ = true;
  });
}

std::optional<RaceDetector::Conflict> RaceDetector::read(Accessor by, u32 offset, unsigned bytes) {
  const u64 self = kEveryByte << by.wave;
  u32 dword = offset / 4;
  for (u32 rest = low_bits(bytes) << offset % 4; rest != 0; rest >>= 4, ++dword) {
    Cell& cell = cell_at(dword);
    const u64 touched = byte_sets(rest);
    // A wave that wrote the present value itself depends on no other.
    const u64 writers = (cell.writers & touched & ~sets_with(cell.writers, by.wave)) | cell.updaters;
    if (((writers & ~self) | cell.updaters) != 0) {
      if (const auto conflict = unordered(by.wave, cell, writers, 0)) return conflict;
    }
    if ((cell.readers & ~self) == 0) cell.last_reader = by.instruction;
    cell.readers |= self & touched;
    cell.read_at = clock_;
    cell.read_by = by.wave;
    cell.read_bytes = rest & 0xf;
  }
  return std::nullopt;
}

std::optional<RaceDetector::Conflict> RaceDetector::write(Accessor by, u32 offset, unsigned bytes,
                                                          u32 changed) {
  const u64 self = kEveryByte << by.wave;
  u32 dword = offset / 4;
  changed <<= offset % 4;
  for (u32 rest = low_bits(bytes) << offset % 4; rest != 0; rest >>= 4, changed >>= 4, ++dword) {
    Cell& cell = cell_at(dword);
    const u64 replaced = byte_sets(changed);
    if (replaced != 0) {
      const u64 writers = (cell.writers & replaced) | cell.updaters;
      if (((writers | (cell.readers & replaced)) & ~self) != 0 || cell.updaters != 0) {
        if (const auto conflict = unordered(by.wave, cell, writers, cell.readers & replaced)) return conflict;
      }
      cell.writers &= ~replaced;
      cell.readers &= ~replaced;
      cell.updaters = 0;
      cell.last_writer = by.instruction;
      cell.written_at = clock_;
      cell.written_by = by.wave;
    }
    // Writing the value that a byte had at the barrier disturbs no reader, but a writer would disturb it.
    const u64 kept = byte_sets(rest) & ~replaced;
    u64 already_written = 0;
    for (unsigned shift = 0; kept != 0 && shift < 64; shift += 16) {
      if ((cell.writers >> shift & 0xffff) != 0) already_written |= u64{0xffff} << shift;
    }
    if (kept != 0 && (cell.readers & ~self) == 0) cell.last_reader = by.instruction;
    cell.writers |= self & (replaced | (kept & already_written));
    cell.readers |= self & kept & ~already_written;
  }
  return std::nullopt;
}

std::optional<RaceDetector::Conflict> RaceDetector::update(Accessor by, u32 offset, unsigned bytes,
                                                           bool signal, bool returns) {
  updated_at_[by.wave] = clock_;
  for (u32 dword = offset / 4; dword * 4 < offset + bytes; ++dword) {
    Cell& cell = cell_at(dword);
    if (!signal && ((cell.writers | cell.readers) & ~(kEveryByte << by.wave)) != 0) {
      if (const auto conflict = unordered(by.wave, cell, cell.writers, cell.readers)) return conflict;
    }
    if (returns) {
      order_after_writers(by.wave, cell);
      cell.updaters = 0;  // whoever comes after this wave comes after them
    }
    // A signal's word is read and released by plain accesses, which are no conflict with it.
    if (signal) cell = {.written_at = cell.written_at, .updaters = cell.updaters, .epoch = epoch_};
    if (cell.writers == 0) cell.last_writer = by.instruction;
    cell.updaters |= 1U << by.wave;
    cell.written_at = clock_;
    cell.written_by = by.wave;
  }
  return std::nullopt;
}

void RaceDetector::poll(unsigned wave, u32 offset) { order_after_writers(wave, cell_at(offset / 4)); }

}  // namespace wavecheck::emulator
