#include "model/finding.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/json_fields.hpp"

namespace wavecheck {
namespace {

struct KernelFindingKind {
  std::string_view id;
  FailureClass failure_class;
  bool sanitizer;
};

const KernelFindingKind* find_kernel_finding_kind(std::string_view id) {
  using enum FailureClass;
  static constexpr KernelFindingKind kKinds[] = {
      {"mismatch", WrongResult, false},
      {"rounding", NumericDrift, false},
      {"fp8-format", DtypeFormat, false},
      {"layout", DtypeFormat, false},
      {"non-finite", WrongResult, false},
      {"wave-size", ArchUnsupported, false},
      {"compile-error", CompileError, false},
      {"unwritten-output", WrongResult, true},
      {"race", WrongResult, true},
      {"uninitialized-read", WrongResult, true},
      {"missing-wait", WrongResult, true},
      {"resource-limit", ArchUnsupported, true},
      {"out-of-bounds", GpuFault, true},
      {"hang", GpuFault, true},
      {"trap", GpuFault, true},
  };
  const auto* found = std::ranges::find(kKinds, id, &KernelFindingKind::id);
  return found == std::end(kKinds) ? nullptr : found;
}

}  // namespace

std::string_view to_string(Severity severity) {
  constexpr std::string_view kNames[] = {"note", "warning", "error"};
  return kNames[static_cast<int>(severity)];
}

bool has_error(std::span<const Finding> findings) {
  return std::ranges::find(findings, Severity::Error, &Finding::severity) != findings.end();
}

FailureClass class_of(const Finding& finding) {
  const KernelFindingKind* kind = find_kernel_finding_kind(finding.id);
  return finding.failure_class.value_or(kind != nullptr ? kind->failure_class : FailureClass::Unknown);
}

const Finding* leading_error(std::span<const Finding> findings) {
  const Finding* drift = nullptr;
  for (const Finding& finding : findings) {
    if (finding.severity != Severity::Error) continue;
    if (class_of(finding) != FailureClass::NumericDrift) return &finding;
    if (drift == nullptr) drift = &finding;
  }
  return drift;
}

bool is_sanitizer_finding(std::string_view id) {
  const KernelFindingKind* kind = find_kernel_finding_kind(id);
  return kind != nullptr && kind->sanitizer;
}

std::string to_string(const Finding& finding) {
  const std::string place = to_string(finding.location);
  return fmt::format("{}{}{}: {} [{}]", place, place.empty() ? "" : ": ", to_string(finding.severity),
                     finding.message, finding.id);
}

void to_json(Json& json, const Finding& finding) {
  json = Json::object();
  json["id"] = finding.id;
  json["severity"] = to_string(finding.severity);
  json["message"] = finding.message;
  if (!finding.location.file.empty()) json["file"] = finding.location.file;
  if (finding.location.line > 0) json["line"] = finding.location.line;
  const FailureClass cause = class_of(finding);
  if (cause != FailureClass::Unknown) json["class"] = to_string(cause);
}

void from_json(const Json& json, Finding& finding) {
  finding.id = json.at("id").get<std::string>();
  finding.message = json.value("message", "");
  get_location(json, "", finding.location);
  finding.failure_class = find_failure_class(json.value("class", ""));
  finding.severity = Severity::Error;
  for (const Severity milder : {Severity::Note, Severity::Warning}) {
    if (json.value("severity", "") == to_string(milder)) finding.severity = milder;
  }
}

}  // namespace wavecheck
