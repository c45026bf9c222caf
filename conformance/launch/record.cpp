#include "conformance/launch/record.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "conformance/compare/compare.hpp"
#include "conformance/compare/poison.hpp"
#include "conformance/launch/execution.hpp"
#include "support/version.hpp"

namespace wavecheck {
namespace {

constexpr std::string_view kRecorderName = "wavecheck record";

/// How outputs start in each run. The second repeats the first, to tell a race from a dependence on poison.
constexpr std::array kRecordingPoisons = {poison_for, poison_for, other_poison_for, high_poison_for,
                                          low_poison_for};

std::optional<Finding> find_variation(const std::string& name, const std::vector<TensorMap>& runs,
                                      const Tolerance& tolerance) {
  const Tensor& first = runs[0].at(name);
  std::optional<Finding> allowed;
  for (std::size_t run = 1; run < runs.size(); ++run) {
    const Tensor& output = runs[run].at(name);
    if (text_of(output.bytes()) == text_of(first.bytes())) continue;
    if (const Comparison comparison = compare(output, first, tolerance); !comparison.passed()) {
      const std::string_view cause =
          run == 1
              ? "two runs gave different results, so the kernel has a race, or atomics that need a wider "
                "tolerance"
              : "the result changed with what the output held before. If the caller clears it, give it "
                "`fill: zeros`";
      return Finding{"varying-output",
                     Severity::Error,
                     fmt::format("'{}': {}\n  {}", name, cause, describe_mismatch(comparison, output, first)),
                     {},
                     FailureClass::WrongResult};
    }
    if (allowed) continue;
    const Comparison bits = compare(output, first, Tolerance::exact());
    allowed =
        Finding{"varying-output", Severity::Warning,
                fmt::format("'{}': {} of {} elements vary between runs, by at most {:.3g} ({} ULP), which "
                            "its tolerance allows",
                            name, bits.mismatches, bits.elements, bits.extent.max_abs, bits.extent.max_ulp)};
  }
  return allowed;
}

/// A reference that says little is still written, since it may be meant.
std::optional<Finding> find_weakness(const std::string& name, const Tensor& output,
                                     const Tolerance& tolerance) {
  bool all_zero = output.size() > 0;
  for (std::size_t i = 0, count = output.size(); i < count; ++i) {
    const double value = output.value(i);
    all_zero &= value == 0;
    if (!std::isnan(value)) continue;
    return Finding{
        "non-finite", Severity::Warning,
        fmt::format("'{}' has a NaN at {}, which only `exact` can match, and only in the same bits", name,
                    format_shape(output.coordinates(i)))};
  }
  if (!all_zero && !accepts_scaled(output.dtype(), output, tolerance, 0)) return std::nullopt;
  return Finding{"vacuous", Severity::Warning,
                 fmt::format("'{}' would pass as all zeros, so it checks little", name)};
}

}  // namespace

void refuse_stray_reference(const Launch& launch) {
  if (lies_within(launch.reference, launch.file.parent_path()) || lies_within(launch.reference, ".")) return;
  throw InputError({launch.file},
                   fmt::format("the reference {} is outside both the launch's folder and the "
                               "working directory, or is linked there; run from a folder that holds it",
                               launch.reference.string()));
}

void refuse_foreign_reference(const Launch& launch) {
  if (!fs::exists(launch.reference)) return;
  std::string recorder;
  try {
    recorder = read_tensor_file(launch.reference).metadata["recorded_by"];
  } catch (const InputError& error) {
    throw InputError(error.location(), error.cause() + "; pass --force to replace the file");
  }
  if (recorder.starts_with(kRecorderName)) return;
  throw InputError({launch.reference},
                   "this reference was not written by `wavecheck record`; pass --force to replace it");
}

void record_launch(const Launch& launch, const LaunchTensors& tensors, Device& device, LaunchResult& result) {
  for (const fs::path& other : {launch.file, launch.inputs, launch.source, launch.code}) {
    std::error_code ignored;
    if (fs::equivalent(launch.reference, other, ignored))
      throw InputError({launch.file}, "the reference would overwrite " + other.string());
  }
  const KernelCode code = kernel_code(launch);
  result.compiled = code.compiled;
  std::vector<TensorMap> runs;
  for (const auto poison : kRecordingPoisons) {
    Execution execution = execute(device, launch, code, starting_contents(tensors, poison));
    result.findings = execution.report.findings;
    require_explained(execution.report);
    if (has_error(result.findings)) return;
    runs.push_back(std::move(execution.tensors));
  }
  for (Finding& finding : changed_inputs(launch, tensors, runs[0]))
    result.findings.push_back(std::move(finding));

  TensorFile recording{.metadata = launch_digests(launch, tensors.inputs)};
  for (const auto& [name, shaped] : tensors.outputs) {
    const Tensor& output = runs[0].at(name);
    const Tolerance& tolerance = launch.outputs.at(name).tolerance;
    auto finding = tensors.inputs.contains(name)
                       ? std::nullopt
                       : find_unwritten(name, poison_for(shaped), output, runs[2].at(name));
    if (!finding) finding = find_variation(name, runs, tolerance);
    if (!finding) finding = find_weakness(name, output, tolerance);
    if (finding) {
      finding->location = launch.outputs.at(name).location;
      result.findings.push_back(*finding);
    }
    recording.tensors[name] = output;
  }
  if (has_error(result.findings)) return;

  const DeviceInfo& gpu = device.info();
  result.reference = gpu.product.empty() ? describe(gpu) : gpu.product;
  recording.metadata.insert({{"recorded_by", fmt::format("{} {}", kRecorderName, wavecheck_version())},
                             {"device", result.reference},
                             {"arch", std::string(gpu.arch->name)},
                             {"kernel", launch.kernel}});
  write_safetensors(launch.reference, recording);
  result.message = fmt::format("wrote {}", launch.reference.string());
}

}  // namespace wavecheck
