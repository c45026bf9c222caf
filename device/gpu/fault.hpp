// Tells a kernel's faults from the machine's, by how a GPU runtime reports them.
#pragma once

#include <optional>
#include <string>

#include "model/finding.hpp"

namespace wavecheck {

/// The finding for an error code that blames the kernel. HIP and CUDA share the codes.
std::optional<Finding> kernel_fault(int code, const std::string& description);

/// The same for the last words of a process that ended under a kernel: ROCm prints the cause and aborts.
std::optional<Finding> kernel_fault_behind_abort(const std::string& message);

}  // namespace wavecheck
