#include "registry/project/project.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "registry/sglang_tree.hpp"
#include "support/cache_file.hpp"
#include "support/git_renames.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace wavecheck::lint {
namespace {

constexpr std::string_view kUsualSkiplists = "skiplists";

Manifest manifest_around(const fs::path& folder) {
  if (std::optional<Manifest> manifest = find_manifest(folder)) return std::move(*manifest);
  const auto repository = git::Repository::open(folder);
  Manifest manifest{fs::canonical(repository ? repository->work_tree() : folder)};
  if (fs::is_directory(manifest.root / kUsualSkiplists)) manifest.skiplists = kUsualSkiplists;
  return manifest;
}

bool components_match(std::span<const std::string_view> glob, std::span<const std::string_view> file) {
  // What follows a `**` may as well match at its first chance, so only the latest one ever takes more.
  std::size_t after_stars = 0;
  std::size_t stars_end = 0;
  for (std::size_t g = 0, f = 0; g < glob.size();) {
    if (f == file.size()) return false;
    if (glob[g] == "**") {
      after_stars = ++g;
      stars_end = f;
    } else if (glob_matches(glob[g], file[f])) {
      ++g;
      ++f;
    } else if (after_stars > 0) {
      g = after_stars;
      f = ++stars_end;
    } else {
      return false;
    }
  }
  return true;
}

template <typename File>
const File* find_by_path(const std::vector<File>& sorted, std::string_view path) {
  const auto found = std::ranges::lower_bound(sorted, path, {},
                                              [](const File& file) { return std::string_view(file.path); });
  return found != sorted.end() && found->path == path ? &*found : nullptr;
}

std::vector<git::File> files_missing_from(const Snapshot& other, const Snapshot& snapshot) {
  std::vector<git::File> missing;
  for (const git::File& file : snapshot.files) {
    if (other.find_file(file.path) == nullptr) missing.push_back(file);
  }
  return missing;
}

}  // namespace

bool entry_path_includes(std::string_view glob, std::string_view file) {
  if (!contains("*?.", glob.substr(0, 1)) && !file.starts_with(glob.substr(0, glob.find_first_of("*?/"))))
    return false;
  std::vector<std::string_view> parts = split(glob, '/');
  std::erase_if(parts, [](std::string_view part) { return part.empty() || part == "."; });
  return components_match(parts, split(file, '/'));
}

bool Snapshot::is_test_code(std::string_view path) const {
  return matches_path(config.test_files, path) || std::ranges::any_of(entries, [&](const Entry& entry) {
           const bool is_python = entry.kind == EntryKind::Pytest || entry.kind == EntryKind::Registered;
           return is_python && std::ranges::any_of(entry.paths, [&](const std::string& glob) {
                    return glob != "." && entry_path_includes(glob, path);
                  });
         });
}

const git::File* Snapshot::find_file(std::string_view path) const { return find_by_path(files, path); }
const PythonFile* Snapshot::find_python(std::string_view path) const { return find_by_path(python, path); }

Project::Project(const fs::path& folder)
    : manifest_(manifest_around(folder)),
      config_(Config::load(root())),
      repository_(git::Repository::open(root())),
      store_(config_, project_cache_file("lint", root())) {}

Project::~Project() { store_.save(); }

bool Project::is_wanted(std::string_view path) const {
  const bool readable =
      path.ends_with(".py") || path.ends_with(".sh") || path.ends_with(".yml") || path.ends_with(".yaml");
  return readable && !matches_path(config_.exclude, path);
}

std::vector<git::File> Project::walk_folder() const {
  std::vector<git::File> files;
  for (auto entry = fs::recursive_directory_iterator(root()); entry != fs::recursive_directory_iterator();
       ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') && name != ".github") entry.disable_recursion_pending();
    const std::string path = entry->path().lexically_relative(root());
    if (is_wanted(path) && entry->is_regular_file())
      files.push_back({path, git::hash_blob(read_file(entry->path()))});
  }
  return files;
}

Snapshot Project::work_tree(Extent extent, const std::vector<std::string>& also) {
  Snapshot snapshot;
  if (repository_)
    snapshot.files = repository_->work_tree_files([&](std::string_view path) { return is_wanted(path); });
  // Git lists nothing for a project that lies in an ignored folder of another.
  if (snapshot.files.empty()) snapshot.files = walk_folder();
  for (const std::string& path : also) {
    const bool is_listed = std::ranges::find(snapshot.files, path, &git::File::path) != snapshot.files.end();
    if (!is_listed && is_wanted(path) && fs::is_regular_file(root() / path))
      snapshot.files.push_back({path, git::hash_blob(read_file(root() / path))});
  }
  snapshot.entries = manifest_.entries;
  snapshot.skiplists = manifest_.skiplists;
  snapshot.config = config_;
  complete(snapshot, extent);
  return snapshot;
}

Snapshot Project::base(const std::string& revision, Extent extent) {
  if (!repository_)
    throw InputError(fmt::format("--base needs git, and {} is in no repository", root().string()));
  Snapshot snapshot{repository_->fork_point(revision)};
  snapshot.files =
      repository_->files(*snapshot.commit, [&](std::string_view path) { return is_wanted(path); });
  snapshot.skiplists = manifest_.skiplists;
  snapshot.config = config_;
  try {
    read_old_manifest(snapshot);
  } catch (const InputError&) {
    snapshot.entries.clear();  // the change may be the one that mends it
  }
  complete(snapshot, extent);
  return snapshot;
}

void Project::read_old_manifest(Snapshot& snapshot) const {
  const auto read_old = [&](const fs::path& path) { return repository_->read(*snapshot.commit, path); };
  const std::string name(kManifestName);
  Manifest old;
  Config old_config = Config::defaults();
  if (const std::optional<std::string> bytes = read_old(name)) {
    const std::string text = decode_text(*bytes);
    old = parse_manifest(text, name);
    if (const auto section = YamlNode::parse(text, name).find("lint")) old_config.apply(*section);
  }
  snapshot.config.take_amd_scope(old_config);
  snapshot.skiplists = old.skiplists.empty() ? fs::path(kUsualSkiplists) : old.skiplists;
  // One that lists no tests leaves them to the checkout's layout, as in the work tree.
  snapshot.entries = old.entries.empty() ? sglang_entries(root(), read_old) : old.entries;
}

std::string Project::read(const Snapshot& snapshot, const git::File& file) const {
  if (!snapshot.commit) return read_file(root() / file.path);
  const std::lock_guard lock(repository_mutex_);
  return repository_->read_blob(file.blob);
}

void Project::complete(Snapshot& snapshot, Extent extent) {
  std::ranges::sort(snapshot.files, {}, &git::File::path);
  Patterns registered = snapshot.config.registered;
  for (const Entry& entry : snapshot.entries) {
    if (entry.kind == EntryKind::Registered)
      registered.insert(registered.end(), entry.paths.begin(), entry.paths.end());
  }
  std::vector<git::File> chosen;
  for (const git::File& file : snapshot.files) {
    if (!file.path.ends_with(".py")) continue;
    const bool is_registered =
        !python::is_package_file(file.path) && std::ranges::any_of(registered, [&](const std::string& glob) {
          return entry_path_includes(glob, file.path);
        });
    if (!is_registered && extent != Extent::Everything &&
        (extent == Extent::Registry || !snapshot.is_test_code(file.path)))
      continue;
    chosen.push_back(file);
    snapshot.python.push_back({file.path, nullptr, is_registered});
  }
  const Depth depth = extent == Extent::Registry ? Depth::Registry : Depth::Everything;
  const auto facts = store_.load(chosen, depth, [&](const git::File& file) { return read(snapshot, file); });
  for (std::size_t index = 0; index < facts.size(); ++index) snapshot.python[index].facts = facts[index];
  add_workflows(snapshot);
}

void Project::add_workflows(Snapshot& snapshot) {
  std::vector<const Workflows*> all;
  std::vector<std::pair<const git::File*, Workflows*>> unread;
  for (const git::File& file : snapshot.files) {
    if (file.path.ends_with(".py") || !matches_path(config_.workflows, file.path)) continue;
    const auto [known, is_new] = workflows_.try_emplace({file.path, file.blob});
    all.push_back(&known->second);
    if (is_new) unread.emplace_back(&file, &known->second);
  }
  parallel_for(unread.size(), [&](std::size_t index, unsigned /*thread*/) {
    const auto& [file, found] = unread[index];
    *found =
        read_workflow(file->path, replace_all(decode_text(read(snapshot, *file)), "\r\n", "\n"), config_);
  });
  for (const Workflows* found : all) snapshot.workflows.add(*found);
}

std::map<std::string, std::string> Project::renames(const Snapshot& before, const Snapshot& now) const {
  return git::find_renames(
      files_missing_from(now, before), [&](const git::File& file) { return read(before, file); },
      files_missing_from(before, now), [&](const git::File& file) { return read(now, file); });
}

}  // namespace wavecheck::lint
