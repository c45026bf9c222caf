// The rules for registered files: their registrations, main blocks and places.
#include <fmt/core.h>

#include <algorithm>

#include "registry/lint/rules.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {
namespace {

using python::Registration;

void check_cuda_suite(const std::string& path, const Registration& registration, Issues& issues) {
  const std::string& suite = registration.suite;
  if (registration.backend != "cuda" || registration.pair_form ||
      suite.substr(0, suite.find('-')) == "stress")
    return;
  constexpr std::string_view kJoint = "-test-";
  const std::size_t joint = suite.rfind(kJoint);
  const bool splits = joint != std::string::npos;
  issues.push_back(make_issue(
      "bad-registration", Severity::Error, {path, registration.line},
      fmt::format(R"(CUDA jobs are not dispatched by suite="{}"; write stage="{}", runner_config="{}")",
                  suite, splits ? suite.substr(0, joint) : "...",
                  splits ? suite.substr(joint + kJoint.size()) : "..."),
      suite));
}

void check_main_block(const PythonFile& file, Issues& issues) {
  const RegistryFacts& facts = file.facts->registry;
  const auto& registrations = facts.file.registrations;
  const auto enabled =
      std::ranges::find_if(registrations, [](const Registration& entry) { return !entry.disabled; });
  const auto report = [&](int line, std::string key, std::string message) {
    issues.push_back(
        make_issue("no-main", Severity::Error, {file.path, line}, std::move(message), std::move(key)));
  };
  if (enabled != registrations.end() && !facts.file.has_main) {
    report(enabled->line, "missing",
           "the file is run as a script and has no `if __name__ == \"__main__\":` that calls anything; end "
           "it with unittest.main() or sys.exit(pytest.main([__file__]))");
  } else if (!registrations.empty() && facts.unrun_test_case_line != 0) {
    report(
        facts.unrun_test_case_line, "unrun",
        "the main block never runs this TestCase, so the file passes without it; call unittest.main() there");
  }
  if (facts.lost_status_line != 0) {
    report(facts.lost_status_line, "status",
           "the result of main() is dropped, so the file passes when its tests fail; write "
           "sys.exit(pytest.main(...)), or unittest.main() without exit=False");
  }
}

void check_registered_file(const PythonFile& file, Issues& issues) {
  const python::RegisteredFile& read = file.facts->registry.file;
  for (const auto& [line, message] : read.errors) {
    issues.push_back(make_issue("bad-registration", Severity::Error, {file.path, line},
                                message + "; it stops every run of the registry until the call is plain "
                                          "literals, as in register_amd_ci(est_time=30, suite=\"...\")",
                                message));
  }
  for (const auto& [line, message] : read.misread) {
    issues.push_back(make_issue("bad-registration", Severity::Error, {file.path, line}, message, message));
  }
  if (read.registrations.empty() && read.errors.empty()) {
    issues.push_back(make_issue("bad-registration", Severity::Error, {file.path, 1},
                                "the file registers nothing, which stops every run of the registry; add a "
                                "register_<hw>_ci(...) call, or move it to test/manual/"));
  }
  for (const Registration& registration : read.registrations)
    check_cuda_suite(file.path, registration, issues);
  check_main_block(file, issues);
}

/// The folders between the registry's root and the file.
std::vector<std::string_view> taxonomy_folders(std::string_view path) {
  constexpr std::string_view kRoot = "registered/";
  const std::size_t root = path.find(kRoot);
  if (root == std::string_view::npos) return {};
  std::vector<std::string_view> folders = split(path.substr(root + kRoot.size()), '/');
  folders.pop_back();
  return folders;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

struct Violation {
  int line;
  std::string text;
};

void add_kind_first_violations(std::string_view kind, const std::vector<Registration>& registrations,
                               std::vector<Violation>& found) {
  constexpr double kLongestUnitTest = 60;
  const auto forbid = [&](auto is_wrong, std::string text) {
    const auto wrong = std::ranges::find_if(registrations, is_wrong);
    if (wrong != registrations.end()) found.push_back({wrong->line, std::move(text)});
  };
  if (kind == "unit") {
    forbid([](const Registration& r) { return r.backend != "cpu"; },
           "a unit test may be registered only for the CPU; move it to kernel/ or e2e/");
    forbid([](const Registration& r) { return r.est_time > kLongestUnitTest; },
           "a unit test may take at most 60 seconds; split it, or move it to e2e/");
  } else if (kind == "kernel") {
    forbid([](const Registration& r) { return !contains(r.suite, "-kernel-"); },
           "a kernel test needs a suite with -kernel- in its name; change the suite");
  } else if (kind == "accuracy" || kind == "perf") {
    forbid(
        [](const Registration& r) {
          return !r.suite.starts_with("nightly-") && !r.suite.starts_with("weekly-");
        },
        "accuracy and perf tests run nightly or weekly; use a nightly-* or weekly-* suite");
  } else if (kind == "stress") {
    forbid([](const Registration& r) { return r.suite != "stress" && !r.suite.starts_with("weekly-"); },
           "a stress test needs the suite stress or weekly-*; change the suite");
  }
}

std::vector<Violation> taxonomy_violations(const PythonFile& file, TaxonomyRules rules) {
  const RegistryFacts& facts = file.facts->registry;
  const std::vector<std::string_view> folders = taxonomy_folders(file.path);
  const std::string_view top = folders.empty() ? "" : folders.front();
  const int line = facts.file.registrations.front().line;
  std::vector<Violation> found;
  if (rules == TaxonomyRules::KindFirst) {
    if (folders.size() < 2 || !is_one_of(top, {"unit", "kernel", "e2e", "accuracy", "perf", "stress"})) {
      return {{line,
               "the path is not <kind>/<subsystem>/...; move the file under unit, kernel, e2e, accuracy, "
               "perf or stress"}};
    }
    add_kind_first_violations(top, facts.file.registrations, found);
  } else if (is_one_of(top, {"kernel", "kernels"}) &&
             (top == "kernel" || folders.size() < 3 || !is_one_of(folders[1], {"ops", "benchmark"}))) {
    found.push_back(
        {line,
         "this kernel test has no group; move it to kernels/ops/<group>/ or kernels/benchmark/<group>/"});
  }
  if (top == "unit" && facts.server_launch_line != 0)
    found.push_back(
        {facts.server_launch_line, "a unit test may not launch a server; move the file out of unit/"});
  return found;
}

}  // namespace

void check_registrations(const Snapshot& snapshot, const Config& config, Issues& issues) {
  const bool has_registry = std::ranges::any_of(snapshot.python, &PythonFile::is_registered);
  Patterns packages = config.source_roots;
  std::erase(packages, ".");
  for (const PythonFile& file : snapshot.python) {
    if (file.facts->syntax_error) continue;
    const auto& registrations = file.facts->registry.file.registrations;
    if (file.is_registered) {
      check_registered_file(file, issues);
    } else if (has_registry && !registrations.empty() && lies_in(packages, file.path)) {
      issues.push_back(make_issue("bad-registration", Severity::Error,
                                  {file.path, registrations.front().line},
                                  "the registry does not scan this folder, so the test never runs; move the "
                                  "file to test/registered/"));
    }
  }
}

void check_taxonomy(const Snapshot& snapshot, TaxonomyRules rules, Severity severity, Issues& issues) {
  if (rules == TaxonomyRules::None) return;
  for (const PythonFile& file : snapshot.python) {
    if (!file.is_registered || file.facts->registry.file.registrations.empty()) continue;
    for (const auto& [line, text] : taxonomy_violations(file, rules))
      issues.push_back(make_issue("taxonomy", severity, {file.path, line}, text, text));
  }
}

}  // namespace wavecheck::lint
