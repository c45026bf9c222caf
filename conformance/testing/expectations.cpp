// What a case asserts.
#include <fmt/core.h>

#include <algorithm>

#include "conformance/compare/diagnosis.hpp"
#include "conformance/compare/measure.hpp"
#include "conformance/compare/poison.hpp"
#include "conformance/engine/project_root.hpp"
#include "conformance/testing/case_state.hpp"
#include "conformance/testing/settings.hpp"
#include "support/text.hpp"

namespace wavecheck::engine {
namespace {

struct Expectation {
  std::string name;
  const Tensor& output;
  const Tensor& reference;
  Tolerance own;
  std::source_location where;
  bool open_to_policy = true;
};

bool uses_fp8(const CaseState& state) {
  return std::ranges::any_of(state.dump.tensors,
                             [](const auto& named) { return is_fp8(named.second.dtype()); });
}

/// Integers and FP8 can equal their poison by right, so there it takes every element.
bool is_left_as_poison(const Tensor& output) {
  const Tensor poison = poison_tensor(output.dtype(), output.shape());
  if (is_float(output.dtype()) && info(output.dtype()).bits > 8) return shares_an_element(output, poison);
  return output.size() > 1 && text_of(output.bytes()) == text_of(poison.bytes());
}

void judge_expectation(CaseState& state, const Expectation& expected) {
  ++state.expectations;
  const auto compare_within = [&](const Tolerance& tolerance) {
    const auto comparer = expected.reference.dtype() == DType::F64 ? compare_with_model : compare;
    return comparer(expected.output, expected.reference, tolerance);
  };
  Comparison comparison = compare_within(expected.own);
  if (const Rule* rule = expected.open_to_policy ? tolerance_rule(state.report.name) : nullptr) {
    // One rule meets all of a case's comparisons. It must not fail one that the contract lets pass.
    Comparison ruled = compare_within(shared_tolerance_for(rule->tolerance, expected.output.dtype()));
    if (ruled.passed() || !comparison.passed()) comparison = std::move(ruled);
  }
  Measurement measurement =
      measure(expected.name, comparison, expected.output, expected.reference, expected.own);
  measurement.location = location_of(expected.where);
  state.report.measurements.push_back(measurement);
  if (comparison.passed()) return;

  const bool rounds = expected.reference.dtype() == DType::F64 && comparison.incompatibility.empty();
  const Tensor reference = rounds ? expected.reference.cast(expected.output.dtype()) : expected.reference;
  Finding finding = diagnose(expected.name, comparison, expected.output, reference,
                             {.uses_fp8 = uses_fp8(state), .wave_size = chosen_device().arch->wave_size});
  finding.location = measurement.location;
  state.fail(std::move(finding));
}

void compare_with_recording(CaseState& state, const std::string& name, const Tensor& output,
                            const std::source_location& where) {
  const std::string digest = state.input_digest.hex();
  if (program_options().record) {
    state.recorded[name] = {output, digest, state.stream(0).device().info().product, cuda_toolkit_version()};
    return;
  }
  try {
    const Recording recording = recordings_of(project_root() / location_of(state.defined_at).file)
                                    .find(state.report.name, name, digest);
    judge_expectation(state, {name + " against CUDA", output, recording.output,
                              tolerance_for(*state.contract.cuda, output.dtype()), where});
  } catch (const CannotJudge& error) {
    state.obstacle = error.what();
  }
}

}  // namespace

void Case::expect(const DeviceTensor& output, const Tensor& model, Where where) {
  expect("out", output.to_host(), model, where);
}

void Case::expect(const std::string& name, const Tensor& output, const Tensor& model, Where where) {
  if (!state_.dump.tensors.emplace("model:" + name, model).second)
    throw InputError(fmt::format("two outputs are called '{}'", name));
  const Tolerance tolerance = tolerance_for(state_.contract.model, output.dtype());
  state_.dump.metadata["tolerance:" + name] = to_string(tolerance);
  judge_expectation(state_, {name + " against float64", output, model, tolerance, where});
  if (state_.contract.cuda) compare_with_recording(state_, name, output, where);
}

void Case::expect_same(const std::string& name, const Tensor& output, const Tensor& other, Where where) {
  judge_expectation(state_, {name, output, other, Tolerance::exact(), where});
  if (is_left_as_poison(output)) {
    state_.fail("unwritten-output", FailureClass::WrongResult,
                fmt::format("'{}' still holds its poison, so two runs would agree without writing it", name),
                where);
  }
}

void Case::expect_untouched(const std::string& name, const Tensor& now, const Tensor& before, Where where) {
  judge_expectation(state_, {name, now, before, Tolerance::exact(), where, false});
}

void Case::expect_true(bool holds, const std::string& claim, Where where) {
  ++state_.expectations;
  if (!holds) state_.fail("expectation", FailureClass::WrongResult, "expected that " + claim, where);
}

void Case::expect_refusal(FailureClass failure_class, const std::string& words,
                          const std::function<void()>& call, Where where) {
  ++state_.expectations;
  state_.expects_refusal = true;
  std::string outcome = "the call went through";
  try {
    call();
  } catch (const Refusal& refusal) {
    if (refusal.failure_class() == failure_class && contains(refusal.what(), words)) return;
    outcome = fmt::format("it was \"{}\" ({})", refusal.what(), to_string(refusal.failure_class()));
  }
  state_.fail(
      "expectation", failure_class,
      fmt::format("expected a refusal with \"{}\" ({}), but {}", words, to_string(failure_class), outcome),
      where);
}

void Case::expect_choice(const std::string& choice, const std::string& reason,
                         const PlatformTable<std::string>& table, Where where) {
  ++state_.expectations;
  std::map<ArchScope, std::string> fitting;
  for (const auto& [selector, wanted] : table) {
    const ArchSelection selection = select_archs(selector, location_of(where));
    if (std::ranges::count(selection.archs, &arch()) > 0) fitting.emplace(selection.scope, *wanted);
  }
  if (!fitting.empty() && fitting.rbegin()->second == choice) return;
  const std::string table_says = fitting.empty() ? "has no row for it" : "says " + fitting.rbegin()->second;
  state_.fail(
      "resolution", FailureClass::BackendDispatch,
      fmt::format("{} resolves to {} ({}), but the table {}", arch().name, choice, reason, table_says),
      where);
}

}  // namespace wavecheck::engine
