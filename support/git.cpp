#include "support/git.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/git_handle.hpp"

namespace wavecheck::git {
namespace {

void list_tree(git_repository* repository, const git_tree* tree, const std::string& folder,
               const std::function<void(const std::string&, const git_oid&)>& visit) {
  for (std::size_t index = 0; index < git_tree_entrycount(tree); ++index) {
    const git_tree_entry* entry = git_tree_entry_byindex(tree, index);
    const std::string path = folder + git_tree_entry_name(entry);
    if (git_tree_entry_type(entry) == GIT_OBJECT_TREE) {
      const TreeHandle inner =
          acquire<git_tree_free>("read a tree", git_tree_lookup, repository, git_tree_entry_id(entry));
      list_tree(repository, inner.get(), path + "/", visit);
    } else if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB &&
               git_tree_entry_filemode(entry) != GIT_FILEMODE_LINK) {
      visit(path, *git_tree_entry_id(entry));
    }
  }
}

/// Lists the files on disk, trusting the index for those whose stat data it still describes.
class WorkTreeWalk {
 public:
  WorkTreeWalk(const Repository& repository, const PathFilter& wanted)
      : repository_(repository),
        wanted_(wanted),
        index_(acquire<git_index_free>("read the index", git_repository_index, repository.handle())) {
    struct stat status{};
    if (stat(git_index_path(index_.get()), &status) == 0) index_written_ = status.st_mtim;
  }

  std::vector<File> run() {
    walk(repository_.prefix());
    std::ranges::sort(files_, {}, &File::path);
    return std::move(files_);
  }

 private:
  void walk(const std::string& folder) {
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(repository_.work_tree() / folder, error)) {
      const std::string path = folder + entry.path().filename().string();
      if (entry.is_symlink() || entry.path().filename() == ".git") continue;
      if (entry.is_directory()) {
        if (is_ours(path + "/")) walk(path + "/");
      } else if (entry.is_regular_file() &&
                 wanted_(std::string_view(path).substr(repository_.prefix().size()))) {
        add(path, entry.path());
      }
    }
    if (error)
      throw InputError(
          fmt::format("cannot list {}: {}", (repository_.work_tree() / folder).string(), error.message()));
  }

  bool is_ignored(const std::string& path) const {
    int ignored = 0;
    return git_ignore_path_is_ignored(&ignored, repository_.handle(), path.c_str()) == 0 && ignored != 0;
  }

  /// Leaves out ignored folders, submodules and other nested repositories.
  bool is_ours(const std::string& folder) const {
    std::size_t position = 0;
    if (git_index_find_prefix(&position, index_.get(), folder.c_str()) == 0) return true;
    return !is_ignored(folder) && !fs::exists(repository_.work_tree() / folder / ".git");
  }

  bool is_current(const git_index_entry& entry, const fs::path& file) const {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) return false;
    const auto same = [](const git_index_time& recorded, const timespec& actual) {
      return recorded.seconds == actual.tv_sec && recorded.nanoseconds == actual.tv_nsec;
    };
    // A file written in the same tick as the index may have changed again unnoticed.
    const bool racy = std::tie(status.st_mtim.tv_sec, status.st_mtim.tv_nsec) >=
                      std::tie(index_written_.tv_sec, index_written_.tv_nsec);
    return !racy && entry.file_size == status.st_size && same(entry.mtime, status.st_mtim) &&
           same(entry.ctime, status.st_ctim);
  }

  void add(const std::string& path, const fs::path& file) {
    const git_index_entry* entry = git_index_get_bypath(index_.get(), path.c_str(), 0);
    if (entry == nullptr && is_ignored(path)) return;
    const bool current = entry != nullptr && is_current(*entry, file);
    files_.push_back({path.substr(repository_.prefix().size()),
                      current ? to_blob_id(entry->id) : hash_blob(read_file(file))});
  }

  const Repository& repository_;
  const PathFilter& wanted_;
  std::unique_ptr<git_index, Deleter<git_index_free>> index_;
  timespec index_written_{};
  std::vector<File> files_;
};

}  // namespace

void start_libgit2() {
  static const bool started = [] {
    git_libgit2_init();
    // A walk of the history touches each tree once or twice, so a large cache only costs memory.
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, static_cast<ssize_t>(32) << 20U);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    return true;
  }();
  static_cast<void>(started);
}

void check(int status, std::string_view doing) {
  if (status >= 0) return;
  const git_error* error = git_error_last();
  throw InputError(
      fmt::format("git: cannot {}: {}", doing, error != nullptr ? error->message : "no reason given"));
}

std::string to_hex(const git_oid& id) { return git_oid_tostr_s(&id); }

git_oid from_hex(const std::string& hex) {
  git_oid id{};
  check(git_oid_fromstr(&id, hex.c_str()), "read an object id");
  return id;
}

BlobId to_blob_id(const git_oid& id) {
  BlobId blob{};
  std::memcpy(blob.data(), &id.id[0], blob.size());
  return blob;
}

CommitHandle find_commit(git_repository* repository, const git_oid& id) {
  git_commit* commit = nullptr;
  const int status = git_commit_lookup(&commit, repository, &id);
  if (status != GIT_ENOTFOUND) check(status, "read a commit");
  return CommitHandle(commit);
}

TreeHandle tree_of(const git_commit* commit) {
  return acquire<git_tree_free>("read a tree", git_commit_tree, commit);
}

std::optional<BlobId> blob_at(const git_tree* tree, const std::string& path) {
  git_tree_entry* found = nullptr;
  if (git_tree_entry_bypath(&found, tree, path.c_str()) != 0) return std::nullopt;
  const std::unique_ptr<git_tree_entry, Deleter<git_tree_entry_free>> entry(found);
  if (git_tree_entry_type(found) != GIT_OBJECT_BLOB) return std::nullopt;
  return to_blob_id(*git_tree_entry_id(found));
}

BlobId hash_blob(std::string_view content) {
  start_libgit2();
  git_oid id{};
  check(git_odb_hash(&id, content.data(), content.size(), GIT_OBJECT_BLOB), "hash a file");
  return to_blob_id(id);
}

std::optional<Repository> Repository::open(const fs::path& folder) {
  start_libgit2();
  git_repository* opened = nullptr;
  const int status = git_repository_open_ext(&opened, folder.c_str(), 0, nullptr);
  if (status == GIT_ENOTFOUND) return std::nullopt;
  check(status, fmt::format("open the repository at {}", folder.string()));
  Repository repository;
  repository.handle_.reset(opened, &git_repository_free);
  if (git_repository_workdir(opened) == nullptr) return std::nullopt;
  repository.work_tree_ = fs::canonical(git_repository_workdir(opened));
  const fs::path inside = fs::canonical(folder).lexically_relative(repository.work_tree_);
  if (inside != ".") repository.prefix_ = inside.generic_string() + "/";
  return repository;
}

std::optional<std::string> Repository::head() const {
  git_oid id{};
  if (git_reference_name_to_id(&id, handle(), "HEAD") != 0) return std::nullopt;
  return to_hex(id);
}

std::string Repository::resolve(const std::string& revision) const {
  const std::string doing =
      fmt::format("find the commit '{}'{}", revision,
                  git_repository_is_shallow(handle()) == 1 ? " in this shallow clone (fetch it first)" : "");
  const auto named = acquire<git_object_free>(doing, git_revparse_single, handle(), revision.c_str());
  const auto commit = acquire<git_object_free>(doing, git_object_peel, named.get(), GIT_OBJECT_COMMIT);
  return to_hex(*git_object_id(commit.get()));
}

std::string Repository::fork_point(const std::string& revision) const {
  const std::string commit = resolve(revision);
  const git_oid other = from_hex(commit);
  const git_oid tip = from_hex(head().value_or(commit));
  git_oid base{};
  return to_hex(git_merge_base(&base, handle(), &tip, &other) == 0 ? base : other);
}

std::optional<std::string> Repository::read(const std::string& revision, const std::string& path) const {
  const CommitHandle commit = find_commit(handle(), from_hex(resolve(revision)));
  const std::optional<BlobId> blob = blob_at(tree_of(commit.get()).get(), prefix_ + path);
  return blob ? std::optional(read_blob(*blob)) : std::nullopt;
}

std::vector<File> Repository::files(const std::string& commit, const PathFilter& wanted) const {
  const git_oid id = from_hex(commit);
  const CommitHandle found = acquire<git_commit_free>("read a commit", git_commit_lookup, handle(), &id);
  std::vector<File> listed;
  list_tree(handle(), tree_of(found.get()).get(), "", [&](const std::string& path, const git_oid& blob) {
    if (path.starts_with(prefix_) && wanted(std::string_view(path).substr(prefix_.size()))) {
      listed.push_back({path.substr(prefix_.size()), to_blob_id(blob)});
    }
  });
  std::ranges::sort(listed, {}, &File::path);
  return listed;
}

std::vector<File> Repository::work_tree_files(const PathFilter& wanted) const {
  return WorkTreeWalk(*this, wanted).run();
}

std::string Repository::read_blob(const BlobId& blob) const {
  git_oid id{};
  git_oid_fromraw(&id, blob.data());
  const auto found =
      acquire<git_blob_free>("read a file (is this a partial clone?)", git_blob_lookup, handle(), &id);
  return {static_cast<const char*>(git_blob_rawcontent(found.get())),
          static_cast<std::size_t>(git_blob_rawsize(found.get()))};
}

std::optional<std::string> head_commit(const fs::path& folder) {
  try {
    const std::optional<Repository> repository = Repository::open(folder);
    return repository ? repository->head() : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace wavecheck::git
