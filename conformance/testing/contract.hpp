#pragma once

#include <optional>
#include <variant>

#include "conformance/compare/shared_tolerance.hpp"
#include "conformance/tensor/dtype.hpp"
#include "model/tolerance.hpp"

namespace wavecheck::engine {

/// rtol and atol as multiples of the output dtype's epsilon, so that one bound serves f16 and bf16.
struct Epsilons {
  double relative;
  double absolute;
};

using Bound = std::variant<Tolerance, Epsilons>;

inline Tolerance tolerance_for(const Bound& bound, DType dtype) {
  const auto* scaled = std::get_if<Epsilons>(&bound);
  if (scaled == nullptr) return shared_tolerance_for(std::get<Tolerance>(bound), dtype);
  return Tolerance::close(scaled->relative * epsilon(dtype), scaled->absolute * epsilon(dtype));
}

/// What a case's outputs promise on every arch. Exceptions for one arch belong in the skiplists.
struct Contract {
  /// Against the float64 model, which `exact` and ULP first round to the output's dtype.
  Bound model;
  /// Against the recording. Without it the case needs none.
  std::optional<Bound> cuda;

  Contract and_cuda(const Bound& bound) const { return {model, bound}; }
};

inline Contract near_float64(const Bound& bound) { return {bound, std::nullopt}; }

/// The bits of the CUDA recording, and of the model.
inline Contract bit_exact_with_cuda() { return {Tolerance::exact(), Tolerance::exact()}; }

/// For a case with no tensor to compare, such as one about dispatch. Any that it has must match the model's
/// bits.
inline Contract behaviour_only() { return near_float64(Tolerance::exact()); }

}  // namespace wavecheck::engine
