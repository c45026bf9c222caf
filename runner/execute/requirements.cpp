#include "runner/execute/requirements.hpp"

#include <algorithm>

#include "runner/execute/session.hpp"
#include "support/environment.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr double kLookUpSeconds = 300;

constexpr std::string_view kFindModules = R"(
import importlib.util, sys
for name in sys.argv[1:]:
    module = name.replace("-", "_")
    try:
        found = importlib.util.find_spec(module) is not None
    except ModuleNotFoundError as error:
        found = not (module + ".").startswith(f"{error.name}.")
    except Exception:  # its package is there but broken, which the tests must show
        found = True
    if found:
        print("\nfound", name)
)";

}  // namespace

std::vector<std::string> missing_requirements(const fs::path& root, const Entry& entry) {
  std::vector<std::string> missing = entry.requirements;
  std::erase_if(missing, [](const std::string& name) { return find_program(name).has_value(); });
  if (missing.empty()) return missing;
  if (!find_program(python_program())) {
    const bool needs_python = entry.kind == EntryKind::Pytest || entry.kind == EntryKind::Registered ||
                              environment_variable("WAVECHECK_PYTHON");
    if (needs_python) throw CannotJudge("there is no Python at '" + python_program() + "'");
    return missing;
  }

  std::vector<std::string> command = {python_program(), "-c", std::string(kFindModules)};
  command.insert(command.end(), missing.begin(), missing.end());
  const ProcessResult search =
      run_process(command, {.directory = root,
                            .environment = {entry.environment.begin(), entry.environment.end()},
                            .timeout_seconds = kLookUpSeconds});
  // Skipping on a broken Python would turn the job green.
  if (!search.end.succeeded()) {
    throw CannotJudge("looking for " + join(missing, ", ") + ", Python " + to_string(search.end) + "\n" +
                      search.err);
  }
  std::erase_if(missing,
                [&](const std::string& name) { return contains(search.out, "\nfound " + name + "\n"); });
  return missing;
}

}  // namespace wavecheck
