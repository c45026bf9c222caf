// Deciding 100,000 tests under 5,000 rules, beside trying every rule on each test.
#include <fmt/core.h>

#include <algorithm>

#include "skiplists/policy/policy.hpp"
#include "skiplists/policy/skiplist.hpp"
#include "tests/bench/timing.hpp"

namespace wavecheck {
namespace {

constexpr int kTests = 100000;
constexpr int kRules = 5000;
constexpr int kScanStride = 101;

std::string test_id(int test) {
  return fmt::format("test/registered/kernels/group{}/test_op{}.py::TestOp{}::test_shape[m{}-{}]", test % 40,
                     test / 50, test / 50, test % 50, test % 3 == 0 ? "bf16" : "f32");
}

/// Exact ids, whole files, and globs that start with a star, in equal parts.
std::string skiplist() {
  std::string text = "version: 1\nrules:\n";
  for (int rule = 0; rule < kRules; ++rule) {
    const int test = rule * 19;
    const std::string patterns[] = {test_id(test), fmt::format("test/*/test_op{}.py", test / 50),
                                    fmt::format("*::TestOp{}::*m{}*f16*", test / 50, test % 50)};
    text += fmt::format("  - {{tests: '{}', arch: rocm, action: skip, reason: Slow.}}\n", patterns[rule % 3]);
  }
  return text;
}

int run() {
  std::vector<std::string> ids(kTests);
  for (int test = 0; test < kTests; ++test) ids[test] = test_id(test);
  const std::string text = skiplist();
  const PolicyTarget target{&require_arch("gfx942")};

  Policy policy;
  std::vector<bool> skipped(kTests);
  const double loading = seconds_of([&] { policy = Policy(parse_skiplist(text, "bench.yaml")); });
  const double deciding = seconds_of([&] {
    for (int test = 0; test < kTests; ++test)
      skipped[test] = policy.decide(ids[test], target).has(RuleAction::Skip);
  });
  int disagreements = 0;
  const double scanning =
      kScanStride * seconds_of([&] {
        for (int test = 0; test < kTests; test += kScanStride) {
          const auto matches = std::ranges::count_if(
              policy.rules(), [&](const Rule& rule) { return rule.tests.front().matches(ids[test]); });
          disagreements += (matches > 0) != skipped[test] ? 1 : 0;
        }
      });
  fmt::print("loading {} rules: {:.3f} s\ndeciding {} tests ({} skipped): {:.3f} s\n", kRules, loading,
             kTests, std::count(skipped.begin(), skipped.end(), true), deciding);
  fmt::print("trying every rule, from one test in {}: {:.0f} s, {:.0f} times as long\n", kScanStride,
             scanning, scanning / deciding);
  return disagreements == 0 ? 0 : 1;
}

}  // namespace
}  // namespace wavecheck

int main() { return wavecheck::run(); }
