#include "device/hip/hip_runtime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <deque>

#include "device/code_object/code_object.hpp"
#include "device/gpu/no_gpu.hpp"
#include "device/gpu/runtime_device.hpp"
#include "device/hip/hip_api.hpp"
#include "support/environment.hpp"

namespace wavecheck {
namespace {

std::string describe_hip_error(const HipApi& api, int code) {
  const char* name = api.error_name(code);
  return fmt::format("{} ({})", name != nullptr ? name : "an unknown error", code);
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): a device address, which the host never follows
void* hip_pointer(DeviceAddress address) { return reinterpret_cast<void*>(address); }

class HipDevice : public RuntimeDevice {
 public:
  HipDevice(HipApi api, int ordinal, const GpuDescription& gpu)
      : RuntimeDevice({DeviceKind::Hip, gpu.arch, gpu.product}), api_(std::move(api)), ordinal_(ordinal) {}

  ~HipDevice() override {
    api_.set_device(ordinal_);
    for (const Kernel& kernel : kernels_) api_.unload_module(kernel.module);
  }

  DeviceAddress allocate(std::size_t bytes, std::string_view /*label*/) override {
    void* pointer = nullptr;
    // For 0 bytes HIP gives a null pointer.
    succeeded(selected().allocate(&pointer, std::max<std::size_t>(bytes, 1)), "hipMalloc");
    return reinterpret_cast<DeviceAddress>(pointer);
  }

  void release(DeviceAddress allocation) override {
    succeeded(selected().release(hip_pointer(allocation)), "hipFree");
  }

  void copy_to_device(DeviceAddress to, std::span<const std::byte> from) override {
    if (from.empty()) return;
    succeeded(selected().copy_to_device(hip_pointer(to), from.data(), from.size()), "hipMemcpyHtoD");
  }

  void copy_to_host(std::span<std::byte> to, DeviceAddress from) override {
    if (to.empty()) return;
    succeeded(selected().copy_to_host(to.data(), hip_pointer(from), to.size()), "hipMemcpyDtoH");
  }

  KernelHandle load(std::span<const std::byte> code_object, std::string_view symbol) override {
    // hipModuleLoadData takes no size, so the object is checked first. It also keeps pointing into the bytes.
    Kernel kernel{CodeObject(code_object, *info().arch)};
    kernel.metadata = kernel.code.kernel(symbol);
    succeeded(selected().load_module(&kernel.module, kernel.code.elf().data()), "hipModuleLoadData");
    Kernel& kept = kernels_.emplace_back(std::move(kernel));
    succeeded(api_.get_function(&kept.function, kept.module, kept.metadata.symbol.c_str()),
              "hipModuleGetFunction");
    return static_cast<KernelHandle>(kernels_.size() - 1);
  }

  void launch(KernelHandle handle, const Dispatch& dispatch) override {
    const Kernel& kernel = kernels_.at(static_cast<std::size_t>(handle));
    check_arguments(kernel.metadata, dispatch);
    if (const auto limits = check_resources(kernel.metadata, dispatch, *info().arch); !limits.empty()) {
      refuse_launch(limits);
    }
    if (faulted() || dispatch.grid.volume() == 0) return;
    const auto [grid, block] = std::pair(dispatch.grid, dispatch.block);
    std::vector<void*> arguments = argument_pointers(dispatch);
    succeeded(selected().launch(kernel.function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                dispatch.shared_bytes, nullptr, arguments.data(), nullptr),
              "hipModuleLaunchKernel");
  }

  ExecutionReport wait() override {
    succeeded(selected().synchronize(), "hipDeviceSynchronize");
    return take_report();
  }

 private:
  struct Kernel {
    CodeObject code;
    KernelMetadata metadata;
    HipApi::Module module = nullptr;
    HipApi::Function function = nullptr;
  };

  std::string describe_error(int code) const override { return describe_hip_error(api_, code); }

  /// The current device belongs to the thread, and another of ours may have changed it.
  const HipApi& selected() {
    succeeded(api_.set_device(ordinal_), "hipSetDevice");
    return api_;
  }

  HipApi api_;
  int ordinal_;
  std::deque<Kernel> kernels_;
};

std::vector<std::string> hip_library_candidates() {
  // The loader's own search comes before /opt/rocm. A package without the headers may lack the plain name.
  std::vector<std::string> folders = {"", "/opt/rocm/lib/"};
  if (const auto root = environment_variable("ROCM_PATH")) folders.insert(folders.begin(), *root + "/lib/");
  std::vector<std::string> candidates;
  for (const std::string& folder : folders) {
    if (!folder.empty()) candidates.push_back(folder + "libamdhip64.so");
    for (const char* version : {".7", ".6"}) candidates.push_back(folder + "libamdhip64.so" + version);
  }
  candidates.insert(candidates.end(), {"libamdhip64.so", "libamdhip64.so.5"});
  return candidates;
}

class HipRuntime : public GpuRuntime {
 public:
  std::string describe() const override {
    int version = 0;
    // Without a GPU even this call fails.
    if (api_.runtime_version(&version) != 0) return fmt::format("HIP ({})", api_.library.path());
    return fmt::format("HIP {}.{} ({})", version / 10'000'000, version / 100'000 % 100, api_.library.path());
  }

  std::vector<GpuDescription> gpus() const override {
    int count = 0;
    if (const int code = api_.device_count(&count); code != 0 || count <= 0) {
      throw CannotJudge(
          fmt::format("{} (HIP says {})", explain_missing_gpu(Vendor::Amd), describe_hip_error(api_, code)));
    }
    std::vector<GpuDescription> found(count);
    for (int ordinal = 0; ordinal < count; ++ordinal) found[ordinal] = describe_gpu(ordinal);
    return found;
  }

  std::unique_ptr<Device> open(int ordinal) const override {
    return std::make_unique<HipDevice>(api_, ordinal, describe_gpu(ordinal));
  }

 private:
  GpuDescription describe_gpu(int ordinal) const {
    HipProperties properties{};
    if (const int code = api_.properties(&properties, ordinal); code != 0) {
      throw CannotJudge("hipGetDeviceProperties failed: " + describe_hip_error(api_, code));
    }
    const auto text_at = [&](std::size_t at) {
      return std::string(properties.bytes + at, strnlen(properties.bytes + at, HipProperties::kStringBytes));
    };
    const std::string target =
        text_at(api_.since_rocm6 ? HipProperties::kArchAtSinceRocm6 : HipProperties::kArchAtInRocm5);
    const std::string product = text_at(HipProperties::kNameAt);  // empty where libdrm does not know the card
    return {product.empty() ? target : product, target, find_arch(target)};
  }

  HipApi api_{
      RuntimeLibrary("WAVECHECK_HIP_LIBRARY", hip_library_candidates(), "install ROCm's HIP runtime")};
};

}  // namespace

std::unique_ptr<GpuRuntime> load_hip_runtime() { return std::make_unique<HipRuntime>(); }

}  // namespace wavecheck
