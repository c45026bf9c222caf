// What a change to the skiplists adds or loosens.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "registry/lint/issue.hpp"
#include "skiplists/audit/known_tests.hpp"
#include "skiplists/policy/policy.hpp"

namespace wavecheck {

template <typename Item>
bool adds_to(const std::vector<Item>& before, const std::vector<Item>& now) {
  return std::ranges::any_of(now, [&](const Item& item) { return std::ranges::count(before, item) == 0; });
}

lint::Issue new_waiver_issue(const Location& location, const std::string& change, const std::string& reason);

/// An issue at each rule that excuses more than before, by its own change or by another's.
std::vector<lint::Issue> find_laxer_rules(const Policy& before, const Policy& now, const KnownTests& tests);

}  // namespace wavecheck
