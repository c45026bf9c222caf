#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace wavecheck::test {

/// An AMD GPU as its kernel driver shows it. The defaults are an MI300X's.
struct KfdNode {
  int node;
  int render_minor;
  int gfx_target_version = 90402;
  std::uint64_t unique_id = 0;
};

/// Writes the GPU's files under `root`, which stands for / (see $WAVECHECK_SYSROOT).
void add_kfd_node(const fs::path& root, const KfdNode& gpu);

/// The variables that replace HIP's runtime with its double. `gpus` lists archs, with commas between them.
std::vector<std::string> hip_double(const std::string& gpus, int rocm = 6);

}  // namespace wavecheck::test
