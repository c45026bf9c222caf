#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "device/compiler/compiler.hpp"
#include "device/device.hpp"

// A probe is a few AMD instructions, separated by semicolons, that one wave runs on a given state. In it:
// - A, B, C and D stand for the first register of each operand, and A2, D16 and so on for that many.
// - LANE holds the lane's number, and MEM points to the state's memory.
// - v0 to v5, s24 to s39, a0 to a31 and 16 KiB of LDS are free.
namespace wavecheck {

/// What a probe starts from and what it leaves.
struct ProbeState {
  static constexpr unsigned kLanes = 64;
  static constexpr unsigned kA = 0;
  static constexpr unsigned kB = 8;
  static constexpr unsigned kC = 16;
  static constexpr unsigned kD = 32;

  std::array<std::array<std::uint32_t, 64>, kLanes> lanes{};
  std::array<std::uint32_t, 1024> memory{};

  bool operator==(const ProbeState&) const = default;
};

class CompiledProbes {
 public:
  CompiledProbes(std::span<const std::string> probes, const Arch& arch);

  /// Runs one probe on each of the states, in place.
  ExecutionReport run(Device& device, std::size_t probe, std::span<ProbeState> states) const;

 private:
  CompiledCode code_;
};

}  // namespace wavecheck
