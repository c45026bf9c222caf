// The rules. Each is a function from a snapshot of the project to issues.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "registry/lint/issue.hpp"
#include "registry/project/amd_code.hpp"
#include "registry/project/code_graph.hpp"

namespace wavecheck::lint {

using Issues = std::vector<Issue>;

/// A snapshot with every Python file, and how its code hangs together.
struct Program {
  Program(const Snapshot& files, const Config& settings, const std::vector<std::string>& assumed_on_amd)
      : snapshot(files),
        config(settings),
        modules(files, settings),
        amd(find_amd_code(files, modules, settings, assumed_on_amd)),
        graph(files, modules, settings) {}

  const Snapshot& snapshot;
  const Config& config;
  Modules modules;
  AmdCode amd;
  CodeGraph graph;
};

/// Throws if a path by which wavecheck.yaml names Python tests, or code that runs on AMD, matches nothing.
void require_written_paths(const Project& project, const Snapshot& snapshot);

void check_sources(const Snapshot& snapshot, Issues& issues);

void check_cuda_only_imports(Program& program, Issues& issues);
void check_device_queries(Program& program, Issues& issues);
void check_fixtures(Program& program, Issues& issues);
void check_smells(const Program& program, Issues& issues);
void check_private_imports(const Program& program, Issues& issues);
/// `tree` is a checkout or an installation of the package. Throws if nothing imports the package.
void check_imports_against(const Program& program, const std::string& package, const fs::path& tree,
                           Issues& issues);

/// The modules that AMD code may import on demand. Most that fail on ROCm are CUDA back ends which it never
/// chooses, so a failure is news only if the module could be imported before.
struct OnDemandModules {
  std::set<std::string_view> importable;
  Issues unimportable;
};
OnDemandModules try_importing_modules(Program& program);

void check_registrations(const Snapshot& snapshot, const Config& config, Issues& issues);
void check_taxonomy(const Snapshot& snapshot, TaxonomyRules rules, Severity severity, Issues& issues);
void check_dispatch(const Snapshot& snapshot, Issues& issues);
/// `renames` maps new paths to old ones.
void check_lost_coverage(const Snapshot& before, const Snapshot& now,
                         const std::map<std::string, std::string>& renames, const Config& config,
                         Issues& issues);

/// Whether a workflow runs an AMD registration's suite. True too if no workflow runs the registry at all.
bool is_dispatched(const python::Registration& registration, const Snapshot& snapshot);

/// The CUDA-only module that importing each of these files is certain to reach on ROCm, by file.
std::map<FileIndex, std::string> cuda_only_needs(Program& program, const std::vector<FileIndex>& files);

}  // namespace wavecheck::lint
