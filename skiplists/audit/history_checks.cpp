#include "skiplists/audit/history_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "skiplists/audit/rule_checks.hpp"
#include "skiplists/audit/slack.hpp"
#include "skiplists/audit/takeover.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

using lint::make_issue;

/// The tests that one rule governs, with what was seen of each.
using Governed = std::map<TestOnArch, std::vector<Sighting>>;

template <typename Name>
std::vector<std::string> distinct(const std::vector<TestOnArch>& tests, Name name) {
  std::set<std::string> names;
  for (const TestOnArch& test : tests) names.emplace(name(test));
  return {names.begin(), names.end()};
}
std::vector<std::string> ids_of(const std::vector<TestOnArch>& tests) {
  return distinct(tests, [](const TestOnArch& test) { return test.id; });
}
std::vector<std::string> archs_of(const std::vector<TestOnArch>& tests) {
  return distinct(tests, [](const TestOnArch& test) { return test.arch->name; });
}

std::string describe_tests(const std::vector<TestOnArch>& tests) {
  return fmt::format("{} on {}", list_a_few(ids_of(tests)), join(archs_of(tests), ", "));
}

std::string describe_runs(const Governed& governed) {
  std::set<const RunHeader*> runs;
  bool emulated = false;
  for (const auto& [test, sightings] : governed) {
    for (const Sighting& sighting : sightings) {
      runs.insert(sighting.run);
      emulated |= sighting.is_emulated();
    }
  }
  return counted(runs.size(), "run") + (emulated ? ", emulated" : "");
}

std::string_view vacuity_of(const Measurement& measurement) {
  if (measurement.zeros_pass.value_or(false)) return "an output of all zeros";
  return measurement.doubled_pass.value_or(false) ? "a doubled output" : "";
}

bool accepts_no_less(const Tolerance& tolerance, const Tolerance& other) {
  return tolerance.kind == other.kind && !is_wider_tolerance(tolerance, other);
}

class HistoryAudit {
 public:
  HistoryAudit(const HistoryInput& input, std::vector<lint::Issue>& issues) : input_(input), issues_(issues) {
    for (const Waiver& waiver : input.waivers) {
      if (waiver.age_days(Date{}))
        written_[to_string(waiver.location)] = static_cast<double>(waiver.origin->time);
    }
    std::set<const Arch*> archs(input.ci_archs.begin(), input.ci_archs.end());
    for (const auto& [test, sightings] : input.evidence) {
      archs.insert(test.arch);
      for (const Rule* rule : governing(test)) attribute(*rule, test, sightings);
      for (const Sighting& sighting : sightings) seen_files_.insert({sighting.result->parent, test.arch});
    }
    for (const auto& [id, suite] : input.tests.suites()) {
      for (const Arch* arch : archs) note_if_unseen({id, arch});
    }
    for (const auto& [rule, governed] : governed_) note_unseen_archs(*rule, governed, archs);
  }

  std::vector<RuleFix> check() && {
    for (const auto& [rule, governed] : governed_) {
      if (rule->action == RuleAction::Tolerance) {
        check_tolerance(*rule, governed);
      } else {
        check_excuse(*rule, governed);
      }
    }
    report_stale_rules();
    for (const Waiver& waiver : input_.waivers) check_source_waiver(waiver);
    for (const auto& [test, sightings] : input_.evidence)
      check_own_tolerances(test, *sightings.back().result);
    return std::move(fixes_);
  }

 private:
  /// Results do not record the ROCm version, so a rule for some versions leaves the next one in play too.
  std::vector<const Rule*> governing(const TestOnArch& test) const {
    std::vector<const Rule*> rules;
    for (const RuleMatch& match : input_.policy.matches_on(test.id, *test.arch)) {
      const auto decides = [&](const Rule* earlier) {
        return !earlier->rocm && earlier->competes_with(*match.rule);
      };
      if (std::ranges::none_of(rules, decides)) rules.push_back(match.rule);
    }
    return rules;
  }

  void attribute(const Rule& rule, const TestOnArch& test, std::vector<Sighting> sightings) {
    const auto written = written_.find(to_string(rule.location));
    std::erase_if(sightings, [&](const Sighting& sighting) {
      const Location& applied =
          rule.action == RuleAction::Tolerance ? sighting.result->tolerance_rule : sighting.result->rule;
      if (rule.rocm)
        return fs::path(applied.file).filename() != fs::path(rule.location.file).filename() ||
               applied.line != rule.location.line;
      // A pass from before the rule was written is no sign that its cause is gone.
      const bool is_older =
          written != written_.end() && sighting.run->started > 0 && sighting.run->started < written->second;
      return is_older && applied.file.empty() && !sighting.is_waived();
    });
    if (sightings.empty()) {
      unseen_[&rule].push_back(test);
    } else {
      governed_[&rule][test] = std::move(sightings);
    }
  }

  void note_if_unseen(const TestOnArch& test) {
    if (input_.evidence.contains(test) || seen_files_.contains(test)) return;
    for (const Rule* rule : governing(test)) unseen_[rule].push_back(test);
  }

  void note_unseen_archs(const Rule& rule, const Governed& governed, const std::set<const Arch*>& in_use) {
    for (const Arch& arch : all_archs()) {
      const std::optional<ArchScope> scope = rule.scope_for(arch);
      if (!scope || (scope != ArchScope::Arch && !in_use.contains(&arch))) continue;
      for (const auto& [test, sightings] : governed) {
        const TestOnArch other{test.id, &arch};
        if (!governed.contains(other) && std::ranges::count(governing(other), &rule) > 0)
          unseen_[&rule].push_back(other);
      }
    }
  }

  std::string missing_results(const Rule& rule) const {
    const auto unseen = unseen_.find(&rule);
    return unseen == unseen_.end()
               ? ""
               : fmt::format(", once there are results for {} too", describe_tests(unseen->second));
  }

  /// Reports a change to a rule. Unless every test that the rule governs was seen, it is only a note.
  void propose(const std::string& id, const Rule& rule, const std::string& message,
               std::optional<Tolerance> tolerance) {
    const bool is_proven = !unseen_.contains(&rule);
    if (is_proven) fixes_.push_back({&rule, tolerance});

    issues_.push_back(make_issue(id, is_proven ? Severity::Warning : Severity::Note, rule.location,
                                 message + missing_results(rule), rule.tests.front().text()));
  }

  void report_too_wide(const Rule& rule, const std::vector<TestOnArch>& needing,
                       const std::vector<TestOnArch>& free, std::string_view verb) {
    std::vector<std::string> narrowings;
    const auto exceeds = [](const std::vector<std::string>& some, const std::vector<std::string>& others) {
      return !std::ranges::includes(others, some);
    };
    if (exceeds(archs_of(free), archs_of(needing)))
      narrowings.push_back(fmt::format("arch: [{}]", join(archs_of(needing), ", ")));
    if (exceeds(ids_of(free), ids_of(needing)))
      narrowings.push_back(fmt::format("tests: [{}]", list_a_few(ids_of(needing))));
    const std::string fix = narrowings.empty() ? "split it into a rule for each arch"
                                               : "narrow it to " + join(narrowings, " and ");
    issues_.push_back(make_issue("too-wide", Severity::Warning, rule.location,
                                 fmt::format("the rule also covers {}, which {}; {}", describe_tests(free),
                                             verb, fix + missing_results(rule)),
                                 rule.tests.front().text()));
  }

  void check_excuse(const Rule& rule, const Governed& governed) {
    std::vector<TestOnArch> passing;
    std::vector<TestOnArch> failing;
    for (const auto& [test, sightings] : governed) {
      if (passes_now(sightings, rule.action == RuleAction::Flaky ? input_.flaky_runs : 1)) {
        passing.push_back(test);
      } else if (!std::ranges::all_of(sightings, &Sighting::passed)) {
        failing.push_back(test);
      }
    }
    if (passing.size() == governed.size()) {
      stale_[&rule] = fmt::format("{} passes now ({})", describe_tests(passing), describe_runs(governed));
    } else if (!passing.empty() && !failing.empty()) {
      report_too_wide(rule, failing, passing, "passes");
    }
  }

  /// Reports the stale rules that shield tests from a laxer one, and takes them out of `going`.
  void keep_shielding_rules(std::set<const Rule*>& going) {
    for (std::size_t tried = 0; tried != going.size() && !going.empty();) {
      tried = going.size();
      std::vector<Rule> rest;
      for (const Rule& rule : input_.policy.rules()) {
        if (!going.contains(&rule)) rest.push_back(rule);
      }
      const Policy without(std::move(rest));
      for (const Takeover& takeover : find_takeovers(input_.policy, without, input_.tests)) {
        const Rule& rule = *takeover.from;
        if (going.erase(&rule) == 0) continue;
        issues_.push_back(make_issue(
            "stale", unseen_.contains(&rule) ? Severity::Note : Severity::Warning, rule.location,
            fmt::format("{}, but without this {} rule the {} at {} would take over; add {} to that rule's "
                        "`except`, then remove this one{}",
                        stale_.at(&rule), to_string(rule.action), describe_action(*takeover.to),
                        to_string(takeover.to->location),
                        list_a_few({takeover.tests.begin(), takeover.tests.end()}), missing_results(rule)),
            rule.tests.front().text()));
      }
    }
  }

  void report_stale_rules() {
    std::set<const Rule*> going;
    for (const auto& [rule, evidence] : stale_) going.insert(rule);
    keep_shielding_rules(going);
    const auto propose_removal = [&](const Rule* rule) {
      propose("stale", *rule,
              fmt::format("{}; remove this {} rule", stale_.at(rule), to_string(rule->action)), std::nullopt);
    };
    // A rule that lacks results stays for now, and so may take over too.
    for (const auto& [rule, missing] : unseen_) {
      if (going.erase(rule) > 0) propose_removal(rule);
    }
    keep_shielding_rules(going);
    std::ranges::for_each(going, propose_removal);
  }

  void check_tolerance(const Rule& rule, const Governed& governed) {
    std::vector<Measurement> measurements;
    std::vector<TestOnArch> exact;
    std::vector<TestOnArch> inexact;
    bool all_pass = true;
    for (const auto& [test, sightings] : governed) {
      const std::size_t before = measurements.size();
      for (const Sighting& sighting : sightings) {
        all_pass &= sighting.passed;
        for (const Measurement& seen : sighting.result->measurements)
          measurements.push_back(sighting.result->approximate ? with_hardware_margin(seen) : seen);
      }
      const auto own = std::span(measurements).subspan(before);
      const bool differs = std::ranges::any_of(
          own, [](const Measurement& seen) { return seen.max_abs != 0 || !(seen.budget_used <= 1); });
      (own.empty() ? unseen_[&rule] : differs ? inexact : exact).push_back(test);
    }
    const auto vacuous = std::ranges::find_if(measurements, [&](const Measurement& seen) {
      return accepts_no_less(rule.tolerance, seen.budget) && !vacuity_of(seen).empty();
    });
    if (vacuous != measurements.end()) {
      issues_.push_back(make_issue(
          "vacuous", Severity::Error, rule.location,
          fmt::format(
              "{} would accept {} for '{}', so it tests nothing; tighten it, or make the rule an xfail",
              to_string(rule.tolerance), vacuity_of(*vacuous), vacuous->name),
          rule.tests.front().text()));
    }
    if (const auto slack = all_pass ? find_slack(rule.tolerance, measurements) : std::nullopt) {
      propose("slack", rule,
              fmt::format("the errors seen use at most {:.2g}% of {} ({}); tighten it to {}",
                          std::max(slack->used * 100, 0.1), to_string(rule.tolerance),
                          describe_runs(governed), to_string(slack->tight)),
              slack->tight);
    }
    if (!exact.empty() && !inexact.empty() && rule.tolerance != Tolerance::exact())
      report_too_wide(rule, inexact, exact, "has no error at all");
  }

  /// A disabled file that passed its probe, or an xfail mark on a test that passes.
  void check_source_waiver(const Waiver& waiver) {
    if (waiver.source != Waiver::Source::Registration &&
        (waiver.source != Waiver::Source::Code || waiver.action != RuleAction::Xfail))
      return;
    const std::string& id = waiver.tests.front();
    Governed governed;
    std::vector<TestOnArch> passing;
    for (auto seen = input_.evidence.lower_bound({id, nullptr});
         seen != input_.evidence.end() && seen->first.id.starts_with(id); ++seen) {
      const auto& [test, sightings] = *seen;
      if ((test.id != id && !contains(":[", test.id.substr(id.size(), 1))) ||
          std::ranges::count(waiver.archs, test.arch) == 0)
        continue;
      if (!passes_now(sightings, 1)) return;
      if (!sightings.back().is_waived()) continue;
      governed.insert(*seen);
      passing.push_back(test);
    }
    if (passing.empty()) return;
    issues_.push_back(make_issue(
        "stale", Severity::Warning, waiver.location,
        fmt::format("{} passes now ({}); remove this {}", describe_tests(passing), describe_runs(governed),
                    waiver.source == Waiver::Source::Code ? "xfail" : "disabled="),
        id));
  }

  void check_own_tolerances(const TestOnArch& test, const Result& latest) {
    const auto is_tolerance = [](const Rule* rule) { return rule->action == RuleAction::Tolerance; };
    for (const Measurement& seen : latest.measurements) {
      if (vacuity_of(seen).empty() || !latest.tolerance_rule.file.empty() ||
          std::ranges::any_of(governing(test), is_tolerance))
        continue;
      const Location place =
          !seen.location.file.empty() ? seen.location : Location{test.id.substr(0, test.id.find("::"))};
      if (!vacuous_places_.insert(to_string(place)).second) continue;
      issues_.push_back(make_issue(
          "vacuous", Severity::Warning, place,
          fmt::format("in {}, the tolerance {} would accept {} for '{}'; tighten it, or use larger inputs",
                      test.id, to_string(seen.budget), vacuity_of(seen), seen.name),
          test.id));
    }
  }

  const HistoryInput& input_;
  std::vector<lint::Issue>& issues_;
  std::map<std::string, double> written_;  // when each committed waiver was, by its place
  std::map<const Rule*, Governed> governed_;
  std::map<const Rule*, std::vector<TestOnArch>> unseen_;
  std::map<const Rule*, std::string> stale_;  // with the evidence
  std::set<TestOnArch> seen_files_;           // Python files whose cases have results
  std::set<std::string> vacuous_places_;
  std::vector<RuleFix> fixes_;
};

}  // namespace

std::vector<RuleFix> check_history(const HistoryInput& input, std::vector<lint::Issue>& issues) {
  return HistoryAudit(input, issues).check();
}

}  // namespace wavecheck
