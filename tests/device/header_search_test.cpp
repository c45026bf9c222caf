#include "device/compiler/header_search.hpp"

#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(HeaderSearch, WatchesEachNameWhereTheCompilerWouldLookForIt) {
  const Workspace files;
  const auto places_for = [&](const std::string& text) {
    std::vector<std::string> places;
    for (const fs::path& place : places_searched({.files_read = {files.write("src/k.h", text)},
                                                  .include_folders = {files.path() / "inc"},
                                                  .flags = {"-DGIVEN=<g.h>"}}))
      places.push_back(place.lexically_relative(files.path()));
    return places;
  };
  using testing::ElementsAre;
  EXPECT_THAT(places_for(" # include \"a.h\""), ElementsAre("inc/a.h", "src/a.h"));
  EXPECT_THAT(places_for("#include<sub/a.h>"), ElementsAre("inc/sub/a.h"));
  EXPECT_THAT(places_for("#if MY_HAS_INCLUDE( <a.h> )"), ElementsAre("inc/a.h"));
  EXPECT_THAT(places_for("#define HAS_A __has_include(<a.h>)"), ElementsAre("inc/a.h"));
  EXPECT_THAT(places_for("#define A \"a.h\"\n#if __has_include(A)"), ElementsAre("inc/a.h", "src/a.h"));
  EXPECT_THAT(places_for("#if __has_include(GIVEN)"), ElementsAre("inc/g.h"));
  EXPECT_THAT(places_for("#define OUTPUT \"results.json\""), ElementsAre());
}

TEST(HeaderSearch, TakesAComputedNameFromThePathThatWasRead) {
  const Workspace files;
  EXPECT_THAT(places_searched(
                  {.files_read = {files.write("src/k.h", "#include QUOTE(a.h)"), files.write("inc/a.h", "")},
                   .include_folders = {files.path() / "./inc"}}),
              testing::Contains(files.path() / "src/a.h"));
}

}  // namespace
}  // namespace wavecheck::test
