#include <fmt/core.h>

#include "device/open_device.hpp"
#include "registry/scaffold.hpp"
#include "runner/cli/command.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

struct InitCommand {
  void declare(Flags& flags) {
    flags.arch(arch);
    flags.flag("--force", force, "Replace wavecheck.yaml and the workflow; a skiplist is never replaced");
  }

  ExitStatus run() const {
    const std::vector<Entry> entries = find_entries(fs::current_path());
    if (entries.empty()) {
      throw InputError("found no test_*.py, launch.yaml, built GoogleTest program or SGLang registry below " +
                       fs::current_path().string());
    }
    for (const Entry& entry : entries) {
      fmt::print("found {}: {}\n", to_string(entry.kind),
                 escape_terminal(shorten(join(entry.paths, ", "), 200)));
    }
    const std::string suite = largest_registered_suite(fs::current_path(), entries);
    for (const StarterFile& file : starter_files(entries, *choose_device(arch, std::nullopt).arch, suite)) {
      const bool is_kept =
          fs::exists(fs::symlink_status(file.path)) && (!force || file.path.parent_path() == "skiplists");
      if (!is_kept && !lies_within(file.path.parent_path(), "."))
        throw InputError({file.path}, "not written: its folder is a link that leads out of this one");
      if (!is_kept) write_own_file(file.path, file.contents);
      fmt::print("{} {}\n", is_kept ? "kept " : "wrote", file.path.string());
    }
    if (!suite.empty())
      fmt::print("the workflow is for the largest suite; copy it for others, with their runners\n");
    fmt::print("next: wavecheck list, then wavecheck run{}\n",
               suite.empty() ? "" : " --suite " + escape_terminal(suite));
    return ExitStatus::Ok;
  }

  const Arch* arch = nullptr;
  bool force = false;
};

const bool init_registered = register_command<InitCommand>(
    "init", "Find this repository's tests, and write a wavecheck.yaml, a skiplist and a workflow",
    "wavecheck init --arch MI355X");

}  // namespace
}  // namespace wavecheck
