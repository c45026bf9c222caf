#include "device/selftest/selftest.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "device/emulator_module.hpp"
#include "device/open_device.hpp"
#include "runner/cli/command.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

class SelftestCommand {
 public:
  void declare(Flags& flags) {
    flags.option("--only TEXT", only_, "Run the probes that contain this text, such as v_mfma");
    flags.arch(arch_);
    flags.choice("--device", device_, {"hip", "emulator"},
                 "What to hold the emulator against: an AMD GPU, or its own plain version without SIMD");
    flags.json(json_);
  }

  ExitStatus run() {
    const DeviceChoice choice = choose_device(arch_, parse_device_kind(device_));
    const bool hardware = choice.kind != DeviceKind::Emulator;
    const auto device =
        hardware ? open_device(choice) : open_emulator(*choice.arch, {.simd_limit = SimdLevel::Plain});
    const auto emulator = open_emulator(*choice.arch);
    std::vector<ListedProbe> probes = listed_probes(*choice.arch);
    std::erase_if(probes, [&](const ListedProbe& probe) { return !contains(probe.text, only_); });
    if (probes.empty())
      throw InputError(fmt::format("no probe for {} contains '{}'", choice.arch->name, only_));

    const std::vector<ProbeDifference> differences = compare_on_probes(*device, *emulator, probes);
    const auto wrong = std::ranges::count_if(
        differences, [&](const ProbeDifference& each) { return !hardware || !each.approximate; });
    const std::string against = hardware ? describe(device->info()) : "the plain emulator (no hardware)";
    if (json_) {
      print_as_json(against, probes.size(), differences);
    } else {
      for (const ProbeDifference& each : differences) {
        fmt::print("{} {}\n  {} differ; {}\n", each.approximate ? "approximate:" : "DIFFERS:", each.probe,
                   counted(each.dwords, "dword"), each.first);
      }
      fmt::print(
          "{} on emulated {} and {}: {} identical, {} different where the emulator claims no exact result, "
          "{} wrong\n",
          counted(probes.size(), "probe"), choice.arch->name, against, probes.size() - differences.size(),
          differences.size() - wrong, wrong);
    }
    return wrong > 0 ? ExitStatus::Failed : ExitStatus::Ok;
  }

 private:
  static void print_as_json(const std::string& against, std::size_t probes,
                            const std::vector<ProbeDifference>& differences) {
    Json listed = Json::array();
    for (const ProbeDifference& each : differences) {
      listed.push_back({{"probe", each.probe},
                        {"approximate", each.approximate},
                        {"dwords", each.dwords},
                        {"first", each.first}});
    }
    print_json({{"against", against}, {"probes", probes}, {"differences", listed}});
  }

  std::string only_;
  const Arch* arch_ = nullptr;
  std::string device_ = "hip";
  bool json_ = false;
};

const bool selftest_registered = register_command<SelftestCommand>(
    "selftest", "Check the emulator against an AMD GPU, instruction by instruction",
    "wavecheck selftest --only v_mfma");

}  // namespace
}  // namespace wavecheck
