#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <type_traits>

#include "conformance/compare/poison.hpp"
#include "conformance/engine/device_tensor.hpp"
#include "conformance/engine/kernel_source.hpp"

namespace wavecheck::engine {

/// A kernel was stopped, or never started, so no later result means anything. The stream's report says why.
class KernelFault : public std::runtime_error {
 public:
  KernelFault() : std::runtime_error("a kernel did not complete") {}
};

struct Geometry {
  Dim3 grid;
  Dim3 block;
  std::uint32_t shared_bytes = 0;
};

/// A device with its memory and loaded kernels. Kernels run in the order launched.
class Stream {
 public:
  enum class Mode {
    Checked,  // new tensors start as poison, and memory is never reused
    Timed,    // memory is reused as it is, so that a launch costs no allocation
  };

  explicit Stream(std::unique_ptr<Device> device, Mode mode = Mode::Checked);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  Device& device() const { return *device_; }
  const Arch& arch() const { return *device_->info().arch; }

  /// Findings call the memory by `label`.
  DeviceTensor empty(DType dtype, const Shape& shape, std::string_view label);
  /// How empty() tensors start from now on, given one like them.
  void set_poison(Tensor (*poison)(const Tensor&)) { poison_ = poison; }
  /// Whether a kernel may have read an empty() tensor, going by the last report.
  bool may_have_read_poison() const { return may_have_read_poison_; }
  DeviceTensor upload(const Tensor& tensor, std::string_view label);
  /// Of the tensors that are alive.
  std::size_t bytes_in_use() const { return bytes_in_use_; }

  /// `kernel` is a name such as "scale<float, 4>", which the source must instantiate. An empty grid does
  /// nothing.
  template <typename... Arguments>
  void launch(const KernelSource& source, const std::string& kernel, const Geometry& geometry,
              const Arguments&... arguments) {
    static_assert((std::is_trivially_copyable_v<Arguments> && ...), "pass a tensor as its data()");
    launch_bytes(source, kernel,
                 {geometry.grid,
                  geometry.block,
                  geometry.shared_bytes,
                  {argument_bytes(std::as_bytes(std::span(&arguments, 1)))...}});
  }

  /// Throws KernelFault if a kernel has not completed since the last report.
  void wait();
  /// Waits, and gives all that the device saw since the last report.
  ExecutionReport take_report();

 private:
  static std::vector<std::byte> argument_bytes(std::span<const std::byte> bytes) {
    return {bytes.begin(), bytes.end()};
  }
  void launch_bytes(const KernelSource& source, const std::string& kernel, const Dispatch& dispatch);
  DeviceTensor allocate(DType dtype, const Shape& shape, std::string_view label);
  void collect();
  void release_retired();

  std::unique_ptr<Device> device_;
  Mode mode_;
  std::map<std::pair<std::size_t, std::string>, KernelHandle> kernels_;  // by their source's serial, and name
  /// By size: memory without a tensor, which a running kernel may still use.
  std::multimap<std::size_t, DeviceAddress> retired_;
  std::size_t bytes_in_use_ = 0;
  Tensor (*poison_)(const Tensor&) = poison_for;
  std::set<std::string, std::less<>> poisoned_labels_;
  bool may_have_read_poison_ = false;
  bool running_ = false;
  ExecutionReport report_;
};

}  // namespace wavecheck::engine
