#include "conformance/launch/execution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "conformance/compare/compare.hpp"
#include "device/code_object/code_object.hpp"
#include "device/code_object/kernel_symbols.hpp"
#include "support/log.hpp"

namespace wavecheck {
namespace {

/// Gives the place to an InputError that has none.
template <typename Action>
auto blaming(const Location& where, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    if (!error.location().file.empty()) throw;
    throw InputError(where, error.cause());
  }
}

KernelCode prebuilt_code(const Launch& launch) {
  KernelCode code{read_file(launch.code), launch.kernel};
  const auto bytes = bytes_of(code.bytes);
  // PTX and fat binaries go to the driver as they are, and it looks the symbol up.
  if (launch.arch->vendor == Vendor::Nvidia && !code.bytes.starts_with("\177ELF")) return code;
  const auto symbols = blaming({launch.code}, [&] {
    return launch.arch->vendor == Vendor::Amd ? kernel_symbols(CodeObject(bytes, *launch.arch).elf())
                                              : kernel_symbols(bytes);
  });
  code.symbol = blaming(launch.kernel_location, [&] { return find_kernel_symbol(symbols, launch.kernel); });
  return code;
}

/// Tensors on a device, for as long as this lives.
class DeviceTensors {
 public:
  explicit DeviceTensors(Device& device) : device_(device) {}
  DeviceTensors(const DeviceTensors&) = delete;
  DeviceTensors& operator=(const DeviceTensors&) = delete;
  ~DeviceTensors() {
    try {
      for (const auto& [name, address] : addresses_) device_.release(address);
    } catch (const std::exception& error) {
      log_debug(fmt::format("device memory was not released: {}", error.what()));
    }
  }

  void upload(const std::string& name, const Tensor& tensor) {
    const DeviceAddress address = device_.allocate(tensor.bytes().size(), name);
    addresses_[name] = address;
    device_.copy_to_device(address, tensor.bytes());
  }

  /// An unchanged tensor shares the bytes of `before`, which spares a copy of each input.
  Tensor download(const std::string& name, const Tensor& before) const {
    Tensor after(before.dtype(), before.shape());
    device_.copy_to_host(after.mutable_bytes(), addresses_.at(name));
    return text_of(after.bytes()) == text_of(before.bytes()) ? before : after;
  }

  std::vector<std::byte> bind(const Argument& argument) const {
    std::vector<std::byte> bytes = argument.bytes;
    for (const TensorPointer& pointer : argument.pointers) {
      const DeviceAddress address = addresses_.at(pointer.tensor) + pointer.offset;
      std::memcpy(bytes.data() + pointer.at, &address, sizeof address);
    }
    return bytes;
  }

 private:
  Device& device_;
  std::map<std::string, DeviceAddress> addresses_;
};

}  // namespace

KernelCode kernel_code(const Launch& launch, bool warps_of_32) {
  if (!launch.compile_error.empty()) throw CompileError(launch.compile_error);
  if (!launch.code.empty()) return prebuilt_code(launch);
  if (launch.source.empty()) {
    throw CannotJudge(
        fmt::format("the launch has no source, and no code for {}; choose one of its targets with --arch",
                    launch.arch->name));
  }
  const CompileRequest request{
      launch.source,         {launch.kernel},         launch.flags, fs::absolute(launch.file).parent_path(),
      launch.omit_host_code, launch.omitted_includes, warps_of_32};
  CompiledCode code = blaming(launch.kernel_location, [&] { return compile_kernels(request, *launch.arch); });
  return {std::move(code.bytes), code.symbols.front(), !code.cached};
}

Execution execute(Device& device, const Launch& launch, const KernelCode& code, const TensorMap& contents) {
  const KernelHandle kernel = blaming({launch.code.empty() ? launch.source : launch.code},
                                      [&] { return device.load(bytes_of(code.bytes), code.symbol); });
  DeviceTensors memory(device);
  for (const auto& [name, tensor] : contents) memory.upload(name, tensor);
  Dispatch dispatch{*launch.grid, *launch.block, launch.shared_bytes};
  for (const Argument& argument : launch.arguments) dispatch.arguments.push_back(memory.bind(argument));
  blaming(launch.arguments_location, [&] { device.launch(kernel, dispatch); });

  Execution execution{device.wait()};
  if (!execution.report.completed) return execution;
  for (const auto& [name, tensor] : contents) execution.tensors[name] = memory.download(name, tensor);
  return execution;
}

void require_explained(const ExecutionReport& report) {
  if (!report.completed && !has_error(report.findings))
    throw CannotJudge("the kernel did not complete, and the device does not say why");
}

TensorMap starting_contents(const LaunchTensors& tensors, Tensor (*start)(const Tensor&)) {
  TensorMap contents = tensors.inputs;
  for (const auto& [name, reference] : tensors.outputs) {
    if (!contents.contains(name)) contents[name] = start(reference);
  }
  return contents;
}

std::vector<Finding> changed_inputs(const Launch& launch, const LaunchTensors& tensors,
                                    const TensorMap& after) {
  std::vector<Finding> findings;
  for (const auto& [name, before] : tensors.inputs) {
    const auto declared = launch.declared.find(name);
    if (tensors.outputs.contains(name) || (declared != launch.declared.end() && declared->second.scratch))
      continue;
    const Tensor& now = after.at(name);
    if (now.bytes().data() == before.bytes().data()) continue;
    const Comparison comparison = compare(now, before, Tolerance::exact());
    if (comparison.passed()) continue;
    const std::size_t index = comparison.worst.front().index;
    findings.push_back({"input-changed",
                        Severity::Error,
                        fmt::format("'{}' is only an input, but the kernel changed {} of its {} elements, "
                                    "such as {} from {} to {}. If that is meant, give it a `compare` entry",
                                    name, comparison.mismatches, comparison.elements,
                                    format_shape(before.coordinates(index)), describe_element(before, index),
                                    describe_element(now, index)),
                        {},
                        FailureClass::WrongResult});
  }
  return findings;
}

std::vector<Finding> placed_findings(std::vector<Finding> findings, const Launch& launch) {
  const std::string here = fs::current_path() / "";
  for (Finding& finding : findings) {
    std::string& file = finding.location.file;
    if (file.empty()) file = launch.file;
    file = fs::path(file).lexically_normal();
    if (file.starts_with(here)) file.erase(0, here.size());
  }
  return findings;
}

}  // namespace wavecheck
