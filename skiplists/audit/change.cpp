#include "skiplists/audit/change.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "skiplists/audit/rule_checks.hpp"
#include "skiplists/policy/policy.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

template <typename Item>
bool adds_to(const std::vector<Item>& before, const std::vector<Item>& now) {
  return std::ranges::any_of(now, [&](const Item& item) { return std::ranges::count(before, item) == 0; });
}

/// For lists in which nothing means everything.
template <typename Item>
bool widens(const std::vector<Item>& before, const std::vector<Item>& now) {
  return !before.empty() && (now.empty() || adds_to(before, now));
}

bool is_wider_tolerance(const Tolerance& before, const Tolerance& now) {
  if (before.kind == now.kind)
    return now.rtol > before.rtol || now.atol > before.atol || now.ulp > before.ulp;
  // Across kinds it depends on the dtype, so only what is certainly no wider passes.
  return looseness(now) > 0 || before.kind == Tolerance::Kind::Exact;
}

std::vector<std::string> texts_of(const std::vector<TestPattern>& patterns) {
  std::vector<std::string> texts(patterns.size());
  std::ranges::transform(patterns, texts.begin(), &TestPattern::text);
  return texts;
}

/// How `now` lets more through than `before` for a test that both govern. Empty if it does not.
std::string loosening(const Rule& before, const Rule& now) {
  const bool same_action = now.action == before.action;
  const bool wider_failures = now.action != RuleAction::Skip && now.action != RuleAction::Tolerance &&
                              before.action != RuleAction::Skip &&
                              (widens(before.classes, now.classes) || widens(before.modes, now.modes));
  if (now.action > before.action || wider_failures ||
      (same_action && is_wider_tolerance(before.tolerance, now.tolerance))) {
    return fmt::format("loosens {} to {}", describe_action(before), describe_action(now));
  }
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

bool only_tightens(const Rule& rule) {
  return rule.action == RuleAction::Tolerance && rule.tolerance == Tolerance::exact();
}

/// The patterns of an old rule for which no rule sets a tolerance any more, on some arch.
std::vector<std::string> abandoned_tests(const Policy& now, const Rule& old) {
  std::vector<std::string> tests;
  for (const TestPattern& pattern : old.tests) {
    const auto is_abandoned = [&](const Arch& arch) {
      return old.scope_for(arch) && predecessor(now, old, pattern, arch) == nullptr;
    };
    if (std::ranges::any_of(all_archs(), is_abandoned)) tests.push_back(pattern.text());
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

/// The test within its file, or a workflow's job.
std::string_view subject_of(const Waiver& waiver) {
  const std::string_view test = waiver.tests.front();
  return test.starts_with(waiver.location.file) ? test.substr(waiver.location.file.size()) : test;
}

bool has_looser_limits(const Waiver& before, const Waiver& now) {
  if (before.limits.empty() || before.limits.size() != now.limits.size())
    return before.change != now.change && now.action == RuleAction::Tolerance;
  return !std::ranges::equal(now.limits, before.limits, std::less_equal());
}

bool is_same_waiver(const Waiver& before, const Waiver& now) {
  return before.source == now.source && before.action == now.action && before.condition == now.condition &&
         !adds_to(before.archs, now.archs) && !has_looser_limits(before, now) &&
         (now.source != Waiver::Source::Workflow || before.change == now.change);
}

std::string source_change(const Waiver* before, const Waiver& now) {
  const std::string what = fmt::format(
      "{} for {} on {}", now.source == Waiver::Source::Registration ? "disabled=" : to_string(now.action),
      now.tests.front(), describe_archs(now.archs));
  if (before == nullptr)
    return fmt::format("the change adds {}{}", what, now.change.empty() ? "" : ": " + now.change);
  if (before->change != now.change)
    return fmt::format("the change loosens {}: {} (was {})", what, now.change, before->change);
  if (has_looser_limits(*before, now)) return fmt::format("the change loosens {}: {}", what, now.change);
  if (adds_to(before->archs, now.archs))
    return fmt::format("the change widens {} (was {})", what, describe_archs(before->archs));
  return fmt::format("the change alters {}: `{}` (was `{}`)", what, now.condition, before->condition);
}

lint::Issue new_waiver_issue(const Location& location, const std::string& change, const std::string& reason) {
  return lint::make_issue("new-waiver", Severity::Warning, location,
                          reason.empty() ? change : fmt::format("{}; reason: {}", change, reason), change);
}

}  // namespace

std::vector<lint::Issue> find_new_waivers(const WaiverSet& before, const WaiverSet& now,
                                          const std::map<std::string, std::string>& renames) {
  std::vector<lint::Issue> issues;
  const Policy old_policy(before.rules);
  for (const Rule& rule : now.rules) {
    if (const std::string change = rule_change(old_policy, rule); !change.empty())
      issues.push_back(new_waiver_issue(rule.location, change, rule.reason));
  }
  const Policy new_policy(now.rules);
  for (const Rule& old : before.rules) {
    if (!only_tightens(old)) continue;
    if (const std::vector<std::string> tests = abandoned_tests(new_policy, old); !tests.empty()) {
      issues.push_back(
          new_waiver_issue({old.location.file},
                           fmt::format("the change drops the `exact` rule for {}", list_a_few(tests)), ""));
    }
  }

  std::multimap<std::string, const Waiver*> unclaimed;
  for (const Waiver& waiver : before.waivers) unclaimed.emplace(waiver.location.file, &waiver);
  const auto claim = [&](const Waiver& waiver, auto fits) -> const Waiver* {
    const auto renamed = renames.find(waiver.location.file);
    const auto [first, last] =
        unclaimed.equal_range(renamed != renames.end() ? renamed->second : waiver.location.file);
    const auto found = std::find_if(first, last, [&](const auto& old) { return fits(*old.second); });
    return found != last ? unclaimed.extract(found).mapped() : nullptr;
  };
  std::vector<const Waiver*> changed;
  for (const Waiver& waiver : now.waivers) {
    const auto is_unchanged = [&](const Waiver& old) {
      return subject_of(old) == subject_of(waiver) && is_same_waiver(old, waiver);
    };
    if (waiver.source != Waiver::Source::Skiplist && claim(waiver, is_unchanged) == nullptr)
      changed.push_back(&waiver);
  }
  for (const Waiver* waiver : changed) {
    const auto depth = [](const Waiver& one) { return std::ranges::count(subject_of(one), ':'); };
    const auto is_renamed_test = [&](const Waiver& old) {
      return is_same_waiver(old, *waiver) && old.reason == waiver->reason && depth(old) == depth(*waiver);
    };
    if (claim(*waiver, is_renamed_test) != nullptr) continue;
    const Waiver* old = claim(*waiver, [&](const Waiver& other) {
      return other.source == waiver->source && other.action == waiver->action &&
             subject_of(other) == subject_of(*waiver);
    });
    issues.push_back(new_waiver_issue(waiver->location, source_change(old, *waiver), waiver->reason));
  }
  return issues;
}

}  // namespace wavecheck
