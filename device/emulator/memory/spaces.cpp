// Checks the addresses of an access against global memory, LDS or scratch.
#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "device/emulator/memory/access.hpp"
#include "support/text.hpp"

namespace wavecheck::emulator {
namespace {

std::string describe_access(const Access& access) {
  constexpr std::string_view kVerbs[] = {"reads", "writes", "updates"};
  return fmt::format("{} {}", kVerbs[static_cast<int>(access.kind)], counted(access.bytes, "byte"));
}

/// The lanes whose access lies wholly between `first` and `end`.
LaneMask lanes_within(const Access& access, const Addresses& offsets, LaneMask lanes, u64 first, u64 end) {
  if (end < first + access.bytes) return 0;
  const u64 room = end - first - access.bytes;
  // The usual case needs no branches: a difference that wrapped sets the top bit.
  u64 wrapped = 0;
  for (const u64 offset : offsets) wrapped |= (offset - first) | (room - (offset - first));
  if (wrapped >> 63 == 0) return lanes;
  LaneMask inside = 0;
  for_each_lane(lanes, [&](unsigned lane) { inside |= offsets[lane] - first <= room ? lane_bit(lane) : 0; });
  return inside;
}

/// Atomics fault unless aligned. Returns the lanes that may go on.
LaneMask without_misaligned(Wave& wave, const Transfer& transfer, const Addresses& offsets, LaneMask lanes) {
  if (transfer.access.kind != Access::Kind::Atomic) return lanes;
  LaneMask misaligned = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    misaligned |= offsets[lane] % transfer.access.bytes != 0 ? lane_bit(lane) : 0;
  });
  if (misaligned == 0) return lanes;
  wave.report(
      "out-of-bounds", first_lane(misaligned),
      fmt::format("{} at an address that is no multiple of that size", describe_access(transfer.access)));
  give_zeros(transfer, misaligned);
  return lanes & ~misaligned;
}

void refuse_global(Wave& wave, const Transfer& transfer, const Addresses& addresses, LaneMask lanes) {
  const GlobalMemory& memory = wave.workgroup->run.memory;
  const DeviceAddress address = addresses[first_lane(lanes)];
  const Allocation* allocation = memory.near(address);
  const bool read_only = allocation != nullptr && allocation->holds(address, transfer.access.bytes);
  wave.report("out-of-bounds", first_lane(lanes),
              fmt::format("{} {}{}", describe_access(transfer.access), memory.describe(address),
                          read_only ? " and is read-only there" : ""));
  give_zeros(transfer, lanes);
}

/// Does the access for the lanes that lie within the allocation, and returns them.
LaneMask access_allocation(Wave& wave, const Transfer& transfer, Allocation& allocation,
                           const Addresses& addresses, LaneMask lanes) {
  Workgroup& workgroup = *wave.workgroup;
  const bool writes = transfer.access.kind != Access::Kind::Load;
  Addresses offsets;
  for (unsigned lane = 0; lane < kLanes; ++lane) offsets[lane] = addresses[lane] - allocation.base;
  lanes =
      lanes_within(transfer.access, offsets, lanes, writes ? allocation.read_only_bytes : 0, allocation.size);
  if (writes && lanes != 0) workgroup.run.memory.before_write(allocation);
  if (transfer.access.kind != Access::Kind::Store) allocation.mark_read();
  if (workgroup.watches_stores && !workgroup.changed_memory && transfer.access.kind == Access::Kind::Store) {
    for_each_lane(lanes, [&](unsigned lane) {
      workgroup.changed_memory |= changed_bytes(transfer, lane, allocation.at(addresses[lane])) != 0;
    });
  }
  workgroup.changed_memory |= move_data(transfer, allocation.bytes.get(), offsets, lanes);
  return lanes;
}

LaneMask within_local(Wave& wave, const Transfer& transfer, const Addresses& offsets, LaneMask lanes,
                      std::string_view space, u64 size) {
  const LaneMask inside = lanes_within(transfer.access, offsets, lanes, 0, size);
  if (const LaneMask outside = lanes & ~inside; outside != 0) {
    wave.report("out-of-bounds", first_lane(outside),
                fmt::format("{} at offset {} of {}, which has {}", describe_access(transfer.access),
                            static_cast<i32>(offsets[first_lane(outside)]), space, counted(size, "byte")));
    give_zeros(transfer, outside);
  }
  return without_misaligned(wave, transfer, offsets, inside);
}

/// Keeps the record of written bytes, and gives reads of the others the poison of this run.
void track_written(Wave& wave, const Access& access, LocalMemory& memory, const Addresses& offsets,
                   LaneMask lanes, std::string_view space, u64 size) {
  bool reported = false;
  for_each_lane(lanes, [&](unsigned lane) {
    u8* written = &memory.written[offsets[lane]];
    if (access.kind != Access::Kind::Store && std::memchr(written, 0, access.bytes) != nullptr) {
      const u8 poison = wave.workgroup->run.poison.for_reader(wave.current);
      for (unsigned i = 0; i < access.bytes; ++i) {
        if (written[i] == 0) memory.bytes[offsets[lane] + i] = poison;
      }
      if (!std::exchange(reported, true)) {
        wave.report(kUnwrittenRead, lane,
                    fmt::format("{} at offset {} of {} that nothing has written", describe_access(access),
                                offsets[lane] % size, space));
      }
    }
    if (access.kind != Access::Kind::Load) std::memset(written, 1, access.bytes);
  });
}

/// A first write changes a byte whatever its value: a -1 equals the poison, but not what a GPU leaves there.
u32 changed_lds_bytes(const Transfer& transfer, unsigned lane, const LocalMemory& lds, u32 offset) {
  u32 changed = changed_bytes(transfer, lane, &lds.bytes[offset]);
  for (u32 same = low_bits(transfer.access.bytes) & ~changed; same != 0; same &= same - 1) {
    const unsigned byte = std::countr_zero(same);
    if (lds.written[offset + byte] == 0) changed |= 1U << byte;
  }
  return changed;
}

void check_races(Wave& wave, const Transfer& transfer, const Addresses& offsets, LaneMask lanes) {
  RaceDetector& races = *wave.workgroup->races;
  const Access& access = transfer.access;
  const RaceDetector::Accessor self{wave.index, wave.current->address};
  races.next_instruction();
  bool reported = false;
  for_each_lane(lanes, [&](unsigned lane) {
    const auto offset = static_cast<u32>(offsets[lane]);
    std::optional<RaceDetector::Conflict> conflict;
    if (wave.current->polls) {
      races.poll(wave.index, offset);
    } else if (access.kind == Access::Kind::Load) {
      conflict = races.read(self, offset, access.bytes);
    } else if (access.kind == Access::Kind::Store) {
      conflict = races.write(self, offset, access.bytes,
                             changed_lds_bytes(transfer, lane, wave.workgroup->lds, offset));
    } else {
      conflict = races.update(self, offset, access.bytes, access.signal, transfer.result != nullptr);
    }
    if (!conflict || std::exchange(reported, true)) return;
    wave.report("race", lane,
                fmt::format("{} at offset {} of LDS, which wave {} {} with no barrier in between",
                            describe_access(access), offset, conflict->earlier.wave,
                            conflict->earlier_wrote ? "wrote" : "read"),
                wave.workgroup->run.kernel.program.at(conflict->earlier.instruction));
  });
  if (races.first_relied_on_signal()) wave.report(kOrderedBySignal, kNoLane, {});
}

}  // namespace

void access_global(Wave& wave, const Transfer& transfer, const Addresses& addresses, LaneMask lanes) {
  lanes = without_misaligned(wave, transfer, addresses, lanes);
  wave.workgroup->read_memory |= transfer.access.kind != Access::Kind::Store;
  LaneMask refused = 0;
  while (lanes != 0) {
    const unsigned lane = first_lane(lanes);
    Allocation* allocation = wave.workgroup->run.memory.near(addresses[lane]);
    if (allocation != nullptr && allocation->holds(addresses[lane], transfer.access.bytes)) {
      lanes &= ~access_allocation(wave, transfer, *allocation, addresses, lanes);
    }
    refused |= lanes & lane_bit(lane);
    lanes &= ~lane_bit(lane);
  }
  if (refused != 0) refuse_global(wave, transfer, addresses, refused);
}

LaneMask access_lds(Wave& wave, const Transfer& transfer, const Addresses& offsets, LaneMask lanes) {
  Workgroup& workgroup = *wave.workgroup;
  const u64 size = workgroup.lds.bytes.size();
  lanes = within_local(wave, transfer, offsets, lanes, "LDS", size);
  if (workgroup.run.options.sanitize) {
    if (!workgroup.arrivals.empty() && transfer.access.kind != Access::Kind::Store) {
      workgroup.arrivals.check(wave, offsets, lanes, transfer.access.bytes,
                               transfer.access.kind == Access::Kind::Atomic);
    }
    if (workgroup.races) check_races(wave, transfer, offsets, lanes);
    track_written(wave, transfer.access, workgroup.lds, offsets, lanes, "LDS", size);
  }
  move_data(transfer, workgroup.lds.bytes.data(), offsets, lanes);
  return lanes;
}

void access_scratch(Wave& wave, const Transfer& transfer, const Addresses& offsets, LaneMask lanes) {
  Workgroup& workgroup = *wave.workgroup;
  const u64 size = workgroup.run.scratch_bytes();
  lanes = within_local(wave, transfer, offsets, lanes, "its scratch memory", size);
  Addresses in_workgroup;
  for (unsigned lane = 0; lane < kLanes; ++lane)
    in_workgroup[lane] = (wave.index * kLanes + lane) * size + offsets[lane];
  if (workgroup.run.options.sanitize)
    track_written(wave, transfer.access, workgroup.scratch, in_workgroup, lanes, "its scratch memory", size);
  move_data(transfer, workgroup.scratch.bytes.data(), in_workgroup, lanes);
}

void deliver_to_lds(Wave& wave, const Access& load, const Register* values, i64 offset) {
  Workgroup& workgroup = *wave.workgroup;
  const Access store{Access::Kind::Store, load.dwords() * 4};
  Addresses offsets;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    offsets[lane] =
        static_cast<u32>(bits_at(wave.scalars[kM0], 0, 18) + offset + lane * std::bit_ceil(store.bytes));
  }
  const LaneMask lanes = access_lds(wave, {store, nullptr, values}, offsets, wave.exec());

  const WaitTracker::Ticket ticket = wave.waits.issue(Queue::VectorMemory, wave.current, {});
  if (workgroup.run.options.sanitize)
    workgroup.arrivals.expect({wave.index, ticket, false, store.bytes, lanes, offsets});
}

}  // namespace wavecheck::emulator
