// Every result file here is constructed.
#include <fmt/core.h>

#include "conformance/recipe/check.hpp"
#include "conformance/recipe/recipe.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/conformance/recipe/speed_line.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::recipe {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class RecipeCheck : public ::testing::Test {
 protected:
  /// "severity id: message" for each finding of a recipe on eight GPUs.
  std::vector<std::string> findings(const std::string& rest, const std::string& hardware = "MI355X") const {
    const fs::path file =
        here.write("r.yaml", fmt::format("version: 1\nhardware: {}\ngpus: 8\n{}\n", hardware, rest));
    std::vector<std::string> lines;
    for (const Finding& finding : check_recipe(load_recipe_file(file), FlagTable()).findings) {
      lines.push_back(fmt::format("{} {}: {}", to_string(finding.severity), finding.id, finding.message));
    }
    return lines;
  }

  std::vector<std::string> with_flags(const std::string& flags,
                                      const std::string& hardware = "MI355X") const {
    return findings("flags: ['" + flags + "']", hardware);
  }

  std::vector<std::string> with_speed(const std::string& result, const std::string& keys = "",
                                      const std::string& rest = "") const {
    here.write("s.jsonl", result);
    return findings("flags: [--tp 8]\nspeed: [{result: s.jsonl, requests: 320, " + keys + "}]\n" + rest);
  }

  std::vector<std::string> with_accuracy(const std::string& result, const std::string& claim,
                                         const std::string& rest = "") const {
    here.write("a.json", result);
    return findings("flags: [--tp 8]\naccuracy: [{result: a.json, claims: {gsm8k_pct: " + claim + "}}]\n" +
                    rest);
  }

  test::Workspace here;
};

TEST_F(RecipeCheck, PrintsThePublishedFiguresFromTheirResults) {
  const test::Outcome outcome =
      here.wavecheck({"recipe", (test::source_dir() / "examples/recipes").string()});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("| 32 | 1024/1024 | 320/320 | 5,731.3649 | 716.4206 | 514.8845 | "
                                     "10.6696 | 93.72 | B200 | 101.07% (recorded) |"));
  EXPECT_THAT(outcome.out, HasSubstr("| 97.65% | 1,288/1,319 | `9e692c9216` |"));
  EXPECT_THAT(outcome.out, HasSubstr("they are separate runs [mixed-revisions]"));
}

TEST_F(RecipeCheck, RefusesCudaOnlyFlagsHoweverTheyAreSpelled) {
  for (const char* flag :
       {"--dsa-prefill-backend trtllm", "--nsa-decode-backend=trtllm", "--moe-runner-backend deep_gemm",
        "--attention_backend FA3", "--moe-runner-backend \"flashinfer_trtllm\"",
        "--sampling-backend flashinfer", "--quantization modelopt_fp4"}) {
    EXPECT_THAT(with_flags(std::string("--tp 8 ") + flag), ElementsAre(HasSubstr("error unsupported-flag")))
        << flag;
    EXPECT_THAT(with_flags(std::string("--tp 8 ") + flag, "B200"), IsEmpty()) << flag;
  }
  EXPECT_THAT(findings("flags: [--tp, 8, --attention-backend, fa3]"),
              ElementsAre(HasSubstr("--attention-backend fa3 on gfx950")));
  EXPECT_THAT(findings("flags: |\n  --attention-backend fa3\\\n    --tp 8"),
              ElementsAre(HasSubstr("--attention-backend fa3 on gfx950")));
}

TEST_F(RecipeCheck, ReadsAPastedCommandAsAShellWould) {
  for (const char* flags :
       {"python -m sglang.launch_server --tp 8 --attention-backend @ > server.log 2>&1 &",
        "cd $HOME && sglang serve --attention-backend @ --tp 8 2>err|tee -a $LOG; sleep 9",
        "sglang serve --model-path <model> --tp 8 --attention-backend @&>log",
        "docker run -e A=1 image bash -c \"sglang serve --model $MODEL --tp 8 --attention-backend @\"",
        "|\n  --tp 8  # it's not --tp 4\n  --attention-backend @   # fastest",
        ">\n  --attention-backend @\\\n  --tp 8", "--attention-backend @, --tp 8",
        "--tp 8 --attention-backend @ stray", "[--attention-backend, '@ --tp 8']"}) {
    const std::string text = std::string("flags: ") + flags;
    EXPECT_THAT(findings(replace_all(text, "@", "fa3")), ElementsAre(HasSubstr("error unsupported-flag")))
        << flags;
    EXPECT_THAT(findings(replace_all(text, "@", "aiter")), IsEmpty()) << flags;
  }
  EXPECT_THAT(
      findings("flags: |\n  --tp 8\n  # --moe-runner-backend aiter\nrequire: --moe-runner-backend aiter"),
      ElementsAre(HasSubstr("error missing-flag")));
  EXPECT_THAT(findings("flags: --tp 8 --x a b\nrequire: --x a"),
              ElementsAre(HasSubstr("error missing-flag")));
  EXPECT_THAT(findings("flags: --tp 8 --trust-remote-code A=0\nforbid: A=0|false"),
              ElementsAre(HasSubstr("forbids A=0")));
}

TEST_F(RecipeCheck, NeverPassesFlagsThatItCannotRead) {
  for (const char* flags : {"--attention-backend ${BACKEND:-fa3}", "--attention-backend \"$(cat choice)\"",
                            "--attention-backend <backend>", "--port 1 $EXTRA_ARGS", "--port 1 \"$@\""}) {
    EXPECT_THAT(with_flags(std::string("--tp 8 ") + flags), ElementsAre(HasSubstr("error unreadable-flag")))
        << flags;
  }
  EXPECT_THAT(with_flags("--tp 8 --attention-backend {{BACKEND}}"),
              ElementsAre(HasSubstr("warning unreadable-flag")));
  EXPECT_THAT(findings("flags: --tp 8 --page-size $N\nforbid: --page-size 1"),
              ElementsAre(HasSubstr("error unreadable-flag")));
  EXPECT_THAT(with_flags("--tp 8 --port ${PORT:-1} --model-path /模型 --name \"a – b\""), IsEmpty());
  for (const auto& [flags, cause] : {std::pair("--attention-backend “fa3”", "typographic"),
                                     {"--x –attention-backend fa3", "typographic"},
                                     {"--attention-backend\u2009fa3", "typographic"},
                                     {"--tp 8 # folded --attention-backend fa3", "may have swallowed"},
                                     {"serve --tp 8 & bench --backend x", "more than one command"},
                                     {"--port $(cat", "not closed"}}) {
    const std::string text = flags;
    EXPECT_THAT(test::input_error_of([&] { with_flags(text); }), HasSubstr(cause)) << flags;
  }
}

TEST_F(RecipeCheck, TakesAMapOnlyForVariables) {
  EXPECT_THAT(findings("flags: [--tp 8, --attention-backend aiter]\nenv: {SGLANG_USE_AITER: 0}"),
              ElementsAre(HasSubstr("aiter is both chosen and turned off")));
  EXPECT_THAT(test::input_error_of([&] { findings("flags: [--tp 8, {attention-backend: fa3}]"); }),
              HasSubstr("only `env` can be a map"));
}

TEST_F(RecipeCheck, ReadsAbbreviationsAsTheServerDoes) {
  for (const char* flag :
       {"--attention-back fa3", "--att=fa3", "--sampling flashinfer", "--moe-runner deep_gemm",
        "--fp8-gemm deep_gemm", "--enable-nccl", "--enable-flash", "--nsa-dec trtllm"}) {
    EXPECT_THAT(with_flags(std::string("--tp 8 ") + flag), ElementsAre(HasSubstr("error unsupported-flag")))
        << flag;
  }
  EXPECT_THAT(with_flags("--tensor-par 8 --attention-back aiter"), IsEmpty());
  EXPECT_THAT(with_flags("--tensor-par 8 --data 2"), ElementsAre(HasSubstr("error topology")));
  EXPECT_THAT(with_flags("--tp 8 --enable-torch-compile --disable-cuda-graph"), IsEmpty())
      << "a whole flag is not short for a longer one";
  EXPECT_THAT(with_flags("--tp 8 --dsa trtllm"),
              ElementsAre(HasSubstr("error unknown-flag: --dsa is short for more than one")));
  EXPECT_THAT(findings("flags: [--tp 8, --disable-overlap]\nforbid: --disable-overlap-schedule"),
              ElementsAre(HasSubstr("--disable-overlap may be short for --disable-overlap-schedule")));
}

TEST_F(RecipeCheck, WarnsOfAFlagThatIsNearlyAKnownOne) {
  EXPECT_THAT(
      with_flags("--tp 8 --attention-backedn fa3"),
      ElementsAre(
          "warning unknown-flag: no rule knows --attention-backedn; did you mean --attention-backend?"));
  EXPECT_THAT(with_flags("--tp 8 --dcp-size 2 --dwdp-size 1 --page-size 1"), IsEmpty());
}

TEST_F(RecipeCheck, AcceptsWhatRocmSupports) {
  EXPECT_THAT(with_flags("python3 -m sglang.launch_server --tp=8 --cuda-graph-max-bs 32 "
                         "--disable-flashinfer-autotune --quantization mxfp8",
                         "MI300X"),
              IsEmpty());
  EXPECT_THAT(with_flags("--tp 8 --disable-cuda-graph --quantization quark_mxfp4"), IsEmpty());
  EXPECT_THAT(with_flags("--tp 8 --quantization quark_mxfp4", "MI300X"),
              ElementsAre(HasSubstr("MXFP4 needs gfx950")));
}

TEST_F(RecipeCheck, FindsContradictions) {
  EXPECT_THAT(with_flags("--tp 4 --tensor-parallel-size 8"),
              ElementsAre("error topology: --tp-size 8 contradicts --tp-size 4"));
  EXPECT_THAT(with_flags("--tp 8 --enable-x --disable-x"),
              ElementsAre(HasSubstr("--disable-x contradicts --enable-x")));
  EXPECT_THAT(with_flags("--tp 8 --disable-radix-cache --enable-hierarchical-cache"),
              ElementsAre(HasSubstr("with --disable-radix-cache")));
}

TEST_F(RecipeCheck, HoldsParallelSizesAgainstTheGpus) {
  for (const char* good :
       {"--tp 8 --ep 4", "--tp 4 --dp 2", "--tp 8 --dp 8 --enable-dp-attention", "--tp 4 --pp-size 2"}) {
    EXPECT_THAT(with_flags(good), IsEmpty()) << good;
  }
  for (const char* bad : {"--tp 16", "--tp 4", "--tp 8 --dp 2", "--tp 8 --ep 3",
                          "--tp 8 --dp 3 --enable-dp-attention", "--tp 0", "--tp eight"}) {
    EXPECT_THAT(with_flags(bad), ElementsAre(HasSubstr("error topology"))) << bad;
  }
}

TEST_F(RecipeCheck, AppliesTheRecipesOwnRulesAndAUsersTable) {
  EXPECT_THAT(
      findings("flags: [--tp 8, --disable-cuda-graph]\nrequire: [--tp-size 8, --kv-cache-dtype "
               "fp8*]\nforbid: --disable-cuda-graph"),
      ElementsAre(HasSubstr("requires --kv-cache-dtype fp8*"), HasSubstr("forbids --disable-cuda-graph")));
  here.write("t.yaml",
             "version: 1\naliases: {--page-size: --page}\nrules: [{when: --page-size 1, arch: cdna4, reason: "
             "Too small.}]\n");
  EXPECT_THAT(with_flags("--tp 8 --page=1"), IsEmpty());
  EXPECT_THAT(here.wavecheck({"recipe", "r.yaml", "--flag-table", "t.yaml"}).out,
              HasSubstr("r.yaml:4: error: --page-size 1 on gfx950: Too small."));
}

TEST_F(RecipeCheck, HoldsClaimsToTheirPrintedPrecision) {
  for (const std::string good : {"716", "716.4", "716.42", "716.4206"}) {
    EXPECT_THAT(with_speed(speed_line, "claims: {tokens_per_sec_per_gpu: " + good + "}"), IsEmpty()) << good;
  }
  for (const std::string bad : {"717", "716.40", "716.43", "716.4207"}) {
    EXPECT_THAT(with_speed(speed_line, "claims: {tokens_per_sec_per_gpu: " + bad + "}"),
                ElementsAre(HasSubstr("error claim-mismatch")))
        << bad;
  }
  EXPECT_THAT(with_speed(replace_all(speed_line, "114.346", "200")),
              ElementsAre(HasSubstr("the tokens and the duration give 3276.8")));
}

TEST_F(RecipeCheck, AccountsForEveryRequestAndToken) {
  const auto changed = [&](std::string_view from, std::string_view to) {
    return with_speed(replace_all(speed_line, from, to));
  };
  EXPECT_THAT(changed("\"completed\": 320", "\"completed\": 319"),
              ::testing::Contains("error request-accounting: 319 of 320 requests completed"));
  EXPECT_THAT(changed("output_tokens\": 327680", "output_tokens\": 327679"),
              ElementsAre(HasSubstr("327679 output tokens in all, not 1024 for each")));
  EXPECT_THAT(changed("\"tag\"", R"("errors": ["", "Timeout"], "tag")"),
              ::testing::Contains(HasSubstr("1 request has an error; the first: Timeout")));
  EXPECT_THAT(changed("\"tag\"", R"("server_info": {"tp_size": 4}, "tag")"),
              ElementsAre(HasSubstr("the server ran with TP 4")));
}

TEST_F(RecipeCheck, HoldsTheBenchmarkedServerAgainstTheCommand) {
  const auto served = [&](const std::string& info,
                          const std::string& flags = "--tp 8 --attention-backend aiter") {
    here.write("s.jsonl", replace_all(speed_line, "\"tag\"", "\"server_info\": {" + info + "}, \"tag\""));
    return findings("flags: " + flags + "\nspeed: [{result: s.jsonl, requests: 320}]");
  };
  EXPECT_THAT(
      served(R"("tp_size": 8, "dp_size": 1, "pp_size": 1, "ep_size": 8, "attention_backend": "aiter", )"
             R"("quantization": null, "dsa_prefill_backend": "flashmla_sparse")"),
      IsEmpty());
  EXPECT_THAT(served(R"("dp_size": 4)"),
              ElementsAre("error topology: the server ran with DP 4, but the recipe has DP 1"));
  EXPECT_THAT(served(R"("pp_size": 2)"), ElementsAre(HasSubstr("error topology")));
  EXPECT_THAT(served(R"("dp_size": 8, "enable_dp_attention": true)"),
              ElementsAre(HasSubstr("warning topology")));
  EXPECT_THAT(served(R"("dp_size": 8, "enable_dp_attention": false)", "--tp 8 --dp 8 --enable-dp-attention"),
              ElementsAre(HasSubstr("error topology: the server ran with DP attention off")));
  EXPECT_THAT(
      served(R"("attention_backend": "fa3")"),
      ElementsAre("error other-server: the server ran with --attention-backend fa3, which does not suit "
                  "MI355X, but the recipe has aiter"));
  EXPECT_THAT(served(R"("quantization": "modelopt_fp4")"), ElementsAre(HasSubstr("error other-server")));
  EXPECT_THAT(served(R"("attention_backend": "triton")"), ElementsAre(HasSubstr("warning other-server")));
}

TEST_F(RecipeCheck, PicksAmongAppendedResults) {
  const std::string file = speed_line + replace_all(replace_all(speed_line, "514.8845", "84.8"),
                                                    "concurrency\": 32", "concurrency\": 1");
  EXPECT_THAT(with_speed(file, "concurrency: 32, claims: {ttft_ms: 514.88}"), IsEmpty());
  EXPECT_THAT(with_speed(file, "claims: {ttft_ms: 84.8}"), ElementsAre(HasSubstr("note appended-results")));
  EXPECT_THAT(test::input_error_of([&] { with_speed(file, "concurrency: 2"); }),
              HasSubstr("no result has the line, tag or workload"));
}

TEST_F(RecipeCheck, NeverPassesADamagedResult) {
  const auto error_of = [&](const std::string& result) {
    return test::input_error_of([&] { with_speed(result); });
  };
  EXPECT_THAT(error_of(" \n"), HasSubstr("s.jsonl: the result file is empty"));
  EXPECT_THAT(error_of(speed_line + speed_line.substr(0, 90)),
              HasSubstr("s.jsonl:2: the result is cut short or damaged"));
  EXPECT_THAT(error_of(replace_all(speed_line, "median_tpot_ms", "x")),
              HasSubstr("s.jsonl:1: the field 'median_tpot_ms' is missing"));
  EXPECT_THAT(error_of(replace_all(speed_line, "5731.3649", "NaN")),
              HasSubstr("'total_throughput' must be a finite number"));
  test::expect_bad_input(here.wavecheck({"recipe", "r.yaml"}), "'total_throughput' must be a finite number");
  for (const char* result : {"", "{}", "{\n \"score\": 0.9", "{\"score\": 97.6}", "Accuracy: 0.9", "[1]",
                             R"({"task": "mmlu", "accuracy": 0.9})"}) {
    EXPECT_THAT(test::input_error_of([&] { with_accuracy(result, "90"); }), HasSubstr("a.json")) << result;
  }
}

TEST_F(RecipeCheck, ReadsEachGsm8kScript) {
  EXPECT_THAT(with_accuracy("{\n  \"score\": 0.976497\n}", "97.65"), IsEmpty());
  EXPECT_THAT(with_accuracy(R"({"aggregate": {"score": 0.976497}})", "97.66"),
              ElementsAre(HasSubstr("error claim-mismatch")));
  EXPECT_THAT(with_accuracy("Accuracy: 0.976\nInvalid: 0.000\n", "97.6"), IsEmpty());
  const std::string rounded = R"({"task": "gsm8k", "accuracy": 0.976, "num_requests": 1319})";
  EXPECT_THAT(with_accuracy(rounded, "97.65"), ElementsAre(HasSubstr("note rounded-evidence")));
  EXPECT_THAT(with_accuracy(rounded, "97.62"), ElementsAre(HasSubstr("error claim-mismatch")))
      << "no count of 1,319 gives that";
}

TEST_F(RecipeCheck, TakesTheLastPrintedScoreWhateverSharesItsLine) {
  for (const std::string before :
       {"100%|###| 1319/1319 [00:20<00:00]", "loading\r", "\x1B[32m", "[rank 0] INFO "}) {
    EXPECT_THAT(with_accuracy("Accuracy: 0.976\n" + before + "Accuracy: 0.412\n", "97.6"),
                ::testing::Contains(HasSubstr("the evidence gives 41.2")))
        << before;
  }
  EXPECT_THAT(with_accuracy("Accuracy: 0.412\nBaseline Accuracy: 0.976\n", "41.2"), IsEmpty());
}

TEST_F(RecipeCheck, WarnsOfAScoreThatNoCountOfItsQuestionsGives) {
  const auto scored = [&](const std::string& result, int questions) {
    here.write("a.json", result);
    return findings(fmt::format("flags: [--tp 8]\naccuracy: [{{result: a.json, questions: {}}}]", questions));
  };
  EXPECT_THAT(scored(R"({"score": 0.98})", 1319), ElementsAre(HasSubstr("warning request-accounting")));
  EXPECT_THAT(scored("Accuracy: 0.976", 200), ElementsAre(HasSubstr("warning request-accounting")));
  EXPECT_THAT(scored(R"({"score": 0.98})", 50), IsEmpty());
  for (const char* result : {R"({"score": 0.976497346474602})", R"({"score": 0.9765})", "Accuracy: 0.980"})
    EXPECT_THAT(scored(result, 1319), IsEmpty()) << result;
}

TEST_F(RecipeCheck, FlagsWhatHasNoEvidence) {
  for (const char* rest : {"verified: true", "speed: [{result: absent.jsonl}]",
                           "accuracy: [{claims: {gsm8k_pct: 97}}]", "gates: [{metric: ttft_ms, max: 9}]"}) {
    EXPECT_THAT(findings(std::string("flags: [--tp 8]\n") + rest),
                ElementsAre(HasSubstr("error no-evidence")))
        << rest;
  }
}

TEST_F(RecipeCheck, GatesByArchAndNotesAMissWithinTheNoise) {
  const auto gated = [&](const std::string& gate) {
    return with_accuracy(R"({"score": 0.916})", "91.6", "gates: [{metric: gsm8k_pct, " + gate + "}]");
  };
  EXPECT_THAT(gated("min: 91.6"), IsEmpty());
  EXPECT_THAT(gated("min: 95, arch: gfx942"), IsEmpty());
  EXPECT_THAT(gated("min: 95, arch: gfx950"),
              ElementsAre("error gate: gsm8k_pct is 91.6, under its floor of 95"));
  EXPECT_THAT(gated("min: 92"),
              ElementsAre(HasSubstr("error gate"),
                          HasSubstr("the miss of 0.4 lies within the sampling error of 1.5")));
  EXPECT_THAT(with_speed(speed_line, "", "gates: [{metric: tpot_ms, max: 10.6}]"),
              ElementsAre(HasSubstr("over its ceiling"), HasSubstr("note sampling-error")));
}

TEST_F(RecipeCheck, ComparesWithAMeasuredOrRecordedBaseline) {
  here.write("b200.jsonl", replace_all(replace_all(speed_line, "10.6696", "5.3348"), "\"tag\"",
                                       "\"errors\": [" + test::repeated("\"\",", 319) + "\"\"], \"tag\""));
  EXPECT_THAT(with_speed(speed_line,
                         "baseline: {name: B200, result: b200.jsonl, gpus: 4}, claims: "
                         "{baseline_throughput_pct: 50.00, baseline_interactivity_pct: 50.00}"),
              IsEmpty());
  EXPECT_THAT(with_speed(speed_line,
                         "baseline: {name: B200, result: lost.jsonl, recorded: {total_throughput: 5670.69}}, "
                         "claims: {baseline_throughput_pct: 105}"),
              ElementsAre(HasSubstr("note recorded-baseline"), HasSubstr("the evidence gives 101.07")));
}

TEST_F(RecipeCheck, ARatioThatIsOnlyClaimedMeetsNoGate) {
  const auto gated = [&](const std::string& baseline) {
    return with_speed(speed_line,
                      "baseline: {name: B200" + baseline + "}, claims: {baseline_throughput_pct: 101}",
                      "gates: [{metric: baseline_throughput_pct, min: 90}]");
  };
  EXPECT_THAT(gated(""), ElementsAre(HasSubstr("note recorded-baseline"), HasSubstr("error no-evidence")));
  EXPECT_THAT(gated(", recorded: {total_throughput: 5670.69}"),
              ElementsAre(HasSubstr("note recorded-baseline")));
}

TEST_F(RecipeCheck, ComparesOnlyWithABaselineOfTheSameWorkload) {
  const std::string longer =
      replace_all(replace_all(replace_all(speed_line, ": 1024,", ": 2048,"), "327680", "655360"), "5731.3649",
                  "11462.7298");
  const std::string keys =
      "baseline: {name: B200, result: b200.jsonl}, claims: {baseline_throughput_pct: 100}";
  here.write("b200.jsonl", speed_line + longer);
  EXPECT_THAT(with_speed(speed_line, keys), ElementsAre(HasSubstr("warning request-accounting")));
  here.write("b200.jsonl", longer);
  EXPECT_THAT(test::input_error_of([&] { with_speed(speed_line, keys); }), HasSubstr("tag or workload"));
}

TEST_F(RecipeCheck, RunsAsARegistryEntryUnderThePolicy) {
  here.copy(test::source_dir() / "examples/recipes", "recipes");
  here.write("recipes/fa3.yaml", "version: 1\nhardware: MI300X\ngpus: 1\nflags: [--attention-backend fa3]\n");
  here.write("wavecheck.yaml", "version: 1\nskiplists: skiplists\ntests: [{kind: recipe, path: recipes}]\n");
  here.write("skiplists/a.yaml", "version: 1\nrules: []\n");
  const auto counts = [&](const char* out) {
    return here.wavecheck({"run", "--out", out, "--json"}).json()["counts"];
  };
  const Json plain = counts("plain");
  EXPECT_EQ(plain["pass"], 1);
  EXPECT_EQ(plain["fail"], 1);
  here.write("skiplists/a.yaml",
             "version: 1\nrules: [{tests: recipes/fa3.yaml, action: xfail, class: backend-dispatch, reason: "
             "Known.}]\n");
  EXPECT_EQ(counts("waived")["xfail"], 1);
}

TEST(RecipeFigure, ADecimalCommaIsNotTakenForThousands) {
  EXPECT_EQ(parse_figure("1,716.5", {}).value, 1716.5);
  for (const char* text : {"716,42", "0,976", "1.716,5", "1,7164"})
    EXPECT_THAT(test::input_error_of([&] { parse_figure(text, {}); }), HasSubstr("with a point")) << text;
}

}  // namespace
}  // namespace wavecheck::recipe
