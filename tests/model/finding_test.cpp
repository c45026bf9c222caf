#include "model/finding.hpp"

#include "support/json.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(Finding, ItsIdGivesItsClassUnlessItHasOne) {
  EXPECT_EQ(class_of({"rounding"}), FailureClass::NumericDrift);
  EXPECT_EQ(class_of({"layout"}), FailureClass::DtypeFormat);
  EXPECT_EQ(class_of({"wave-size"}), FailureClass::ArchUnsupported);
  EXPECT_EQ(class_of({"hang"}), FailureClass::GpuFault);
  EXPECT_EQ(class_of({"mismatch"}), FailureClass::WrongResult);
  EXPECT_EQ(class_of({.id = "mismatch", .failure_class = FailureClass::NumericDrift}),
            FailureClass::NumericDrift);
  EXPECT_TRUE(is_sanitizer_finding("unwritten-output"));
  EXPECT_FALSE(is_sanitizer_finding("rounding"));
}

TEST(Finding, SurvivesJson) {
  const Finding finding{"race", Severity::Warning, "two waves", {"k.hip", 7}};
  EXPECT_EQ(to_string(Json(finding).get<Finding>()), "k.hip:7: warning: two waves [race]");
}

}  // namespace
}  // namespace wavecheck::test
