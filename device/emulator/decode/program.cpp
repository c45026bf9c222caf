#include "device/emulator/decode/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "device/device.hpp"
#include "device/emulator/decode/polling.hpp"

namespace wavecheck::emulator {
namespace {

void refuse(Instruction& instruction, std::string_view why) {
  instruction.execute = [message = fmt::format("the emulator cannot run {}: {}", instruction.describe(),
                                               why)](Wave&) { throw UnsupportedInstruction(message); };
  instruction.traits = kLeaves;
}

}  // namespace

std::string Instruction::describe() const { return fmt::format("`{}` at {:#x}", text, address); }

Program::Program(const InstructionSet& set, std::span<const std::byte> code, u64 first_address,
                 RegisterBudget budget)
    : set_(set),
      code_(code),
      first_address_(first_address),
      budget_(budget),
      disassembler_(set.arch()),
      by_dword_(code.size() / 4) {}

const Instruction* Program::decode_from(u64 address) {
  const std::scoped_lock lock(mutex_);
  const auto decoded_at = [&](u64 at) -> const Instruction* {
    const u64 dword = (at - first_address_) / 4;
    return dword < by_dword_.size() ? by_dword_[dword].load() : nullptr;
  };
  if (const Instruction* found = decoded_at(address)) return found;

  std::vector<Instruction*> stretch;
  for (u64 at = address;; at += stretch.back()->size) {
    const Instruction* known = decoded_at(at);
    if (known != nullptr) {
      stretch.back()->following = known;
      break;
    }
    Instruction& instruction = instructions_.emplace_back();
    instruction.address = at;
    decode(instruction);
    if (!stretch.empty()) stretch.back()->following = &instruction;
    stretch.push_back(&instruction);
    if ((instruction.traits & kBranches) != 0) mark_polling_read(stretch);
    if ((instruction.traits & kLeaves) != 0) break;
  }
  // Other threads may follow the links only once the whole stretch is complete.
  for (const Instruction* instruction : stretch) {
    const u64 dword = (instruction->address - first_address_) / 4;
    if (dword < by_dword_.size()) by_dword_[dword].store(instruction, std::memory_order_release);
  }
  return stretch.front();
}

void Program::decode(Instruction& instruction) {
  const auto rest = code_.subspan(std::min<u64>(instruction.address - first_address_, code_.size()));
  if (rest.size() < 4) {
    instruction.text = "(end of code)";
    refuse(instruction, "execution ran past the last instruction");
    return;
  }
  std::memcpy(&instruction.first_word, rest.data(), 4);
  auto disassembled = disassembler_.decode(rest);
  if (!disassembled) {
    instruction.text = fmt::format(".long {:#010x}", instruction.first_word);
    refuse(instruction, fmt::format("it is not a {} instruction", set_.arch().name));
    return;
  }
  instruction.text = std::move(disassembled->text);
  instruction.size = disassembled->size;
  try {
    Assembly assembly(instruction.text, instruction.first_word, budget_);
    const Opcode* opcode = set_.find(assembly.mnemonic());
    if (opcode == nullptr) throw UnknownForm("the instruction is not emulated");
    instruction.execute = opcode->build(assembly);
    instruction.registers = assembly.finish();
    instruction.traits = opcode->traits;
  } catch (const UnknownForm& unknown) {
    refuse(instruction, unknown.what());
  }
}

}  // namespace wavecheck::emulator
