#pragma once

#include <vector>

#include "skiplists/audit/waiver.hpp"

namespace wavecheck {

/// The tolerances that launch files' `targets:` give AMD archs, where looser than the top level's or CUDA's.
std::vector<Waiver> launch_waivers(const lint::Project& project, const lint::Snapshot& snapshot);

}  // namespace wavecheck
