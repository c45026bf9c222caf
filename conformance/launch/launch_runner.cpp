#include "conformance/launch/launch_runner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "conformance/launch/check.hpp"
#include "conformance/launch/record.hpp"
#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck {

std::optional<FailureClass> LaunchResult::failure_class() const {
  const Finding* error = leading_error(findings);
  return error == nullptr ? std::nullopt : std::optional(class_of(*error));
}

void to_json(Json& json, const LaunchResult& result) {
  json = {{"launch", result.launch.string()},
          {"arch", result.device.arch->name},
          {"device", to_string(result.device.kind)}};
  if (!result.device.product.empty()) json["product"] = result.device.product;
  json["status"] = to_string(result.status);
  if (result.status == Status::Fail)
    json["class"] = to_string(result.failure_class().value_or(FailureClass::Unknown));
  if (!result.message.empty()) json["message"] = result.message;
  json["findings"] = result.findings;
  json["measurements"] = result.measurements;
  if (!result.reference.empty()) json["reference"] = result.reference;
  json["compiled"] = result.compiled;
  json["approximate"] = !result.inexact_instructions.empty();
  if (result.device.kind == DeviceKind::Emulator) {
    json["inexact_instructions"] = result.inexact_instructions;
    json["wave_instructions"] = result.wave_instructions;
  }
}

std::string describe(const LaunchResult& result) {
  std::string text = fmt::format("{:<5} {} on {}", to_string(result.status), result.launch.string(),
                                 describe(result.device));
  if (result.status == Status::Fail)
    text += fmt::format(" [{}]", to_string(result.failure_class().value_or(FailureClass::Unknown)));
  if (!result.message.empty()) text += "\n" + result.message;
  for (const Finding& finding : result.findings) text += "\n" + to_string(finding);
  if (!result.inexact_instructions.empty()) {
    text += "\nhardware may differ in the last bit of " + join(result.inexact_instructions, ", ");
  }
  return escape_terminal(replace_all(text, "\n", "\n  ")) + "\n";
}

Device& LaunchRunner::device(LaunchResult& result) {
  if (!device_) device_ = open_device(choice_, options_);
  result.device = device_->info();
  return *device_;
}

template <typename Action>
LaunchResult LaunchRunner::attempt(const fs::path& file, Action action) {
  Launch launch = read_launch(file, *choice_.arch);
  LaunchResult result{.launch = launch.file, .device = {choice_.kind, choice_.arch}};
  try {
    action(launch, result);
    result.status = has_error(result.findings) ? Status::Fail : Status::Pass;
  } catch (const CompileError& error) {
    result.findings = error.findings();
    result.status = Status::Fail;
  } catch (const UnsupportedInstruction& error) {
    result.findings.push_back({"unsupported-instruction", Severity::Error, error.what()});
    device_.reset();
  } catch (const CannotJudge& error) {
    result.message = error.what();
    device_.reset();
  }
  result.findings.insert(result.findings.end(), launch.warnings.begin(), launch.warnings.end());
  result.findings = placed_findings(std::move(result.findings), launch);
  return result;
}

LaunchResult LaunchRunner::check(const fs::path& file, const std::optional<Tolerance>& tolerance) {
  return attempt(file, [&](const Launch& launch, LaunchResult& result) {
    const LaunchTensors tensors = load_for_checking(launch);
    check_launch({launch, tensors, device(result), options_, tolerance}, result);
  });
}

LaunchResult LaunchRunner::record(const fs::path& file, bool force) {
  return attempt(file, [&](const Launch& launch, LaunchResult& result) {
    refuse_stray_reference(launch);
    if (!force) refuse_foreign_reference(launch);
    const LaunchTensors tensors = load_for_recording(launch);
    record_launch(launch, tensors, device(result), result);
  });
}

}  // namespace wavecheck
