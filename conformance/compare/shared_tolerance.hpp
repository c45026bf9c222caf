#pragma once

#include "conformance/tensor/dtype.hpp"
#include "model/tolerance.hpp"

namespace wavecheck {

/// A tolerance that was written for all outputs, as it applies to one of this dtype. Its rtol is meant for
/// floats, and would excuse a wrong index or count.
inline Tolerance shared_tolerance_for(Tolerance tolerance, DType dtype) {
  if (!is_float(dtype)) tolerance.rtol = 0;
  return tolerance;
}

}  // namespace wavecheck
