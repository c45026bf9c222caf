// Launches with references from an H100, on the emulator.
#include <algorithm>

#include "conformance/tensor/tensor_file.hpp"
#include "support/text.hpp"
#include "tests/conformance/launch/own_kernel.hpp"

namespace wavecheck::test {
namespace {

class RecordedLaunches : public testing::TestWithParam<const char*> {};

TEST_P(RecordedLaunches, GiveTheExpectedVerdictAndFinding) {
  SKIP_UNLESS(emulator_built(), "this build has no emulator");
  const fs::path folder = source_dir() / GetParam();
  const std::string table = read_text(folder / "expected.tsv");
  const auto rows = split_lines(table);
  ASSERT_GT(rows.size(), 10);
  for (const std::string_view row : std::span(rows).subspan(1)) {
    const auto cells = split(row, '\t');
    const fs::path launch = folder / cells[0];
    const LaunchResult result =
        check_on_emulator(fs::is_directory(launch) ? launch : fs::path(launch.string() + ".yaml"), cells[1]);
    EXPECT_EQ(to_string(result.status), cells[2]) << describe(result);
    const bool found = std::ranges::count(result.findings, cells[3], &Finding::id) > 0;
    EXPECT_TRUE(cells[3].empty() ? result.findings.empty() : found) << row << "\n" << describe(result);
  }
}

INSTANTIATE_TEST_SUITE_P(Samples, RecordedLaunches,
                         testing::Values("examples/launches/triton", "examples/launches/hip",
                                         "examples/launches/cuda",
                                         "tests/conformance/launch/fixtures/causes"));

TEST(TritonSamples, FailWhenOneElementOfTheirReferenceIsAltered) {
  SKIP_UNLESS(emulator_built(), "this build has no emulator");
  const std::vector<fs::path> launches = expand_glob(source_dir(), "examples/launches/triton/*/launch.yaml");
  ASSERT_EQ(launches.size(), 12);
  for (const fs::path& launch : launches) {
    const Workspace files;
    const fs::path copy = files.copy(source_dir() / launch.parent_path(), "launch");
    TensorFile reference = read_tensor_file(copy / "cuda.safetensors");
    Tensor& altered = reference.tensors.begin()->second;
    altered.set_value(altered.size() - 1, altered.value(altered.size() - 1) * 1.25 + 1);
    write_safetensors(copy / "cuda.safetensors", reference);
    for (const char* arch : {"gfx942", "gfx950"}) {
      const LaunchResult result = check_on_emulator(copy, arch);
      EXPECT_EQ(result.failure_class(), FailureClass::WrongResult) << launch << describe(result);
    }
  }
}

}  // namespace
}  // namespace wavecheck::test
