// A project's source files as lint and audit see them: in the work tree, or at a commit.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "registry/manifest.hpp"
#include "registry/project/facts_store.hpp"
#include "registry/project/workflows.hpp"

namespace wavecheck::lint {

struct PythonFile {
  std::string path;
  const FileFacts* facts = nullptr;
  bool is_registered = false;  // the registry scans it
};

struct Snapshot {
  std::optional<std::string> commit;  // unset for the work tree
  std::vector<git::File> files;       // Python, YAML and shell files, sorted by path
  std::vector<PythonFile> python;     // those that were asked for, sorted by path
  Workflows workflows;
  std::vector<Entry> entries;  // of its own wavecheck.yaml
  fs::path skiplists;          // likewise
  /// The work tree's settings, but for those by which this snapshot's own say what runs on AMD.
  Config config;

  /// Whether a Python file is a test or a test's helper, by its path.
  bool is_test_code(std::string_view path) const;
  const git::File* find_file(std::string_view path) const;
  const PythonFile* find_python(std::string_view path) const;
};

/// Which Python files a snapshot needs the facts of.
enum class Extent { Registry, Tests, Everything };

class Project {
 public:
  /// The project around `folder`: that of the nearest wavecheck.yaml or SGLang checkout, else the git work
  /// tree, else the folder itself.
  explicit Project(const fs::path& folder);
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;
  ~Project();

  const Manifest& manifest() const { return manifest_; }
  const fs::path& root() const { return manifest_.root; }
  const Config& config() const { return config_; }
  const std::optional<git::Repository>& repository() const { return repository_; }

  /// `also` names files to take even if git ignores them.
  Snapshot work_tree(Extent extent, const std::vector<std::string>& also = {});
  /// The commit where HEAD's history left `revision`, read from git's objects.
  Snapshot base(const std::string& revision, Extent extent);

  std::string read(const Snapshot& snapshot, const git::File& file) const;
  /// For each file of `now` that was renamed since `before`, its old path.
  std::map<std::string, std::string> renames(const Snapshot& before, const Snapshot& now) const;

 private:
  bool is_wanted(std::string_view path) const;
  std::vector<git::File> walk_folder() const;
  void read_old_manifest(Snapshot& snapshot) const;
  void complete(Snapshot& snapshot, Extent extent);
  void add_workflows(Snapshot& snapshot);

  Manifest manifest_;
  Config config_;
  std::optional<git::Repository> repository_;
  mutable std::mutex repository_mutex_;
  FactsStore store_;
  std::map<std::pair<std::string, git::BlobId>, Workflows> workflows_;
};

/// Whether a `tests:` entry's path, a glob that may name a folder, takes in this file.
bool entry_path_includes(std::string_view glob, std::string_view file);

}  // namespace wavecheck::lint
