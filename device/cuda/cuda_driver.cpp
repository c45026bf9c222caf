#include "device/cuda/cuda_driver.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "device/code_object/code_object.hpp"
#include "device/code_object/elf_file.hpp"
#include "device/cuda/cuda_api.hpp"
#include "device/gpu/no_gpu.hpp"
#include "device/gpu/runtime_device.hpp"

namespace wavecheck {
namespace {

std::string describe_cuda_error(const CudaApi& api, int code) {
  const char* name = nullptr;
  api.error_name(code, &name);
  return fmt::format("{} ({})", name != nullptr ? name : "an unknown error", code);
}

class CudaDevice : public RuntimeDevice {
 public:
  CudaDevice(CudaApi api, int device, const GpuDescription& gpu)
      : RuntimeDevice({DeviceKind::Cuda, gpu.arch, gpu.product}),
        api_(std::move(api)),
        device_(device),
        limits_(*gpu.arch) {
    int shared_bytes = 0;
    succeeded(api_.device_attribute(&shared_bytes, CudaApi::kSharedBytesWithOptIn, device_),
              "cuDeviceGetAttribute");
    limits_.lds_bytes = shared_bytes;
    succeeded(api_.retain_context(&context_, device_), "cuDevicePrimaryCtxRetain");
  }

  ~CudaDevice() override {
    api_.set_context(context_);
    for (const CudaApi::Module module : modules_) api_.unload_module(module);
    api_.release_context(device_);
  }

  DeviceAddress allocate(std::size_t bytes, std::string_view /*label*/) override {
    CudaApi::Address address = 0;
    succeeded(selected().allocate(&address, std::max<std::size_t>(bytes, 1)), "cuMemAlloc");
    return address;
  }

  void release(DeviceAddress allocation) override { succeeded(selected().release(allocation), "cuMemFree"); }

  void copy_to_device(DeviceAddress to, std::span<const std::byte> from) override {
    if (!from.empty()) succeeded(selected().copy_to_device(to, from.data(), from.size()), "cuMemcpyHtoD");
  }

  void copy_to_host(std::span<std::byte> to, DeviceAddress from) override {
    if (!to.empty()) succeeded(selected().copy_to_host(to.data(), from, to.size()), "cuMemcpyDtoH");
  }

  KernelHandle load(std::span<const std::byte> code_object, std::string_view symbol) override {
    Kernel kernel;
    kernel.metadata.symbol = symbol;
    const CudaApi::Module module = load_module(code_object);
    const int code = api_.get_function(&kernel.function, module, kernel.metadata.symbol.c_str());
    if (code == CudaApi::kNotFound)
      throw InputError(fmt::format("the code object has no kernel '{}'", symbol));
    succeeded(code, "cuModuleGetFunction");
    kernel.metadata.lds_bytes = attribute(kernel, CudaApi::kStaticSharedBytes);
    kernel.metadata.max_block_size = attribute(kernel, CudaApi::kMaxThreads);
    kernel.dynamic_bytes_allowed = attribute(kernel, CudaApi::kMaxDynamicSharedBytes);
    std::size_t offset = 0;
    std::size_t size = 0;
    while (api_.parameter_info(kernel.function, kernel.metadata.arguments.size(), &offset, &size) == 0) {
      kernel.metadata.arguments.push_back({.kind = "by_value", .size = static_cast<std::uint32_t>(size)});
    }
    kernels_.push_back(std::move(kernel));
    return static_cast<KernelHandle>(kernels_.size() - 1);
  }

  void launch(KernelHandle handle, const Dispatch& dispatch) override {
    Kernel& kernel = kernels_.at(static_cast<std::size_t>(handle));
    check_arguments(kernel.metadata, dispatch);
    refuse_beyond_limits(kernel, dispatch);
    if (faulted() || dispatch.grid.volume() == 0) return;
    if (dispatch.shared_bytes > kernel.dynamic_bytes_allowed) {  // the opt-in for more than 48 KiB
      succeeded(selected().set_function_attribute(kernel.function, CudaApi::kMaxDynamicSharedBytes,
                                                  static_cast<int>(dispatch.shared_bytes)),
                "cuFuncSetAttribute");
      kernel.dynamic_bytes_allowed = dispatch.shared_bytes;
    }
    const auto [grid, block] = std::pair(dispatch.grid, dispatch.block);
    succeeded(selected().launch(kernel.function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                dispatch.shared_bytes, nullptr, argument_pointers(dispatch).data(), nullptr),
              "cuLaunchKernel");
  }

  ExecutionReport wait() override {
    succeeded(selected().synchronize(), "cuCtxSynchronize");
    return take_report();
  }

 private:
  struct Kernel {
    CudaApi::Function function = nullptr;
    KernelMetadata metadata;
    std::uint32_t dynamic_bytes_allowed = 0;
  };

  std::string describe_error(int code) const override { return describe_cuda_error(api_, code); }

  const CudaApi& selected() {
    succeeded(api_.set_context(context_), "cuCtxSetCurrent");
    return api_;
  }

  /// A cubin, a fat binary or PTX. The driver takes no size, so ELF is checked and text is terminated.
  CudaApi::Module load_module(std::span<const std::byte> code_object) {
    const std::string image(text_of(code_object));
    if (image.starts_with(ELFMAG)) const ElfFile checked(code_object);
    CudaApi::Module module = nullptr;
    const int code = selected().load_module(&module, image.c_str());
    if (code == CudaApi::kInvalidImage || code == CudaApi::kNoBinaryForGpu || code == CudaApi::kInvalidPtx) {
      throw InputError(fmt::format("not a code object for {}: {}", info().arch->name, describe_error(code)));
    }
    succeeded(code, "cuModuleLoadData");
    return modules_.emplace_back(module);
  }

  std::uint32_t attribute(const Kernel& kernel, CudaApi::FunctionAttribute which) {
    int value = 0;
    succeeded(api_.function_attribute(&value, which, kernel.function), "cuFuncGetAttribute");
    return value;
  }

  void refuse_beyond_limits(const Kernel& kernel, const Dispatch& dispatch) {
    // The grid is left out, since its limits are not AMD's.
    std::vector<Finding> limits =
        check_resources(kernel.metadata, {{}, dispatch.block, dispatch.shared_bytes}, limits_);
    if (dispatch.grid.x > INT32_MAX || std::max(dispatch.grid.y, dispatch.grid.z) > 65535 ||
        dispatch.block.z > 64) {
      limits.push_back(
          {"resource-limit", Severity::Error,
           "CUDA allows a grid of 2147483647 x 65535 x 65535 and a block of 64 along z at most"});
    }
    if (!limits.empty()) refuse_launch(limits);
  }

  CudaApi api_;
  int device_;
  Arch limits_;  // the arch, with this card's shared memory
  CudaApi::Context context_ = nullptr;
  std::vector<CudaApi::Module> modules_;
  std::vector<Kernel> kernels_;
};

class CudaDriver : public GpuRuntime {
 public:
  std::string describe() const override {
    int version = 0;
    api_.driver_version(&version);
    return fmt::format("CUDA {}.{} ({})", version / 1000, version % 1000 / 10, api_.library.path());
  }

  std::vector<GpuDescription> gpus() const override {
    int count = 0;
    int code = api_.init(0);
    if (code == 0) code = api_.device_count(&count);
    if (code != 0 || count <= 0) {
      throw CannotJudge(fmt::format("{} (CUDA says {})", explain_missing_gpu(Vendor::Nvidia),
                                    describe_cuda_error(api_, code)));
    }
    std::vector<GpuDescription> found;
    while (std::ssize(found) < count)
      found.push_back(describe_gpu(device_at(static_cast<int>(found.size()))));
    return found;
  }

  std::unique_ptr<Device> open(int ordinal) const override {
    const int device = device_at(ordinal);
    return std::make_unique<CudaDevice>(api_, device, describe_gpu(device));
  }

 private:
  void require(int code) const {
    if (code != 0) throw CannotJudge("cannot query the NVIDIA GPU: " + describe_cuda_error(api_, code));
  }

  int device_at(int ordinal) const {
    int device = 0;
    require(api_.get_device(&device, ordinal));
    return device;
  }

  GpuDescription describe_gpu(int device) const {
    char name[256] = {};
    int major = 0;
    int minor = 0;
    require(api_.device_name(name, sizeof name - 1, device));
    require(api_.device_attribute(&major, CudaApi::kCapabilityMajor, device));
    require(api_.device_attribute(&minor, CudaApi::kCapabilityMinor, device));
    // A cubin runs on every later minor version, so an sm_89 card serves as sm_80.
    return {name, fmt::format("sm_{}{}", major, minor), find_arch(fmt::format("sm_{}0", major))};
  }

  CudaApi api_{
      RuntimeLibrary("WAVECHECK_CUDA_LIBRARY", {"libcuda.so.1"}, "install the NVIDIA driver (550 or later)")};
};

}  // namespace

std::unique_ptr<GpuRuntime> load_cuda_driver() { return std::make_unique<CudaDriver>(); }

}  // namespace wavecheck
