#include "registry/gtest_program.hpp"

#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(GtestListing, SkipsBannersAndComments) {
  EXPECT_THAT(
      parse_gtest_listing("Running main() from gtest_main.cc\nLoading the model.\n  from the cache\nA.\n  B\n"
                          "Typed/long int.  # TypeParam = long\n  C/0  # GetParam() = 1.\r\n")
          .names,
      testing::ElementsAre("A.B", "Typed/long int.C/0"));
}

TEST(GtestListing, ReadsDecoratedTextLikeCleanText) {
  for (const char* text :
       {"A.\r\n  B\r\nC.\r\n  D\r\n", "A. \n  B \nC.\t\n  D  ",
        "\xEF\xBB\xBF"
        "A.\n  B\n\nC.\n  D\n",
        "\x1B[32mA.\x1B[0m\n\x1B[1m  B\x1B[m\nC.\n  D\n", "A.\n[info] ready\n  B\n[info] ready\nC.\n  D\n"}) {
    const GtestListing listing = parse_gtest_listing(text);
    EXPECT_THAT(listing.names, testing::ElementsAre("A.B", "C.D")) << text;
    EXPECT_EQ(listing.orphan, "") << text;
  }
}

TEST(GtestListing, NamesACaseWhoseSuiteIsHidden) {
  for (const char* text : {"Initializing HIP... A.\n  B\nC.\n  D\n", "C.\n  D\nA.[info] ready\n  B\n",
                           "Done.\nInitializing HIP... A.\n  B\n"})
    EXPECT_EQ(parse_gtest_listing(text).orphan, "B") << text;
}

class ListedProgram : public testing::Test, protected Workspace {
 protected:
  /// Lists a program that prints `text` and, if there is any, writes `json`.
  std::vector<std::string> list(const std::string& text, const std::string& json = "") const {
    write("text", text);
    write("json", json);
    fs::permissions(write("cases", "#!/bin/sh\ncat text\n[ ! -s json ] || cp json \"${2#*json:}\"\n"),
                    fs::perms::owner_all);
    return list_gtest_cases(path(), "cases", {});
  }

  static std::string json_of(const std::string& name) {
    return R"({"testsuites": [{"name": "A", "testsuite": [{"name": ")" + name + R"("}]}]})";
  }
};

TEST_F(ListedProgram, IsRefusedIfOnlyGarbledTextNamesItsCases) {
  EXPECT_THAT(list("Initializing HIP... A.\n  B\n", json_of("B")), testing::ElementsAre("A.B"));
  EXPECT_THAT(input_error_of([&] { list("Initializing HIP... A.\n  B\nC.\n  D\n"); }),
              HasSubstr("printed other text that hides the suite of 'B'"));
}

TEST_F(ListedProgram, IsReadFromItsTextWhereItsFileFallsShort) {
  EXPECT_THAT(list("First.\n  One\nA.\n  B\n", json_of("B")), testing::ElementsAre("First.One", "A.B"));
  EXPECT_THAT(list("A.\n  B\n", json_of("B").substr(0, 30)), testing::ElementsAre("A.B"));
  EXPECT_THAT(list("A.\n  \xC3\xA9\n", json_of("\\u00C3\\u00A9")), testing::ElementsAre("A.\xC3\xA9"));
}

}  // namespace
}  // namespace wavecheck::test
