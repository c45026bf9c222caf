#include "skiplists/audit/takeover.hpp"

#include <algorithm>
#include <map>

#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

/// For lists in which nothing means everything.
template <typename Item>
bool widens(const std::vector<Item>& before, const std::vector<Item>& now) {
  const auto is_new = [&](const Item& item) { return std::ranges::count(before, item) == 0; };
  return !before.empty() && (now.empty() || std::ranges::any_of(now, is_new));
}

std::string effect_of(Rule rule) {
  rule.location = {};
  rule.reason.clear();
  return dump_json(rule);
}

/// The rules that only one of the policies has.
std::vector<const Rule*> differing_rules(const Policy& before, const Policy& now) {
  std::map<std::string, const Rule*> old_rules;
  std::map<std::string, const Rule*> new_rules;
  for (const Rule& rule : before.rules()) old_rules.emplace(effect_of(rule), &rule);
  for (const Rule& rule : now.rules()) new_rules.emplace(effect_of(rule), &rule);
  std::vector<const Rule*> differing;
  for (const auto& [effect, rule] : old_rules) {
    if (new_rules.erase(effect) == 0) differing.push_back(rule);
  }
  for (const auto& [effect, rule] : new_rules) differing.push_back(rule);
  return differing;
}

/// A glob's own text stands in for the tests that it describes and that cannot be listed.
struct StandIns {
  std::set<std::string> globs;
  std::set<std::string> files;  // "test/*", from that glob or from "test/*::test_a"
  std::set<std::string> cases;  // "::test_a", from "*::test_a"

  void add(const Rule& rule) {
    for (const auto* patterns : {&rule.tests, &rule.exceptions}) {
      for (const TestPattern& pattern : *patterns) {
        if (!pattern.is_regex()) add(pattern.text());
      }
    }
    // An exception such as "*f16*" names some of the cases of each of the rule's own globs.
    for (const TestPattern& exception : rule.exceptions) {
      if (!exception.text().starts_with('*') || contains(exception.text(), "::")) continue;
      for (const TestPattern& pattern : rule.tests) {
        if (!pattern.is_regex()) globs.insert(pattern.text() + "::" + exception.text());
      }
    }
  }

  void add(const std::string& glob) {
    globs.insert(glob);
    const std::size_t end = std::min(glob.find("::"), glob.size());
    if (glob.starts_with("*::")) {
      cases.insert(glob.substr(end));
    } else {
      files.insert(glob.substr(0, end));
    }
  }
};

/// Where the outcome may differ: each glob, and where one for files crosses one for a case of any file.
std::set<std::string> stand_ins(const Policy& before, const std::vector<const Rule*>& differing) {
  StandIns changed;
  for (const Rule* rule : differing) changed.add(*rule);
  StandIns all = changed;
  for (const Rule& rule : before.rules()) all.add(rule);
  const auto cross = [&](const StandIns& left, const StandIns& right) {
    for (const std::string& file : left.files) {
      for (const std::string& name : right.cases) all.globs.insert(file + name);
    }
  };
  cross(changed, all);
  cross(all, changed);
  return all.globs;
}

const Rule* winner_among(const std::vector<RuleMatch>& matches, const Rule& rival,
                         const RocmVersion& version) {
  const auto winner = std::ranges::find_if(matches, [&](const RuleMatch& match) {
    return match.rule->competes_with(rival) && match.rule->applies_to_rocm(version);
  });
  return winner != matches.end() ? winner->rule : nullptr;
}

/// A version from each stretch in which the same of these rules apply.
std::set<RocmVersion> versions_to_try(const std::vector<RuleMatch>& before,
                                      const std::vector<RuleMatch>& now) {
  std::set<RocmVersion> versions = {RocmVersion{0}};
  for (const auto* matches : {&before, &now}) {
    for (const RuleMatch& match : *matches) {
      if (!match.rule->rocm) continue;
      const std::vector<RocmVersion> samples = match.rule->rocm->samples(*match.rule->rocm);
      versions.insert(samples.begin(), samples.end());
    }
  }
  return versions;
}

std::vector<Takeover> takeovers_of(const std::string& id, const Policy& before, const Policy& now) {
  std::vector<Takeover> found;
  if (before.patterns_naming(id).empty()) return found;
  for (const Arch& arch : all_archs()) {
    const std::vector<RuleMatch> old_matches = before.matches_on(id, arch);
    if (old_matches.empty()) continue;
    const std::vector<RuleMatch> new_matches = now.matches_on(id, arch);
    for (const RocmVersion& version : versions_to_try(old_matches, new_matches)) {
      for (const RuleMatch& old : old_matches) {
        if (winner_among(old_matches, *old.rule, version) != old.rule) continue;
        const Rule* heir = winner_among(new_matches, *old.rule, version);
        if (heir != nullptr ? lets_more_through(*old.rule, *heir) : only_tightens(*old.rule))
          found.push_back({old.rule, heir, {id}, {&arch}});
      }
    }
  }
  return found;
}

}  // namespace

bool is_wider_tolerance(const Tolerance& before, const Tolerance& now) {
  if (before.kind == now.kind)
    return now.rtol > before.rtol || now.atol > before.atol || now.ulp > before.ulp;
  return looseness(now) > 0 || before.kind == Tolerance::Kind::Exact;
}

bool lets_more_through(const Rule& before, const Rule& now) {
  if (now.action == RuleAction::Tolerance) return is_wider_tolerance(before.tolerance, now.tolerance);
  if (now.action > before.action) return true;
  return before.action != RuleAction::Skip &&
         (widens(before.classes, now.classes) || widens(before.modes, now.modes));
}

bool only_tightens(const Rule& rule) {
  return rule.action == RuleAction::Tolerance && rule.tolerance == Tolerance::exact();
}

std::vector<Takeover> find_takeovers(const Policy& before, const Policy& now, const KnownTests& tests) {
  const std::vector<const Rule*> differing = differing_rules(before, now);
  if (differing.empty()) return {};
  std::map<std::pair<const Rule*, const Rule*>, Takeover> by_rules;
  const auto note = [&](std::vector<Takeover> found) {
    for (Takeover& one : found) {
      Takeover& merged = by_rules.try_emplace({one.from, one.to}, one).first->second;
      merged.tests.merge(one.tests);
      merged.archs.merge(one.archs);
    }
  };
  for (const auto& [id, suite] : tests.suites()) note(takeovers_of(id, before, now));
  for (const std::string& glob : stand_ins(before, differing)) {
    std::vector<Takeover> found = takeovers_of(glob, before, now);
    if (!found.empty() && tests.may_name_unlisted(TestPattern::glob(glob))) note(std::move(found));
  }
  std::vector<Takeover> takeovers;
  takeovers.reserve(by_rules.size());
  for (auto& [rules, takeover] : by_rules) takeovers.push_back(std::move(takeover));
  return takeovers;
}

}  // namespace wavecheck
