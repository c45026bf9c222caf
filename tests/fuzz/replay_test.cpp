// Takes each seed and each kept finding through the fuzzer's readers, in the ordinary build.
#include "tests/fuzz/target.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

class Replay : public ::testing::TestWithParam<std::size_t> {};

TEST_P(Replay, EveryInputIsReadOrRefusedInOrder) {
  const fuzz::Target& target = fuzz::all_targets()[GetParam()];
  SKIP_UNLESS(emulator_built() || (target.name != "loader" && target.name != "instructions"),
              "needs the emulator");
  for (const fuzz::Reader& reader : target.readers) {
    int accepted = 0;
    for (const fuzz::Seed& seed : fuzz::seeds_of(reader)) {
      EXPECT_NO_THROW(accepted += fuzz::accepts(reader, seed.bytes) ? 1 : 0)
          << reader.name << ": " << seed.origin;
    }
    EXPECT_GT(accepted, 0) << "no seed gets through " << reader.name
                           << ", so the fuzzer would stay in the shallows";
  }
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Replay, ::testing::Range<std::size_t>(0, fuzz::all_targets().size()),
                         [](const auto& target) { return fuzz::all_targets()[target.param].name; });

TEST(FuzzInputs, EachFolderBelongsToAReader) {
  std::vector<std::string> names;
  for (const fuzz::Target& target : fuzz::all_targets()) {
    for (const fuzz::Reader& reader : target.readers) names.push_back(reader.name);
  }
  for (const fs::path& folder : expand_glob(source_dir() / "tests/fuzz/inputs", "*"))
    EXPECT_THAT(names, ::testing::Contains(folder.string()));
}

}  // namespace
}  // namespace wavecheck::test
