// What result folders say about each test on each arch.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/arch.hpp"
#include "model/result_folder.hpp"

namespace wavecheck {

/// One time that a test ran to a verdict.
struct Sighting {
  const Result* result;
  const RunHeader* run;
  bool passed;

  /// Whether it ran under a waiver, rather than before there was one.
  bool is_waived() const;
  bool is_emulated() const { return result->device.starts_with("emulator"); }
};

struct TestOnArch {
  std::string id;
  const Arch* arch;

  auto operator<=>(const TestOnArch&) const = default;
};

/// Oldest first. Where a GPU has run a test, the emulator's results for it are left out.
using Evidence = std::map<TestOnArch, std::vector<Sighting>>;

/// `history` must be oldest first, and outlive the result.
Evidence gather_evidence(std::span<const RunRecord> history);

/// Whether the latest sightings show that the test passes now: at least `runs` of them in a row, and no sign
/// that it merely passes some of the time.
bool passes_now(std::span<const Sighting> sightings, std::size_t runs);

}  // namespace wavecheck
