#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "registry/manifest.hpp"

namespace wavecheck {

/// What a plan deals out: a GoogleTest case, a launch file, a Python file or a command. A file that is
/// registered several times is as many tests with one id.
struct Test {
  std::string id;
  const Entry* entry = nullptr;  // in the manifest, which must outlive it
  std::string path;              // relative to the root; a command's name
  std::string backend;
  std::string suite;
  double est_time = 0;
  bool nightly = false;
  std::optional<std::string> disabled;  // the reason
  int line = 0;                         // of the registration

  /// What follows "path::" in the id, if anything.
  std::string_view case_name() const {
    return std::string_view(id).substr(std::min(id.size(), path.size() + 2));
  }
  /// Whether it has cases that only running it reveals.
  bool is_python() const { return entry->kind == EntryKind::Pytest || entry->kind == EntryKind::Registered; }
};

/// One entry's tests, in a fixed order. GoogleTest programs are run to list their cases; Python is only
/// parsed. A path that matches nothing, a program that cannot list and a malformed registration are
/// InputErrors.
std::vector<Test> discover(const fs::path& root, const Entry& entry);

}  // namespace wavecheck
