// What a case sets up: devices, guards and inputs.
#include "conformance/testing/case.hpp"

#include <fmt/core.h>

#include "conformance/compare/poison.hpp"
#include "conformance/testing/case_state.hpp"
#include "conformance/testing/settings.hpp"

namespace wavecheck::engine {
namespace {

struct PlacedInput {
  DeviceTensor view;
  CaseState::Watched storage;
};

PlacedInput place_input(Stream& stream, const std::string& name, const Tensor& values, Placement placement) {
  if (placement == Placement::Dense || values.shape().empty()) {
    const DeviceTensor dense = stream.upload(values, name);
    return {dense, {name, dense, values}};
  }
  const bool strided = placement == Placement::Strided;
  const std::size_t element_bytes = std::max(info(values.dtype()).bits / 8, 1);
  const std::size_t margin = strided ? 16 / element_bytes : 1;
  Shape shape = strided ? values.shape() : Shape{values.size()};
  const std::size_t width = shape.back();
  shape.back() += 2 * margin;

  Tensor padded = poison_tensor(values.dtype(), shape);
  for (std::size_t i = 0, count = values.size(); i < count; ++i)
    padded.set_bits(i / width * shape.back() + margin + i % width, values.bits(i));
  const DeviceTensor storage = stream.upload(padded, name);
  const DeviceTensor rows = storage.narrow(-1, margin, width);
  return {strided ? rows : rows.view(values.shape()), {name, storage, padded, margin}};
}

}  // namespace

Stream& CaseState::stream(int index) {
  Stream& opened = shared_stream(index);
  if (streams.insert(&opened).second) opened.set_poison(poison);
  return opened;
}

const Arch& Case::arch() const { return *chosen_device().arch; }
Stream& Case::stream() { return state_.stream(0); }
Random& Case::random() { return state_.random; }

void Case::require(const Need& need) {
  if (!need.met) throw UnmetNeed{need};  // NOLINT(bugprone-std-exception-baseclass)
}

const SpGroup& Case::use_sp_group(std::size_t ranks) {
  const std::size_t devices = std::max(count_devices(chosen_device()), 1);
  std::vector<Stream*> streams(ranks);
  for (std::size_t rank = 0; rank < ranks; ++rank) streams[rank] = &state_.stream(rank % devices);
  return state_.sp_group.emplace(std::move(streams));
}

Tensor Case::normal(DType dtype, const Shape& shape, double deviation) {
  return normal_tensor(dtype, shape, random(), 0, deviation);
}

Tensor Case::host_input(const std::string& name, const Tensor& values) {
  if (!state_.dump.tensors.emplace("input:" + name, values).second)
    throw InputError(fmt::format("two inputs are called '{}'", name));
  state_.input_digest.add(name).add(values.describe()).add(text_of(values.bytes()));
  return values;
}

double Case::scalar(const std::string& name, double value) {
  host_input(name, Tensor::from_values(DType::F64, {}, {value}));
  return value;
}

Input Case::input(const std::string& name, const Tensor& values, Placement placement) {
  PlacedInput placed = place_input(stream(), name, host_input(name, values), placement);
  state_.watched.push_back(std::move(placed.storage));
  return {placed.view, values};
}

Input Case::inout(const std::string& name, const Tensor& values, Placement placement) {
  PlacedInput placed = place_input(stream(), name, host_input(name, values), placement);
  placed.storage.may_change = true;
  if (placed.storage.margin > 0) state_.watched.push_back(std::move(placed.storage));
  return {placed.view, values};
}

}  // namespace wavecheck::engine
