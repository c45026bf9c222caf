#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "device/open_device.hpp"
#include "registry/select.hpp"
#include "skiplists/policy/policy.hpp"

namespace wavecheck {

/// The project, and where and under which rules its tests run.
struct Project {
  Manifest manifest;
  DeviceChoice device{};
  fs::path skiplists;  // absolute, or empty
  Policy policy;
  std::optional<RocmVersion> rocm;

  /// The one around the working directory. A null arch, and an empty device or skiplists, mean the default.
  static Project open(const Arch* arch, const std::string& device, const std::string& skiplists);

  PolicyTarget target() const { return {device.arch, rocm}; }
  Decision decide(std::string_view id) const { return policy.decide(id, target()); }
  /// The rule that keeps a planned test from starting at all, or null.
  const Rule* skip_rule(const Test& test) const;
};

/// How tests are run.
struct RunSettings {
  std::optional<int> jobs;
  std::optional<double> timeout;
  bool isolate = false;  // a process for each GoogleTest case and each pytest file
  bool batch = false;    // pytest files share a process, as do GoogleTest cases whatever their rules
  int retries = 0;
  int max_failures = 0;  // 0 for no limit
  std::optional<std::uint64_t> shuffle;
  bool probe_skips = false;
  std::string gpu_probe;  // a shell command that stands in for our own probe
  /// The start of the command that reruns a test.
  std::vector<std::string> rerun_command = {"wavecheck", "run"};
};

}  // namespace wavecheck
