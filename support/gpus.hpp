// Finds GPUs from the drivers' files, without loading a runtime, and applies the visibility variables.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace wavecheck {

struct Gpu {
  enum class Driver { Kfd, Nvidia };

  Driver driver = Driver::Kfd;
  /// What names it in the driver's own visibility variable: its index among all usable GPUs, or a UUID.
  std::string selector;
  /// For find_arch: "gfx942", or NVIDIA's product word such as "H100". Empty if the driver does not say.
  std::string arch;
  std::string uuid;  // "GPU-...", or empty
  std::uint64_t memory_bytes = 0;
  unsigned compute_units = 0;
  unsigned wave_size = 0;
};

/// The values of ROCR_, HIP_ and CUDA_VISIBLE_DEVICES. Unset differs from empty, which hides every GPU.
struct GpuVisibility {
  std::optional<std::string> rocr;
  std::optional<std::string> hip;
  std::optional<std::string> cuda;

  static GpuVisibility inherited();
};

bool may_open_device(const std::filesystem::path& file);

/// The GPUs that this process may open: AMD's from KFD's topology or, if there are none, NVIDIA's. `root`
/// stands for "/".
std::vector<Gpu> installed_gpus(const std::filesystem::path& root);

/// What a HIP or CUDA program would see of them, in its order.
std::vector<Gpu> filter_gpus(const std::vector<Gpu>& installed, const GpuVisibility& visibility);

/// $WAVECHECK_SYSROOT, else "/".
std::filesystem::path system_root();

/// This machine's GPUs under the inherited variables.
std::vector<Gpu> visible_gpus();

/// Shows a child exactly these GPUs (at least one), through one variable; the others are removed.
EnvironmentChanges environment_for_gpus(std::span<const Gpu> gpus);

}  // namespace wavecheck
