#include "triage/classify.hpp"

#include <fmt/core.h>

#include "tests/triage/scan.hpp"

namespace wavecheck::triage {
namespace {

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

}  // namespace
}  // namespace wavecheck::triage
