#include "support/git_renames.hpp"

#include <git2/sys/hashsig.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "support/files.hpp"
#include "support/git_handle.hpp"

namespace wavecheck::git {
namespace {

using Signature = std::unique_ptr<git_hashsig, Deleter<git_hashsig_free>>;

Signature signature_of(const std::string& content) {
  const auto options =
      static_cast<git_hashsig_option_t>(GIT_HASHSIG_SMART_WHITESPACE | GIT_HASHSIG_ALLOW_SMALL_FILES);
  return acquire<git_hashsig_free>("compare files", git_hashsig_create, content.data(), content.size(),
                                   options);
}

struct RenameCandidate {
  int score = 0;
  const File* from = nullptr;
  const File* to = nullptr;
};

/// Percent similarity, doubled, so that an unchanged base name can break ties.
int rename_score(const File& from, const File& to, int similarity) {
  return 2 * similarity + (fs::path(from.path).filename() == fs::path(to.path).filename() ? 1 : 0);
}

}  // namespace

std::map<std::string, std::string> find_renames(const std::vector<File>& removed,
                                                const ContentReader& read_removed,
                                                const std::vector<File>& added,
                                                const ContentReader& read_added) {
  constexpr int kLeastSimilarity = 50;
  constexpr int kIdentical = 101;
  if (removed.empty()) return {};
  start_libgit2();
  std::vector<RenameCandidate> candidates;
  std::vector<Signature> signatures;
  for (const File& to : added) {
    const std::size_t before = candidates.size();
    for (const File& from : removed) {
      if (from.blob == to.blob) candidates.push_back({rename_score(from, to, kIdentical), &from, &to});
    }
    if (candidates.size() > before) continue;
    const Signature signature = signature_of(read_added(to));
    for (std::size_t index = 0; index < removed.size(); ++index) {
      if (index == signatures.size()) signatures.push_back(signature_of(read_removed(removed[index])));
      const int similarity = git_hashsig_compare(signatures[index].get(), signature.get());
      if (similarity >= kLeastSimilarity)
        candidates.push_back({rename_score(removed[index], to, similarity), &removed[index], &to});
    }
  }
  std::ranges::sort(candidates, {},
                    [](const RenameCandidate& pair) { return std::tuple(-pair.score, pair.to, pair.from); });
  std::map<std::string, std::string> renames;
  std::set<const File*> taken;
  for (const RenameCandidate& candidate : candidates) {
    if (!renames.contains(candidate.to->path) && taken.insert(candidate.from).second) {
      renames.emplace(candidate.to->path, candidate.from->path);
    }
  }
  return renames;
}

}  // namespace wavecheck::git
