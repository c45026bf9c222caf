// Ownership of libgit2's objects, for the sources behind the git*.hpp headers.
#pragma once

#include <git2.h>

#include <memory>
#include <string>
#include <string_view>

#include "support/git.hpp"

namespace wavecheck::git {

template <auto Free>
struct Deleter {
  void operator()(auto* object) const { Free(object); }
};

using CommitHandle = std::unique_ptr<git_commit, Deleter<git_commit_free>>;
using TreeHandle = std::unique_ptr<git_tree, Deleter<git_tree_free>>;

/// Comes before any other use of libgit2; only the first call does anything.
void start_libgit2();

/// Throws an InputError with libgit2's own explanation if `status` is a failure.
void check(int status, std::string_view doing);

/// Calls a libgit2 function that returns an object through its first parameter, and owns it.
template <auto Free, typename Object, typename... Parameters, typename... Arguments>
std::unique_ptr<Object, Deleter<Free>> acquire(std::string_view doing,
                                               int (*function)(Object**, Parameters...),
                                               Arguments... arguments) {
  Object* object = nullptr;
  check(function(&object, arguments...), doing);
  return std::unique_ptr<Object, Deleter<Free>>(object);
}

std::string to_hex(const git_oid& id);
git_oid from_hex(const std::string& hex);
BlobId to_blob_id(const git_oid& id);

/// Null if the commit is not in this clone, as the parents of a shallow one's oldest are not.
CommitHandle find_commit(git_repository* repository, const git_oid& id);
TreeHandle tree_of(const git_commit* commit);
std::optional<BlobId> blob_at(const git_tree* tree, const std::string& path);

}  // namespace wavecheck::git
