#include "conformance/recipe/cookbook.hpp"

#include "support/environment.hpp"
#include "tests/conformance/recipe/speed_line.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::recipe {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kCookbookConfig = R"(const tp = (n) => `--tp ${n}`;
export const config = {
  matchDims: [{ id: "profile", options: [{ id: "fast" }] }],
  overlayDims: [
    { id: "attention", options: [{ id: "default" },
      { id: "aiter", stripPrefixes: ["--attention-backend"], flags: ["--attention-backend aiter"], showWhen: (s) => s.hw !== "b200" },
      { id: "fa3", stripPrefixes: () => ["--attention-backend"], flags: ["--attention-backend=fa3"], disabled: (s) => s.hw === "mi300x" }] },
  ],
  cells: [
    { match: { hw: "mi300x", profile: "fast" }, verified: true, flags: [tp(8), "--attention-backend triton"] },
    { match: { hw: "mi355x", profile: "fast" }, verified: true, flags: [...[tp(8)], "--attention-backend triton"] },
    { match: { hw: "b200", profile: "fast" }, redirect: true, flags: ["--attention-backend aiter"] },
  ],
};
)";

TEST(Cookbook, HasEachSelectableCommandChecked) {
  SKIP_UNLESS(find_program("node"), "needs Node");
  const test::Workspace here;
  here.write("m.jsx", kCookbookConfig);
  here.write(
      "m-benchmarks.jsx",
      R"(export const benchmarks = [{ match: { hw: "mi355x", profile: "fast" }, accuracy: { gsm8k_pct: 97.65 },
    speed: [{ workload: { isl: 1024, osl: 1024, max_concurrency: 32, num_prompts: 320 }, ttft_ms: 514.88, tpot_ms: 10.7, tokens_per_sec_per_gpu: 717 }] }];)");
  const test::Outcome outcome = here.wavecheck({"recipe", "m.jsx", "m-benchmarks.jsx"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(
      outcome.out,
      HasSubstr("m.jsx:10: warning: mi300x/fast: it is marked verified, with no speed or accuracy result"));
  EXPECT_THAT(outcome.out,
              ::testing::ContainsRegex(
                  "m.jsx:11: error: mi355x/fast: --attention-backend fa3 on gfx950.*with attention=fa3"));
  EXPECT_THAT(outcome.out, HasSubstr("| 717 (recorded) |"));
  EXPECT_THAT(outcome.out, HasSubstr("3 recipes checked: 1 error, 1 warning"));

  here.write("s.jsonl", speed_line);
  EXPECT_THAT(here.wavecheck({"recipe", "m.jsx", "--cell", "hw=mi355*", "--result", "s.jsonl"}).out,
              HasSubstr("tokens_per_sec_per_gpu is claimed as 717, but the evidence gives 716.42"));
}

TEST(Cookbook, SaysWhyItCannotBeRead) {
  const test::Workspace here;
  here.write("m.jsx", kCookbookConfig);
  const test::Outcome without_node = here.wavecheck({"recipe", "m.jsx"}, {"PATH=/nowhere"});
  EXPECT_EQ(without_node.status, 3);
  EXPECT_THAT(without_node.err, HasSubstr("Node.js (node) is not on PATH"));
  SKIP_UNLESS(find_program("node"), "needs Node");
  const auto error_of = [&](std::string_view source, double seconds = kDefaultNodeSeconds) {
    return test::input_error_of([&] { load_recipes(here.write("m.jsx", source), seconds); });
  };
  EXPECT_THAT(error_of("while (true);", 0.3), HasSubstr("did not finish evaluating it within 0.3 s"));
  EXPECT_THAT(error_of("\nprocess.exit(0);"), HasSubstr("m.jsx:2: ReferenceError: process is not defined"));
  EXPECT_THAT(error_of("import fs from 'node:fs';"), HasSubstr("it imports node:fs"));
  EXPECT_THAT(error_of(kCookbookConfig.substr(0, 99)), HasSubstr("SyntaxError"));
}

}  // namespace
}  // namespace wavecheck::recipe
