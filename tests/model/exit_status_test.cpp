#include "model/exit_status.hpp"

#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(ExitStatus, BadInputOutranksFailureWhichOutranksNoVerdict) {
  EXPECT_EQ(worst(ExitStatus::Failed, ExitStatus::BadInput), ExitStatus::BadInput);
  EXPECT_EQ(worst(ExitStatus::CannotJudge, ExitStatus::Failed), ExitStatus::Failed);
  EXPECT_EQ(worst(ExitStatus::Ok, ExitStatus::CannotJudge), ExitStatus::CannotJudge);
}

}  // namespace
}  // namespace wavecheck::test
