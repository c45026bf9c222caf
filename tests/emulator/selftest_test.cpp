#include "device/selftest/selftest.hpp"

#include "support/json.hpp"
#include "tests/emulator/kernel_rig.hpp"

namespace wavecheck::test {
namespace {

TEST(Selftest, SimdGivesThePlainVersionsBitsOnEveryProbe) {
  for (const char* arch : {"gfx942", "gfx950"}) {
    const Outcome outcome =
        Workspace().wavecheck({"selftest", "--device", "emulator", "--arch", arch, "--json"});
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_GT(outcome.json()["probes"], 350);
    EXPECT_THAT(outcome.json()["against"].get<std::string>(), HasSubstr("no hardware"));
  }
}

bool host_has_avx2() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2");
#else
  return false;
#endif
}

// The command compares only the widest SIMD that the host has.
TEST(Selftest, Avx2GivesThePlainVersionsMatrixResults) {
  SKIP_UNLESS(host_has_avx2(), "this host has no AVX2");
  std::vector<ListedProbe> probes = listed_probes(gfx950());
  std::erase_if(probes, [](const ListedProbe& probe) { return !probe.text.starts_with("v_mfma"); });
  ASSERT_GT(probes.size(), 10);
  EXPECT_EQ(compare_on_probes(*open_emulator(gfx950(), {.simd_limit = SimdLevel::Avx2}),
                              *open_emulator(gfx950(), {.simd_limit = SimdLevel::Plain}), probes)
                .size(),
            0);
}

/// An emulator whose results have one bit flipped.
class FaultyDevice : public Device {
 public:
  const DeviceInfo& info() const override { return real_->info(); }
  DeviceAddress allocate(std::size_t bytes, std::string_view label) override {
    return real_->allocate(bytes, label);
  }
  void release(DeviceAddress allocation) override { real_->release(allocation); }
  void copy_to_device(DeviceAddress to, std::span<const std::byte> from) override {
    real_->copy_to_device(to, from);
  }
  void copy_to_host(std::span<std::byte> to, DeviceAddress from) override {
    real_->copy_to_host(to, from);
    to[(3 * 64 + ProbeState::kD) * 4] ^= std::byte{1};
  }
  KernelHandle load(std::span<const std::byte> code, std::string_view symbol) override {
    return real_->load(code, symbol);
  }
  void launch(KernelHandle kernel, const Dispatch& dispatch) override { real_->launch(kernel, dispatch); }
  ExecutionReport wait() override { return real_->wait(); }

 private:
  std::unique_ptr<Device> real_ = open_emulator(gfx942());
};

TEST(Selftest, NamesTheLaneThatDiffersAndWhetherThatWasToBeExpected) {
  FaultyDevice device;
  const std::vector<ListedProbe> probes = {{"v_add_f32 D, A, B", "f32"}, {"v_exp_f32 D, A", "f32"}};
  const auto differences = compare_on_probes(device, *open_emulator(gfx942()), probes);
  ASSERT_EQ(differences.size(), 2);
  EXPECT_FALSE(differences[0].approximate);
  EXPECT_TRUE(differences[1].approximate);
  EXPECT_EQ(differences[0].dwords, 1);
  EXPECT_THAT(differences[0].first,
              testing::AllOf(testing::StartsWith("lane 3 with A="), HasSubstr("D[0] is")));
}

TEST(Selftest, CannotJudgeWithoutAnAmdGpu) {
  const Outcome outcome = Workspace().wavecheck({"selftest"}, {"HIP_VISIBLE_DEVICES=-1"});
  EXPECT_EQ(outcome.status, 3) << outcome;
}

}  // namespace
}  // namespace wavecheck::test
