#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "device/emulator/decode/program.hpp"
#include "device/emulator/decode/source_lines.hpp"

namespace wavecheck::emulator {

// Ids of suspicions, which are no findings by themselves.
constexpr std::string_view kUnwrittenRead = "unwritten-read";
constexpr std::string_view kOrderedBySignal = "ordered-by-signal";
constexpr std::string_view kMadeNan = "made-nan";
constexpr std::string_view kMadeInfinity = "made-infinity";

constexpr bool is_suspicion(std::string_view id) {
  return id == kUnwrittenRead || id == kOrderedBySignal || id == kMadeNan || id == kMadeInfinity;
}

struct Fault {
  std::string_view id;
  std::string message;  // continues "lane 3 of wave 0 in workgroup (1, 0, 0) ..."
  const Instruction* instruction;
  const Instruction* other;
  u64 workgroup;
  unsigned wave;
  unsigned lane;
  u64 sequence = 0;  // rises within a workgroup
};

/// Thrown through the scheduler once a fault that ends the launch is logged.
struct KernelStopped {
  u64 workgroup;
};

/// Keeps, for each id and instruction, the first fault of the lowest workgroup, so that what is reported does
/// not depend on how threads shared the work.
class FaultLog {
 public:
  void add(Fault fault);
  /// Drops what only other threads can have reached before they saw that the launch had ended.
  void forget_after(u64 workgroup);
  /// Empties the log. The order is that in which one thread would meet them.
  std::vector<Fault> take();

 private:
  std::mutex mutex_;
  std::map<std::pair<std::string_view, const Instruction*>, Fault> faults_;
  u64 added_ = 0;
};

/// The coordinates of the workgroup with that index, x running fastest.
Dim3 position_in(const Dim3& grid, u64 index);

Finding to_finding(const Fault& fault, const Dim3& grid, SourceLines& lines);

}  // namespace wavecheck::emulator
