#include <fmt/core.h>

#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/triage/helpers.hpp"
#include "triage/classify.hpp"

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

TEST(Classify, NamesTheClassAndItsEvidence) {
  const Diagnosis diagnosis = classify("loading\nRuntimeError: HIP error: invalid device function\n");
  EXPECT_EQ(diagnosis.failure_class, FailureClass::ArchUnsupported);
  EXPECT_EQ(diagnosis.evidence, "RuntimeError: HIP error: invalid device function");
  EXPECT_EQ(diagnosis.line, 2);
}

TEST(Classify, HasAnAnswerForAnyOutput) {
  for (const char* output :
       {"", "OK", "1 passed in 0.1s", "a.py::t FAILED\na.py::t PASSED", "[ RUN      ] A.B", "\xff\xfe"}) {
    EXPECT_EQ(classify(output).failure_class, FailureClass::Unknown) << output;
  }
}

TEST(Classify, LeavesOrdinaryBugsUnknown) {
  for (const char* output : {
           "TypeError: render() got an unexpected keyword argument 'indent'",
           "AttributeError: 'NoneType' object has no attribute 'strip'",
           "AssertionError: 3 != 4",
           "ValueError: mismatched closing tag: expected b, got i",
           "ValueError: backend must be a non-empty string",
           "ValueError: messages must not be empty",
           "ValueError: Unsupported architecture: FooForCausalLM",
           "ValueError: Unknown target modules: ['q']",
           "ValueError: incorrect value for option --mode",
           "ValueError: Invalid input type, expected str or list",
           "ValueError: Failed to build the request body",
           "ValueError: No valid config found in /etc/app",
           "ValueError: The chat template has been removed from the request",
           "RuntimeError: Schema not found for node.",
           "KeyError: 'layers.0.weight_scale_e4m3'",
           "NameError: name 'TimeoutException' is not defined",
           "RuntimeError: Initialization failed. Please see the error messages above.",
           "Failed to import deep_gemm, No module named 'deep_gemm'\nKeyError: 'rope_theta'",
           "AWQ is not supported on ROCm here\nIndexError: list index out of range",
           "  File \"/src/app/cli.py\", line 1, in <module>\nImportError: cannot import name 'x' from "
           "'app.util'",
           "  File \"a.py\", line 2, in f\n    raise ValueError(\"HIP out of memory\" + 1)\nTypeError: can "
           "only concatenate str",
       }) {
    EXPECT_EQ(classify(output).failure_class, FailureClass::Unknown) << output;
  }
}

TEST(Classify, PassesOverRemarksThatSoundLikeFailures) {
  for (const char* remark : {
           "✓ Accuracy 0.93 >= baseline 0.9",
           "Replaying the trace with slowdown factor 2.",
           "Port 30000 is already in use, trying port 30001",
           "num_frames - 1 must be divisible by 4. Rounding to the nearest number.",
           "The optional dependency xformers was not found: No module named 'xformers'",
       }) {
    EXPECT_EQ(classify(fmt::format("{}\nexit code 1\n", remark)).failure_class, FailureClass::Unknown)
        << remark;
  }
}

std::string mismatch_block(std::string_view share, std::string_view absolute, std::string_view relative) {
  return fmt::format(
      "AssertionError: Tensor-likes are not close!\nMismatched elements: 9 / 99 ({}%)\n"
      "Greatest absolute difference: {} at index (1,) (up to 0.001 allowed)\n"
      "Greatest relative difference: {} at index (2,) (up to 0.016 allowed)\n",
      share, absolute, relative);
}

TEST(Classify, JudgesAMismatchByItsNumbers) {
  const Diagnosis drift = classify(mismatch_block("0.1", "0.0078125", "412.0"));
  EXPECT_EQ(drift.kind, "small-mismatch");
  EXPECT_EQ(drift.tolerance, Tolerance::close(0.016, 0.008));
  const Diagnosis wrong = classify(mismatch_block("97.2", "5.25", "412.0"));
  EXPECT_EQ(wrong.kind, "large-mismatch");
  EXPECT_FALSE(wrong.tolerance);
  EXPECT_EQ(classify(mismatch_block("0.1", "nan", "nan")).kind, "non-finite");
  EXPECT_EQ(classify(mismatch_block("100.0", "0.0009", "1.0")).kind, "large-mismatch");
}

TEST(Classify, TellsAFlushedValueFromAWrongOneAndFromACount) {
  const auto kind_of = [](std::string_view values) {
    return classify(fmt::format("AssertionError: Scalars are not equal!\n\nExpected {}.\n", values)).kind;
  };
  EXPECT_EQ(kind_of("6e-08 but got 0.0"), "small-mismatch");
  EXPECT_EQ(kind_of("0.5 but got 0.0"), "large-mismatch");
  EXPECT_EQ(kind_of("1 but got 0"), "unexplained");
}

TEST(Classify, ReadsTheVerdictsOfAiterAndMiopen) {
  EXPECT_EQ(classify("[checkAllclose atol=0.01 rtol=0.01 failed!]\n"
                     "-->max abs delta:96.0, delta details: 40.0% (4 of 10) elements\n")
                .kind,
            "large-mismatch");
  EXPECT_EQ(classify("Outputs do not match. Error: 0.4").kind, "large-mismatch");
  EXPECT_EQ(classify("Outputs do not match. Error: 0.0004").kind, "small-mismatch");
}

TEST(Classify, KnowsAnExceptionByItsModule) {
  EXPECT_EQ(classify("torch._dynamo.exc.Unsupported: graph break\ndone\n").evidence,
            "torch._dynamo.exc.Unsupported: graph break");
}

TEST(Classify, JudgesABoundByItsMetricAndMargin) {
  EXPECT_EQ(classify("AssertionError: 0.912 not greater than 0.92", "test_gsm8k").kind, "accuracy-gate");
  EXPECT_EQ(classify("AssertionError: 0.12 not greater than 0.92", "test_gsm8k").kind, "accuracy-collapse");
  EXPECT_EQ(classify("AssertionError: latency_mean: 3.17 > baseline 2.7").kind, "speed-gate");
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
