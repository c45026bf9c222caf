#include "support/gpus.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr std::string_view kKfdSeparators = " \t";

/// A driver's file of one "key<separator>value" a line. It is empty if unreadable, as is that of a GPU which
/// the device cgroup denies.
class DriverProperties {
 public:
  DriverProperties(const fs::path& file, std::string_view separators) {
    std::string text;
    try {
      text = read_file(file);
    } catch (const InputError&) {
      return;
    }
    for (std::string_view line : split_lines(text)) {
      line = trim(line);
      const std::size_t end = line.find_first_of(separators);
      if (end != std::string_view::npos)
        values_.emplace(trim(line.substr(0, end)), trim(line.substr(end + 1)));
    }
  }

  std::string text(const std::string& key) const { return values_.contains(key) ? values_.at(key) : ""; }

  std::uint64_t number(const std::string& key) const {
    const std::string digits = text(key);
    std::uint64_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
  }

 private:
  std::map<std::string, std::string> values_;
};

/// The entries of a folder named `prefix` and a number, by that number.
std::map<std::int64_t, fs::path> numbered_entries(const fs::path& folder, std::string_view prefix = {}) {
  std::map<std::int64_t, fs::path> entries;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    if (const auto number = parse_integer(name.substr(prefix.size()))) entries[*number] = entry.path();
  }
  return entries;
}

Gpu kfd_gpu(const fs::path& node, const DriverProperties& properties) {
  Gpu gpu;
  if (const std::uint64_t version = properties.number("gfx_target_version")) {
    gpu.arch = fmt::format("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100);
  }
  if (const std::uint64_t id = properties.number("unique_id")) gpu.uuid = fmt::format("GPU-{:016x}", id);
  for (const auto& [number, bank] : numbered_entries(node / "mem_banks")) {
    gpu.memory_bytes += DriverProperties(bank / "properties", kKfdSeparators).number("size_in_bytes");
  }
  gpu.compute_units =
      properties.number("simd_count") / std::max<std::uint64_t>(properties.number("simd_per_cu"), 1);
  gpu.wave_size = properties.number("wave_front_size");
  return gpu;
}

std::vector<Gpu> kfd_gpus(const fs::path& root) {
  auto nodes = numbered_entries(root / "sys/class/kfd/kfd/topology/nodes");
  if (nodes.empty()) nodes = numbered_entries(root / "sys/devices/virtual/kfd/kfd/topology/nodes");
  std::vector<Gpu> gpus;
  for (const auto& [number, node] : nodes) {
    const DriverProperties properties(node / "properties", kKfdSeparators);
    // A container sees the whole topology but only its own GPUs' render nodes.
    const fs::path render_node =
        root / fmt::format("dev/dri/renderD{}", properties.number("drm_render_minor"));
    if (properties.number("simd_count") == 0 || !may_open_device(render_node)) continue;
    gpus.push_back(kfd_gpu(node, properties));
    gpus.back().selector = std::to_string(gpus.size() - 1);
  }
  return gpus;
}

/// "H100" from "NVIDIA H100 80GB HBM3" or "NVIDIA H100-SXM5".
std::string nvidia_product(const std::string& model) {
  const std::string product = replace_all(model, "NVIDIA ", "");
  return product.substr(0, product.find_first_of(" -"));
}

std::vector<Gpu> nvidia_gpus(const fs::path& root) {
  std::map<std::int64_t, DriverProperties> by_minor;
  for (const fs::path& file : expand_glob(root, "proc/driver/nvidia/gpus/*/information")) {
    const DriverProperties properties(root / file, ":");
    by_minor.emplace(properties.number("Device Minor"), properties);
  }
  std::vector<Gpu> gpus;
  for (const auto& [minor, file] : numbered_entries(root / "dev", "nvidia")) {
    if (!may_open_device(file)) continue;
    Gpu gpu{.driver = Gpu::Driver::Nvidia, .selector = std::to_string(gpus.size()), .wave_size = 32};
    if (const auto found = by_minor.find(minor); found != by_minor.end()) {
      gpu.arch = nvidia_product(found->second.text("Model"));
      gpu.uuid = found->second.text("GPU UUID");
    }
    gpus.push_back(gpu);
  }
  return gpus;
}

/// The GPU that an index or a unique UUID prefix names.
std::optional<std::size_t> gpu_named(const std::vector<Gpu>& gpus, std::string_view token) {
  if (const auto index = parse_integer(token)) {
    if (*index < 0 || *index >= std::ssize(gpus)) return std::nullopt;
    return *index;
  }
  const std::string prefix = to_lower(token);
  const auto matches = [&](const Gpu& gpu) { return to_lower(gpu.uuid).starts_with(prefix); };
  if (prefix.size() <= 4 || std::ranges::count_if(gpus, matches) != 1) return std::nullopt;
  return std::ranges::find_if(gpus, matches) - gpus.begin();
}

/// In ROCR's list, an invalid or repeated token is the end.
std::vector<Gpu> rocr_gpus_listed(const std::vector<Gpu>& gpus, const std::optional<std::string>& list) {
  if (!list) return gpus;
  std::vector<Gpu> listed;
  for (const std::string_view token : split(*list, ',')) {
    const auto index = gpu_named(gpus, trim(token));
    if (!index || std::ranges::count(listed, gpus[*index].selector, &Gpu::selector) > 0) break;
    listed.push_back(gpus[*index]);
  }
  return listed;
}

/// HIP is strict about spelling, so that "0, 1" is one GPU. But it drops quotes around the list, passes over
/// repeats, and takes the first GPU of several whose UUIDs start alike.
std::vector<Gpu> hip_gpus_listed(const std::vector<Gpu>& gpus, const std::optional<std::string>& list) {
  if (!list) return gpus;
  const std::string_view bare = trim(*list);
  const bool is_quoted = bare.size() > 1 && bare.starts_with('"') && bare.ends_with('"');
  std::vector<Gpu> listed;
  for (const std::string_view token : split(is_quoted ? bare.substr(1, bare.size() - 2) : *list, ',')) {
    std::size_t index = 0;
    const auto is_named = [&] {
      return token.starts_with("GPU-") ? gpus[index].uuid.starts_with(token) : token == std::to_string(index);
    };
    while (index < gpus.size() && !is_named()) ++index;
    if (index == gpus.size()) break;
    if (std::ranges::count(listed, gpus[index].selector, &Gpu::selector) == 0) listed.push_back(gpus[index]);
  }
  return listed;
}

/// CUDA may number GPUs otherwise than their device files, and a MIG instance has no such file, so children
/// get the very tokens that we inherited.
std::vector<Gpu> nvidia_gpus_listed(const std::vector<Gpu>& gpus, const std::optional<std::string>& list) {
  if (!list) return gpus;
  std::vector<Gpu> listed;
  for (const std::string_view word : split(*list, ',')) {
    const std::string token(trim(word));
    const auto index = gpu_named(gpus, token);
    const bool unverifiable =
        token.starts_with("MIG-") || (token.starts_with("GPU-") && gpus.front().uuid.empty());
    if ((!index && !unverifiable) || std::ranges::count(listed, token, &Gpu::selector) > 0) break;
    listed.push_back(gpus[index.value_or(0)]);
    listed.back().selector = token;
  }
  return listed;
}

}  // namespace

bool may_open_device(const fs::path& file) { return access(file.c_str(), R_OK | W_OK) == 0; }

GpuVisibility GpuVisibility::inherited() {
  return {environment_variable("ROCR_VISIBLE_DEVICES"), environment_variable("HIP_VISIBLE_DEVICES"),
          environment_variable("CUDA_VISIBLE_DEVICES")};
}

std::vector<Gpu> installed_gpus(const fs::path& root) {
  std::vector<Gpu> gpus = kfd_gpus(root);
  return gpus.empty() ? nvidia_gpus(root) : gpus;
}

std::vector<Gpu> filter_gpus(const std::vector<Gpu>& installed, const GpuVisibility& visibility) {
  if (installed.empty()) return {};
  if (installed.front().driver == Gpu::Driver::Nvidia) return nvidia_gpus_listed(installed, visibility.cuda);
  // HIP's list indexes into what ROCR's left, and CUDA's only stands in for it.
  return hip_gpus_listed(rocr_gpus_listed(installed, visibility.rocr),
                         visibility.hip ? visibility.hip : visibility.cuda);
}

fs::path system_root() { return environment_variable("WAVECHECK_SYSROOT").value_or("/"); }

std::vector<Gpu> visible_gpus() {
  return filter_gpus(installed_gpus(system_root()), GpuVisibility::inherited());
}

EnvironmentChanges environment_for_gpus(std::span<const Gpu> gpus) {
  EnvironmentChanges changes = {{"ROCR_VISIBLE_DEVICES", std::nullopt},
                                {"HIP_VISIBLE_DEVICES", std::nullopt},
                                {"CUDA_VISIBLE_DEVICES", std::nullopt},
                                {"GPU_DEVICE_ORDINAL", std::nullopt}};
  std::vector<std::string> selectors(gpus.size());
  std::ranges::transform(gpus, selectors.begin(), &Gpu::selector);
  // ROCR's is the lowest layer, so a test that sets HIP's for its own children stays within its share.
  changes[gpus.front().driver == Gpu::Driver::Kfd ? "ROCR_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES"] =
      join(selectors, ",");
  return changes;
}

}  // namespace wavecheck
