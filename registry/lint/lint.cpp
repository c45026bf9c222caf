#include "registry/lint/lint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "registry/lint/rules.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {
namespace {

// An import that breaks more files than this is reported once, where it is.
constexpr std::size_t kMostFilesPerFault = 5;

std::set<std::string, std::less<>> chosen_ids(const LintOptions& options) {
  std::vector<std::string> words = lint_rule_ids();
  words.insert(words.end(), {"portability", "registry"});
  std::set<std::string, std::less<>> asked;
  for (const std::string& list : options.only) {
    for (const std::string_view written : split(list, ',')) {
      const std::string word = to_lower(trim(written));
      if (std::ranges::count(words, word) == 0)
        throw InputError(fmt::format("--only: unknown rule '{}'{}", word, suggest(word, words)));
      asked.insert(word);
    }
  }
  // Asked for by name, a rule that has nothing to compare with would pass without running.
  if (asked.contains("unresolved-import") && options.against.empty())
    throw InputError("--only unresolved-import needs --against PKG=DIR");
  if (asked.contains("lost-coverage") && !options.base)
    throw InputError("--only lost-coverage needs --base REV");
  std::set<std::string, std::less<>> ids;
  for (const RuleInfo& rule : lint_rules()) {
    const std::string_view group = rule.group == RuleInfo::Group::Registry ? "registry" : "portability";
    // A file that cannot be read must not pass any rule in silence.
    if (asked.empty() || rule.group == RuleInfo::Group::Source || asked.contains(rule.id) ||
        asked.contains(group))
      ids.emplace(rule.id);
  }
  if (!options.against.empty() && !ids.contains("unresolved-import"))
    throw InputError("--against is for the rule unresolved-import, which --only leaves out");
  if (options.taxonomy && !ids.contains("taxonomy"))
    throw InputError("--taxonomy is for the rule taxonomy, which --only leaves out");
  return ids;
}

struct Checked {
  Issues issues;
  bool paths_run_on_amd = true;
  OnDemandModules on_demand;  // only with a base
};

class Linter {
 public:
  Linter(Project& project, const LintOptions& options)
      : project_(project), options_(options), ids_(chosen_ids(options)) {}

  Extent extent() const {
    const auto needs_all_code = [&](const RuleInfo& rule) {
      return rule.group == RuleInfo::Group::Portability && ids_.contains(rule.id);
    };
    return std::ranges::any_of(lint_rules(), needs_all_code) ? Extent::Everything : Extent::Registry;
  }

  Checked check(const Snapshot& snapshot) const {
    const Config& config = snapshot.config;
    const std::optional<TaxonomyRules> taxonomy = options_.taxonomy ? options_.taxonomy : config.taxonomy;
    Checked found;
    Issues& issues = found.issues;
    check_sources(snapshot, issues);
    check_registrations(snapshot, config, issues);
    check_taxonomy(snapshot, taxonomy.value_or(TaxonomyRules::TopicFirst),
                   taxonomy ? Severity::Error : Severity::Warning, issues);
    check_dispatch(snapshot, issues);
    if (extent() == Extent::Everything) check_portability(snapshot, found);
    drop_unwanted(snapshot, issues);
    return found;
  }

  void drop_unwanted(const Snapshot& snapshot, Issues& issues) const {
    std::erase_if(issues, [&](const Issue& issue) {
      return !ids_.contains(issue.finding.id) || is_suppressed_in(snapshot, issue.finding);
    });
  }

 private:
  void check_portability(const Snapshot& snapshot, Checked& found) const {
    Issues& issues = found.issues;
    Program program(snapshot, snapshot.config,
                    options_.assume_amd ? options_.paths : std::vector<std::string>());
    check_cuda_only_imports(program, issues);
    check_device_queries(program, issues);
    check_fixtures(program, issues);
    check_smells(program, issues);
    check_private_imports(program, issues);
    if (options_.base) found.on_demand = try_importing_modules(program);
    // The other version of the package is the change under review, so the base is not held against it.
    if (snapshot.commit) return;
    found.paths_run_on_amd =
        options_.paths.empty() || std::ranges::any_of(snapshot.python, [&](const PythonFile& file) {
          return program.amd.may_run[&file - snapshot.python.data()] && lies_in(options_.paths, file.path);
        });
    for (const auto& [package, tree] : options_.against)
      check_imports_against(program, package, tree, issues);
  }

  bool is_suppressed_in(const Snapshot& snapshot, const Finding& finding) const {
    const auto& [path, line] = finding.location;
    if (const PythonFile* file = snapshot.find_python(path))
      return is_suppressed(file->facts->suppressions, finding.id, line);
    const git::File* workflow = snapshot.find_file(path);
    if (workflow == nullptr) return false;
    const std::string text = project_.read(snapshot, *workflow);
    if (!contains(text, "wavecheck:")) return false;
    std::vector<Suppression> suppressions;
    int number = 0;
    for (const std::string_view written : split_lines(text)) {
      ++number;
      std::optional<Suppression> suppression =
          parse_suppression(written.substr(std::min(written.find('#'), written.size())));
      if (!suppression) continue;
      suppression->first_line = number;
      suppression->last_line = number + 1;
      suppressions.push_back(std::move(*suppression));
    }
    return is_suppressed(suppressions, finding.id, line);
  }

  Project& project_;
  const LintOptions& options_;
  std::set<std::string, std::less<>> ids_;
};

/// Takes out of `now` what `before` has too, and returns it. Each old issue accounts for one new one.
Issues split_off_existing(Issues& now, const Issues& before,
                          const std::map<std::string, std::string>& renames) {
  using Identity = std::tuple<std::string_view, Severity, std::string_view, std::string_view>;
  std::multiset<Identity> old_issues;
  for (const Issue& issue : before)
    old_issues.emplace(issue.finding.id, issue.finding.severity, issue.finding.location.file, issue.key);
  Issues added;
  Issues existing;
  for (Issue& issue : now) {
    const Finding& finding = issue.finding;
    const auto renamed = renames.find(finding.location.file);
    const std::string_view path = renamed != renames.end() ? renamed->second : finding.location.file;
    auto match = old_issues.find({finding.id, finding.severity, path, issue.key});
    // An error that became a warning is no news either.
    if (match == old_issues.end()) match = old_issues.find({finding.id, Severity::Error, path, issue.key});
    (match == old_issues.end() ? added : existing).push_back(std::move(issue));
    if (match != old_issues.end()) old_issues.erase(match);
  }
  now = std::move(added);
  return existing;
}

/// Adds the modules that the change makes unimportable, each fault once, nearest to where it is.
void add_newly_unimportable(const Checked& now, const Checked& before, Issues& issues) {
  std::map<std::string, const Issue*> nearest;
  for (const Issue& issue : now.on_demand.unimportable) {
    if (!before.on_demand.importable.contains(issue.finding.location.file)) continue;
    const Issue*& best = nearest[to_string(issue.chain.back().location)];
    if (best == nullptr || issue.chain.size() < best->chain.size()) best = &issue;
  }
  for (const Issue& issue : issues) {
    if (!issue.chain.empty()) nearest.erase(to_string(issue.chain.back().location));
  }
  for (const auto& [fault, issue] : nearest) issues.push_back(*issue);
}

void keep_within(const std::vector<std::string>& paths, Issues& issues) {
  if (paths.empty()) return;
  std::erase_if(issues, [&](const Issue& issue) {
    return !lies_in(paths, issue.finding.location.file) &&
           std::ranges::none_of(issue.chain,
                                [&](const Step& step) { return lies_in(paths, step.location.file); });
  });
}

void merge_widespread_imports(Issues& issues) {
  const auto fault_of = [](const Issue& issue) {
    const bool is_indirect = issue.finding.id == "cuda-only-import" && issue.chain.size() > 1;
    return is_indirect ? to_string(issue.chain.back().location) : "";
  };
  std::map<std::string, std::set<std::string>> affected;
  for (const Issue& issue : issues) affected[fault_of(issue)].insert(issue.finding.location.file);
  affected.erase("");
  std::map<std::string, Issue> merged;
  std::erase_if(issues, [&](const Issue& issue) {
    const auto files = affected.find(fault_of(issue));
    if (files == affected.end() || files->second.size() <= kMostFilesPerFault) return false;
    Issue& example = merged.try_emplace(files->first, issue).first->second;
    if (issue.finding.severity > example.finding.severity) example = issue;
    return true;
  });
  for (auto& [fault, issue] : merged) {
    Finding& finding = issue.finding;
    finding.message = fmt::format("{} files that run on AMD reach this import. In {}, for one, {}",
                                  affected[fault].size(), finding.location.file, finding.message);
    finding.location = issue.chain.back().location;
    issues.push_back(std::move(issue));
  }
}

}  // namespace

LintReport run_lint(Project& project, const LintOptions& options) {
  const Linter linter(project, options);
  std::vector<Snapshot> snapshots;
  snapshots.push_back(project.work_tree(linter.extent(), options.paths));
  require_written_paths(project, snapshots.front());
  if (options.base) snapshots.push_back(project.base(*options.base, linter.extent()));
  std::vector<Checked> found(snapshots.size());
  parallel_for(snapshots.size(), [&](std::size_t index, unsigned /*thread*/) {
    found[index] = linter.check(snapshots[index]);
  });

  const Snapshot& now = snapshots.front();
  LintReport report{std::move(found.front().issues)};
  report.paths_run_on_amd = found.front().paths_run_on_amd;
  report.files = std::ranges::count_if(now.python, [&](const PythonFile& file) {
    return options.paths.empty() || lies_in(options.paths, file.path);
  });
  if (options.base) {
    const Snapshot& before = snapshots.back();
    const std::map<std::string, std::string> renames = project.renames(before, now);
    Issues existing = split_off_existing(report.issues, found.back().issues, renames);
    report.base = before.commit;
    report.fixed = found.back().issues.size() - existing.size();
    keep_within(options.paths, existing);
    merge_widespread_imports(existing);
    report.existing = existing.size();
    add_newly_unimportable(found.front(), found.back(), report.issues);
    check_lost_coverage(before, now, renames, project.config(), report.issues);
    linter.drop_unwanted(now, report.issues);
  }
  keep_within(options.paths, report.issues);
  merge_widespread_imports(report.issues);
  sort_by_place(report.issues);
  return report;
}

}  // namespace wavecheck::lint
