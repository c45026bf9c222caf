#include "model/taxonomy.hpp"

#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(Taxonomy, EveryClassIsFoundByItsName) {
  for (const FailureClassInfo& row : all_failure_classes()) {
    EXPECT_EQ(to_string(row.value), row.name);
    EXPECT_EQ(find_failure_class(row.name), row.value);
  }
  EXPECT_EQ(find_failure_class(" Numeric_Drift "), FailureClass::NumericDrift);
  EXPECT_THAT(input_error_of([] { require_failure_class("gpu-falt"); }),
              HasSubstr("did you mean 'gpu-fault'?"));
}

}  // namespace
}  // namespace wavecheck::test
