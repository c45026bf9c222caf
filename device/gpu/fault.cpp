#include "device/gpu/fault.hpp"

#include "support/text.hpp"

namespace wavecheck {

std::optional<Finding> kernel_fault(int code, const std::string& description) {
  const auto fault = [&](const char* id) {
    return Finding{id, Severity::Error, "the GPU reported " + description};
  };
  switch (code) {
    case 700:  // illegal address
    case 717:  // wrong address space
      return fault("out-of-bounds");
    case 701:
      return fault("resource-limit");
    case 702:  // the display watchdog
      return fault("hang");
    case 710:  // assert
    case 714:  // stack overflow
    case 715:  // illegal instruction
    case 716:  // misaligned address
    case 718:  // invalid program counter
    case 719:  // any other exception, trap included
    case 721:  // tensor memory left allocated
      return fault("trap");
    default:
      return std::nullopt;
  }
}

std::optional<Finding> kernel_fault_behind_abort(const std::string& message) {
  // A failure of the memory itself, or too little of it left for the queue's scratch space.
  if (contains(message, "reason :ECC") || contains(message, "HSA_STATUS_ERROR_OUT_OF_RESOURCES"))
    return std::nullopt;
  if (contains(message, "reason :GPU Hang")) return Finding{"hang", Severity::Error, message};
  const bool memory = contains(message, "Memory access fault") ||
                      contains(message, "MEMORY_APERTURE_VIOLATION") ||
                      contains(message, "HSA_STATUS_ERROR_MEMORY_FAULT");
  return Finding{memory ? "out-of-bounds" : "trap", Severity::Error, message};
}

}  // namespace wavecheck
