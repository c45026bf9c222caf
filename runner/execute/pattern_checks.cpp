#include "runner/execute/pattern_checks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/escape.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

IdFilter filter_of(const std::string& pattern) {
  IdFilter filter;
  filter.add(pattern);
  return filter;
}

/// A glob without "::" can match a case of any file.
bool may_reach_into(const IdFilter& filter, const std::string& file) {
  return contains(filter.patterns().front(), "::") ? filter.reaches_into(file)
                                                   : !filter.case_patterns().empty();
}

bool is_for_other_partitions(const IdFilter& filter, const RunHeader& run) {
  return std::ranges::any_of(run.other_tests, [&](const std::string& id) {
    return filter.matches(id) || may_reach_into(filter, id);
  });
}

void warn_of_exclusion(const std::string& pattern, const std::string& hint) {
  log_warning(escape_terminal(fmt::format("--exclude '{}' matches no selected test{}", pattern, hint)));
}

}  // namespace

std::vector<IdFilter> check_exclusions(const Manifest& manifest, const Selection& selection) {
  if (selection.unwanted.empty()) return {};
  Selection whole = selection;
  whole.unwanted = {};
  const std::vector<Test> tests = select_registrations(manifest, whole);
  std::vector<std::string> ids(tests.size());
  std::ranges::transform(tests, ids.begin(), &Test::id);
  std::vector<IdFilter> open;
  for (const std::string& pattern : selection.unwanted.patterns()) {
    const IdFilter filter = filter_of(pattern);
    if (std::ranges::any_of(ids, [&](const std::string& id) { return filter.matches(id); })) continue;
    const auto may_have_it = [&](const Test& test) {
      return test.is_python() && may_reach_into(filter, test.id);
    };
    if (std::ranges::any_of(tests, may_have_it)) {
      open.push_back(filter);
    } else {
      warn_of_exclusion(pattern, suggest(pattern, ids));
    }
  }
  return open;
}

void ExclusionWatch::left_out(const std::string& id) {
  std::erase_if(unused_, [&](const IdFilter& filter) { return filter.matches(id); });
}

void ExclusionWatch::warn_of_unused(const RunHeader& run) const {
  for (const IdFilter& filter : unused_) {
    if (!is_for_other_partitions(filter, run)) warn_of_exclusion(filter.patterns().front(), "");
  }
}

void require_named_cases(const IdFilter& wanted, const RunRecord& run) {
  std::unordered_set<std::string_view> ids;
  // Of a file that stopped or was skipped as a whole, or is in another partition, the cases are unknown.
  std::vector<std::string_view> unopened(run.header.other_tests.begin(), run.header.other_tests.end());
  for (const Result& result : run.results) {
    ids.insert(result.id);
    if (result.status != Status::Pass) unopened.push_back(result.id);
  }
  std::erase_if(unopened, [](std::string_view id) { return contains(id, "::"); });
  ids.insert(run.header.other_tests.begin(), run.header.other_tests.end());
  for (const std::string& pattern : wanted.patterns()) {
    if (!contains(pattern, "::") || ids.contains(pattern)) continue;
    const IdFilter filter = filter_of(pattern);
    if (std::ranges::none_of(ids, [&](std::string_view id) { return filter.matches(id); }) &&
        std::ranges::none_of(unopened, [&](std::string_view file) { return filter.reaches_into(file); }))
      throw InputError(fmt::format("no case matches '{}'", pattern));
  }
  if (ids.empty()) throw InputError("no case is selected");
}

}  // namespace wavecheck
