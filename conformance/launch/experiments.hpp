#pragma once

#include <optional>
#include <vector>

#include "conformance/compare/diagnosis.hpp"
#include "conformance/compare/shared_tolerance.hpp"
#include "conformance/launch/execution.hpp"
#include "device/open_device.hpp"

// Finds the cause of a failed launch by running it again with one thing changed. No experiment changes a
// verdict.
namespace wavecheck {

struct CheckSetting {
  const Launch& launch;
  const LaunchTensors& tensors;
  Device& device;
  DeviceOptions options;
  std::optional<Tolerance> policy_tolerance;

  Tolerance tolerance_of(const std::string& output) const {
    return policy_tolerance ? shared_tolerance_for(*policy_tolerance, tensors.outputs.at(output).dtype())
                            : launch.outputs.at(output).tolerance;
  }
};

/// What the launch's tensors and source tell about the causes that are possible.
DiagnosisHints diagnosis_hints(const CheckSetting& setting);

/// The findings of a failed run, with the causes that experiments prove and the evidence that they add.
std::vector<Finding> explain_by_experiment(const CheckSetting& setting, const KernelCode& code,
                                           const ExecutionReport& report, std::vector<Finding> findings);

}  // namespace wavecheck
