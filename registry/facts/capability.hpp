#pragma once

#include <optional>

#include "registry/facts/likelihood.hpp"
#include "registry/python/bindings.hpp"

namespace wavecheck::lint {

/// For a test of the compute capability, such as `get_device_capability()[0] >= 10`. ROCm reports gfx942 as
/// (9, 4), so what asks for more is ruled out there. An arch that passes by accident stays as unknown as
/// CUDA.
std::optional<Likelihood> truth_of_capability_test(python::Node comparison, const python::Bindings& bindings);

}  // namespace wavecheck::lint
