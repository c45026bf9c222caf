#pragma once

#include <vector>

#include "device/emulator/checks/wait_tracker.hpp"
#include "device/emulator/lanes.hpp"

namespace wavecheck::emulator {

/// Follows the writes to a workgroup's LDS that the hardware could still be working on. A barrier does not
/// wait for them: the writing wave must, before it.
class LdsArrivals {
 public:
  struct Write {
    unsigned wave;
    WaitTracker::Ticket ticket;
    bool atomic;
    unsigned bytes;  // for each lane
    LaneMask lanes;
    Addresses offsets;
  };

  explicit LdsArrivals(u64 lds_bytes) : dwords_((lds_bytes + 3) / 4) {}

  /// For a load into LDS, which not even its own wave may read before a wait.
  void expect(const Write& write);
  /// For a ds instruction. Its own wave sees it in order, and before a barrier any other's read is a race, so
  /// it matters only if it is still pending at one.
  void expect_after_barrier(const Wave& writer, const Write& write);
  void pass_barrier(const std::vector<Wave>& waves);

  bool empty() const { return arrivals_.empty(); }
  /// Reports `missing-wait` if a write to these bytes may not have arrived.
  void check(Wave& reader, const Addresses& offsets, LaneMask lanes, unsigned bytes, bool atomic) const;

 private:
  /// The write that last reached a dword.
  struct Arrival {
    WaitTracker::Ticket ticket;
    u8 wave = 0;
    u8 bytes = 0;  // a bit for each
    bool atomic = false;
  };

  static bool is_late(const Arrival& arrival, const Wave& reader);

  u64 dwords_;
  std::vector<Arrival> arrivals_;  // empty until needed
  std::vector<Write> since_barrier_;
};

}  // namespace wavecheck::emulator
