#pragma once

#include <string>
#include <vector>

#include "conformance/launch/launch_tensors.hpp"
#include "device/compiler/compiler.hpp"

namespace wavecheck {

struct KernelCode {
  std::string bytes;
  std::string symbol;
  bool compiled = false;  // just now, rather than prebuilt or cached
};

/// Reads or compiles the launch's code. Throws CompileError, and CannotJudge if it has none for its arch.
KernelCode kernel_code(const Launch& launch, bool warps_of_32 = false);

struct Execution {
  ExecutionReport report;
  /// Every tensor as the kernel left it. Empty unless the report says that it completed.
  TensorMap tensors;
};

/// Runs the launch once on these contents.
Execution execute(Device& device, const Launch& launch, const KernelCode& code, const TensorMap& contents);

/// Throws CannotJudge if the kernel did not complete and no finding says why.
void require_explained(const ExecutionReport& report);

/// The inputs, and each output that is not one of them as `start` makes it from its reference.
TensorMap starting_contents(const LaunchTensors& tensors, Tensor (*start)(const Tensor&));

/// A finding for each input that is neither compared nor scratch, and that the kernel changed.
std::vector<Finding> changed_inputs(const Launch& launch, const LaunchTensors& tensors,
                                    const TensorMap& after);

/// The same findings, with files below the working directory relative to it and the launch file where a
/// finding has no place.
std::vector<Finding> placed_findings(std::vector<Finding> findings, const Launch& launch);

}  // namespace wavecheck
