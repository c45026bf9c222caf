#include "conformance/recipe/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "conformance/recipe/server_check.hpp"
#include "support/text.hpp"

namespace wavecheck::recipe {
namespace {

std::vector<Finding> check_own_rules(const std::vector<Flag>& flags, const Recipe& recipe,
                                     const FlagTable& table) {
  std::vector<Finding> findings;
  for (const Flag& pattern : table.with_main_names(recipe.required)) {
    if (std::ranges::any_of(flags, [&](const Flag& flag) { return fits(flag, pattern); })) continue;
    findings.push_back({"missing-flag", Severity::Error,
                        fmt::format("the recipe requires {}, and its flags lack it", to_string(pattern)),
                        pattern.location});
  }
  for (const Flag& pattern : table.with_main_names(recipe.forbidden)) {
    for (const Flag& flag : flags) {
      if (fits_in_part(flag, pattern)) {
        findings.push_back({"unsupported-flag", Severity::Error,
                            fmt::format("the recipe forbids {}", to_string(flag)), flag.location});
      } else if (hides_value_from(flag, pattern)) {
        findings.push_back(unreadable_value(flag, Severity::Error));
      } else if (abbreviates(flag.name, pattern.name) && !table.knows(flag) &&
                 fits_in_part({pattern.name, flag.value}, pattern)) {
        findings.push_back(
            {"unsupported-flag", Severity::Warning,
             fmt::format("{} may be short for {}, which the recipe forbids", flag.name, pattern.name),
             flag.location});
      }
    }
  }
  return findings;
}

/// `seen` spares the same work for each of a cell's thousands of commands.
std::vector<Finding> check_new_names(const std::vector<Flag>& flags, const FlagTable& table,
                                     std::set<std::string>& seen) {
  std::vector<Finding> findings;
  for (const Flag& flag : flags) {
    if (!seen.insert(flag.name).second) continue;
    if (auto finding = table.check_spelling(flag)) findings.push_back(std::move(*finding));
  }
  return findings;
}

/// Returns the topology of the first command. A fault that many overlays share is reported once.
Topology check_commands(CheckedRecipe& checked, const FlagTable& table) {
  const Recipe& recipe = checked.recipe;
  std::optional<Topology> first;
  std::set<std::string> names;
  std::set<std::string> reported;
  for (const ServerCommand& command : recipe.commands) {
    const std::vector<Flag> flags = table.with_main_names(command.flags);
    const Topology topology = check_topology(flags, recipe);
    for (const auto& findings :
         {check_new_names(flags, table, names), table.check(flags, recipe.arch), find_contradictions(flags),
          topology.findings, check_own_rules(flags, recipe, table)}) {
      for (Finding finding : findings) {
        if (!reported.insert(finding.message).second) continue;
        if (!command.overlay.empty()) finding.message += fmt::format(" (with {})", command.overlay);
        checked.findings.push_back(std::move(finding));
      }
    }
    if (!first) first = topology;
  }
  return first.value_or(Topology{});
}

void check_servers(CheckedRecipe& checked, const FlagTable& table) {
  const Recipe& recipe = checked.recipe;
  const std::vector<Flag> flags =
      recipe.commands.empty() ? std::vector<Flag>() : table.with_main_names(recipe.commands.front().flags);
  for (const Row& row : checked.speed)
    std::ranges::move(check_server(row.server, flags, recipe, table), std::back_inserter(checked.findings));
}

void check_revisions(CheckedRecipe& checked) {
  std::vector<std::string> reported;
  for (const Run& accuracy : checked.recipe.accuracy) {
    for (const Run& speed : checked.recipe.speed) {
      const std::string a = to_lower(accuracy.revision);
      const std::string b = to_lower(speed.revision);
      if (a.starts_with(b) || b.starts_with(a) || std::ranges::count(reported, a + b) > 0) continue;
      reported.push_back(a + b);
      checked.findings.push_back(
          {"mixed-revisions", Severity::Note,
           fmt::format("accuracy was measured at {} and speed at {}: they are separate runs",
                       accuracy.revision, speed.revision),
           accuracy.location});
    }
  }
}

void check_bound(const Gate& gate, const Value& measured, std::vector<Finding>& findings) {
  const bool low = gate.min && measured.value < *gate.min - 1e-9;
  if (!low && (!gate.max || measured.value <= *gate.max + 1e-9)) return;
  const double bound = low ? *gate.min : *gate.max;
  findings.push_back({"gate", Severity::Error,
                      fmt::format("{} is {:.6g}, {} {}", gate.metric, measured.value,
                                  low ? "under its floor of" : "over its ceiling of", bound),
                      gate.location,
                      gate.metric != metric::kGsm8k    ? FailureClass::PerfRegression
                      : measured.value >= 0.85 * bound ? FailureClass::NumericDrift
                                                       : FailureClass::WrongResult});
  if (std::abs(measured.value - bound) > measured.sampling_error) return;
  findings.push_back({"sampling-error", Severity::Note,
                      fmt::format("the miss of {:.2g} lies within the sampling error of {:.2g} (95%); repeat "
                                  "the run before acting on it",
                                  std::abs(measured.value - bound), measured.sampling_error),
                      gate.location});
}

void check_gate(const Gate& gate, CheckedRecipe& checked) {
  if (!gate.archs.empty() && std::ranges::find(gate.archs, checked.recipe.arch) == gate.archs.end()) return;
  bool applied = false;
  for (const Row& row : gate.metric == metric::kGsm8k ? checked.accuracy : checked.speed) {
    const auto measured = row.values.find(gate.metric);
    if (measured == row.values.end() || (gate.concurrency && row.concurrency != gate.concurrency)) continue;
    check_bound(gate, measured->second, checked.findings);
    applied = applied || !measured->second.is_bare_claim;
  }
  if (!applied)
    checked.findings.push_back({"no-evidence", Severity::Error,
                                fmt::format("no run gives the {} that this gate needs", gate.metric),
                                gate.location});
}

void check_verified(CheckedRecipe& checked) {
  const Recipe& recipe = checked.recipe;
  if (!recipe.verified || !recipe.accuracy.empty()) return;
  // A server can be fast and answer nonsense, so speed alone verifies little.
  const bool has_speed = !recipe.speed.empty();
  checked.findings.push_back({"no-evidence",
                              has_speed             ? Severity::Note
                              : recipe.cell.empty() ? Severity::Error
                                                    : Severity::Warning,
                              has_speed ? "it is marked verified, with speed figures but no accuracy"
                                        : "it is marked verified, with no speed or accuracy result",
                              recipe.location});
}

}  // namespace

CheckedRecipe check_recipe(Recipe recipe, const FlagTable& table) {
  CheckedRecipe checked{std::move(recipe)};
  const Topology topology = check_commands(checked, table);
  checked.gpus = checked.recipe.gpus.value_or(topology.gpus);
  for (const Run& run : checked.recipe.speed)
    checked.speed.push_back(measure_speed(run, checked.recipe, topology, checked.findings));
  for (const Run& run : checked.recipe.accuracy)
    checked.accuracy.push_back(measure_accuracy(run, checked.recipe, checked.findings));
  check_servers(checked, table);
  check_revisions(checked);
  for (const Gate& gate : checked.recipe.gates) check_gate(gate, checked);
  check_verified(checked);
  if (!checked.recipe.cell.empty()) {
    for (Finding& finding : checked.findings) finding.message = checked.recipe.name + ": " + finding.message;
  }
  return checked;
}

}  // namespace wavecheck::recipe
