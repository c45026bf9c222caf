#include "skiplists/import/import.hpp"

#include <fmt/core.h>

#include "runner/cli/command.hpp"
#include "support/escape.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

class ImportCommand {
 public:
  void declare(Flags& flags) {
    flags.required("FILE", file_, "Another tool's list of skips, flakes, failures or tolerances");
    flags.choice(
        "--from FORMAT", options_.format, import_format_names(),
        "One of " + join(import_format_names(), ", ") + " (default: told from its name and content)");
    flags.option("--arch ARCH", options_.archs,
                 "The archs that the list is for, where it does not say; as in a rule's `arch:`");
    flags.option("--program GLOB", options_.program,
                 "A glob for the part of an id before '::' (default: *; '' for ids with none)");
    flags.option("--tier NAME", options_.tier,
                 "Of a test_categories.yaml, the tier whose exclusions to take");
    flags.option("--out,-o FILE", out_, "The skiplist to write (default: standard output)");
    flags.flag("--force", force_, "Replace the skiplist if it exists");
  }

  ExitStatus run() {
    if (!out_.empty() && !force_ && fs::is_regular_file(out_))
      throw InputError({out_}, "it exists; give --force to replace it");
    const ImportedList list = import_list(file_, options_);
    if (out_.empty()) {
      fmt::print("{}", list.yaml);
    } else {
      write_file(out_, list.yaml);
    }
    for (const std::string& loss : list.losses) log_warning(escape_terminal(loss));
    log_info(fmt::format("read as {}: {} with {}", list.format, counted(list.rules, "rule"),
                         counted(list.patterns, "pattern")));
    return ExitStatus::Ok;
  }

 private:
  std::string file_;
  std::string out_;
  bool force_ = false;
  ImportOptions options_;
};

const bool import_registered = register_command<ImportCommand>(
    "import", "Turn another tool's skip list into a skiplist",
    "wavecheck import gfx942-fails.txt --arch gfx942 -o skiplists/baseline.yaml");

}  // namespace
}  // namespace wavecheck
