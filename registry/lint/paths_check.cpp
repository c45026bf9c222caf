// A path in wavecheck.yaml that names nothing would switch rules off in silence.
#include <fmt/core.h>

#include <algorithm>

#include "registry/discover.hpp"
#include "registry/lint/rules.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {
namespace {

void require_entry_files(const Project& project, Entry entry) {
  // Excluded code, such as a submodule's, need not be there.
  std::erase_if(entry.paths,
                [&](const std::string& glob) { return matches_path(project.config().exclude, glob); });
  if (entry.kind == EntryKind::Pytest) discover(project.root(), entry);
  if (entry.kind != EntryKind::Registered) return;
  // Discovery would also refuse the malformed registrations that lint is there to report.
  for (const std::string& glob : entry.paths) {
    if (expand_glob(project.root(), glob).empty())
      throw InputError(entry.location, fmt::format("no registered file matches '{}'", glob));
  }
}

}  // namespace

void require_written_paths(const Project& project, const Snapshot& snapshot) {
  for (const Entry& entry : snapshot.entries) {
    if (!entry.location.file.empty()) require_entry_files(project, entry);
  }
  for (const WrittenGlob& written : project.config().written_globs) {
    const auto is_named = [&](const git::File& file) {
      return file.path.ends_with(".py") &&
             (written.key == "registered" ? entry_path_includes(written.glob, file.path)
                                          : glob_matches(written.glob, file.path));
    };
    if (std::ranges::any_of(snapshot.files, is_named)) continue;
    const bool is_folder = written.key != "registered" && fs::is_directory(project.root() / written.glob);
    throw InputError(written.location,
                     fmt::format("{}: '{}' matches no Python file that lint reads{}", written.key,
                                 written.glob, is_folder ? "; end a folder with /*" : ""));
  }
}

}  // namespace wavecheck::lint
