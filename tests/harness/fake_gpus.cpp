#include "tests/harness/fake_gpus.hpp"

#include <fmt/core.h>

#include "tests/harness/harness.hpp"

namespace wavecheck::test {

void add_kfd_node(const fs::path& root, const KfdNode& gpu) {
  const fs::path node = root / "sys/class/kfd/kfd/topology/nodes" / std::to_string(gpu.node);
  write_file(node / "properties",
             fmt::format("simd_count 1216\nsimd_per_cu 4\nnew_key 1\ngfx_target_version {}\n"
                         "drm_render_minor {}\nunique_id {}\n",
                         gpu.gfx_target_version, gpu.render_minor, gpu.unique_id));
  write_file(node / "mem_banks/0/properties", "size_in_bytes 206141652992\n");
  write_file(root / fmt::format("dev/dri/renderD{}", gpu.render_minor), "");
}

std::vector<std::string> hip_double(const std::string& gpus, int rocm) {
  return {fmt::format("WAVECHECK_HIP_LIBRARY={}/libhip{}_double.so", binary_dir().string(), rocm),
          "DOUBLE_GPUS=" + gpus};
}

}  // namespace wavecheck::test
