#include "conformance/launch/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "conformance/compare/diagnosis.hpp"
#include "conformance/compare/measure.hpp"
#include "conformance/compare/poison.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

/// Outputs that still hold their poison, and do so again when it is another.
std::map<std::string, Finding> find_unwritten_outputs(const CheckSetting& setting, const KernelCode& code,
                                                      const TensorMap& after) {
  std::vector<std::string> suspects;
  for (const auto& [name, reference] : setting.tensors.outputs) {
    if (!setting.tensors.inputs.contains(name) && shares_an_element(after.at(name), poison_for(reference)))
      suspects.push_back(name);
  }
  if (suspects.empty()) return {};
  const Execution second =
      execute(setting.device, setting.launch, code, starting_contents(setting.tensors, other_poison_for));
  std::map<std::string, Finding> findings;
  for (const std::string& name : suspects) {
    if (!second.report.completed) break;
    const auto finding = find_unwritten(name, poison_for(setting.tensors.outputs.at(name)), after.at(name),
                                        second.tensors.at(name));
    if (finding) findings[name] = *finding;
  }
  return findings;
}

bool may_have_read_an_output(const CheckSetting& setting, const ExecutionReport& report) {
  const bool observed = setting.device.info().kind == DeviceKind::Emulator;
  return std::ranges::any_of(setting.tensors.outputs, [&](const auto& output) {
    return !setting.tensors.inputs.contains(output.first) &&
           (!observed || std::ranges::count(report.read_allocations, output.first) > 0);
  });
}

/// For a launch that passed: it may have done so only because a maximum or minimum swallowed the poison.
std::vector<Finding> find_dependence_on_poison(const CheckSetting& setting, const KernelCode& code) {
  for (const auto poison : {high_poison_for, low_poison_for}) {
    const Execution again =
        execute(setting.device, setting.launch, code, starting_contents(setting.tensors, poison));
    if (has_error(again.report.findings)) return again.report.findings;
    require_explained(again.report);
    for (const auto& [name, expected] : setting.tensors.outputs) {
      const Tensor& actual = again.tensors.at(name);
      const Comparison comparison = compare(actual, expected, setting.tolerance_of(name));
      if (comparison.passed()) continue;
      return {{"uninitialized-read", Severity::Error,
               fmt::format(
                   "'{}': the launch passes once, but fails when outputs start with other contents, as when "
                   "the kernel reads one before writing it. If the caller sets this tensor, make it an "
                   "input too, with a `fill`\n  {}",
                   name, describe_mismatch(comparison, actual, expected)),
               setting.launch.outputs.at(name).location}};
    }
  }
  return {};
}

void warn_of_vacuous_outputs(const CheckSetting& setting, std::vector<Finding>& findings) {
  for (const auto& [name, expected] : setting.tensors.outputs) {
    if (!accepts_scaled(expected.dtype(), expected, setting.tolerance_of(name), 0)) continue;
    findings.push_back({"vacuous", Severity::Warning,
                        fmt::format("'{}' would pass as all zeros, so it checks little", name),
                        setting.launch.outputs.at(name).location});
  }
}

void describe_reference(const LaunchTensors& tensors, LaunchResult& result) {
  const auto& metadata = tensors.reference_metadata;
  if (const auto device = metadata.find("device"); device != metadata.end())
    result.reference = device->second;
  const auto arch = metadata.find("arch");
  const bool from_cuda = arch != metadata.end() && arch->second.starts_with("sm_");
  if (metadata.contains("recorded_by") && !from_cuda) {
    result.findings.push_back({"reference-origin", Severity::Note,
                               fmt::format("the reference is not from CUDA: it was made by {} on {}",
                                           metadata.at("recorded_by"), result.reference)});
  }
}

Finding explain_output(const CheckSetting& setting, const ExecutionReport& report, const std::string& name,
                       const Comparison& comparison, const Tensor& actual) {
  const Tensor& expected = setting.tensors.outputs.at(name);
  // Wrong values follow from a fault, so a cause guessed from them would mislead.
  if (has_error(report.findings)) return plain_mismatch(name, comparison, actual, expected);
  DiagnosisHints hints = diagnosis_hints(setting);
  if (const auto input = setting.tensors.inputs.find(name); input != setting.tensors.inputs.end())
    hints.before = &input->second;
  return diagnose(name, comparison, actual, expected, hints);
}

/// Measures each output, and gives findings for those that are wrong.
std::vector<Finding> judge_outputs(const CheckSetting& setting, const KernelCode& code,
                                   const Execution& execution, std::vector<Measurement>& measurements) {
  const auto unwritten = find_unwritten_outputs(setting, code, execution.tensors);
  std::vector<Finding> findings;
  for (const auto& [name, expected] : setting.tensors.outputs) {
    const Launch::Output& output = setting.launch.outputs.at(name);
    const auto add = [&](Finding finding) {
      finding.location = output.location;
      findings.push_back(std::move(finding));
    };
    Tensor actual = execution.tensors.at(name);
    Comparison comparison = compare(actual, expected, setting.tolerance_of(name));
    measurements.push_back(measure(name, comparison, actual, expected, output.tolerance));
    measurements.back().location = output.location;
    if (unwritten.contains(name)) {
      add(unwritten.at(name));
      // What was written may be wrong for a cause of its own.
      actual = without_poison(actual, expected);
      comparison = compare(actual, expected, comparison.tolerance);
    }
    if (!comparison.passed()) add(explain_output(setting, execution.report, name, comparison, actual));
  }
  return findings;
}

}  // namespace

void check_launch(const CheckSetting& setting, LaunchResult& result) {
  const KernelCode code = kernel_code(setting.launch);
  result.compiled = code.compiled;
  const Execution execution =
      execute(setting.device, setting.launch, code, starting_contents(setting.tensors, poison_for));
  const ExecutionReport& report = execution.report;
  require_explained(report);
  result.inexact_instructions = report.inexact_instructions;
  result.wave_instructions = report.wave_instructions;
  std::vector<Finding> findings = report.findings;
  if (report.completed) {
    for (Finding& finding : judge_outputs(setting, code, execution, result.measurements))
      findings.push_back(std::move(finding));
    for (Finding& finding : changed_inputs(setting.launch, setting.tensors, execution.tensors))
      findings.push_back(std::move(finding));
  }
  if (has_error(findings)) {
    findings = explain_by_experiment(setting, code, report, std::move(findings));
  } else if (setting.options.sanitize && may_have_read_an_output(setting, report)) {
    for (Finding& finding : find_dependence_on_poison(setting, code)) findings.push_back(std::move(finding));
  }
  if (!has_error(findings)) warn_of_vacuous_outputs(setting, findings);
  result.findings = std::move(findings);
  describe_reference(setting.tensors, result);
}

}  // namespace wavecheck
