#include "skiplists/audit/rule_change.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "skiplists/audit/rule_checks.hpp"
#include "skiplists/audit/takeover.hpp"
#include "skiplists/audit/waiver.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

std::vector<std::string> texts_of(const std::vector<TestPattern>& patterns) {
  std::vector<std::string> texts(patterns.size());
  std::ranges::transform(patterns, texts.begin(), &TestPattern::text);
  return texts;
}

/// How `now` lets more through than `before` for a test that both govern. Empty if it does not.
std::string loosening(const Rule& before, const Rule& now) {
  if (lets_more_through(before, now))
    return fmt::format("loosens {} to {}", describe_action(before), describe_action(now));
  if (before.rocm && !(now.rocm && before.rocm->covers(*now.rocm)))
    return fmt::format("reaches beyond ROCm {}", before.rocm->text());
  if (before.expires && !now.expires) return "no longer expires";
  if (before.expires && now.expires > before.expires)
    return fmt::format("now expires on {}, not {}", to_string(*now.expires), to_string(*before.expires));
  return adds_to(texts_of(now.exceptions), texts_of(before.exceptions)) ? "has fewer exceptions" : "";
}

/// The old rule for what a pattern names: one with the same pattern, else the best that matches its text.
const Rule* predecessor(const Policy& before, const Rule& rule, const TestPattern& pattern,
                        const Arch& arch) {
  const auto is_candidate = [&](const Rule& old) {
    return old.competes_with(rule) && old.scope_for(arch) &&
           (!old.rocm || !rule.rocm || old.rocm->overlaps(*rule.rocm));
  };
  if (pattern.is_regex() || rule.excepts(pattern.text())) {
    const auto same = std::ranges::find_if(before.rules(), [&](const Rule& old) {
      return is_candidate(old) && std::ranges::count(old.tests, pattern.text(), &TestPattern::text) > 0;
    });
    return same != before.rules().end() ? &*same : nullptr;
  }
  const Rule* best = nullptr;
  for (const RuleMatch& match : before.matches_on(pattern.text(), arch)) {
    // A `?` matches the `*` of a pattern's text without covering it.
    const bool is_same = match.pattern->text() == pattern.text();
    if (!is_candidate(*match.rule) ||
        (!is_same && contains(pattern.text(), "*") && contains(match.pattern->text(), "?")))
      continue;
    if (is_same && loosening(*match.rule, rule).empty() &&
        describe_archs(*match.rule) == describe_archs(rule))
      return match.rule;
    if (best == nullptr) best = match.rule;
  }
  return best;
}

/// The regular expressions of an old `exact` rule for which no rule sets a tolerance any more, on some arch.
/// No id stands in for the Python cases that they name, so find_takeovers() misses those.
std::vector<std::string> abandoned_expressions(const Policy& now, const Rule& old) {
  std::vector<std::string> tests;
  for (const TestPattern& pattern : old.tests) {
    const auto is_abandoned = [&](const Arch& arch) {
      return old.scope_for(arch) && predecessor(now, old, pattern, arch) == nullptr;
    };
    if (pattern.is_regex() && std::ranges::any_of(all_archs(), is_abandoned)) tests.push_back(pattern.text());
  }
  return tests;
}

std::string rule_change(const Policy& before, const Rule& rule) {
  std::vector<std::string> new_tests;
  std::vector<const Arch*> new_archs;
  std::string loosened;
  for (const TestPattern& pattern : rule.tests) {
    for (const Arch& arch : all_archs()) {
      if (!rule.scope_for(arch)) continue;
      if (const Rule* old = predecessor(before, rule, pattern, arch)) {
        if (loosened.empty()) loosened = loosening(*old, rule);
        continue;
      }
      if (std::ranges::count(new_archs, &arch) == 0) new_archs.push_back(&arch);
      if (new_tests.empty() || new_tests.back() != pattern.text()) new_tests.push_back(pattern.text());
    }
  }
  std::ranges::sort(new_archs);
  std::vector<std::string> changes;
  if (!new_tests.empty() && !only_tightens(rule))
    changes.push_back(fmt::format("adds {} for {} on {}", describe_action(rule), list_a_few(new_tests),
                                  describe_archs(new_archs)));
  if (!loosened.empty())
    changes.push_back(fmt::format("{} for {}", loosened, list_a_few(texts_of(rule.tests))));
  return changes.empty() ? "" : "this rule " + join(changes, ", and ");
}

}  // namespace

lint::Issue new_waiver_issue(const Location& location, const std::string& change, const std::string& reason) {
  return lint::make_issue("new-waiver", Severity::Warning, location,
                          reason.empty() ? change : fmt::format("{}; reason: {}", change, reason), change);
}

std::vector<lint::Issue> find_laxer_rules(const Policy& before, const Policy& now, const KnownTests& tests) {
  std::vector<lint::Issue> issues;
  std::set<const Rule*> reported;
  for (const Rule& rule : now.rules()) {
    const std::string change = rule_change(before, rule);
    if (change.empty()) continue;
    issues.push_back(new_waiver_issue(rule.location, change, rule.reason));
    reported.insert(&rule);
  }
  const auto report_dropped = [&](const Rule& old, const std::vector<std::string>& ids) {
    if (ids.empty() || !reported.insert(&old).second) return;
    issues.push_back(new_waiver_issue(
        {old.location.file}, fmt::format("the change drops the `exact` rule for {}", list_a_few(ids)), ""));
  };
  for (const Takeover& takeover : find_takeovers(before, now, tests)) {
    const std::vector<std::string> ids(takeover.tests.begin(), takeover.tests.end());
    if (takeover.to == nullptr) {
      report_dropped(*takeover.from, ids);
    } else if (!reported.contains(takeover.to)) {
      const std::string change =
          fmt::format("this {} takes over from {} for {} on {}", describe_action(*takeover.to),
                      describe_action(*takeover.from), list_a_few(ids),
                      describe_archs(std::vector<const Arch*>(takeover.archs.begin(), takeover.archs.end())));
      issues.push_back(new_waiver_issue(takeover.to->location, change, takeover.to->reason));
    }
  }
  for (const Rule& old : before.rules()) {
    if (only_tightens(old)) report_dropped(old, abandoned_expressions(now, old));
  }
  return issues;
}

}  // namespace wavecheck
