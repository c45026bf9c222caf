#include "support/gpus.hpp"

#include "tests/harness/fake_gpus.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

/// A CPU node and five GPUs, of which the one with render minor 129 belongs to another container.
struct KfdTree : testing::Test, Workspace {
  KfdTree() {
    write("sys/class/kfd/kfd/topology/nodes/0/properties",
          "cpu_cores_count 96\nsimd_count 0\ndrm_render_minor 0\n");
    add_kfd_node(path(), {2, 128, 90402, 0xaa01});
    add_kfd_node(path(), {3, 129, 90402, 0xaa02});
    add_kfd_node(path(), {4, 130, 90010, 0xbb01});
    add_kfd_node(path(), {9, 131, 90500, 0});
    add_kfd_node(path(), {10, 132, 120001, 0xfedcba9876543210});
    fs::remove(path() / "dev/dri/renderD129");
  }

  std::string visible(const GpuVisibility& visibility) const {
    std::string selectors;
    for (const Gpu& gpu : filter_gpus(installed_gpus(path()), visibility)) selectors += gpu.selector;
    return selectors;
  }
};

TEST_F(KfdTree, ListsUsableGpusInNodeOrder) {
  const std::vector<Gpu> gpus = installed_gpus(path());
  ASSERT_EQ(gpus.size(), 4U);
  EXPECT_EQ(gpus[0].arch + gpus[1].arch + gpus[2].arch + gpus[3].arch, "gfx942gfx90agfx950gfx1201");
  EXPECT_EQ(gpus[0].compute_units, 304U);
  EXPECT_EQ(gpus[0].memory_bytes, 206141652992U);
  EXPECT_EQ(gpus[2].uuid, "");
  EXPECT_EQ(gpus[3].uuid, "GPU-fedcba9876543210");
}

TEST_F(KfdTree, TakesAnySpacingInItsProperties) {
  const std::string nodes = "sys/class/kfd/kfd/topology/nodes/";
  write(nodes + "0/properties", "\tsimd_count\t0\n\tdrm_render_minor\t128\n");
  write(nodes + "2/properties",
        "  simd_count\t1216\r\n\tgfx_target_version   90402 \ndrm_render_minor \t128\n");
  const std::vector<Gpu> gpus = installed_gpus(path());
  ASSERT_EQ(gpus.size(), 4U);
  EXPECT_EQ(gpus[0].arch, "gfx942");
}

TEST_F(KfdTree, StacksTheVisibilityVariables) {
  EXPECT_EQ(visible({}), "0123");
  EXPECT_EQ(visible({.rocr = "2,3", .hip = "1"}), "3");
  EXPECT_EQ(visible({.rocr = "2", .hip = "2"}), "");
  EXPECT_EQ(visible({.rocr = "1,1,2"}), "1");
  EXPECT_EQ(visible({.hip = "1,1,2"}), "12");
  EXPECT_EQ(visible({.rocr = "3,x,0"}), "3");
  EXPECT_EQ(visible({.rocr = "gpu-FED,0,GPU-0000"}), "30");
  EXPECT_EQ(visible({.hip = "", .cuda = "0"}), "");
  EXPECT_EQ(visible({.cuda = "2,0"}), "20");
}

TEST_F(KfdTree, HipIsStricterThanRocrAboutSpelling) {
  EXPECT_EQ(visible({.rocr = "0, 1"}), "01");
  EXPECT_EQ(visible({.hip = "0, 1"}), "0");
  EXPECT_EQ(visible({.hip = "01"}), "");
  EXPECT_EQ(visible({.hip = "\"1,2\""}), "12");
  EXPECT_EQ(visible({.hip = "GPU-fed,GPU-0000,GPU-FED,1"}), "30");
}

TEST(NvidiaTree, HandsOnTheInheritedTokens) {
  const Workspace machine;
  for (const char* file : {"dev/nvidia0", "dev/nvidia3", "dev/nvidiactl"}) machine.write(file, "");
  machine.write("proc/driver/nvidia/gpus/0000:5d:00.0/information",
                "Model: \t\t NVIDIA H100 80GB HBM3\nGPU UUID: \t GPU-12ab\nDevice Minor: \t 3\n");
  const std::vector<Gpu> gpus = filter_gpus(installed_gpus(machine.path()), {.cuda = "GPU-12,0,7"});
  ASSERT_EQ(gpus.size(), 2U);
  EXPECT_EQ(gpus[0].arch, "H100");
  EXPECT_EQ(environment_for_gpus(gpus).at("CUDA_VISIBLE_DEVICES"), "GPU-12,0");
}

}  // namespace
}  // namespace wavecheck::test
