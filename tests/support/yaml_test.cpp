#include "support/yaml.hpp"

#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

std::string yaml_error(const std::string& text, const std::function<void(const YamlNode&)>& use = {}) {
  return input_error_of([&] {
    const YamlNode root = YamlNode::parse(text, "f.yaml");
    if (use) use(root);
  });
}

TEST(Yaml, ErrorsGiveFileLineAndCause) {
  EXPECT_EQ(yaml_error("a: 1\ngird: 2\n", [](auto& root) { root.allow_keys({"a", "grid"}); }),
            "f.yaml:2: unknown key 'gird'; did you mean 'grid'?");
  EXPECT_EQ(yaml_error("a: 1\nb: x\n", [](auto& root) { root.required("b").integer(); }),
            "f.yaml:2: expected an integer, found 'x'");
  EXPECT_EQ(yaml_error("a:\n\n\nb: x\n", [](auto& root) { root.required("a").text(); }),
            "f.yaml:1: expected text, found nothing");
  EXPECT_EQ(yaml_error("a: 1\na: 2\n"), "f.yaml:2: key 'a' is given twice");
  EXPECT_EQ(yaml_error("a: 1\n---\na: 2\n"), "f.yaml:3: the file holds more than one YAML document");
  EXPECT_THAT(yaml_error("tests: *gemm\n"), HasSubstr("put quotes around"));
  EXPECT_THAT(yaml_error("version: 2\n", [](auto& root) { root.require_version(1); }),
              HasSubstr("newer wavecheck"));
}

TEST(Yaml, ReadsFilesAsPeopleSaveThem) {
  const Workspace workspace;
  const auto windows = workspace.write("a.yaml", "\xEF\xBB\xBFVersion: 1\r\nKind: ' GTest '\r\n");
  EXPECT_EQ(YamlNode::load(windows).required("kind").choice("kind", {"launch", "gtest"}), 1U);
  const auto utf16 = workspace.write("b.yaml", std::string("\xFF\xFE"
                                                           "a\0:\0 \0"
                                                           "7\0",
                                                           10));
  EXPECT_EQ(YamlNode::load(utf16).required("a").integer(), 7);
}

TEST(Yaml, ReadsNoBreakSpacesAndLoneCarriageReturnsAndNamesOtherSlips) {
  const YamlNode root = YamlNode::parse("a:\u00a01\rb: x.py\u00a0\r", "f.yaml");
  EXPECT_EQ(root.required("a").integer(), 1);
  EXPECT_EQ(root.required("b").text(), "x.py");
  EXPECT_THAT(yaml_error("a:\n  b: [1]\n\tc: 2\n  d: 3\n"), HasSubstr("line 3 is indented with a tab"));
  EXPECT_THAT(yaml_error("```yaml\na: 1\n```\n"), HasSubstr("remove the Markdown code fence"));
}

TEST(Yaml, MergesAliasesWithOwnKeysWinning) {
  const YamlNode root = YamlNode::parse("base: &b {x: 1, y: 2}\nuse: {<<: *b, y: 3}\n", "f.yaml");
  EXPECT_EQ(root.required("use").required("x").integer(), 1);
  EXPECT_EQ(root.required("use").required("y").integer(), 3);
}

TEST(Yaml, RefusesAliasBombsCyclesAndDeepNesting) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) {
    const std::string previous = "*a" + std::to_string(i - 1);
    bomb += "a" + std::to_string(i) + ": &a" + std::to_string(i) + " [" + previous + ", " + previous + "]\n";
  }
  EXPECT_THAT(yaml_error(bomb), HasSubstr("a million values"));
  EXPECT_THAT(yaml_error("&a [*a]"), HasSubstr("own parent"));
  EXPECT_THAT(yaml_error(std::string(100000, '[')), HasSubstr("f.yaml:1: "));
  EXPECT_THAT(yaml_error("a: 1\n...\n,"), HasSubstr("f.yaml"));
}

TEST(Yaml, ScalarsReadBackUnchanged) {
  for (const std::string text :
       {"plain", "*glob", "a: b", "a, b", "x #y", "line\nbreak", "", "null", "a\u00a0z", "it's \"so\""}) {
    EXPECT_EQ(YamlNode::parse("k: " + yaml_scalar(text), "f").required("k").text(), text);
    EXPECT_EQ(YamlNode::parse("[" + yaml_scalar(text) + "]", "f").items().at(0).text(), text);
  }
}

}  // namespace
}  // namespace wavecheck::test
