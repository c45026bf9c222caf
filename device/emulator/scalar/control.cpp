// Branches, calls, barriers, waits and the hardware registers.
#include <fmt/core.h>

#include "device/emulator/machine/workgroup.hpp"

namespace wavecheck::emulator {
namespace {

/// For an instruction whose only operand, if any, is the immediate in its low 16 bits.
template <typename Action>
void add_control(InstructionSet& set, const std::string& name, Action action, unsigned traits = 0) {
  const auto build = [action](Assembly& assembly) -> Operation {
    assembly.take_rest();
    return
        [action, immediate = bits_at(assembly.first_word(), 0, 16)](Wave& wave) { action(wave, immediate); };
  };
  set.add(name, build, traits);
}

DeviceAddress return_address(const Wave& wave) {
  return wave.workgroup->run.kernel.image + wave.current->address + wave.current->size;
}
void jump_to_device_address(Wave& wave, DeviceAddress address) {
  wave.jump(address - wave.workgroup->run.kernel.image);
}

void add_branches(InstructionSet& set) {
  add_control(
      set, "s_branch", [](Wave& wave, u32) { wave.jump(wave.current->target()); }, kBranches | kLeaves);
  const auto add_conditional = [&](const char* name, Operand tested, bool if_zero) {
    const auto branch = [=](Wave& wave, u32) {
      if ((wave.uniform_value(tested) == 0) == if_zero) wave.jump(wave.current->target());
    };
    add_control(set, name, branch, kBranches);
  };
  add_conditional("s_cbranch_scc0", Operand::scalar(kScc, 1), true);
  add_conditional("s_cbranch_scc1", Operand::scalar(kScc, 1), false);
  add_conditional("s_cbranch_vccz", Operand::scalar(kVcc, 2), true);
  add_conditional("s_cbranch_vccnz", Operand::scalar(kVcc, 2), false);
  add_conditional("s_cbranch_execz", Operand::scalar(kExec, 2), true);
  add_conditional("s_cbranch_execnz", Operand::scalar(kExec, 2), false);
}

void add_calls(InstructionSet& set) {
  set.add("s_getpc_b64", [](Assembly& assembly) -> Operation {
    return [to = assembly.scalar(2)](Wave& wave) { wave.set_scalar(to, return_address(wave)); };
  });
  const auto set_pc = [](Assembly& assembly) -> Operation {
    return [target = assembly.scalar(2)](Wave& wave) {
      jump_to_device_address(wave, wave.uniform_value(target));
    };
  };
  set.add("s_setpc_b64", set_pc, kLeaves);
  set.add("s_swappc_b64", [](Assembly& assembly) -> Operation {
    const Operand link = assembly.scalar(2);
    return [link, target = assembly.scalar(2)](Wave& wave) {
      const DeviceAddress address = wave.uniform_value(target);
      wave.set_scalar(link, return_address(wave));
      jump_to_device_address(wave, address);
    };
  });
  set.add("s_call_b64", [](Assembly& assembly) -> Operation {
    const Operand link = assembly.scalar(2);
    assembly.take_rest();
    return [link](Wave& wave) {
      wave.set_scalar(link, return_address(wave));
      wave.jump(wave.current->target());
    };
  });
}

/// The bits of a hardware register that s_getreg and s_setreg name.
struct HardwareField {
  static constexpr unsigned kModeId = 1;
  static constexpr unsigned kPlacementId = 4;
  static constexpr unsigned kDieId = 20;

  explicit HardwareField(u32 word)
      : id(bits_at(word, 0, 6)),
        offset(bits_at(word, 6, 5)),
        mask(low_bits(bits_at(word, 11, 5) + 1) << offset) {}

  unsigned id;
  unsigned offset;
  u32 mask;
};

void add_hardware_registers(InstructionSet& set) {
  set.add("s_getreg_b32", [](Assembly& assembly) -> Operation {
    const Operand to = assembly.scalar(1);
    assembly.take_rest();
    const HardwareField field(assembly.first_word());
    // Every wave is told that it runs on the first compute unit.
    if (field.id == HardwareField::kPlacementId || field.id == HardwareField::kDieId) {
      return [to](Wave& wave) { wave.set_scalar(to, 0); };
    }
    if (field.id != HardwareField::kModeId) throw UnknownForm("that hardware register is not emulated");
    return
        [to, field](Wave& wave) { wave.set_scalar(to, (wave.scalars[kMode] & field.mask) >> field.offset); };
  });
  for (const char* name : {"s_setreg_b32", "s_setreg_imm32_b32"}) {
    set.add(name, [](Assembly& assembly) -> Operation {
      const Operand from = assembly.uniform(Type::B32);
      assembly.take_rest();
      const HardwareField field(assembly.first_word());
      if (field.id != HardwareField::kModeId) throw UnknownForm("that hardware register is not emulated");
      return [from, field](Wave& wave) {
        wave.scalars[kMode] =
            (wave.scalars[kMode] & ~field.mask) | (wave.uniform_value(from) << field.offset & field.mask);
      };
    });
  }
  for (const char* name : {"s_memtime", "s_memrealtime"}) {
    const auto read_clock = [](Assembly& assembly) -> Operation {
      return [to = assembly.load_destination(Operand::Kind::Scalar, 2)](Wave& wave) {
        constexpr u64 kTicksPerReading = 1000;
        wave.set_scalar(to, wave.clock += kTicksPerReading);
        wave.waits.issue(Queue::ScalarMemory, wave.current, to);
      };
    };
    set.add(name, read_clock, kInexact);
  }
}

/// M0 holds the index in its low byte and, from bit 12, which operands it applies to.
void add_register_indexing(InstructionSet& set) {
  static constexpr auto kSetM0Field = [](Wave& wave, unsigned offset, unsigned width, u32 value) {
    const u32 mask = low_bits(width) << offset;
    wave.scalars[kM0] = (wave.scalars[kM0] & ~mask) | (value << offset & mask);
  };
  set.add("s_set_gpr_idx_on", [](Assembly& assembly) -> Operation {
    const Operand index = assembly.uniform(Type::B32);
    assembly.take_rest();
    return [index, operands = bits_at(assembly.first_word(), 8, 4)](Wave& wave) {
      kSetM0Field(wave, 0, 8, wave.uniform_value(index));
      kSetM0Field(wave, 12, 4, operands);
      wave.scalars[kMode] |= Mode::kIndexesRegisters;
    };
  });
  set.add("s_set_gpr_idx_idx", [](Assembly& assembly) -> Operation {
    return [index = assembly.uniform(Type::B32)](Wave& wave) {
      kSetM0Field(wave, 0, 8, wave.uniform_value(index));
    };
  });
  add_control(set, "s_set_gpr_idx_mode",
              [](Wave& wave, u32 operands) { kSetM0Field(wave, 12, 4, operands); });
  add_control(set, "s_set_gpr_idx_off",
              [](Wave& wave, u32) { wave.scalars[kMode] &= ~Mode::kIndexesRegisters; });
}

void end_wave(Wave& wave, u32 /*immediate*/) {
  wave.waits.wait_for_all();
  wave.pause(WaveState::Finished);
}

void sleep_wave(Wave& wave, u32 /*duration*/) {
  wave.idle();
  if (Hostcalls* hostcalls = wave.workgroup->run.hostcalls) hostcalls->serve();
}

void trap_wave(Wave& wave, u32 id) {
  constexpr u32 kDebugTrap = 3;  // does nothing without a debugger
  if (id != kDebugTrap) wave.stop("trap", "traps: an assertion failed, or the kernel aborted");
}

}  // namespace

void add_scalar_control(InstructionSet& set) {
  add_branches(set);
  add_calls(set);
  add_hardware_registers(set);
  add_register_indexing(set);
  add_control(set, "s_endpgm", end_wave, kLeaves);
  add_control(set, "s_barrier", [](Wave& wave, u32) { wave.pause(WaveState::AtBarrier); });
  add_control(set, "s_sleep", sleep_wave);
  add_control(set, "s_trap", trap_wave);
  add_control(set, "s_waitcnt", [](Wave& wave, u32 counts) {
    wave.waits.wait(bits_at(counts, 0, 4) | bits_at(counts, 14, 2) << 4, bits_at(counts, 8, 4));
  });
  // These affect timing, caches or profiling only.
  for (const char* name :
       {"s_nop", "s_wakeup", "s_setprio", "s_icache_inv", "s_incperflevel", "s_decperflevel", "s_ttracedata",
        "s_dcache_inv", "s_dcache_wb", "s_dcache_inv_vol", "s_dcache_wb_vol", "v_nop", "v_clrexcp"}) {
    add_control(set, name, [](Wave&, u32) {});
  }
}

}  // namespace wavecheck::emulator
