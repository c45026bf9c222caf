#pragma once

#include "conformance/launch/launch_runner.hpp"
#include "conformance/launch/launch_tensors.hpp"

namespace wavecheck {

/// Throws an InputError unless the reference is below the launch's folder or the working directory.
void refuse_stray_reference(const Launch& launch);

/// Throws an InputError if the reference exists and `record` did not write it.
void refuse_foreign_reference(const Launch& launch);

/// Runs the launch several times, and writes the reference unless that gives an error finding.
void record_launch(const Launch& launch, const LaunchTensors& tensors, Device& device, LaunchResult& result);

}  // namespace wavecheck
