#include "registry/lint/output.hpp"

#include "support/json.hpp"
#include "tests/registry/lint/linted_project.hpp"

namespace wavecheck::test {
namespace {

TEST_F(Lint, PrintsSarifAndAnnotations) {
  registered("a b,c.py", "import flashinfer\n" + kOnAmd);
  const Json result = lint({"--format", "sarif"}).json()["runs"][0]["results"][0];
  EXPECT_EQ(result["ruleId"], "cuda-only-import");
  EXPECT_EQ(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
            "test/registered/a%20b%2Cc.py");
  EXPECT_THAT(lint({"--format", "github"}).out,
              HasSubstr("::error file=test/registered/a b%2Cc.py,line=1,title=cuda-only-import::"));
}

TEST(Sarif, HasWhatCodeScanningRequiresAndKeepsTextAsText) {
  const lint::Issue chained{{"no-main", Severity::Note, "f'{0}' in a[1](x)", {"/outside/a.py", 3}},
                            "key",
                            {{{"../b.py", 2}, "imports a"}}};
  const lint::Issue placeless{{"undispatched", Severity::Error, "no workflow"}};
  const Json run = lint::format_sarif(std::vector{chained, placeless}, lint::lint_rules(), "sub/")["runs"][0];
  for (const Json& rule : run["tool"]["driver"]["rules"]) {
    for (const char* key : {"shortDescription", "fullDescription", "help"})
      EXPECT_NE(rule.at(key).at("text"), "");
  }
  const auto uri = [](const Json& location) {
    return location.at("physicalLocation").at("artifactLocation").at("uri");
  };
  const Json& first = run["results"][0];
  EXPECT_EQ(first["message"]["text"], "f'{{0}}' in a[1\\](x)");
  EXPECT_EQ(uri(first["locations"][0]), "file:///outside/a.py");
  EXPECT_EQ(uri(first.at("codeFlows")[0]["threadFlows"][0]["locations"][0]["location"]), "b.py");
  EXPECT_EQ(uri(run["results"][1].at("locations")[0]), "sub/wavecheck.yaml");
}

}  // namespace
}  // namespace wavecheck::test
