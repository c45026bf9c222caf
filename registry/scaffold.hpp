// What `wavecheck init` finds and writes.
#pragma once

#include <string>
#include <vector>

#include "model/arch.hpp"
#include "registry/manifest.hpp"

namespace wavecheck {

/// Entries for the tests below `root`. Nothing is run or imported.
std::vector<Entry> find_entries(const fs::path& root);

/// The per-commit AMD suite with the most registered files; empty if there is none. A registry's suites need
/// different machines, so one workflow cannot run them all.
std::string largest_registered_suite(const fs::path& root, const std::vector<Entry>& entries);

struct StarterFile {
  fs::path path;  // relative to the root
  std::string contents;
};

/// A wavecheck.yaml with these entries, a skiplist with no rules yet, and a GitHub Actions workflow, which
/// runs just `suite` if that is not empty.
std::vector<StarterFile> starter_files(const std::vector<Entry>& entries, const Arch& arch,
                                       const std::string& suite);

}  // namespace wavecheck
