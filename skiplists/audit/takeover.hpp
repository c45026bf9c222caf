// When a rule goes or shrinks, the next most specific one governs its tests, and that one may be laxer.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "skiplists/audit/known_tests.hpp"
#include "skiplists/policy/policy.hpp"

namespace wavecheck {

struct Takeover {
  const Rule* from;             // of the old policy
  const Rule* to;               // of the new one; null where an `exact` rule leaves tests their own tolerance
  std::set<std::string> tests;  // ids, or globs for tests that cannot be listed
  std::set<const Arch*> archs;
};

/// Across kinds it depends on the dtype, so only what is certainly no wider passes.
bool is_wider_tolerance(const Tolerance& before, const Tolerance& now);
/// Whether, of two rules that compete, `now` accepts an outcome that `before` does not.
bool lets_more_through(const Rule& before, const Rule& now);
bool only_tightens(const Rule& rule);

/// Each pair of rules between which tests pass to a laxer one, in the order of the old rules.
std::vector<Takeover> find_takeovers(const Policy& before, const Policy& now, const KnownTests& tests);

}  // namespace wavecheck
