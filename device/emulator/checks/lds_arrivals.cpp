#include "device/emulator/checks/lds_arrivals.hpp"

#include <fmt/core.h>

#include "device/emulator/machine/workgroup.hpp"

namespace wavecheck::emulator {
namespace {

/// Calls `action(dword, bytes)` for each dword that an access touches, with a bit for each of its bytes.
template <typename Action>
void for_each_dword(u64 offset, unsigned bytes, Action action) {
  u32 dword = offset / 4;
  for (u32 rest = low_bits(bytes) << offset % 4; rest != 0; rest >>= 4) action(dword++, rest & 0xf);
}

}  // namespace

void LdsArrivals::expect(const Write& write) {
  arrivals_.resize(dwords_);
  for_each_lane(write.lanes, [&](unsigned lane) {
    for_each_dword(write.offsets[lane], write.bytes, [&](u32 dword, u8 bytes) {
      arrivals_[dword] = {write.ticket, static_cast<u8>(write.wave), bytes, write.atomic};
    });
  });
}

void LdsArrivals::expect_after_barrier(const Wave& writer, const Write& write) {
  // A wave has few writes pending, so pruning before the vector grows keeps it short.
  if (since_barrier_.size() == since_barrier_.capacity()) {
    std::erase_if(since_barrier_, [&](const Write& earlier) {
      return !writer.workgroup->waves[earlier.wave].waits.is_pending(earlier.ticket);
    });
  }
  since_barrier_.push_back(write);
}

void LdsArrivals::pass_barrier(const std::vector<Wave>& waves) {
  for (const Write& write : since_barrier_) {
    if (waves[write.wave].waits.is_pending(write.ticket)) expect(write);
  }
  since_barrier_.clear();
}

bool LdsArrivals::is_late(const Arrival& arrival, const Wave& reader) {
  const Workgroup& workgroup = *reader.workgroup;
  const WaitTracker& waits = workgroup.waves[arrival.wave].waits;
  if (arrival.wave == reader.index)
    return arrival.ticket.queue != Queue::Lds && waits.is_pending(arrival.ticket);
  // A wait after the barrier counts only if the reader has heard from the writer since.
  return waits.is_pending(arrival.ticket) || (waits.was_pending_at_barrier(arrival.ticket) &&
                                              !workgroup.races->has_signalled(arrival.wave, reader.index));
}

void LdsArrivals::check(Wave& reader, const Addresses& offsets, LaneMask lanes, unsigned bytes,
                        bool atomic) const {
  bool reported = false;
  for_each_lane(lanes, [&](unsigned lane) {
    for_each_dword(offsets[lane], bytes, [&](u32 dword, u8 touched) {
      const Arrival& arrival = arrivals_[dword];
      if (reported || (arrival.bytes & touched) == 0 || (atomic && arrival.atomic)) return;
      if (!is_late(arrival, reader)) return;
      reported = true;
      const bool loaded = arrival.ticket.queue == Queue::VectorMemory;
      reader.report(
          "missing-wait", lane,
          fmt::format("reads LDS at offset {} before an s_waitcnt {} in wave {} covers the {} that "
                      "fills it",
                      offsets[lane], loaded ? "vmcnt" : "lgkmcnt", arrival.wave, loaded ? "load" : "write"),
          arrival.ticket.instruction);
    });
  });
}

}  // namespace wavecheck::emulator
