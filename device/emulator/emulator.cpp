// The emulator as a Device.
#include <fmt/core.h>

#include <deque>
#include <set>
#include <utility>

#include "device/emulator/checks/other_order.hpp"
#include "device/emulator/checks/unwritten_reads.hpp"
#include "device/emulator/machine/run.hpp"
#include "device/emulator_module.hpp"
#include "support/digest.hpp"

namespace wavecheck::emulator {
namespace {

constexpr u32 kMostScratchBytes = 128 << 10;

/// Keeps one finding for each id and source line: unrolling turns one mistake into many instructions.
void add_distinct(std::vector<Finding>& findings, Finding finding) {
  constexpr std::ptrdiff_t kMostPerId = 8;
  const auto repeats = [&](const Finding& known) {
    return known.id == finding.id && known.location == finding.location && known.location.line != 0;
  };
  if (std::ranges::none_of(findings, repeats) &&
      std::ranges::count(findings, finding.id, &Finding::id) < kMostPerId) {
    findings.push_back(std::move(finding));
  }
}

class Journal {
 public:
  Journal(GlobalMemory& memory, bool wanted) : memory_(memory) {
    if (wanted) memory.start_journal();
  }
  ~Journal() { memory_.end_journal(); }
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

 private:
  GlobalMemory& memory_;
};

class Emulator final : public Device {
 public:
  Emulator(const Arch& arch, const EmulatorOptions& options)
      : info_{DeviceKind::Emulator, &arch, {}},
        options_(options),
        set_(InstructionSet::of(arch, simd_routines(options.simd_limit))) {}

  const DeviceInfo& info() const override { return info_; }

  DeviceAddress allocate(std::size_t bytes, std::string_view label) override {
    return memory_.allocate(bytes, label).base;
  }
  void release(DeviceAddress allocation) override { memory_.release(allocation); }

  void copy_to_device(DeviceAddress to, std::span<const std::byte> from) override {
    std::ranges::copy(from, std::as_writable_bytes(memory_.range(to, from.size())).begin());
  }
  void copy_to_host(std::span<std::byte> to, DeviceAddress from) override {
    std::ranges::copy(std::as_bytes(memory_.range(from, to.size())), to.begin());
  }

  KernelHandle load(std::span<const std::byte> code_object, std::string_view symbol) override {
    auto& module =
        modules_[Digest().add({reinterpret_cast<const char*>(code_object.data()), code_object.size()}).hex()];
    if (!module) module = std::make_unique<Module>(code_object, set_);
    kernels_.push_back(module->load(symbol, memory_));
    return static_cast<KernelHandle>(kernels_.size() - 1);
  }

  void launch(KernelHandle handle, const Dispatch& dispatch) override {
    if (static_cast<std::size_t>(handle) >= kernels_.size())
      throw InputError("this device has not loaded that kernel");
    const Kernel& kernel = kernels_[static_cast<std::size_t>(handle)];
    check_arguments(kernel.metadata, dispatch);
    if (dispatch.grid.volume() == 0 || dispatch.block.volume() == 0)
      throw InputError("the launch has an empty grid or block");
    // As on a GPU, nothing runs after a fault.
    if (!report_.completed || !fits(kernel, dispatch)) return;
    try {
      execute(kernel, dispatch);
    } catch (...) {
      collect_instructions(kernel);
      report_ = {};
      throw;
    }
  }

  ExecutionReport wait() override {
    report_.read_allocations = memory_.take_read_labels();
    return std::exchange(report_, {});
  }

 private:
  bool fits(const Kernel& kernel, const Dispatch& dispatch) {
    std::vector<Finding> exceeded = check_resources(kernel.metadata, dispatch, *info_.arch);
    if (kernel.descriptor.scratch_bytes > kMostScratchBytes) {
      exceeded.push_back({"resource-limit", Severity::Error,
                          fmt::format("the kernel needs {} bytes of scratch for each lane, but {} has {}",
                                      kernel.descriptor.scratch_bytes, info_.arch->name, kMostScratchBytes)});
    }
    report_.findings.insert(report_.findings.end(), exceeded.begin(), exceeded.end());
    report_.completed = exceeded.empty();
    return report_.completed;
  }

  Hostcalls* hostcalls_for(const Kernel& kernel) {
    if (std::ranges::count(kernel.metadata.arguments, "hidden_hostcall_buffer", &KernelArgument::kind) == 0)
      return nullptr;
    if (!hostcalls_) hostcalls_.emplace(memory_);
    return &*hostcalls_;
  }

  void execute(const Kernel& kernel, const Dispatch& dispatch) {
    Hostcalls* hostcalls = hostcalls_for(kernel);
    const KernelStart start(kernel, dispatch, memory_, hostcalls != nullptr ? hostcalls->address() : 0);
    FaultLog log;
    const Run run{kernel, dispatch, start, set_.simd(), memory_, hostcalls, options_, {}, log};
    const Journal journal(memory_, options_.sanitize && run.lds_bytes() + run.scratch_bytes() > 0);

    const RunResult result = run_grid(run);
    report_.wave_instructions += result.wave_instructions;
    report_.completed = result.end == RunResult::End::Completed;
    collect_instructions(kernel);
    collect_faults(run, result);
    if (result.end == RunResult::End::OutOfTime && !has_error(report_.findings)) {
      throw CannotJudge(fmt::format(
          "the emulator gave up on kernel '{}' after {} wave instructions: it has {:g} s for a launch and "
          "{:g} s for a workgroup. No state repeated, so this need not be a hang",
          kernel.metadata.symbol, result.wave_instructions, options_.time_limit_seconds,
          options_.time_limit_seconds / 10));
    }
  }

  void collect_faults(const Run& run, const RunResult& result) {
    const auto finding_of = [&](const Fault& fault) {
      return to_finding(fault, run.dispatch.grid, run.kernel.lines);
    };
    std::vector<Fault> unwritten_reads;
    std::vector<Finding> infinities;
    bool signalled = false;
    for (const Fault& fault : result.faults) {
      if (fault.id == kUnwrittenRead) {
        unwritten_reads.push_back(fault);
      } else if (fault.id == kOrderedBySignal) {
        signalled = true;
      } else if (fault.id == kMadeNan || fault.id == kMadeInfinity) {
        Finding origin = finding_of(fault);
        origin.id = "non-finite";
        origin.severity = Severity::Note;
        add_distinct(fault.id == kMadeNan ? report_.non_finite_origins : infinities, std::move(origin));
      } else {
        add_distinct(report_.findings, finding_of(fault));
      }
    }
    report_.non_finite_origins.insert(report_.non_finite_origins.end(), infinities.begin(), infinities.end());

    bool raced = std::ranges::count(result.faults, "race", &Fault::id) > 0;
    if (signalled && report_.completed && !raced) {
      for (const Fault& fault : find_faults_in_other_order(run)) {
        add_distinct(report_.findings, finding_of(fault));
        raced |= fault.id == "race";
      }
    }

    // A read that comes too early or goes astray often finds nothing written: the same mistake, not a second
    // one.
    std::erase_if(unwritten_reads, [&](const Fault& read) {
      return std::ranges::any_of(result.faults, [&](const Fault& other) {
        return other.id == "out-of-bounds" && other.instruction == read.instruction;
      });
    });
    if (unwritten_reads.empty() || !report_.completed || raced) return;
    if (const auto culprit = find_read_that_matters(run, std::move(unwritten_reads))) {
      add_distinct(report_.findings, finding_of(*culprit));
    }
  }

  /// Moves the marks of the inexact and fused instructions that ran into the report.
  void collect_instructions(const Kernel& kernel) {
    std::set<std::string> inexact(report_.inexact_instructions.begin(), report_.inexact_instructions.end());
    for (const Instruction& instruction : kernel.program.instructions()) {
      if (!instruction.ran.load() || !instruction.ran.exchange(false)) continue;
      if ((instruction.traits & kInexact) != 0) inexact.emplace(instruction.mnemonic());
      if ((instruction.traits & kFused) == 0) continue;
      FusedInstruction fused{std::string(instruction.mnemonic()), kernel.lines.at(instruction.address),
                             instruction.address};
      if (std::ranges::count(report_.fused_instructions, fused) == 0)
        report_.fused_instructions.push_back(std::move(fused));
    }
    report_.inexact_instructions.assign(inexact.begin(), inexact.end());
  }

  DeviceInfo info_;
  EmulatorOptions options_;
  const InstructionSet& set_;
  GlobalMemory memory_;
  std::optional<Hostcalls> hostcalls_;
  std::map<std::string, std::unique_ptr<Module>> modules_;
  std::deque<Kernel> kernels_;
  ExecutionReport report_;
};

}  // namespace
}  // namespace wavecheck::emulator

wavecheck::Device* wavecheck_create_emulator(const wavecheck::Arch& arch,
                                             const wavecheck::EmulatorOptions& options) {
  return new wavecheck::emulator::Emulator(arch, options);
}
