#include "device/gpu/runtime_device.hpp"

#include <fmt/core.h>

#include <utility>

#include "device/gpu/fault.hpp"

namespace wavecheck {

bool RuntimeDevice::succeeded(int code, const char* call) {
  if (code == 0) return true;
  const std::optional<Finding> fault = kernel_fault(code, describe_error(code));
  if (!fault) throw CannotJudge(fmt::format("{} failed: {}", call, describe_error(code)));
  if (!faulted()) refuse_launch({*fault});
  return false;
}

void RuntimeDevice::refuse_launch(const std::vector<Finding>& reasons) {
  report_.findings.insert(report_.findings.end(), reasons.begin(), reasons.end());
  report_.completed = false;
}

ExecutionReport RuntimeDevice::take_report() { return std::exchange(report_, {}); }

std::vector<void*> RuntimeDevice::argument_pointers(const Dispatch& dispatch) {
  std::vector<void*> pointers;
  pointers.reserve(dispatch.arguments.size());
  for (const std::vector<std::byte>& argument : dispatch.arguments) {
    pointers.push_back(const_cast<std::byte*>(argument.data()));
  }
  return pointers;
}

}  // namespace wavecheck
