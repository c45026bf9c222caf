// One inventory of everything that excuses a test on AMD, wherever it is written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "registry/project/project.hpp"
#include "skiplists/policy/rule.hpp"
#include "support/git_blame.hpp"

namespace wavecheck {

struct Waiver {
  enum class Source { Skiplist, Registration, Code, Workflow, Manifest, Launch };

  Source source = Source::Skiplist;
  Location location;  // relative to the project's root
  RuleAction action = RuleAction::Skip;
  /// Ids or globs, or a workflow's job.
  std::vector<std::string> tests;
  std::vector<const Arch*> archs;
  std::string reason;
  std::string condition;       // as written in the source; a registration's suite; a launch's output
  std::string change;          // what ROCm gets, and instead of what
  std::vector<double> limits;  // see lint::SourceWaiver
  std::vector<lint::Restriction> restrictions;
  std::string owner;
  std::optional<Date> expires;
  /// The line whose last change dates the waiver: the first, but for `disabled=`.
  int dated_line = 0;
  /// Unset outside a git repository.
  std::optional<git::LineOrigin> origin;

  /// Unset if it is not committed. In a shallow clone, it may be older than this.
  std::optional<std::int64_t> age_days(Date today) const;
};

std::string_view to_string(Waiver::Source source);
/// "rocm", "every arch" or their names.
std::string describe_archs(const std::vector<const Arch*>& archs);
void to_json(Json& json, const Waiver& waiver);

/// The rules of the project's skiplists, in the work tree or at the snapshot's commit.
std::vector<Rule> read_project_rules(const lint::Project& project, const lint::Snapshot& snapshot);

/// By file and line, without origins.
std::vector<Waiver> collect_waivers(const lint::Project& project, const lint::Snapshot& snapshot,
                                    const std::vector<Rule>& rules);
/// Dates them all in one walk of the history.
void add_origins(const lint::Project& project, std::vector<Waiver>& waivers);

/// The dated waivers of the project around `folder`.
std::vector<Waiver> waiver_inventory(const fs::path& folder);

}  // namespace wavecheck
