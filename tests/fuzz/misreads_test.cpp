// Input that could be taken for something else without any crash, so that replaying it would prove nothing.
#include "conformance/recipe/recipe.hpp"
#include "model/result_folder.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(Misreads, AResultIsNotDroppedNorItsNumbersCutShort) {
  const Workspace files;
  const auto read = [&](const std::string& fields) {
    return read_run(files.write("r", R"({"type":"result","status":"fail",)" + fields + "}\n"));
  };
  const auto error_for = [&](const std::string& fields) { return input_error_of([&] { read(fields); }); };
  EXPECT_THAT(error_for(R"("id":"")"), HasSubstr("r:1: the result's id is empty"));
  EXPECT_THAT(error_for(R"("id":"a","partition":4294967296)"), HasSubstr("to 2147483647, found 4294967296"));
  EXPECT_THAT(error_for(R"("id":"a","line":1e300)"), HasSubstr("expected a whole number"));
  EXPECT_THAT(error_for(R"("id":"a","measurements":[{"budget":{"ulp":-1}}])"), HasSubstr("found -1"));
  EXPECT_EQ(read(R"("id":"a","line":3.0)").results.at(0).location.line, 3);
  EXPECT_EQ(read(R"("id":"a","seconds":-5)").results.at(0).seconds, 0);
}

TEST(Misreads, ADecimalCommaIsNotTakenForThousands) {
  EXPECT_EQ(recipe::parse_figure("1,716.5", {}).value, 1716.5);
  for (const char* text : {"716,42", "0,976", "1.716,5", "1,7164"})
    EXPECT_THAT(input_error_of([&] { recipe::parse_figure(text, {}); }), HasSubstr("with a point")) << text;
}

}  // namespace
}  // namespace wavecheck::test
