#include "registry/select.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <unordered_map>

#include "registry/sglang_tree.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

std::string_view file_part(std::string_view id) { return id.substr(0, id.find("::")); }

/// Whether `accept` holds for the id, or for the id up to a "::" or a parameter list.
bool any_enclosing_id(std::string_view id, const auto& accept) {
  for (std::size_t end = id.find("::"); end != std::string_view::npos; end = id.find("::", end + 2)) {
    if (accept(id.substr(0, end))) return true;
  }
  return accept(id) || (id.ends_with(']') && accept(id.substr(0, id.find('[', file_part(id).size()))));
}

bool is_suite_selected(const Selection& selection, const std::string& suite) {
  return selection.suites.empty() || std::ranges::count(selection.suites, suite) > 0;
}

bool is_entry_selected(const Selection& selection, const Entry& entry) {
  if (entry.on_request && selection.suites.empty() && selection.wanted.empty()) return false;
  if (!selection.keyword.empty() && entry.kind != EntryKind::Pytest) return false;
  return entry.kind == EntryKind::Registered || is_suite_selected(selection, entry.suite);
}

bool names_test(const IdFilter& filter, const Test& test) {
  return filter.matches(test.id) || (test.is_python() && filter.reaches_into(test.id));
}

/// A registry has hundreds of suites, and those of other backends have much the same names.
std::string suggest_suite(const std::string& name, const std::vector<Test>& tests, const std::string& backend,
                          std::set<std::string> suites) {
  for (const Test& test : tests) {
    if (backend == "all" || test.backend == backend) suites.insert(test.suite);
  }
  if (std::string near = suggest(name, {suites.begin(), suites.end()}); !near.empty()) return near;
  std::erase_if(suites, [&](const std::string& suite) {
    return !std::ranges::all_of(split(name, '-'),
                                [&](std::string_view word) { return contains(suite, word); });
  });
  const std::string alike = suggest(name, {suites.begin(), suites.end()});
  return alike.empty() ? "; `wavecheck list` shows the suite of each test" : alike;
}

void require_known_suites(const Manifest& manifest, const std::vector<Test>& tests,
                          const Selection& selection) {
  std::set<std::string> known;
  for (const Entry& entry : manifest.entries) {
    if (entry.kind != EntryKind::Registered) known.insert(entry.suite);
  }
  for (const std::string& suite : selection.suites) {
    if (known.contains(suite) || std::ranges::find(tests, suite, &Test::suite) != tests.end()) continue;
    throw InputError(
        fmt::format("unknown suite '{}'{}", suite, suggest_suite(suite, tests, selection.backend, known)));
  }
}

void keep_backend(std::vector<Test>& tests, const std::string& backend) {
  if (backend == "all") return;
  std::set<std::string> others;
  for (const Test& test : tests) others.insert(test.backend);
  // Otherwise a slip would run just the tests that are tied to no backend, and pass.
  if (!others.contains(backend) && std::ranges::count(backend_names(), backend) == 0)
    throw InputError(fmt::format("unknown backend '{}'{}", backend, suggest(backend, backend_names())));
  std::erase_if(tests,
                [&](const Test& test) { return test.backend != backend && test.backend != kAnyBackend; });
  if (!tests.empty() || others.empty()) return;
  throw InputError(fmt::format("no selected test is registered for '{}'; --hw could be: {}", backend,
                               join({others.begin(), others.end()}, ", ")));
}

std::vector<std::string> unmatched_patterns(const std::vector<Test>& tests, const IdFilter& wanted) {
  if (wanted.empty()) return {};
  std::unordered_set<std::string_view> ids;
  for (const Test& test : tests) ids.insert(test.id);
  std::vector<std::string> patterns = wanted.patterns();
  std::erase_if(patterns, [&](const std::string& pattern) {
    if (ids.contains(pattern)) return true;
    IdFilter alone;
    alone.add(pattern);
    return std::ranges::any_of(tests, [&](const Test& test) { return names_test(alone, test); });
  });
  return patterns;
}

void require_each_pattern_to_match(const std::vector<Test>& tests, const IdFilter& wanted) {
  const std::vector<std::string> unmatched = unmatched_patterns(tests, wanted);
  if (unmatched.empty()) return;
  const std::string& pattern = unmatched.front();
  std::set<std::string> ids;
  for (const Test& test : tests) ids.insert(test.id);
  const auto named = std::ranges::find_if(ids, [&](const std::string& id) {
    return id.ends_with("/" + pattern) || id.ends_with("::" + pattern);
  });
  throw InputError(fmt::format("no test matches '{}'{}", pattern,
                               suggest(named != ids.end() ? *named : pattern, {ids.begin(), ids.end()})));
}

/// Of several tests or suites, one that is for another backend would otherwise seem to have passed.
void warn_of_names_left_out(const std::vector<Test>& tests, const Selection& selection) {
  std::vector<std::string> names = unmatched_patterns(tests, selection.wanted);
  for (const std::string& suite : selection.suites) {
    if (selection.wanted.empty() && std::ranges::find(tests, suite, &Test::suite) == tests.end())
      names.push_back(suite);
  }
  for (const std::string& name : names) {
    log_warning(escape_terminal(
        fmt::format("nothing of '{}' is selected for '{}', so it does not run", name, selection.backend)));
  }
}

void drop_unrequested_nightlies(std::vector<Test>& tests, const Selection& selection) {
  if (selection.nightly || !selection.wanted.empty()) return;
  std::set<std::string> per_commit_suites;
  for (const Test& test : tests) {
    if (!test.nightly) per_commit_suites.insert(test.suite);
  }
  std::erase_if(tests, [&](const Test& test) {
    return test.nightly && (selection.suites.empty() || per_commit_suites.contains(test.suite));
  });
}

/// An id has one result, so keeping either entry would lose the other's without a word.
void require_same_invocation(const Test& first, const Test& second) {
  const Entry& kept = *first.entry;
  const Entry& other = *second.entry;
  if (kept.arguments == other.arguments && kept.environment == other.environment &&
      kept.command == other.command && kept.gpus == other.gpus) {
    return;
  }
  throw InputError(other.location,
                   fmt::format("this entry and the one on line {} run '{}' in different ways, and a run has "
                               "one result for each id; put them in different suites, and run one --suite at "
                               "a time",
                               kept.location.line, first.id));
}

/// Of several registrations of one file, the first that is enabled stays.
void drop_repeated_ids(std::vector<Test>& tests) {
  std::unordered_map<std::string_view, const Test*> chosen(tests.size());
  for (const Test& test : tests) {
    const Test*& first = chosen[test.id];
    if (first != nullptr) require_same_invocation(*first, test);
    if (first == nullptr || (first->disabled && !test.disabled)) first = &test;
  }
  if (chosen.size() == tests.size()) return;
  for (Test& test : tests) {
    if (chosen.at(test.id) != &test) test.entry = nullptr;
  }
  std::erase_if(tests, [](const Test& test) { return test.entry == nullptr; });
}

}  // namespace

void IdFilter::add(const std::string& pattern) {
  std::string text = pattern.starts_with("./") ? pattern.substr(2) : pattern;
  if (text.ends_with('/') && !contains(text, "::")) text.pop_back();
  if (text.find_first_of("*?") != std::string::npos) {
    globs_.push_back(text);
  } else {
    exact_.insert(text);
    if (contains(text, "::")) exact_files_.emplace(file_part(text));
  }
  patterns_.push_back(std::move(text));
}

bool IdFilter::matches(std::string_view id) const {
  if (empty()) return false;
  const std::string_view file = file_part(id);
  for (std::size_t end = file.find('/'); end != std::string_view::npos; end = file.find('/', end + 1)) {
    if (exact_.contains(std::string(file.substr(0, end)))) return true;
  }
  return any_enclosing_id(id, [&](std::string_view part) {
    return exact_.contains(std::string(part)) ||
           std::ranges::any_of(globs_, [&](const std::string& glob) { return glob_matches(glob, part); });
  });
}

bool IdFilter::reaches_into(std::string_view file) const {
  return exact_files_.contains(std::string(file)) ||
         std::ranges::any_of(globs_, [&](const std::string& glob) {
           return contains(glob, "::") && glob_matches(file_part(glob), file);
         });
}

std::set<std::string> IdFilter::case_patterns() const {
  std::set<std::string> found(globs_.begin(), globs_.end());
  std::ranges::copy_if(exact_, std::inserter(found, found.end()),
                       [](const std::string& id) { return contains(id, "::"); });
  return found;
}

std::vector<Test> select_registrations(const Manifest& manifest, const Selection& selection) {
  std::vector<Test> tests;
  for (const Entry& entry : manifest.entries) {
    if (is_entry_selected(selection, entry))
      std::ranges::move(discover(manifest.root, entry), std::back_inserter(tests));
  }
  require_known_suites(manifest, tests, selection);
  std::erase_if(tests, [&](const Test& test) {
    return !is_suite_selected(selection, test.suite) || (selection.nightly && !test.nightly);
  });
  if (!selection.wanted.empty()) {
    require_each_pattern_to_match(tests, selection.wanted);
    std::erase_if(tests, [&](const Test& test) { return !names_test(selection.wanted, test); });
  }
  std::erase_if(tests, [&](const Test& test) { return selection.unwanted.matches(test.id); });
  keep_backend(tests, selection.backend);
  if (tests.empty())
    throw InputError(selection.keyword.empty() ? "no test is selected"
                                               : "no test is selected; -k applies to pytest entries only");
  return tests;
}

std::vector<Test> select_tests(const Manifest& manifest, const Selection& selection) {
  std::vector<Test> tests = select_registrations(manifest, selection);
  drop_unrequested_nightlies(tests, selection);
  if (tests.empty()) throw InputError("no test is selected: all are nightly; add --nightly");
  warn_of_names_left_out(tests, selection);
  drop_repeated_ids(tests);
  return tests;
}

}  // namespace wavecheck
