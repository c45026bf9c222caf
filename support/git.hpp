// Read-only access to a git repository, through libgit2.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct git_repository;

namespace wavecheck::git {

using BlobId = std::array<unsigned char, 20>;

/// The id that git gives a file with this content.
BlobId hash_blob(std::string_view content);

struct File {
  std::string path;
  BlobId blob{};
};

using ContentReader = std::function<std::string(const File&)>;

/// Chooses files by path.
using PathFilter = std::function<bool(std::string_view)>;

/// A repository as seen from one folder of its work tree: paths are relative to that folder, and
/// files outside it are not listed. Failures are InputErrors. Use it from one thread at a time.
class Repository {
 public:
  /// The repository that holds `folder`, if any. Throws if there is one that cannot be read.
  static std::optional<Repository> open(const std::filesystem::path& folder);

  const std::filesystem::path& work_tree() const { return work_tree_; }
  /// The folder's path within the work tree: empty, or ending in a slash.
  const std::string& prefix() const { return prefix_; }

  /// The commit checked out; none before the first commit.
  std::optional<std::string> head() const;
  /// The id of the commit that a branch, tag or other revision names.
  std::string resolve(const std::string& revision) const;
  /// The commit from which HEAD's history left `revision`'s, which is what a pull request is
  /// compared with. `revision` itself if a shallow clone does not reach back to it.
  std::string fork_point(const std::string& revision) const;

  std::vector<File> files(const std::string& commit, const PathFilter& wanted) const;
  /// Tracked and untracked files, without ignored ones, as they are on disk now. Only those that
  /// differ from the index are read.
  std::vector<File> work_tree_files(const PathFilter& wanted) const;
  std::string read_blob(const BlobId& blob) const;
  /// A file as it was at a revision, if it was there.
  std::optional<std::string> read(const std::string& revision, const std::string& path) const;

  git_repository* handle() const { return handle_.get(); }

 private:
  std::shared_ptr<git_repository> handle_;
  std::filesystem::path work_tree_;
  std::string prefix_;
};

/// The commit checked out at `folder`, if it is in a readable repository.
std::optional<std::string> head_commit(const std::filesystem::path& folder);

}  // namespace wavecheck::git
