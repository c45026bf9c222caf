#include "device/emulator/decode/disassembler.hpp"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

#include "support/text.hpp"

namespace wavecheck::emulator {
namespace {

void* create_llvm_disassembler(const Arch& arch) {
  static std::once_flag initialised;
  std::call_once(initialised, [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
  });
  const std::string processor(arch.name);
  // LLVM crashes on a literal that lies beyond the arch's longest instruction. This feature, which is about
  // image instructions of other archs, raises that length to 20 bytes.
  void* context = LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", processor.c_str(), "+nsa-encoding",
                                              nullptr, 0, nullptr, nullptr);
  if (context == nullptr) throw CannotJudge("the installed LLVM cannot disassemble " + processor);
  return context;
}

/// LLVM aborts, rather than refusing, when it prints an SDWA word whose selectors hold the reserved value.
bool has_reserved_sdwa_selector(const std::uint8_t* bytes) {
  constexpr std::uint8_t kSdwaMarker = 0xf9;
  if (bytes[0] != kSdwaMarker || (bytes[1] & 1) != 0 || (bytes[3] & 0x80) != 0) return false;
  const bool comparison = bytes[3] >> 1 == 0x3e;
  const bool bad_destination = (bytes[5] & 7) == 7 || (bytes[5] >> 3 & 3) == 3;
  return (!comparison && bad_destination) || (bytes[6] & 7) == 7 || (bytes[7] & 7) == 7;
}

}  // namespace

Disassembler::Disassembler(const Arch& arch) : context_(create_llvm_disassembler(arch), LLVMDisasmDispose) {}

std::optional<DisassembledInstruction> Disassembler::decode(std::span<const std::byte> code) const {
  std::array<std::uint8_t, 20> bytes{};
  const std::size_t available = std::min(code.size(), bytes.size());
  std::memcpy(bytes.data(), code.data(), available);
  if (has_reserved_sdwa_selector(bytes.data())) return std::nullopt;
  std::array<char, 512> text{};
  const std::size_t size =
      LLVMDisasmInstruction(context_.get(), bytes.data(), bytes.size(), 0, text.data(), text.size());
  // Only a one-word encoding may have a literal.
  if ((size != 4 && size != 8 && size != 16) || size > available) return std::nullopt;
  return DisassembledInstruction{std::string(trim(text.data())), static_cast<unsigned>(size)};
}

}  // namespace wavecheck::emulator
