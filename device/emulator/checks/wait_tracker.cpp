#include "device/emulator/checks/wait_tracker.hpp"

#include <fmt/core.h>

#include "device/emulator/machine/workgroup.hpp"

namespace wavecheck::emulator {
namespace {

std::string register_name(const Wave& wave, const Operand& operand, unsigned dword) {
  const unsigned index = operand.index + dword;
  const unsigned first_agpr = wave.workgroup->run.kernel.descriptor.registers().first_agpr;
  if (operand.is_scalar()) return fmt::format("s{}", index);
  return index < first_agpr ? fmt::format("v{}", index) : fmt::format("a{}", index - first_agpr);
}

}  // namespace

void check_operands_arrived(Wave& wave) {
  for (const Operand& operand : wave.current->registers) {
    for (unsigned dword = 0; dword < operand.dwords; ++dword) {
      const WaitTracker::Ticket& ticket = wave.waits.ticket_of(operand, dword);
      if (!wave.waits.is_pending(ticket)) continue;
      if (operand.is_vector() && wave.exec() == 0) continue;
      wave.report("missing-wait", wave.exec() == 0 ? kNoLane : first_lane(wave.exec()),
                  fmt::format("uses {} before an s_waitcnt {} covers the load that fills it",
                              register_name(wave, operand, dword),
                              ticket.queue == Queue::VectorMemory ? "vmcnt" : "lgkmcnt"),
                  ticket.instruction);
      return;
    }
  }
}

}  // namespace wavecheck::emulator
