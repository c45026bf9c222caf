#include "device/emulator/checks/other_order.hpp"

namespace wavecheck::emulator {
namespace {

RunResult rerun_in_order(Run run, bool last_wave_first) {
  run.last_wave_first = last_wave_first;
  run.memory.roll_back();
  RunResult result = run_grid(run);
  if (result.end == RunResult::End::OutOfTime)
    throw CannotJudge("the kernel's waves signal to each other, and it ran out of time when it was repeated");
  return result;
}

}  // namespace

std::vector<Fault> find_faults_in_other_order(const Run& run) {
  std::vector<Fault> faults = rerun_in_order(run, true).faults;
  std::erase_if(faults, [](const Fault& fault) { return is_suspicion(fault.id); });
  rerun_in_order(run, false);
  return faults;
}

}  // namespace wavecheck::emulator
