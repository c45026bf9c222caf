#include "registry/gtest_program.hpp"

#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(GtestListing, SkipsBannersAndComments) {
  EXPECT_THAT(
      parse_gtest_listing("Running main() from gtest_main.cc\nLoading the model.\n  from the cache\nA.\n  B\n"
                          "Typed/long int.  # TypeParam = long\n  C/0  # GetParam() = 1.\r\n"),
      testing::ElementsAre("A.B", "Typed/long int.C/0"));
}

}  // namespace
}  // namespace wavecheck::test
