#include "skiplists/audit/waiver.hpp"

#include <algorithm>

#include "skiplists/audit/launch_waivers.hpp"
#include "skiplists/policy/skiplist.hpp"
#include "support/cache_file.hpp"
#include "support/json.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

RuleAction as_rule_action(lint::SkipAction action) {
  constexpr RuleAction kActions[] = {RuleAction::Skip, RuleAction::Xfail, RuleAction::Tolerance};
  return kActions[static_cast<int>(action)];
}

Waiver waiver_of(const Rule& rule) {
  Waiver waiver{.location = rule.location,
                .action = rule.action,
                .reason = rule.reason,
                .owner = rule.owner,
                .expires = rule.expires};
  for (const TestPattern& pattern : rule.tests) waiver.tests.push_back(pattern.text());
  for (const Arch& arch : all_archs()) {
    if (rule.scope_for(arch)) waiver.archs.push_back(&arch);
  }
  if (rule.rocm) waiver.condition = "ROCm " + rule.rocm->text();
  if (rule.action == RuleAction::Tolerance) waiver.change = to_string(rule.tolerance);
  return waiver;
}

void add_file_waivers(const lint::PythonFile& file, const lint::Config& config,
                      std::vector<Waiver>& waivers) {
  for (const python::Registration& registration : file.facts->registry.file.registrations) {
    if (registration.backend != "amd" || !registration.disabled) continue;
    waivers.push_back({.source = Waiver::Source::Registration,
                       .location = {file.path, registration.line},
                       .tests = {file.path},
                       .archs = lint::archs_in(config.archs_of_suite(registration.suite)),
                       .reason = *registration.disabled,
                       .condition = registration.suite,
                       .dated_line = registration.disabled_line});
  }
  for (const lint::SourceWaiver& found : file.facts->waivers) {
    waivers.push_back({.source = Waiver::Source::Code,
                       .location = {file.path, found.line},
                       .action = as_rule_action(found.action),
                       .tests = {found.test.empty() ? file.path : file.path + "::" + found.test},
                       .archs = lint::archs_in(found.archs),
                       .reason = found.reason,
                       .condition = found.code,
                       .change = found.change,
                       .limits = found.limits,
                       .restrictions = found.restrictions});
  }
}

/// What an entry adds to its tests' command line, as a shell would be given it.
std::string command_line_of(const Entry& entry) {
  std::string line;
  for (const auto& [name, value] : entry.environment) {
    line += name + "=";
    line += name == "PYTEST_ADDOPTS" ? " " + value : value;
    line += "\n";
  }
  // Another program's --ignore or -k means something else.
  const std::string command = join(entry.command, " ");
  return line + (contains(command, "pytest") ? command : join(entry.arguments, " "));
}

void add_entry_waivers(const Entry& entry, const lint::Config& config, std::vector<Waiver>& waivers) {
  if (entry.backend != kAnyBackend && entry.backend != "amd") return;
  std::vector<std::string> tests = entry.kind == EntryKind::Command ? std::vector{entry.name} : entry.paths;
  std::ranges::sort(tests);
  const auto add = [&](RuleAction action, std::vector<std::string> waived, std::string change) {
    waivers.push_back({.source = Waiver::Source::Manifest,
                       .location = {std::string(kManifestName), entry.location.line},
                       .action = action,
                       .tests = std::move(waived),
                       .archs = lint::archs_in(config.archs),
                       .change = std::move(change)});
  };
  for (const lint::WorkflowWaiver& found : lint::read_command_waivers(command_line_of(entry), config))
    add(as_rule_action(found.action), tests, found.code);
  for (const std::string& package : entry.requirements) {
    if (lint::containing_package(config.cuda_only_packages, package).empty()) continue;
    // One for each path, so that a path which joins the entry is a new waiver.
    for (const std::string& test : tests) add(RuleAction::Skip, {test}, "requires " + package);
  }
}

std::vector<Rule> rules_at_commit(const lint::Project& project, const lint::Snapshot& snapshot,
                                  const fs::path& place) {
  std::vector<Rule> rules;
  for (const git::File& file : snapshot.files) {
    const fs::path path = file.path;
    if ((path != place && path.parent_path() != place) || !is_skiplist_name(path)) continue;
    try {
      std::ranges::move(parse_skiplist(decode_text(project.read(snapshot, file)), file.path),
                        std::back_inserter(rules));
    } catch (const InputError& error) {
      log_warning(std::string("at the base, ") + error.what() + "; its rules count as new");
    }
  }
  return rules;
}

}  // namespace

std::optional<std::int64_t> Waiver::age_days(Date today) const {
  if (!origin || origin->state == git::LineOrigin::State::Uncommitted) return std::nullopt;
  return std::max<std::int64_t>(today.days - Date::of_unix_time(origin->time).days, 0);
}

std::string_view to_string(Waiver::Source source) {
  constexpr std::string_view kNames[] = {"skiplist", "registration", "code",
                                         "workflow", "manifest",     "launch"};
  return kNames[static_cast<int>(source)];
}

std::string describe_archs(const std::vector<const Arch*>& archs) {
  if (archs.size() == all_archs().size()) return "every arch";
  for (const char* vendor : {"rocm", "cuda"}) {
    if (archs == select_archs(vendor).archs) return vendor;
  }
  std::vector<std::string> names(archs.size());
  std::ranges::transform(archs, names.begin(), [](const Arch* arch) { return std::string(arch->name); });
  return join(names, ", ");
}

void to_json(Json& json, const Waiver& waiver) {
  json = Json::object();
  json["file"] = waiver.location.file;
  json["line"] = waiver.location.line;
  json["action"] = to_string(waiver.action);
  json["source"] = to_string(waiver.source);
  json["tests"] = waiver.tests;
  json["archs"] = Json::array();
  for (const Arch* arch : waiver.archs) json["archs"].push_back(arch->name);
  json["reason"] = waiver.reason;
  if (!waiver.condition.empty()) json["condition"] = waiver.condition;
  if (!waiver.change.empty()) json["change"] = waiver.change;
  if (!waiver.owner.empty()) json["owner"] = waiver.owner;
  if (waiver.expires) json["expires"] = to_string(*waiver.expires);
  constexpr std::string_view kStates[] = {"committed", "uncommitted", "shallow"};
  json["history"] = waiver.origin ? kStates[static_cast<int>(waiver.origin->state)] : "none";
  const std::optional<std::int64_t> age = waiver.age_days(Date::today());
  const bool is_known = age && waiver.origin->state == git::LineOrigin::State::Committed;
  json["author"] = is_known ? Json(waiver.origin->author) : Json();
  json["commit"] = is_known ? Json(waiver.origin->commit) : Json();
  json["date"] = is_known ? Json(to_string(Date::of_unix_time(waiver.origin->time))) : Json();
  json["age_days"] = is_known ? Json(*age) : Json();
  if (age && !is_known) json["min_age_days"] = *age;
}

std::vector<Rule> read_project_rules(const lint::Project& project, const lint::Snapshot& snapshot) {
  if (snapshot.skiplists.empty()) return {};
  const fs::path place = (project.root() / snapshot.skiplists / "x").lexically_normal().parent_path();
  if (snapshot.commit) {
    const fs::path relative = place.lexically_relative(project.root());
    return rules_at_commit(project, snapshot, relative == "." ? "" : relative);
  }
  std::vector<Rule> rules = read_skiplists(place.lexically_proximate(fs::current_path()));
  for (Rule& rule : rules)
    rule.location.file =
        fs::absolute(rule.location.file).lexically_normal().lexically_relative(project.root());
  return rules;
}

std::vector<Waiver> collect_waivers(const lint::Project& project, const lint::Snapshot& snapshot,
                                    const std::vector<Rule>& rules) {
  const lint::Config& config = project.config();
  std::vector<Waiver> waivers(rules.size());
  std::ranges::transform(rules, waivers.begin(), waiver_of);
  for (const lint::PythonFile& file : snapshot.python) {
    if (snapshot.is_test_code(file.path) || file.is_registered) add_file_waivers(file, config, waivers);
  }
  for (const auto& [location, action, job, code] : snapshot.workflows.waivers) {
    waivers.push_back({.source = Waiver::Source::Workflow,
                       .location = location,
                       .action = as_rule_action(action),
                       .tests = {job},
                       .archs = lint::archs_in(config.archs_of_suite(job)),
                       .change = code});
  }
  for (const Entry& entry : snapshot.entries) add_entry_waivers(entry, config, waivers);
  std::ranges::move(launch_waivers(project, snapshot), std::back_inserter(waivers));
  std::ranges::sort(waivers, {}, [](const Waiver& waiver) {
    return std::tie(waiver.location.file, waiver.location.line, waiver.tests, waiver.change);
  });
  return waivers;
}

void add_origins(const lint::Project& project, std::vector<Waiver>& waivers) {
  if (!project.repository()) return;
  std::vector<Waiver*> dated;
  std::vector<git::SourceLine> lines;
  for (Waiver& waiver : waivers) {
    if (waiver.location.file.starts_with("../")) continue;
    dated.push_back(&waiver);
    lines.push_back(
        {waiver.location.file, waiver.dated_line != 0 ? waiver.dated_line : waiver.location.line});
  }
  const auto origins =
      git::trace_lines(*project.repository(), lines, project_cache_file("history", project.root()));
  for (std::size_t index = 0; index < dated.size(); ++index) dated[index]->origin = origins[index];
}

std::vector<Waiver> waiver_inventory(const fs::path& folder) {
  lint::Project project(folder);
  const lint::Snapshot snapshot = project.work_tree(lint::Extent::Tests);
  std::vector<Waiver> waivers = collect_waivers(project, snapshot, read_project_rules(project, snapshot));
  add_origins(project, waivers);
  return waivers;
}

}  // namespace wavecheck
