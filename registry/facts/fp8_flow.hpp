#pragma once

#include <cstdint>
#include <map>

#include "registry/facts/analysis.hpp"

namespace wavecheck::lint {

/// Follows the tensors that a file makes in an FP8 dtype, through its variables, containers and helpers.
class Fp8Flow {
 public:
  explicit Fp8Flow(const Analysis& file);

  /// False where the file shows that no kernel reads them: they stay on the CPU, are left empty, or are only
  /// saved or widened again.
  bool may_reach_kernel(python::Node dtype) const;

 private:
  class Trace;

  const Analysis& file_;
  std::multimap<const python::Bindings::Variable*, python::Node> uses_;
  std::multimap<std::uint32_t, python::Node> calls_;  // by the index of the function that they call
};

}  // namespace wavecheck::lint
