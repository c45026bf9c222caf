#include "support/git_blame.hpp"

#include <algorithm>
#include <iomanip>
#include <map>
#include <sstream>
#include <utility>

#include "support/cache_file.hpp"
#include "support/files.hpp"
#include "support/git_handle.hpp"
#include "support/git_renames.hpp"

namespace wavecheck::git {
namespace {

/// Line numbers in an older version of a text, for lines that are unchanged but for white space.
class LineMap {
 public:
  LineMap(const std::string& older, const std::string& newer) {
    git_diff_options options;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.context_lines = 0;
    options.flags = GIT_DIFF_IGNORE_WHITESPACE | GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
    const auto collect = [](const git_diff_delta* /*delta*/, const git_diff_hunk* hunk, void* hunks) {
      // A hunk that only deletes is numbered by the line before it.
      const int first = hunk->new_start + (hunk->new_lines == 0 ? 1 : 0);
      static_cast<std::vector<Hunk>*>(hunks)->push_back({first, hunk->new_lines, hunk->old_lines});
      return 0;
    };
    check(git_diff_buffers(older.data(), older.size(), nullptr, newer.data(), newer.size(), nullptr, &options,
                           nullptr, nullptr, collect, nullptr, &hunks_),
          "compare two versions of a file");
  }

  std::optional<int> older_line(int line) const {
    int shift = 0;
    for (const Hunk& hunk : hunks_) {
      if (line < hunk.first) break;
      if (line < hunk.first + hunk.added) return std::nullopt;
      shift += hunk.removed - hunk.added;
    }
    return line + shift;
  }

 private:
  struct Hunk {
    int first;
    int added;
    int removed;
  };
  std::vector<Hunk> hunks_;
};

struct OpenLine {
  int line = 0;           // In the commit being looked at.
  std::size_t query = 0;  // Which of the caller's lines it is.
};

struct OpenFile {
  BlobId blob{};
  std::vector<OpenLine> lines;
};

/// Lines whose origin is still to be found, by their path from the top of the repository.
using OpenFiles = std::map<std::string, OpenFile>;

void merge_open_files(OpenFiles& target, OpenFiles source) {
  if (target.size() < source.size()) target.swap(source);
  target.merge(source);
  for (const auto& [path, file] : source) {
    std::vector<OpenLine>& lines = target[path].lines;
    lines.insert(lines.end(), file.lines.begin(), file.lines.end());
  }
}

/// Moves to `older` those lines of `newer` that `map` finds in it.
void pass_lines(const LineMap& map, std::vector<OpenLine>& newer, std::vector<OpenLine>& older) {
  std::erase_if(newer, [&](const OpenLine& open) {
    const std::optional<int> line = map.older_line(open.line);
    if (line) older.push_back({*line, open.query});
    return line.has_value();
  });
}

/// The origins that an earlier call found, for lines as they were at its HEAD.
struct KnownOrigins {
  static constexpr std::string_view kFormat = "1";

  std::string head;
  std::map<std::pair<std::string, int>, std::string> commits;

  static KnownOrigins read(const std::filesystem::path& file) {
    KnownOrigins known;
    std::istringstream stream(read_cache_file(file, kFormat));
    stream >> known.head;
    std::pair<std::string, int> place;
    for (std::string commit; stream >> std::quoted(place.first) >> place.second >> commit;) {
      known.commits.emplace(place, commit);
    }
    return known;
  }

  void write(const std::filesystem::path& file) const {
    std::ostringstream stream;
    stream << head << '\n';
    for (const auto& [place, commit] : commits)
      stream << std::quoted(place.first) << ' ' << place.second << ' ' << commit << '\n';
    write_cache_file(file, kFormat, stream.str());
  }
};

class HistoryWalk {
 public:
  HistoryWalk(const Repository& repository, KnownOrigins known, std::vector<LineOrigin>& origins)
      : repository_(repository), known_(std::move(known)), origins_(origins) {}

  void run(CommitHandle head, OpenFiles files) {
    enqueue(std::move(head), std::move(files));
    while (!queue_.empty()) {
      // Newest first, so that lines which took different sides of a merge meet again.
      Stop stop = std::move(queue_.extract(std::prev(queue_.end())).mapped());
      visit(stop.commit.get(), stop.files);
    }
  }

 private:
  struct Stop {
    CommitHandle commit;
    OpenFiles files;
  };

  void enqueue(CommitHandle commit, OpenFiles files) {
    if (files.empty()) return;
    Stop& stop = queue_[{git_commit_time(commit.get()), to_hex(*git_commit_id(commit.get()))}];
    stop.commit = std::move(commit);
    merge_open_files(stop.files, std::move(files));
  }

  void settle(std::size_t query, const git_commit* commit, LineOrigin::State state) {
    const git_signature* author = git_commit_author(commit);
    origins_[query] = {state, to_hex(*git_commit_id(commit)), author->name, author->when.time};
  }

  void settle_known(OpenFiles& files) {
    for (auto& [path, file] : files) {
      std::erase_if(file.lines, [&, &path = path](const OpenLine& open) {
        const auto known = known_.commits.find({path, open.line});
        if (known == known_.commits.end()) return false;
        const CommitHandle commit = find_commit(repository_.handle(), from_hex(known->second));
        if (commit) settle(open.query, commit.get(), LineOrigin::State::Committed);
        return commit != nullptr;
      });
    }
    std::erase_if(files, [](const auto& entry) { return entry.second.lines.empty(); });
  }

  void visit(const git_commit* commit, OpenFiles& files) {
    if (to_hex(*git_commit_id(commit)) == known_.head) settle_known(files);
    const TreeHandle tree = tree_of(commit);
    LineOrigin::State state = LineOrigin::State::Committed;
    for (unsigned index = 0; index < git_commit_parentcount(commit) && !files.empty(); ++index) {
      CommitHandle parent = find_commit(repository_.handle(), *git_commit_parent_id(commit, index));
      if (!parent) {
        state = LineOrigin::State::BeyondHistory;
        continue;
      }
      OpenFiles inherited = take_inherited(files, tree.get(), tree_of(parent.get()).get());
      enqueue(std::move(parent), std::move(inherited));
    }
    for (const auto& [path, file] : files) {
      for (const OpenLine& open : file.lines) settle(open.query, commit, state);
    }
  }

  /// Takes out of `files` the lines that the parent already had, renumbered for it.
  OpenFiles take_inherited(OpenFiles& files, git_tree* tree, git_tree* parent) {
    std::vector<std::string> changed;
    find_changed(files, "", tree, parent, changed);
    OpenFiles inherited = std::exchange(files, {});
    std::vector<File> added;
    for (const std::string& path : changed) {
      const OpenFile& file = files.insert(inherited.extract(path)).position->second;
      if (!blob_at(parent, path)) added.push_back({path, file.blob});
    }
    const std::map<std::string, std::string> renames = find_sources(added, tree, parent);
    for (auto& [path, file] : files) {
      const std::string& older_path = renames.contains(path) ? renames.at(path) : path;
      const std::optional<BlobId> older_blob = blob_at(parent, older_path);
      if (!older_blob) continue;
      OpenFile older{*older_blob, {}};
      pass_lines(LineMap(repository_.read_blob(older.blob), repository_.read_blob(file.blob)), file.lines,
                 older.lines);
      if (!older.lines.empty()) merge_open_files(inherited, {{older_path, std::move(older)}});
    }
    std::erase_if(files, [](const auto& entry) { return entry.second.lines.empty(); });
    return inherited;
  }

  TreeHandle subtree(const git_tree_entry* entry) const {
    if (entry == nullptr || git_tree_entry_type(entry) != GIT_OBJECT_TREE) return nullptr;
    return acquire<git_tree_free>("read a tree", git_tree_lookup, repository_.handle(),
                                  git_tree_entry_id(entry));
  }

  /// Compares one folder of two trees, only where it holds open files. `parent` may be null.
  void find_changed(const OpenFiles& files, const std::string& folder, const git_tree* tree,
                    const git_tree* parent, std::vector<std::string>& changed) const {
    for (auto at = files.lower_bound(folder); at != files.end() && at->first.starts_with(folder);) {
      const std::size_t slash = at->first.find('/', folder.size());
      const std::string name = at->first.substr(folder.size(), slash - folder.size());
      const git_tree_entry* ours = git_tree_entry_byname(tree, name.c_str());
      const git_tree_entry* theirs =
          parent != nullptr ? git_tree_entry_byname(parent, name.c_str()) : nullptr;
      const bool same =
          theirs != nullptr && git_oid_equal(git_tree_entry_id(ours), git_tree_entry_id(theirs)) != 0;
      if (slash == std::string::npos) {
        if (!same) changed.push_back(at->first);
        ++at;
      } else {
        if (!same)
          find_changed(files, folder + name + "/", subtree(ours).get(), subtree(theirs).get(), changed);
        at = files.lower_bound(folder + name + static_cast<char>('/' + 1));
      }
    }
  }

  std::map<std::string, std::string> find_sources(const std::vector<File>& added, git_tree* tree,
                                                  git_tree* parent) const {
    if (added.empty()) return {};
    const auto diff = acquire<git_diff_free>("compare two commits", git_diff_tree_to_tree,
                                             repository_.handle(), parent, tree, nullptr);
    std::vector<File> removed;
    for (std::size_t index = 0; index < git_diff_num_deltas(diff.get()); ++index) {
      const git_diff_delta* delta = git_diff_get_delta(diff.get(), index);
      const std::filesystem::path extension = std::filesystem::path(delta->old_file.path).extension();
      const bool alike = std::ranges::any_of(
          added, [&](const File& file) { return file.path.ends_with(extension.string()); });
      if (delta->status == GIT_DELTA_DELETED && delta->old_file.mode != GIT_FILEMODE_COMMIT && alike) {
        removed.push_back({delta->old_file.path, to_blob_id(delta->old_file.id)});
      }
    }
    const ContentReader read = [&](const File& file) { return repository_.read_blob(file.blob); };
    return find_renames(removed, read, added, read);
  }

  const Repository& repository_;
  KnownOrigins known_;
  std::vector<LineOrigin>& origins_;
  std::map<std::pair<git_time_t, std::string>, Stop> queue_;
};

/// The caller's lines as they are numbered at HEAD, without those that are not committed.
OpenFiles lines_at_head(const Repository& repository, const git_commit* head,
                        const std::vector<SourceLine>& lines) {
  std::map<std::string, std::vector<OpenLine>> on_disk;
  for (std::size_t query = 0; query < lines.size(); ++query) {
    on_disk[repository.prefix() + lines[query].path].push_back({lines[query].line, query});
  }
  const TreeHandle tree = tree_of(head);
  OpenFiles files;
  for (auto& [path, open] : on_disk) {
    const std::optional<BlobId> blob = blob_at(tree.get(), path);
    if (!blob) continue;
    OpenFile file{*blob, {}};
    pass_lines(LineMap(repository.read_blob(*blob), read_file(repository.work_tree() / path)), open,
               file.lines);
    if (!file.lines.empty()) files.emplace(path, std::move(file));
  }
  return files;
}

}  // namespace

std::vector<LineOrigin> trace_lines(const Repository& repository, const std::vector<SourceLine>& lines,
                                    const std::filesystem::path& cache_file) {
  std::vector<LineOrigin> origins(lines.size());
  const std::optional<std::string> head = repository.head();
  CommitHandle commit = head ? find_commit(repository.handle(), from_hex(*head)) : nullptr;
  if (!head || !commit || lines.empty()) return origins;
  const OpenFiles files = lines_at_head(repository, commit.get(), lines);
  HistoryWalk(repository, KnownOrigins::read(cache_file), origins).run(std::move(commit), files);

  // An answer cut short by a shallow clone is not kept: the clone may be deepened.
  KnownOrigins found{*head, {}};
  for (const auto& [path, file] : files) {
    for (const OpenLine& open : file.lines) {
      const LineOrigin& origin = origins[open.query];
      if (origin.state == LineOrigin::State::Committed) found.commits[{path, open.line}] = origin.commit;
    }
  }
  found.write(cache_file);
  return origins;
}

}  // namespace wavecheck::git
