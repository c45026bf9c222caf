#include <fmt/core.h>

#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/triage/scan.hpp"
#include "triage/classify.hpp"

namespace wavecheck::triage {
namespace {

constexpr std::string_view kOddRows = "ValueError: the logits have 5 rows, but 8 were expected";

TEST(Phrases, AreFoundHoweverTheyAreSpelt) {
  const auto found = [](std::string_view phrase, std::string_view text) {
    PhraseFinder finder;
    EXPECT_TRUE(finder.add(phrase, 0));
    return std::string(finder.find_in(text).at(0));
  };
  EXPECT_EQ(found("out of memory", "torch.OutOfMemoryError"), "OutOfMemory");
  EXPECT_EQ(found("out of memory", "HIP_ERROR_OUT_OF_MEMORY"), "OUT_OF_MEMORY");
  EXPECT_EQ(found("not fit", "it doesn't fit"), "doesn't fit");
  EXPECT_EQ(found("can not", "Cannot open"), "Cannot");
  EXPECT_EQ(found("# sec*", "after 1.5 seconds"), "1.5 seconds");
  EXPECT_EQ(found("gfx*", "on gfx90a, too"), "gfx90a");
  EXPECT_EQ(found("gpus", "two GPUs"), "GPUs");
  EXPECT_EQ(found("dim", "dimmer, vadim"), "");
  EXPECT_EQ(found("rocm", "/opt/rocm/bin/x.py https://rocm.example.org"), "");
}

TEST(Guesses, GiveTheirExamplesTheirClassesWithoutARule) {
  const RuleSet& rules = RuleSet::builtin();
  ASSERT_THAT(rules.vocabulary().entries(), Not(IsEmpty()));
  for (const Vocabulary::Entry& entry : rules.vocabulary().entries()) {
    EXPECT_EQ(test::input_error_of([&] { check_examples(entry, rules); }), "no error");
    for (const std::string& example : entry.examples)
      EXPECT_EQ(classify(example).failure_class, FailureClass::Unknown) << example;
  }
}

TEST(Guesses, SayWhatTheyRestOnAndProposeNoRule) {
  const test::Workspace here;
  here.write("job.log", "FAILED a.py::t - AssertionError: the two runs are not deterministic\n");
  const Json cause = here.wavecheck({"triage", "job.log", "--json"}).json()["causes"][0];
  EXPECT_EQ(cause["class"], "numeric-drift");
  EXPECT_EQ(cause["kind"], "guessed-numeric-drift");
  EXPECT_EQ(cause["detail"], "guessed from 'deterministic', 'not deterministic'");
  EXPECT_THAT(cause["remedy"].get<std::string>(), HasSubstr("No rule knows this message"));
  EXPECT_EQ(cause["skiplist_rule"], "");
}

TEST(Guesses, ExcuseNothingInARun) {
  const test::Workspace here;
  here.write("fail.sh", fmt::format("echo '{}'; exit 1\n", kOddRows));
  here.write(
      "wavecheck.yaml",
      "version: 1\nskiplists: skiplists\ntests: [{kind: command, name: smoke, command: [sh, fail.sh]}]\n");
  here.write("skiplists/a.yaml",
             "version: 1\nrules: [{tests: smoke, action: xfail, class: shape-edge, reason: Odd sizes.}]\n");
  const test::Outcome run = here.wavecheck({"run", "--out", "out"});
  EXPECT_EQ(run.status, 1) << run;
  EXPECT_THAT(here.read("out/results.jsonl"), HasSubstr(R"("class":"unknown")"));
  EXPECT_EQ(here.wavecheck({"triage", "out", "--json"}).json()["failures"][0]["kind"], "guessed-shape-edge");
}

TEST(Guesses, NeverOutrankARuleOrAnOrdinaryBug) {
  EXPECT_EQ(classify_or_guess(fmt::format("{}\n", kOddRows)).kind, "guessed-shape-edge");
  EXPECT_EQ(
      classify_or_guess("RuntimeError: the token pool is exhausted\nRuntimeError: NCCL error: x\n").kind,
      "collective-error");
  EXPECT_EQ(classify_or_guess("Failed to set up the artifact store\nKeyError: 'head_dim'\n").kind,
            "unexplained");
  EXPECT_EQ(classify_or_guess("AssertionError: TimeoutError not raised").kind, "missing-exception");
}

TEST(Guesses, LeaveOrdinaryBugsUnknown) {
  for (const char* output : {
           "TypeError: render() got an unexpected keyword argument 'indent'",
           "TypeError: unsupported operand type(s) for +: 'int' and 'str'",
           "AttributeError: 'Batch' object has no attribute 'input_shape'",
           "RuntimeError: Expected all tensors to be on the same device, but found two devices, cpu and "
           "cuda:0!",
           "ValueError: Model architectures ['FooForCausalLM'] are not supported for now.",
           "ValueError: token pool memory leak detected!",
           "ValueError: timeout must be positive",
           "ValueError: Failed to build the request body",
           "FileNotFoundError: [Errno 2] No such file or directory: '/opt/rocm_tests/config.json'",
           "sqlite3.IntegrityError: UNIQUE constraint failed: users.id",
           "FAILED test_dtype.py::test_invalid_shape - AssertionError: 3 != 4",
       }) {
    EXPECT_EQ(classify_or_guess(output).failure_class, FailureClass::Unknown) << output;
  }
}

TEST(Guesses, ReadABareAssertionALastWordAndTheWordBeforeACrash) {
  EXPECT_EQ(classify_or_guess("Traceback (most recent call last):\n  File \"a.py\", line 2, in f\n"
                              "    assert hidden_size == 128\nAssertionError\n")
                .kind,
            "guessed-shape-edge");
  EXPECT_THAT(failures_in("No GPU to monitor\n##[error]Process completed with exit code 1.\n"),
              ElementsAre("job guessed-device-visibility"));
  EXPECT_THAT(failures_in("a: k.cpp:3: Assertion `hidden_size == 128' failed.\nAborted (core dumped)\n"),
              ElementsAre("job guessed-shape-edge"));
}

TEST(Guesses, ReadTheMessageAndNotWhatSurroundsIt) {
  EXPECT_EQ(
      classify_or_guess("pydantic_core.ValidationError: 1 validation error for Config\n"
                        "  Value error, the token pool is exhausted [type=value_error, input_value=Mock]\n")
          .kind,
      "guessed-out-of-memory");
  EXPECT_EQ(classify_or_guess("vector.h:9: T& vector<T, _Alloc>::at(): Assertion 'ok' failed.").kind,
            "unexplained");
}

TEST(Guesses, NeverDecideWhetherALogIsRed) {
  EXPECT_THAT(failures_in("No GPU to monitor\ndone\n"), IsEmpty());
  EXPECT_THAT(failures_in("No GPU to monitor\nException: Server process exited with code -9\n"),
              ElementsAre("job guessed-device-visibility"));
}

constexpr std::string_view kUserWords = R"(version: 1
words: {dimension: 'tile edge'}
guesses:
  - class: infrastructure
    cues: [{weight: 12, all: [licence*, $absence]}]
    examples: ['Error: the licence is missing']
)";

TEST(UserGuesses, ExtendTheListsAndTheCues) {
  const test::Workspace here;
  here.write("r.yaml", kUserWords);
  here.write("job.log",
             "FAILED a.py::t - OSError: licences unavailable\nFAILED a.py::u - OSError: bad TileEdge\n");
  const Json failures =
      here.wavecheck({"triage", "job.log", "--rules", "r.yaml", "--json"}).json()["failures"];
  EXPECT_EQ(failures[0]["kind"], "guessed-infrastructure");
  EXPECT_EQ(failures[1]["kind"], "guessed-shape-edge");
}

TEST(UserGuesses, AreCheckedOnLoading) {
  const test::Workspace here;
  const auto error_with = [&](std::string_view from, std::string_view to) {
    const fs::path file = here.write("r.yaml", replace_all(kUserWords, from, to));
    return test::input_error_of([&] {
      const RuleSet rules = RuleSet::with_files({file});
      check_examples(rules.vocabulary().entries().front(), rules);
    });
  };
  EXPECT_THAT(error_with("$absence", "$absense"),
              HasSubstr("r.yaml:5: no list of words is named $absense; did you mean '$absence'?"));
  EXPECT_THAT(error_with("tile edge", "tile,, edge"), HasSubstr("r.yaml:2: the phrase '' has no word in it"));
  EXPECT_THAT(error_with("weight: 12", "weight: 9"), HasSubstr("comes out as 'unexplained'"));
  // A tie with another class is no answer.
  EXPECT_THAT(error_with("missing']",
                         "missing']\n  - {class: timeout, cues: [{weight: 12, all: licence}], examples: x}"),
              HasSubstr("comes out as 'unexplained'"));
}

}  // namespace
}  // namespace wavecheck::triage
