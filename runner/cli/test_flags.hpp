// The flags that list, plan, run and order share.
#pragma once

#include <string>
#include <vector>

#include "runner/cli/command.hpp"
#include "runner/execute/settings.hpp"

namespace wavecheck {

struct ProjectFlags {
  /// --suite, --hw, --arch, --device and --skiplists.
  void declare(Flags& flags);

  Project open() const { return Project::open(arch, device, skiplists); }
  Selection selection(const Project& project) const;
  /// `wavecheck run` with the flags that put a test where it was.
  std::vector<std::string> run_command(const Project& project) const;

  std::vector<std::string> suites;
  std::string backend;
  const Arch* arch = nullptr;
  std::string device;
  std::string skiplists;
};

struct FilterFlags {
  /// TEST..., --exclude, --nightly and -k.
  void declare(Flags& flags);
  Selection applied_to(Selection selection, const Project& project) const;

  std::vector<std::string> tests;
  std::vector<std::string> excluded;
  bool nightly = false;
  std::string keyword;
};

/// A test may be typed as the shell completes it: by an absolute path, or one from the working directory.
std::string as_test_id(const std::string& typed, const fs::path& root);

}  // namespace wavecheck
