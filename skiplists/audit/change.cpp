#include "skiplists/audit/change.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "skiplists/audit/rule_change.hpp"
#include "skiplists/audit/rule_checks.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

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

std::vector<std::string> members_beyond(const lint::Restriction& other,
                                        const lint::Restriction& restriction) {
  std::vector<std::string> members = restriction.members;
  std::erase_if(members,
                [&](const std::string& member) { return std::ranges::count(other.members, member) > 0; });
  return members;
}

/// How the code around a waiver bounds it less than it did. Empty if it does not.
std::string lost_restriction(const Waiver& before, const Waiver& now) {
  for (const lint::Restriction& old : before.restrictions) {
    const auto kept = std::ranges::find(now.restrictions, old.name, &lint::Restriction::name);
    if (kept == now.restrictions.end()) return fmt::format("`{}` no longer bounds it", old.name);
    if (const auto gained = members_beyond(old, *kept); !old.may_gain && !gained.empty())
      return fmt::format("`{}` now has {}", old.name, list_a_few(gained));
    if (const auto lost = members_beyond(*kept, old); !old.may_lose && !lost.empty())
      return fmt::format("`{}` no longer has {}", old.name, list_a_few(lost));
  }
  return "";
}

bool is_same_waiver(const Waiver& before, const Waiver& now) {
  const bool is_command_line =
      now.source == Waiver::Source::Workflow || now.source == Waiver::Source::Manifest;
  return before.source == now.source && before.action == now.action && before.condition == now.condition &&
         !adds_to(before.archs, now.archs) && !has_looser_limits(before, now) &&
         lost_restriction(before, now).empty() && (!is_command_line || before.change == now.change);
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
  if (before->condition == now.condition)
    return fmt::format("the change alters {}: {}", what, lost_restriction(*before, now));
  return fmt::format("the change alters {}: `{}` (was `{}`)", what, now.condition, before->condition);
}

/// Whether the snapshot has what a waiver is for, taking `file` for the waiver's own. True if unknown.
bool has_subject(const lint::Snapshot& snapshot, const std::string& file, const Waiver& waiver) {
  const std::string_view subject = subject_of(waiver);
  if (waiver.source == Waiver::Source::Manifest) {
    return std::ranges::any_of(snapshot.entries, [&](const Entry& entry) {
      return entry.name == subject || std::ranges::count(entry.paths, subject) > 0;
    });
  }
  const lint::PythonFile* python = snapshot.find_python(file);
  if (python == nullptr || subject.empty()) return true;
  // A scope is named after its innermost class only.
  const std::string dotted = replace_all(subject, "::", ".");
  const auto is_routine = [&](const lint::Scope& scope) {
    return contains(scope.name, ".") ? dotted.ends_with("." + scope.name) : dotted == "." + scope.name;
  };
  const auto is_class = [&](const lint::Class& defined) { return dotted.ends_with("." + defined.name); };
  return std::ranges::any_of(python->facts->scopes, is_routine) ||
         std::ranges::any_of(python->facts->classes, is_class);
}

}  // namespace

std::vector<lint::Issue> find_new_waivers(const WaiverSet& before, const WaiverSet& now,
                                          const KnownTests& tests,
                                          const std::map<std::string, std::string>& renames) {
  std::vector<lint::Issue> issues = find_laxer_rules(before.policy, now.policy, tests);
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
      if (!is_same_waiver(old, *waiver) || old.reason != waiver->reason || depth(old) != depth(*waiver))
        return false;
      // A waiver that moves between two tests excuses one that ran before.
      return waiver->source == Waiver::Source::Workflow ||
             (!has_subject(now.snapshot, waiver->location.file, old) &&
              !has_subject(before.snapshot, old.location.file, *waiver));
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
