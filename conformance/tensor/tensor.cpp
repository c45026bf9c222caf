#include "conformance/tensor/tensor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace wavecheck {
namespace {

template <typename Word>
std::uint64_t load_element(std::span<const std::byte> bytes, std::size_t index) {
  Word word;
  std::memcpy(&word, bytes.data() + index * sizeof word, sizeof word);
  return word;
}

}  // namespace

std::string format_shape(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::size_t tensor_bytes(DType dtype, const Shape& shape) {
  constexpr std::size_t kMostAxes = 64;  // as in NumPy and PyTorch
  if (shape.size() > kMostAxes)
    throw InputError(fmt::format("the shape has {} axes, and the limit is {}", shape.size(), kMostAxes));
  if (std::ranges::find(shape, 0) != shape.end()) return 0;
  std::uint64_t bits = info(dtype).bits;
  for (const std::uint64_t extent : shape) {
    if (__builtin_mul_overflow(bits, extent, &bits)) {
      throw InputError(fmt::format("the shape {} is too large", format_shape(shape)));
    }
  }
  if (bits % 8 != 0) {
    throw InputError(fmt::format("fp4 packs two to a byte, but the shape {} is odd", format_shape(shape)));
  }
  return bits / 8;
}

Tensor::Tensor(DType dtype, Shape shape)
    : dtype_(dtype), element_bits_(info(dtype).bits), shape_(std::move(shape)), writable_(true) {
  auto buffer = std::make_shared<std::vector<std::byte>>(tensor_bytes(dtype_, shape_));
  bytes_ = *buffer;
  owner_ = std::move(buffer);
}

Tensor::Tensor(DType dtype, Shape shape, std::span<const std::byte> bytes, std::shared_ptr<const void> owner)
    : dtype_(dtype),
      element_bits_(info(dtype).bits),
      shape_(std::move(shape)),
      bytes_(bytes),
      owner_(std::move(owner)) {
  if (const std::size_t needed = tensor_bytes(dtype_, shape_); needed != bytes.size()) {
    throw InputError(fmt::format("{} takes {} bytes, but has {}", describe(), needed, bytes.size()));
  }
}

Tensor Tensor::from_values(DType dtype, Shape shape, const std::vector<double>& values) {
  Tensor tensor(dtype, std::move(shape));
  if (values.size() != tensor.size()) {
    throw InputError(
        fmt::format("{} takes {} values, not {}", tensor.describe(), tensor.size(), values.size()));
  }
  for (std::size_t i = 0; i < values.size(); ++i) tensor.set_value(i, values[i]);
  return tensor;
}

std::span<std::byte> Tensor::mutable_bytes() {
  if (!writable_ || owner_.use_count() > 1) {
    auto buffer = std::make_shared<std::vector<std::byte>>(bytes_.begin(), bytes_.end());
    bytes_ = *buffer;
    owner_ = std::move(buffer);
    writable_ = true;
  }
  return {const_cast<std::byte*>(bytes_.data()), bytes_.size()};
}

std::uint64_t Tensor::bits(std::size_t index) const {
  switch (element_bits_) {
    case 4:
      return load_element<std::uint8_t>(bytes_, index / 2) >> (index % 2 * 4) & 0xf;
    case 8:
      return load_element<std::uint8_t>(bytes_, index);
    case 16:
      return load_element<std::uint16_t>(bytes_, index);
    case 32:
      return load_element<std::uint32_t>(bytes_, index);
    default:
      return load_element<std::uint64_t>(bytes_, index);
  }
}

void Tensor::set_bits(std::size_t index, std::uint64_t bits) {
  std::byte* data = mutable_bytes().data();
  if (element_bits_ == 4) {
    const unsigned shift = index % 2 * 4;
    data[index / 2] = (data[index / 2] & ~std::byte(0xf << shift)) | std::byte((bits & 0xf) << shift);
  } else {
    std::memcpy(data + index * (element_bits_ / 8), &bits, element_bits_ / 8);
  }
}

std::vector<double> Tensor::values() const {
  std::vector<double> all(size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = value(i);
  return all;
}

Tensor Tensor::cast(DType dtype) const {
  if (dtype == dtype_) return *this;
  Tensor result(dtype, shape_);
  for (std::size_t i = 0, count = size(); i < count; ++i) result.set_value(i, value(i));
  return result;
}

Tensor Tensor::reinterpret(DType dtype, Shape shape) const {
  return {dtype, std::move(shape), bytes_, owner_};
}

Shape Tensor::coordinates(std::size_t index) const {
  Shape place(shape_.size());
  for (std::size_t axis = shape_.size(); axis-- > 0;) {
    place[axis] = index % shape_[axis];
    index /= shape_[axis];
  }
  return place;
}

std::string Tensor::describe() const { return std::string(to_string(dtype_)) + format_shape(shape_); }

}  // namespace wavecheck
