#include "registry/project/amd_code.hpp"

#include <algorithm>
#include <map>

#include "support/text.hpp"

namespace wavecheck::lint {
namespace {

bool is_pytest_file(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with("test_") || name.ends_with("_test.py");
}

bool runs_on_amd(const Entry& entry, const Config& config) {
  const auto is_cuda_only = [&](const std::string& name) {
    return !containing_package(config.cuda_only_packages, name).empty();
  };
  return (entry.backend == kAnyBackend || entry.backend == "amd") &&
         std::ranges::none_of(entry.requirements, is_cuda_only);
}

bool entry_includes(const Entry& entry, std::string_view path) {
  if (entry.kind == EntryKind::Command) return std::ranges::count(entry.command, path) > 0;
  return entry.kind == EntryKind::Pytest && std::ranges::any_of(entry.paths, [&](const std::string& glob) {
           return (glob.ends_with(".py") || is_pytest_file(path)) && entry_path_includes(glob, path);
         });
}

class RootFinder {
 public:
  RootFinder(const Snapshot& snapshot, const Config& config) : snapshot_(snapshot), config_(config) {
    // The entries that stand in for an SGLang checkout's wavecheck.yaml have no place in a file.
    const auto lists_python = [](const Entry& entry) {
      return entry.kind == EntryKind::Pytest && !entry.location.file.empty();
    };
    says_what_runs_ = !snapshot.workflows.runs.empty() || !snapshot.workflows.tests.empty() ||
                      !config.amd_tests.empty() || std::ranges::any_of(snapshot.entries, lists_python);
  }

  ArchSet test_archs(const PythonFile& file) const {
    const ArchSet registered = file.is_registered ? registered_archs(file, config_) : 0;
    if (registered != 0) return registered;
    if (is_named(file.path)) return config_.archs;
    if (says_what_runs_ || file.is_registered || !is_pytest_file(file.path) ||
        matches_path(config_.manual_tests, file.path))
      return 0;
    return file.facts->registry.file.registrations.empty() ? config_.archs : registered_archs(file, config_);
  }

  bool is_named(const std::string& path) const {
    return matches_path(config_.amd_tests, path) || snapshot_.workflows.runs_file(path) ||
           std::ranges::any_of(snapshot_.entries, [&](const Entry& entry) {
             return entry_includes(entry, path) && runs_on_amd(entry, config_);
           });
  }

 private:
  const Snapshot& snapshot_;
  const Config& config_;
  bool says_what_runs_ = false;
};

std::vector<bool> import_closure(const Snapshot& snapshot, const Modules& modules,
                                 const std::vector<AmdRoot>& roots) {
  std::vector<bool> seen(snapshot.python.size());
  std::vector<FileIndex> pending;
  const auto visit = [&](std::optional<FileIndex> file) {
    if (!file || seen[*file]) return;
    seen[*file] = true;
    pending.push_back(*file);
  };
  for (const AmdRoot& root : roots) visit(root.file);
  while (!pending.empty()) {
    const FileIndex file = pending.back();
    pending.pop_back();
    visit(modules.package_of(file));
    for (const Scope& scope : snapshot.python[file].facts->scopes) {
      for (const Import& import : scope.imports) {
        if (import.reach.on_amd != Certainty::Never) visit(modules.find(import, file));
      }
    }
  }
  return seen;
}

bool is_any_kind_of_test(const PythonFile& file) { return file.is_registered || is_pytest_file(file.path); }

}  // namespace

bool lies_in(const std::vector<std::string>& places, std::string_view path) {
  return std::ranges::any_of(places, [&](const std::string& place) {
    return place == "." || path == place || (path.starts_with(place) && path[place.size()] == '/');
  });
}

ArchSet registered_archs(const PythonFile& file, const Config& config) {
  ArchSet archs = 0;
  for (const python::Registration& registration : file.facts->registry.file.registrations) {
    if (registration.is_enabled_on_amd()) archs |= config.archs_of_suite(registration.suite);
  }
  return archs;
}

AmdCode find_amd_code(const Snapshot& snapshot, const Modules& modules, const Config& config,
                      const std::vector<std::string>& assumed) {
  const RootFinder finder(snapshot, config);
  const bool has_tests = std::ranges::any_of(snapshot.python, is_any_kind_of_test);
  const bool has_registry = std::ranges::any_of(snapshot.python, &PythonFile::is_registered);
  std::map<FileIndex, AmdRoot> roots;
  for (FileIndex index = 0; index < snapshot.python.size(); ++index) {
    const PythonFile& file = snapshot.python[index];
    if (const ArchSet archs = lies_in(assumed, file.path) ? config.archs : finder.test_archs(file);
        archs != 0) {
      const bool is_presumed =
          has_registry && !file.is_registered && !finder.is_named(file.path) && !lies_in(assumed, file.path);
      roots[index] = {index, is_presumed ? AmdRoot::Kind::PresumedTest : AmdRoot::Kind::Test, archs};
      // A registered file is run as a script, which loads no conftest.py unless it calls pytest.
      if (is_presumed || (file.is_registered && !file.facts->registry.calls_pytest)) continue;
      for (const FileIndex conftest : modules.conftests_of(index))
        roots.try_emplace(conftest, AmdRoot{conftest}).first->second.archs |= archs;
    } else if (matches_path(config.entry_points, file.path)) {
      roots.try_emplace(index, AmdRoot{index, AmdRoot::Kind::EntryPoint, config.archs});
    } else if (!has_tests || matches_path(config.plugins, file.path)) {
      roots.try_emplace(index, AmdRoot{index, AmdRoot::Kind::Optional, config.archs});
    }
  }
  AmdCode code;
  for (const auto& [index, root] : roots) code.roots.push_back(root);
  code.may_run = import_closure(snapshot, modules, code.roots);
  return code;
}

}  // namespace wavecheck::lint
