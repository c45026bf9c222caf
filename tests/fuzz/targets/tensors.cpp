// Tensor files, the comparison of whatever they may hold, and launch files.
#include <algorithm>

#include "conformance/compare/diagnosis.hpp"
#include "conformance/compare/measure.hpp"
#include "conformance/launch/launch_tensors.hpp"
#include "conformance/tensor/tensor_file.hpp"
#include "tests/fuzz/target.hpp"

namespace wavecheck::fuzz {
namespace {

void judge_pair(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance) {
  const Comparison comparison = compare(actual, expected, tolerance);
  measure("x", comparison, actual, expected, tolerance);
  if (tolerance == Tolerance::exact()) {
    require(comparison.passed() == std::ranges::equal(actual.bytes(), expected.bytes()),
            "exact compares bits");
  }
  if (comparison.passed()) return;
  require(diagnose("x", comparison, actual, expected).severity == Severity::Error, "a mismatch is an error");
  for (const Tolerance& wider : comparison.smallest_passing)
    require(compare(actual, expected, wider).passed(), "a suggested tolerance passes");
}

void fuzz_tensor_file(const std::string& bytes) {
  const TensorFile file = read_tensor_file(scratch_file("tensors", bytes));
  write_safetensors(scratch_folder() / "again", file);
  const TensorFile again = read_tensor_file(scratch_folder() / "again");
  for (const auto& [name, tensor] : file.tensors) {
    const Comparison comparison = compare(again.tensors.at(name), tensor, Tolerance::exact());
    require(comparison.passed(), "a tensor survives being written");
    measure(name, comparison, tensor, tensor, Tolerance::exact());
  }
}

/// Three bytes choose the dtype, the tolerance and the width of a row. The halves of the rest are the
/// tensors.
void fuzz_tensor_pair(const std::string& bytes) {
  if (bytes.size() < 3) return;
  const auto choice = [&](int at) { return static_cast<unsigned char>(bytes[at]); };
  const Tolerance tolerances[] = {Tolerance::exact(), Tolerance::dtype_default(), Tolerance::within_ulp(2),
                                  Tolerance::close(0.1, 1e-3)};
  const DType dtype = all_dtypes()[choice(0) % all_dtypes().size()].dtype;
  const std::uint64_t width = choice(2) + 1;
  const std::span<const std::byte> data = bytes_of(bytes).subspan(3);
  const Shape shape = {data.size() / 2 / tensor_bytes(dtype, {width}), width};
  const std::size_t size = tensor_bytes(dtype, shape);
  judge_pair({dtype, shape, data.first(size), nullptr}, {dtype, shape, data.last(size), nullptr},
             tolerances[choice(1) % std::size(tolerances)]);
}

/// Each dtype against its own transpose, and against values that are slightly off.
std::vector<std::string> tensor_pair_seeds() {
  std::vector<std::string> seeds;
  for (const DTypeInfo& type : all_dtypes()) {
    for (const bool transposed : {false, true}) {
      Tensor expected(type.dtype, {64});
      Tensor actual = expected;
      for (int i = 0; i < 64; ++i) {
        expected.set_value(i, i * 0.37);
        actual.set_value(transposed ? i % 8 * 8 + i / 8 : i, i * (transposed ? 0.37 : 0.3701));
      }
      seeds.push_back({static_cast<char>(type.dtype), static_cast<char>(transposed), 7});
      seeds.back().append(text_of(actual.bytes())).append(text_of(expected.bytes()));
    }
  }
  return seeds;
}

void fuzz_launch(const std::string& bytes) {
  static const fs::path folder = [] {
    fs::copy(checkout() / "examples/launches/hip/big_tile", scratch_folder() / "launch");
    return scratch_folder() / "launch";
  }();
  const fs::path file = scratch_file("launch/launch.yaml", bytes);
  const auto is_harmless = [](const Launch& launch) {
    const auto is_small = [](const auto& declared) {
      return tensor_bytes(declared.second.dtype, declared.second.shape) <= 8192;
    };
    return (launch.inputs.empty() || launch.inputs.parent_path() == folder) &&
           launch.reference.parent_path() == folder && std::ranges::all_of(launch.declared, is_small);
  };
  const Launch launch = read_launch(file, require_arch("gfx942"));
  if (!is_harmless(launch)) return;
  launch_digests(launch, load_for_recording(launch).inputs);
  // Checking also loads the tensors of the arch that made the recording.
  if (is_harmless(read_launch(file, require_arch("sm_90")))) load_for_checking(launch);
}

}  // namespace

Target tensors_target() {
  return {"tensors",
          {"conformance/tensor/*.cpp", "conformance/launch/launch.cpp", "conformance/launch/argument.cpp",
           "conformance/launch/tensor_declaration.cpp", "model/tolerance.cpp", "model/arch.cpp"},
          {{"tensor-file", fuzz_tensor_file, {"tests/conformance/launch/fixtures/causes/*_s*.safetensors"}},
           {"tensor-pair", fuzz_tensor_pair, {}, tensor_pair_seeds},
           {"launch", fuzz_launch, {"examples/launches/*/*/launch.yaml"}}}};
}

}  // namespace wavecheck::fuzz
