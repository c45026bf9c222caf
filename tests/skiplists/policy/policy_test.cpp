#include "skiplists/policy/policy.hpp"

#include <algorithm>
#include <random>
#include <tuple>

#include "conformance/tensor/fill.hpp"
#include "skiplists/policy/pattern.hpp"
#include "skiplists/policy/rocm_version.hpp"
#include "skiplists/policy/skiplist.hpp"
#include "skiplists/policy/verdict.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/harness/harness.hpp"
#include "tests/harness/skiplist_of.hpp"

namespace wavecheck::test {
namespace {

Policy policy_of(const std::vector<std::string>& rules) {
  return Policy(parse_skiplist(skiplist_of(rules), "s.yaml"));
}

/// The position of the winning rule, or -1.
int position(const Rule* rule) { return rule != nullptr ? rule->location.line - 3 : -1; }

int winner(const std::vector<std::string>& rules, const std::string& id, const std::string& arch = "gfx942") {
  return position(policy_of(rules).decide(id, {&require_arch(arch)}).action);
}

TEST(Policy, AnExactIdBeatsAGlobWithAsManyLiterals) {
  EXPECT_EQ(winner({"tests: 'a::b*', arch: gfx942, action: xfail", "tests: 'a::b', action: skip"}, "a::b"),
            1);
}

TEST(Policy, LiteralsCountBeforeArchs) {
  EXPECT_EQ(winner({"tests: 'a::*', arch: gfx942, action: xfail", "tests: 'a::b*', action: skip"}, "a::bc"),
            1);
}

TEST(Policy, ArchBeatsFamilyBeatsVendor) {
  const std::vector<std::string> rules = {"tests: a, action: xfail", "tests: a, arch: rocm, action: xfail",
                                          "tests: a, arch: cdna, action: flaky",
                                          "tests: a, arch: MI300X, action: skip"};
  EXPECT_EQ(winner(rules, "a", "gfx942"), 3);
  EXPECT_EQ(winner(rules, "a", "gfx950"), 2);
  EXPECT_EQ(winner(rules, "a", "gfx1100"), 1);
  EXPECT_EQ(winner(rules, "a", "H100"), 0);
}

TEST(Policy, OnATieTheStricterWins) {
  EXPECT_EQ(winner({"tests: a, action: skip", "tests: a, action: flaky", "tests: a, action: xfail"}, "a"), 2);
  const Policy policy =
      policy_of({"tests: a, action: tolerance, tolerance: {ulp: 4}",
                 "tests: a, action: tolerance, tolerance: {ulp: 1}", "tests: '*', action: flaky"});
  const Decision decision = policy.decide("a", {&require_arch("gfx942")});
  EXPECT_EQ(position(decision.tolerance), 1);
  EXPECT_EQ(position(decision.action), 2);
}

TEST(Policy, AFileOrClassCoversItsCasesOnly) {
  EXPECT_EQ(winner({"tests: t/a.py, action: skip"}, "t/a.py::K::test"), 0);
  EXPECT_EQ(winner({"tests: 't/a.py::K', action: skip"}, "t/a.py::K::test"), 0);
  EXPECT_EQ(winner({"tests: 't/a.py::K', action: skip"}, "t/a.py::K2::test"), -1);
  EXPECT_EQ(winner({"tests: 'a.py::test', action: skip"}, "a.py::test[1-2]"), 0);
  EXPECT_EQ(winner({"tests: 'a.py::test', action: skip"}, "a.py::test2[1-2]"), -1);
  EXPECT_EQ(winner({"tests: '*x', action: skip"}, "a.py::test[x::y]"), -1);
  EXPECT_EQ(winner({"tests: 'a.py::test[1-2]', action: skip"}, "a.py::test[1-2]"), 0);
}

TEST(Policy, TakesExceptionsAndRegularExpressions) {
  const std::vector<std::string> rules = {"regex: 'fft[23]', except: '*rfft*', action: skip"};
  EXPECT_EQ(winner(rules, "a::test_fft2"), 0);
  EXPECT_EQ(winner(rules, "a::test_fft4"), -1);
  EXPECT_EQ(winner(rules, "a::test_rfft2"), -1);
}

TEST(Policy, ARocmRangeNeedsAKnownVersion) {
  const Policy policy = policy_of({"tests: a, action: skip, rocm: '>=6.4, <7.2'"});
  const auto skips = [&](const char* version) {
    return policy.decide("a", {&require_arch("gfx942"), parse_rocm_version(version)}).has(RuleAction::Skip);
  };
  EXPECT_TRUE(skips("6.4.0-47"));
  EXPECT_TRUE(skips("7.1.1"));
  EXPECT_FALSE(skips("7.2.0"));
  EXPECT_FALSE(skips("7.10"));
  EXPECT_FALSE(skips(""));
  EXPECT_EQ(policy.warnings({&require_arch("gfx942")}).at(0).id, "unknown-rocm");
  EXPECT_TRUE(RocmRange("<=7.1", {}).includes({7, 1, 3}));
  EXPECT_FALSE(RocmRange("<7.2", {}).overlaps(RocmRange(">=7.2", {})));
  EXPECT_TRUE(RocmRange("<7.2", {}).covers(RocmRange("7.1", {})));
}

TEST(Policy, AnExpiredRuleAppliesWithAWarning) {
  const Policy policy = policy_of({"tests: a, action: skip, expires: 2024-02-29"});
  const PolicyTarget target{&require_arch("gfx942")};
  EXPECT_TRUE(policy.decide("a", target).has(RuleAction::Skip));
  EXPECT_TRUE(policy.warnings(target, *Date::parse("2024-02-29")).empty());
  EXPECT_EQ(policy.warnings(target, *Date::parse("2024-03-01")).at(0).id, "expired");
}

TEST(Verdict, ARuleExcusesOnlyItsOwnFailure) {
  using enum FailureClass;
  const Policy policy = policy_of(
      {"tests: x, action: xfail, class: numeric-drift", "tests: f, action: flaky, class: timeout",
       "tests: c, action: xfail, status: crash",
       "tests: t, action: tolerance, tolerance: default, class: numeric-drift", "tests: v, action: xfail"});
  const auto decide = [&](const char* id) { return policy.decide(id, {&require_arch("gfx942")}); };
  EXPECT_EQ(judge_pass(decide("x")), Verdict::Xpass);
  EXPECT_EQ(judge_pass(decide("f")), Verdict::Pass);
  EXPECT_EQ(judge_failure(decide("x"), FailureMode::Fail, NumericDrift), Verdict::Xfail);
  EXPECT_EQ(judge_failure(decide("x"), FailureMode::Fail, WrongResult), Verdict::Fail);
  EXPECT_EQ(judge_failure(decide("f"), FailureMode::Timeout, Timeout), Verdict::Flaky);
  EXPECT_EQ(judge_failure(decide("c"), FailureMode::Crash, GpuFault), Verdict::Xfail);
  EXPECT_EQ(judge_failure(decide("c"), FailureMode::Fail, GpuFault), Verdict::Fail);
  EXPECT_EQ(judge_failure(decide("t"), FailureMode::Fail, NumericDrift), Verdict::Fail);
  EXPECT_EQ(judge_failure(decide("v"), FailureMode::Fail, Unknown), Verdict::Fail);
  const std::vector<Finding> race = {{"race"}};
  EXPECT_EQ(judge_failure(decide("x"), FailureMode::Fail, NumericDrift, race), Verdict::Fail);
}

TEST(Verdict, ARuleMustFitEveryErrorButSideEffects) {
  const auto verdict = [](const std::string& keys, const std::vector<Finding>& findings) {
    const Policy policy = policy_of({"tests: x, action: xfail, " + keys});
    return judge_failure(policy.decide("x", {&require_arch("gfx942")}), FailureMode::Fail,
                         class_of(*leading_error(findings)), findings);
  };
  const Finding drift{.id = "mismatch", .failure_class = FailureClass::NumericDrift};
  EXPECT_EQ(verdict("class: numeric-drift", {drift, {"non-finite"}}), Verdict::Fail);
  EXPECT_EQ(verdict("class: wrong-result", {drift, {"non-finite"}}), Verdict::Xfail);
  EXPECT_EQ(verdict("class: dtype-format", {{"layout"}, {"mismatch"}}), Verdict::Fail);
  EXPECT_EQ(verdict("class: gpu-fault", {{"out-of-bounds"}, {"mismatch"}}), Verdict::Xfail);
  EXPECT_EQ(verdict("status: fail", {{"mismatch"}}), Verdict::Xfail);
  EXPECT_EQ(verdict("status: fail", {{"out-of-bounds"}}), Verdict::Fail);
}

TEST(Skiplist, FaultsHaveTheirLineAndCause) {
  const auto error = [](const std::string& rule) { return input_error_of([&] { policy_of({rule}); }); };
  EXPECT_THAT(error("tests: a, action: skipp"), HasSubstr("did you mean 'skip'"));
  EXPECT_THAT(error("tests: a, action: skip, arch: gfx924"), HasSubstr("s.yaml:3: unknown arch"));
  EXPECT_THAT(error("tests: a, action: skip, arch: []"), HasSubstr("'arch' has an empty value"));
  EXPECT_THAT(error("tests: a, action: skip, reson: x"), HasSubstr("did you mean 'reason'"));
  EXPECT_THAT(error("action: skip"), HasSubstr("a rule needs 'tests'"));
  EXPECT_THAT(error("tests: a, action: tolerance"), HasSubstr("tolerance"));
  EXPECT_THAT(error("tests: a, action: skip, tolerance: exact"), HasSubstr("write two rules"));
  EXPECT_THAT(error("tests: a, action: skip, expires: 2025-02-30"), HasSubstr("is not a date"));
  EXPECT_THAT(error("tests: a, action: skip, rocm: '=<7'"), HasSubstr("not a range"));
  EXPECT_THAT(error("regex: '(', action: skip"), HasSubstr("not a regular expression"));
  const Workspace workspace;
  const fs::path vague = workspace.write("s.yaml", skiplist_of({"tests: a, action: xfail"}));
  EXPECT_THAT(input_error_of([&] { Policy::load(vague); }),
              HasSubstr("s.yaml:3: this xfail rule needs a 'class'"));
}

std::string random_text(Random& random, const std::vector<std::string>& pieces, int most) {
  std::string text;
  for (auto count = random.integer(1, most); count > 0; --count)
    text += pieces[random.bits() % pieces.size()];
  return text;
}

std::string random_rule(Random& random) {
  const std::string tests = random_text(random, {"a", "b", "abababab", "::", "/", "*", "*", "?"}, 6);
  const std::string arch =
      random_text(random, {"all", "rocm", "cuda", "cdna3", "'gfx9*'", "gfx942", "gfx950"}, 1);
  const std::string action = random_text(
      random, {"skip", "flaky", "xfail", "tolerance, tolerance: exact", "tolerance, tolerance: {ulp: 2}"}, 1);
  return "tests: '" + tests + "', arch: " + arch + ", action: " + action;
}

/// The documented precedence, by trying every rule.
const Rule* brute_force_winner(const Policy& policy, const std::string& id, const Arch& arch,
                               bool tolerance) {
  const auto rank = [&](const Rule& rule) {
    const std::string& glob = rule.tests.front().text();
    return std::tuple(glob == id, replace_all(replace_all(glob, "*", ""), "?", "").size(),
                      *rule.scope_for(arch), -static_cast<int>(rule.action),
                      -static_cast<int>(rule.tolerance.ulp));
  };
  const Rule* best = nullptr;
  for (const Rule& rule : policy.rules()) {
    const std::string& glob = rule.tests.front().text();
    const bool matches = glob_matches(glob, id) || rule.tests.front().matches(id);
    if (matches && rule.scope_for(arch) && (rule.action == RuleAction::Tolerance) == tolerance &&
        (best == nullptr || rank(rule) > rank(*best)))
      best = &rule;
  }
  return best;
}

TEST(PolicyProperty, AgreesWithBruteForceInAnyOrderOfRules) {
  const Arch& arch = require_arch("gfx942");
  int governed = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    Random random(seed);
    std::vector<std::string> rules(40);
    std::ranges::generate(rules, [&] { return random_rule(random); });
    const Policy policy = policy_of(rules);
    std::ranges::shuffle(rules, std::mt19937(seed));
    const Policy shuffled = policy_of(rules);
    const auto effect = [](const Rule* rule) { return rule != nullptr ? describe_action(*rule) : ""; };
    for (int trial = 0; trial < 100; ++trial) {
      const std::string id = random_text(random, {"a", "b", "abababab", "::", "/"}, 6);
      const Decision decision = policy.decide(id, {&arch});
      ASSERT_EQ(decision.action, brute_force_winner(policy, id, arch, false)) << id << " with seed " << seed;
      ASSERT_EQ(decision.tolerance, brute_force_winner(policy, id, arch, true))
          << id << " with seed " << seed;
      ASSERT_EQ(effect(decision.action), effect(shuffled.decide(id, {&arch}).action));
      ASSERT_EQ(effect(decision.tolerance), effect(shuffled.decide(id, {&arch}).tolerance));
      governed += decision.action != nullptr ? 1 : 0;
    }
  }
  EXPECT_GT(governed, 500);
}

TEST(PolicyProperty, TheIndexLeavesFewCandidates) {
  std::vector<TestPattern> globs;
  std::vector<const TestPattern*> pointers;
  globs.reserve(2000);
  pointers.reserve(2000);
  for (int index = 0; index < 2000; ++index)
    pointers.push_back(
        &globs.emplace_back(TestPattern::glob("*::Gemm.Shape" + std::to_string(index) + "x/*f16*")));
  const std::vector<std::uint32_t> found =
      PatternIndex(pointers).candidates("build/cases::Gemm.Shape1234x/bf16");
  EXPECT_THAT(found, ::testing::Contains(1234));
  EXPECT_LT(found.size(), 5U);
}

TEST(Explain, SaysWhichRuleWinsAndWhyTheOthersDoNot) {
  const Workspace workspace;
  workspace.write("skiplists/a.yaml",
                  skiplist_of({"tests: 'k::*', action: skip, reason: Wide.",
                               "tests: 'k::Gate*', action: xfail, class: numeric-drift, reason: Rounds once.",
                               "tests: 'k::Gate', arch: gfx950, action: skip, reason: Other."}));
  const Outcome text = workspace.wavecheck({"explain", "k::Gate", "--arch", "MI300X"});
  EXPECT_THAT(text.out, HasSubstr("k::Gate on gfx942: xfail (numeric-drift)"));
  EXPECT_THAT(
      text.out,
      HasSubstr("a.yaml:3: loses to skiplists/a.yaml:4, which has more literal characters (7 against 3)"));
  EXPECT_THAT(text.out, HasSubstr("a.yaml:5: does not apply: it is for gfx950"));
  EXPECT_EQ(workspace.wavecheck({"explain", "k::Gate", "--arch", "gfx950", "--json"}).json()["action"],
            "skip");
  EXPECT_THAT(workspace.wavecheck({"explain", "other"}).out, HasSubstr("No rule names it."));
}

bool matches_by_definition(std::string_view glob, std::string_view text) {
  if (glob.empty()) return text.empty();
  if (glob[0] == '*' && matches_by_definition(glob.substr(1), text)) return true;
  if (text.empty() || (glob[0] != '*' && glob[0] != '?' && glob[0] != text[0])) return false;
  return matches_by_definition(glob.substr(glob[0] == '*' ? 0 : 1), text.substr(1));
}

TEST(PolicyProperty, AGlobNamesAnIdOrWhatHoldsIt) {
  Random random(3);
  int matched = 0;
  for (int round = 0; round < 20000; ++round) {
    const std::string glob = random_text(random, {"a", "b", "*", "?", "::"}, 4);
    const std::string id = random_text(random, {"a", "b", "::a", "/"}, 5);
    bool expected = matches_by_definition(glob, id);
    for (std::size_t end = id.find("::"); end != std::string::npos; end = id.find("::", end + 2))
      expected = expected || matches_by_definition(glob, id.substr(0, end));
    ASSERT_EQ(TestPattern::glob(glob).matches(id), expected) << glob << " on " << id;
    matched += expected ? 1 : 0;
  }
  EXPECT_GT(matched, 2000);
}

TEST(PolicyProperty, RocmRangesOverlapAndCoverAsTheirSetsOfVersionsDo) {
  Random random(4);
  const auto bound = [&] {
    return random_text(random, {"<", "<=", ">", ">=", "==", "!="}, 1) + random_text(random, {"6", "7"}, 1) +
           random_text(random, {"", ".0", ".1", ".1.0", ".1.2"}, 1);
  };
  for (int round = 0; round < 500; ++round) {
    const RocmRange a(bound() + "," + bound(), {});
    const RocmRange b(bound(), {});
    bool overlaps = false;
    bool covers = true;
    for (int i = 0; i < 64; ++i) {
      const RocmVersion version = {5 + i / 16, i / 4 % 4, i % 4};
      overlaps = overlaps || (a.includes(version) && b.includes(version));
      covers = covers && (a.includes(version) || !b.includes(version));
    }
    ASSERT_EQ(std::pair(a.overlaps(b), a.covers(b)), std::pair(overlaps, covers))
        << a.text() << " and " << b.text();
  }
}

}  // namespace
}  // namespace wavecheck::test
