#include "support/environment.hpp"

#include <unistd.h>

#include <cstdlib>

#include "support/text.hpp"

namespace wavecheck {

fs::path cache_directory() {
  const auto folder = [](const char* name) { return fs::path(environment_variable(name).value_or("")); };
  if (fs::path chosen = folder("WAVECHECK_CACHE"); !chosen.empty()) return chosen;
  if (const fs::path base = folder("XDG_CACHE_HOME"); !base.empty()) return base / "wavecheck";
  if (const fs::path home = folder("HOME"); !home.empty()) return home / ".cache/wavecheck";
  return fs::temp_directory_path() / ("wavecheck-cache-" + std::to_string(getuid()));
}

fs::path program_path() { return fs::read_symlink("/proc/self/exe"); }

std::optional<fs::path> find_program(std::string_view name) {
  const std::string search_path = environment_variable("PATH").value_or("/usr/bin:/bin");
  for (const std::string_view folder : split(search_path, ':')) {
    fs::path candidate = fs::path(folder.empty() ? "." : folder) / name;
    std::error_code ignored;
    if (access(candidate.c_str(), X_OK) == 0 && fs::is_regular_file(candidate, ignored)) return candidate;
  }
  return std::nullopt;
}

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) return std::nullopt;
  return value;
}

}  // namespace wavecheck
