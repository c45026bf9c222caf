#pragma once

#include <string>
#include <vector>

#include "support/text.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {

/// Runs `wavecheck check` on the emulator, on a copy of a sample launch.
class CheckCommand : public testing::Test {
 protected:
  void SetUp() override { SKIP_UNLESS(emulator_built(), "this build has no emulator"); }

  void take(const std::string& sample) const {
    files_.copy(source_dir() / "examples/launches" / sample, ".");
  }

  Outcome check(std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"check", "launch.yaml", "--device", "emulator"});
    return files_.wavecheck(more);
  }

  Outcome check_edited(std::string_view from, std::string_view to) const {
    const std::string original = files_.read("launch.yaml");
    EXPECT_THAT(original, HasSubstr(from));
    files_.write("launch.yaml", replace_all(original, from, to));
    Outcome outcome = check();
    files_.write("launch.yaml", original);
    return outcome;
  }

  Workspace files_;
};

}  // namespace wavecheck::test
