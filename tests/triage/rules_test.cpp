#include <fmt/core.h>

#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/triage/scan.hpp"

namespace wavecheck::triage {
namespace {

TEST(Rules, EachCompilesAndClassifiesItsExamples) {
  const RuleSet& rules = RuleSet::builtin();
  for (const Rule& rule : rules.rules()) {
    for (const Pattern& pattern : rule.match) EXPECT_EQ(pattern.error(), "") << pattern.expression();
    for (const auto& pattern : {rule.with, rule.unless, rule.near})
      EXPECT_EQ(pattern ? pattern->error() : "", "") << rule.kind;
    EXPECT_EQ(test::input_error_of([&] { check_examples(rule, rules); }), "no error");
  }
}

TEST(Rules, AreFoundTogetherAsOneByOne) {
  std::vector<Pattern> patterns;
  for (const Rule& rule : RuleSet::builtin().rules())
    std::ranges::copy(rule.match, std::back_inserter(patterns));
  const PatternSet together(patterns);
  for (const Rule& rule : RuleSet::builtin().rules()) {
    for (const std::string& example : rule.examples) {
      std::vector<int> alone;
      for (int i = 0; i < std::ssize(patterns); ++i) {
        if (patterns[i].found_in(example)) alone.push_back(i);
      }
      EXPECT_EQ(together.found_in(example), alone) << example;
    }
  }
}

TEST(Rules, CoverEveryClass) {
  for (const FailureClassInfo& info : all_failure_classes()) {
    EXPECT_GT(std::ranges::count(RuleSet::builtin().rules(), info.value, &Rule::failure_class), 0)
        << info.name;
  }
}

TEST(Rules, NameTheCorpusAloneAndAmidPassingOutput) {
  const fs::path corpus = test::source_dir() / "tests/triage/corpus";
  std::string passing = "=== test session starts ===\n";
  for (int i = 0; i < 150; ++i) {
    passing += fmt::format(
        "test/test_oom_error.py::test_timeout[{}] PASSED\nWARNING: No module named 'flashinfer'; falling "
        "back\n",
        i);
  }
  passing += "=== 150 passed in 3.20s ===\n";
  const std::string labels = read_text(corpus / "labels.tsv");
  const std::vector<std::string_view> rows = split_lines(labels);
  ASSERT_EQ(rows.size(), 80);
  for (const std::string_view row : std::span(rows).subspan(1)) {
    const std::vector<std::string_view> columns = split(row, '\t');
    const std::string log = read_file(corpus / columns[0]);
    const LogReport alone = scan(log);
    ASSERT_THAT(alone.failures, Not(IsEmpty())) << columns[0];
    const std::string_view found = to_string(alone.failures.front().diagnosis.failure_class);
    EXPECT_TRUE(found == columns[1] || contains(columns[2], found)) << columns[0] << " is " << found;
    EXPECT_EQ(failures_in(passing + log + passing), outline(alone.failures)) << columns[0];
  }
}

constexpr std::string_view kLicenceRule = R"(version: 1
rules:
  - kind: licence
    class: infrastructure
    match: 'licence server (?P<host>\S+) is down'
    remedy: Restart {host}.
    examples: ['Error: licence server a is down']
)";

TEST(UserRules, ExtendTheBuiltInOnes) {
  const test::Workspace here;
  here.write("rules/ours.yaml", kLicenceRule);
  here.write("job.log", "RuntimeError: licence server lic-7 is down\n");
  const test::Outcome outcome = here.wavecheck({"triage", "job.log", "--rules", "rules", "--json"});
  EXPECT_EQ(outcome.json()["causes"][0]["remedy"], "Restart lic-7.") << outcome;
}

TEST(UserRules, AreCheckedOnLoading) {
  const test::Workspace here;
  here.write("job.log", "x\n");
  const auto error_with = [&](std::string_view from, std::string_view to) {
    here.write("r.yaml", replace_all(kLicenceRule, from, to));
    const test::Outcome outcome = here.wavecheck({"triage", "job.log", "--rules", "r.yaml"});
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  EXPECT_THAT(error_with("\\S+)", "\\S+"), HasSubstr("r.yaml:5: bad RE2 pattern"));
  EXPECT_THAT(error_with("a is down", "a is up"),
              HasSubstr("r.yaml:3: an example of 'licence' comes out as 'unexplained'"));
  EXPECT_THAT(error_with("class: infrastructure", "class: gpu-fault\n    waiver: tolerance"),
              HasSubstr("only numeric-drift"));
}

}  // namespace
}  // namespace wavecheck::triage
