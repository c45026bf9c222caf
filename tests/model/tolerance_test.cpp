#include "model/tolerance.hpp"

#include "support/json.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(Tolerance, SurvivesTextAndJson) {
  for (const Tolerance& tolerance : {Tolerance::exact(), Tolerance::dtype_default(),
                                     Tolerance::close(1e-3, 0), Tolerance::within_ulp(2)}) {
    EXPECT_EQ(parse_tolerance(to_string(tolerance), "flag"), tolerance);
    EXPECT_EQ(Json(tolerance).get<Tolerance>(), tolerance);
  }
}

TEST(Tolerance, RefusesWhatIsAmbiguousOrWouldPassEverything) {
  for (const char* text : {"loose", "{rtol: 0.1}", "{ulp: 1, atol: 1}", "{ulp: -1}", "{rtol: 0, atol: .inf}",
                           "{rtol: .nan, atol: 0}"}) {
    EXPECT_THAT(input_error_of([&] { parse_tolerance(text, "flag"); }), testing::StartsWith("flag: "))
        << text;
  }
}

}  // namespace
}  // namespace wavecheck::test
