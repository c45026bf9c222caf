#include "conformance/engine/stream.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "conformance/compare/poison.hpp"
#include "device/code_object/kernel_symbols.hpp"

namespace wavecheck::engine {
namespace {

template <typename Item>
void append_all(std::vector<Item>& to, const std::vector<Item>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace

Stream::Stream(std::unique_ptr<Device> device, Mode mode) : device_(std::move(device)), mode_(mode) {}

DeviceTensor Stream::allocate(DType dtype, const Shape& shape, std::string_view label) {
  const std::size_t bytes = tensor_bytes(dtype, shape);
  const auto spare = mode_ == Mode::Timed ? retired_.find(bytes) : retired_.end();
  const DeviceAddress address =
      spare != retired_.end() ? retired_.extract(spare).mapped() : device_->allocate(bytes, label);
  bytes_in_use_ += bytes;
  const auto retire = [this](const Allocation* allocation) {
    bytes_in_use_ -= allocation->bytes;
    retired_.emplace(allocation->bytes, allocation->address);
    delete allocation;
  };
  return {std::shared_ptr<const Allocation>(new Allocation{this, address, bytes}, retire), dtype, shape};
}

DeviceTensor Stream::empty(DType dtype, const Shape& shape, std::string_view label) {
  if (mode_ == Mode::Timed) return allocate(dtype, shape, label);
  poisoned_labels_.emplace(label);
  return upload(poison_(Tensor(dtype, shape)), label);
}

DeviceTensor Stream::upload(const Tensor& tensor, std::string_view label) {
  DeviceTensor copy = allocate(tensor.dtype(), tensor.shape(), label);
  if (tensor.size() > 0) device_->copy_to_device(std::bit_cast<DeviceAddress>(copy.data()), tensor.bytes());
  return copy;
}

void Stream::launch_bytes(const KernelSource& source, const std::string& kernel, const Dispatch& dispatch) {
  if (dispatch.grid.volume() == 0) return;
  auto loaded = kernels_.find({source.serial(), kernel});
  if (loaded == kernels_.end()) {
    const std::span<const std::byte> code = source.code(arch());
    loaded = kernels_
                 .insert({{source.serial(), kernel},
                          device_->load(code, find_kernel_symbol(kernel_symbols(code), kernel))})
                 .first;
  }
  running_ = true;
  device_->launch(loaded->second, dispatch);
}

void Stream::collect() {
  if (std::exchange(running_, false)) {
    const ExecutionReport more = device_->wait();
    report_.completed = report_.completed && more.completed;
    report_.wave_instructions += more.wave_instructions;
    append_all(report_.findings, more.findings);
    append_all(report_.inexact_instructions, more.inexact_instructions);
    append_all(report_.fused_instructions, more.fused_instructions);
    append_all(report_.read_allocations, more.read_allocations);
  }
  if (mode_ == Mode::Checked) release_retired();
}

void Stream::release_retired() {
  for (const auto& [bytes, address] : std::exchange(retired_, {})) device_->release(address);
}

void Stream::wait() {
  collect();
  if (!report_.completed) throw KernelFault();
}

ExecutionReport Stream::take_report() {
  collect();
  release_retired();
  // Only the emulator sees reads.
  may_have_read_poison_ =
      std::ranges::any_of(std::exchange(poisoned_labels_, {}), [&](const std::string& label) {
        return device_->info().kind != DeviceKind::Emulator ||
               std::ranges::count(report_.read_allocations, label) > 0;
      });
  return std::exchange(report_, {});
}

}  // namespace wavecheck::engine
