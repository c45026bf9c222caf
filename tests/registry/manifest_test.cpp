#include "registry/manifest.hpp"

#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(Manifest, NamesTheLineAndCauseOfAMistake) {
  const auto error_in = [](const std::string& entry) {
    return input_error_of([&] { parse_manifest("version: 1\ntests:\n  - " + entry, "wavecheck.yaml"); });
  };
  EXPECT_THAT(error_in("{kind: pytst, path: a}"),
              testing::AllOf(HasSubstr("wavecheck.yaml:3: "), HasSubstr("did you mean 'pytest'?")));
  EXPECT_THAT(error_in("{kind: gtest, path: a, timout: 1}"), HasSubstr("did you mean 'timeout'?"));
  EXPECT_THAT(error_in("{kind: gtest, path: a, command: b}"), HasSubstr("a gtest entry takes no 'command'"));
  EXPECT_THAT(error_in("{kind: gtest, path: a, timeout: 0}"), HasSubstr("must be above 0"));
  EXPECT_THAT(error_in("{kind: gtest, path: a, hw: rocm}"),
              HasSubstr("unknown backend 'rocm'; expected one of: amd"));
  EXPECT_THAT(error_in("{kind: command, name: a, command: []}"), HasSubstr("may not be empty"));
  EXPECT_THAT(error_in("{kind: command, name: a, command: b}\n  - {kind: command, name: a, command: c}"),
              HasSubstr(":4: an earlier command"));
}

}  // namespace
}  // namespace wavecheck::test
