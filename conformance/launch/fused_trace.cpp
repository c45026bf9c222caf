#include "conformance/launch/fused_trace.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "conformance/compare/compare.hpp"
#include "conformance/compare/poison.hpp"
#include "device/emulator_module.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr std::size_t kFusedInstructionsNamed = 3;
constexpr std::uint64_t kMostTraceRuns = 48;
constexpr std::uint64_t kMostTracedWaveInstructions = 30'000'000;

std::string name_instructions(std::span<const FusedInstruction> instructions) {
  std::vector<std::string> names;
  for (const auto& [mnemonic, place, address] : instructions) {
    const std::string name =
        place.line == 0
            ? fmt::format("{} at {:#x}", mnemonic, address)
            : fmt::format("{} at {}:{}", mnemonic, fs::path(place.file).filename().string(), place.line);
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  if (names.size() <= kFusedInstructionsNamed) return join(names, ", ");
  const std::size_t rest = names.size() - kFusedInstructionsNamed;
  names.resize(kFusedInstructionsNamed);
  return fmt::format("{} and {} more", join(names, ", "), rest);
}

/// Bisects for the instructions on whose fusion one element depends.
struct FeederSearch {
  const CheckSetting& setting;
  const KernelCode& code;
  const std::string& output;
  std::size_t index;
  double fused_value;
  std::uint64_t runs_left;
  std::vector<FusedInstruction> curing = {};    // alone, each gives the reference's value
  std::vector<FusedInstruction> changing = {};  // these give yet another

  void search(std::span<const FusedInstruction> suspects) {
    if (runs_left == 0) return;
    --runs_left;
    const Execution execution = execute_unfused(setting, code, suspects);
    if (!execution.report.completed) return;
    const double value = execution.tensors.at(output).value(index);
    if (value == fused_value) return;
    if (suspects.size() == 1) {
      (value == setting.tensors.outputs.at(output).value(index) ? curing : changing)
          .push_back(suspects.front());
      return;
    }
    search(suspects.first(suspects.size() / 2));
    search(suspects.subspan(suspects.size() / 2));
  }
};

}  // namespace

Execution execute_unfused(const CheckSetting& setting, const KernelCode& code,
                          std::span<const FusedInstruction> instructions) {
  // One thread keeps the order of atomics, so that runs differ in nothing else.
  EmulatorOptions options{.sanitize = false, .threads = 1};
  options.time_limit_seconds = setting.options.time_limit_seconds.value_or(options.time_limit_seconds);
  for (const FusedInstruction& instruction : instructions) options.unfused.push_back(instruction.address);
  std::ranges::sort(options.unfused);
  return execute(*open_emulator(*setting.launch.arch, options), setting.launch, code,
                 starting_contents(setting.tensors, poison_for));
}

std::optional<FusedTrace> trace_fused(const CheckSetting& setting, const KernelCode& code,
                                      const ExecutionReport& report, const std::string& output) {
  const std::vector<FusedInstruction>& fused = report.fused_instructions;
  if (fused.empty()) return std::nullopt;
  FusedTrace untraced{"Fused instructions that ran: " + name_instructions(fused), {}};
  const std::uint64_t runs =
      std::min(kMostTraceRuns, kMostTracedWaveInstructions / (report.wave_instructions + 1));
  if (runs == 0) return untraced;

  const Execution all_fused = execute_unfused(setting, code, {});
  // On its one thread it may run out of time.
  if (!all_fused.report.completed) return untraced;
  const Tensor& actual = all_fused.tensors.at(output);
  const Comparison comparison =
      compare(actual, setting.tensors.outputs.at(output), setting.tolerance_of(output));
  if (comparison.worst.empty() || comparison.non_finite_mismatches > 0) return untraced;
  const std::size_t index = comparison.worst.front().index;
  FeederSearch search{setting, code, output, index, actual.value(index), runs};
  search.search(fused);

  const bool cured = !search.curing.empty();
  const std::vector<FusedInstruction>& feeders = cured ? search.curing : search.changing;
  if (feeders.empty()) return untraced;
  Region element;
  element.add(index, row_width(actual));
  return FusedTrace{
      fmt::format("The element {} was fed by {}: with the product rounded first, it {}",
                  describe_region(element, actual), name_instructions(feeders),
                  cured ? "equals the reference" : "changes, though not to the reference's value"),
      cured ? feeders.front().location : Location{}};
}

}  // namespace wavecheck
