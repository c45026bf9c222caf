#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.hpp"
#include "registry/facts/facts.hpp"

namespace wavecheck::lint {

/// One step on the way from a test to a fault.
struct Step {
  Location location;
  std::string action;  // "imports a.b", "calls f()"
};

/// A finding, with what lint needs to filter it and to know it again in another commit.
struct Issue {
  Finding finding;
  /// With the id, the severity and the file, tells it from others. It holds no line number and no path.
  std::string key;
  std::vector<Step> chain;
};

Issue make_issue(std::string id, Severity severity, Location location, std::string message,
                 std::string key = {});

void sort_by_place(std::vector<Issue>& issues);

/// Whether a comment in the file suppresses findings of this id on that line.
bool is_suppressed(std::span<const Suppression> suppressions, std::string_view id, int line);

struct RuleInfo {
  enum class Group { Source, Portability, Registry, Waivers };

  std::string_view id;
  Group group;
  std::string_view summary;
};

std::span<const RuleInfo> lint_rules();
std::vector<std::string> lint_rule_ids();

}  // namespace wavecheck::lint
