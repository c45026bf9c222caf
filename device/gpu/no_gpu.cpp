#include "device/gpu/no_gpu.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "support/environment.hpp"
#include "support/gpus.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

std::string explain_device_files(Vendor vendor, const fs::path& dev) {
  const bool amd = vendor == Vendor::Amd;
  const fs::path control = dev / (amd ? "kfd" : "nvidiactl");
  std::error_code ignored;
  if (!fs::exists(control, ignored)) {
    return fmt::format("there is no {}: load the {} driver, or start the container with {}", control.string(),
                       amd ? "amdgpu" : "nvidia", amd ? "--device /dev/kfd --device /dev/dri" : "--gpus all");
  }
  const auto denied = [](const fs::path& file) {
    return fmt::format(
        "no permission to open {}: join the group that owns it (usually render or video) and log in again",
        file.string());
  };
  if (!may_open_device(control)) return denied(control);
  if (!amd) return "";
  const std::vector<fs::path> nodes = expand_glob(dev, "dri/renderD*");
  if (nodes.empty())
    return fmt::format("there is no {}/dri/renderD*: start the container with --device /dev/dri",
                       dev.string());
  const bool usable =
      std::ranges::any_of(nodes, [&](const fs::path& node) { return may_open_device(dev / node); });
  return usable ? "" : denied(dev / nodes.front());
}

std::string explain_visibility_variables(Vendor vendor) {
  std::vector<std::string> settings;
  const auto note = [&](const char* name) {
    const auto value = environment_variable(name);
    if (value) settings.push_back(fmt::format("{}='{}'", name, *value));
    return value.has_value();
  };
  if (vendor == Vendor::Amd) note("ROCR_VISIBLE_DEVICES");
  // HIP reads CUDA's variable only when its own is unset.
  if (vendor != Vendor::Amd || !note("HIP_VISIBLE_DEVICES")) note("CUDA_VISIBLE_DEVICES");
  if (settings.empty()) return "";
  return fmt::format("{} may hide every GPU: unset it, or name a GPU that exists", join(settings, " with "));
}

}  // namespace

bool gpu_driver_present(Vendor vendor) {
  const auto exists = [](const char* file) { return access(file, F_OK) == 0; };
  return exists(vendor == Vendor::Amd ? "/dev/kfd" : "/dev/nvidiactl") || exists("/dev/dxg");  // dxg is WSL's
}

std::string explain_missing_gpu(Vendor vendor, const fs::path& dev) {
  std::vector<std::string> reasons = {explain_device_files(vendor, dev),
                                      explain_visibility_variables(vendor)};
  std::erase(reasons, "");
  if (!reasons.empty()) return join(reasons, "; also, ");
  return fmt::format(
      "the driver is there but offers no GPU to this runtime: see what {} says, and that the runtime is new "
      "enough for the GPU",
      vendor == Vendor::Amd ? "rocminfo" : "nvidia-smi");
}

}  // namespace wavecheck
