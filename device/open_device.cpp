#include "device/open_device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "device/cuda/cuda_driver.hpp"
#include "device/emulator_module.hpp"
#include "device/gpu/guarded_device.hpp"
#include "device/gpu/isolated_device.hpp"
#include "device/gpu/no_gpu.hpp"
#include "device/gpu/worker.hpp"
#include "device/hip/hip_runtime.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr double kGpuTimeLimitSeconds = 60;

DeviceKind gpu_kind_of(Vendor vendor) { return vendor == Vendor::Amd ? DeviceKind::Hip : DeviceKind::Cuda; }
Vendor vendor_of(DeviceKind kind) { return kind == DeviceKind::Cuda ? Vendor::Nvidia : Vendor::Amd; }
std::string_view brand_of(Vendor vendor) { return vendor == Vendor::Amd ? "AMD" : "NVIDIA"; }

std::unique_ptr<GpuRuntime> load_gpu_runtime(Vendor vendor) {
  return vendor == Vendor::Amd ? load_hip_runtime() : load_cuda_driver();
}

GpuSurvey survey_in_child(Vendor vendor) {
  GpuSurvey survey;
  try {
    Worker worker([vendor](const WorkerMessage& request) -> WorkerMessage {
      const auto runtime = load_gpu_runtime(vendor);
      if (request.fields == "runtime") return {runtime->describe()};
      Json gpus = Json::array();
      for (const GpuDescription& gpu : runtime->gpus()) {
        gpus.push_back({gpu.product, gpu.target, gpu.arch != nullptr ? gpu.arch->name : ""});
      }
      return {std::move(gpus)};
    });
    survey.runtime = worker.call("runtime", {}, kRuntimeCallLimitSeconds).fields;
    for (const Json& gpu : worker.call("gpus", {}, kRuntimeCallLimitSeconds).fields) {
      survey.gpus.push_back({gpu.at(0), gpu.at(1), find_arch(gpu.at(2).get<std::string>())});
    }
  } catch (const CannotJudge& error) {
    survey.problem = error.what();
  }
  return survey;
}

/// The GPUs that `auto` may pick. Without the kernel driver no runtime is loaded to find that out.
std::vector<GpuDescription> gpus_present(Vendor vendor) {
  const char* library = vendor == Vendor::Amd ? "WAVECHECK_HIP_LIBRARY" : "WAVECHECK_CUDA_LIBRARY";
  if (!gpu_driver_present(vendor) && !environment_variable(library)) return {};
  const GpuSurvey& survey = survey_gpus(vendor);
  if (survey.gpus.empty()) log_warning(fmt::format("no usable {} GPU: {}", brand_of(vendor), survey.problem));
  return survey.gpus;
}

/// The ordinal of the `index`th GPU of the arch.
int find_gpu_ordinal(const std::vector<GpuDescription>& gpus, const Arch& arch, int index) {
  std::vector<std::string> names;
  int matches = 0;
  for (const GpuDescription& gpu : gpus) {
    if (gpu.arch == &arch && matches++ == index) return static_cast<int>(names.size());
    names.push_back(fmt::format("{} ({})", gpu.product, gpu.target));
  }
  const std::string wanted =
      index == 0 ? std::string(arch.name) : fmt::format("{} number {}", arch.name, index);
  throw CannotJudge(fmt::format("there is no {}; the GPUs here are: {}", wanted, join(names, ", ")));
}

std::unique_ptr<Device> open_gpu_here(const Arch& arch, int index) {
  try {
    const auto runtime = load_gpu_runtime(arch.vendor);
    return runtime->open(find_gpu_ordinal(runtime->gpus(), arch, index));
  } catch (const CannotJudge& error) {
    throw CannotJudge(fmt::format("no {} GPU to run on: {}", brand_of(arch.vendor), error.what()));
  }
}

}  // namespace

const GpuSurvey& survey_gpus(Vendor vendor) {
  if (vendor == Vendor::Amd) {
    static const GpuSurvey amd = survey_in_child(vendor);
    return amd;
  }
  static const GpuSurvey nvidia = survey_in_child(vendor);
  return nvidia;
}

std::optional<DeviceKind> parse_device_kind(std::string_view word) {
  const std::string name = to_lower(trim(word));
  if (name.empty() || name == "auto") return std::nullopt;
  for (const DeviceKind kind : {DeviceKind::Emulator, DeviceKind::Hip, DeviceKind::Cuda}) {
    if (name == to_string(kind)) return kind;
  }
  throw InputError(
      fmt::format("unknown device '{}'{}", word, suggest(name, {"auto", "hip", "cuda", "emulator"})));
}

DeviceChoice choose_device(const Arch* arch, std::optional<DeviceKind> kind) {
  if (kind && arch != nullptr) {
    if (kind != DeviceKind::Emulator && kind != gpu_kind_of(arch->vendor)) {
      throw InputError(fmt::format("device {} cannot run {}, which is an {} arch", to_string(*kind),
                                   arch->name, brand_of(arch->vendor)));
    }
    return {*kind, arch};
  }
  const Arch* fallback = &require_arch(kind == DeviceKind::Cuda ? "sm_90" : "gfx942");
  if (kind == DeviceKind::Emulator) return {*kind, fallback};
  for (const Vendor vendor : {Vendor::Amd, Vendor::Nvidia}) {
    if ((kind && vendor != vendor_of(*kind)) || (arch != nullptr && vendor != arch->vendor)) continue;
    for (const GpuDescription& gpu : kind ? survey_gpus(vendor).gpus : gpus_present(vendor)) {
      if (gpu.arch != nullptr && (arch == nullptr || arch == gpu.arch))
        return {gpu_kind_of(vendor), gpu.arch};
    }
  }
  if (kind) return {*kind, fallback};
  if (arch == nullptr) return {DeviceKind::Emulator, fallback};
  return {arch->emulated ? DeviceKind::Emulator : gpu_kind_of(arch->vendor), arch};
}

int count_devices(const DeviceChoice& choice) {
  if (choice.kind == DeviceKind::Emulator) return INT_MAX;
  return static_cast<int>(
      std::ranges::count(survey_gpus(choice.arch->vendor).gpus, choice.arch, &GpuDescription::arch));
}

std::unique_ptr<Device> open_device(const DeviceChoice& choice, const DeviceOptions& options) {
  const Arch* arch = choice.arch;
  if (choice.kind == DeviceKind::Emulator) {
    EmulatorOptions settings{.sanitize = options.sanitize, .trace_non_finite = options.trace_non_finite};
    settings.time_limit_seconds = options.time_limit_seconds.value_or(settings.time_limit_seconds);
    return open_emulator(*arch, settings);
  }
  if (options.direct) return open_gpu_here(*arch, options.index);
  return open_isolated(
      [arch, index = options.index] { return with_guard_bands(open_gpu_here(*arch, index)); },
      options.time_limit_seconds.value_or(kGpuTimeLimitSeconds));
}

std::string describe(const DeviceInfo& device) {
  if (device.kind == DeviceKind::Emulator) return fmt::format("emulated {}", device.arch->name);
  return fmt::format("{} ({})", device.product.empty() ? to_string(device.kind) : device.product,
                     device.arch->name);
}

}  // namespace wavecheck
