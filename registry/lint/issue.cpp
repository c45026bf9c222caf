#include "registry/lint/issue.hpp"

#include <algorithm>

namespace wavecheck::lint {

Issue make_issue(std::string id, Severity severity, Location location, std::string message, std::string key) {
  return {
      {std::move(id), severity, std::move(message), std::move(location), std::nullopt}, std::move(key), {}};
}

void sort_by_place(std::vector<Issue>& issues) {
  std::ranges::sort(issues, {}, [](const Issue& issue) {
    const Finding& finding = issue.finding;
    return std::tie(finding.location.file, finding.location.line, finding.id, finding.message);
  });
}

bool is_suppressed(std::span<const Suppression> suppressions, std::string_view id, int line) {
  return std::ranges::any_of(suppressions, [&](const Suppression& suppression) {
    const bool covers =
        suppression.whole_file || (suppression.first_line <= line && line <= suppression.last_line);
    return covers && !suppression.reason.empty() && std::ranges::count(suppression.ids, id) > 0;
  });
}

std::span<const RuleInfo> lint_rules() {
  using enum RuleInfo::Group;
  static constexpr RuleInfo kRules[] = {
      {"cuda-only-import", Portability,
       "A package that ROCm images lack is imported by code that runs on AMD"},
      {"private-import", Portability, "An import from a third party's private module"},
      {"unresolved-import", Portability, "An import that the given version of a package does not have"},
      {"import-time-device-query", Portability, "Importing the module asks for a GPU"},
      {"raw-ocp-fp8", Portability, "A test makes OCP FP8 tensors on an arch whose FP8 is FNUZ"},
      {"backend-assertion", Portability, "A test asserts an attention backend that ROCm does not select"},
      {"exact-float-compare", Portability,
       "A test demands the same bits from two floating-point computations"},
      {"missing-fixture", Portability, "A test needs process state that it does not set up"},
      {"hidden-gpu", Portability, "A test hides every GPU from a process"},
      {"bad-registration", Registry, "A registration is missing, malformed or misread"},
      {"no-main", Registry, "Run as a script, the file passes without running its tests"},
      {"taxonomy", Registry, "A registered test is in the wrong place for its kind"},
      {"undispatched", Registry, "No workflow runs an AMD suite or one of its partitions"},
      {"over-budget", Registry, "A partition is estimated to outlast its step's time limit"},
      {"lost-coverage", Registry, "The change drops an AMD registration"},
      {"syntax-error", Source, "The file cannot be parsed"},
      {"odd-encoding", Source, "The file is not UTF-8"},
      {"bad-ignore", Source, "A `wavecheck: ignore` comment has no reason, or names no known finding"},
  };
  return kRules;
}

std::vector<std::string> lint_rule_ids() {
  std::vector<std::string> ids;
  for (const RuleInfo& rule : lint_rules()) ids.emplace_back(rule.id);
  return ids;
}

}  // namespace wavecheck::lint
