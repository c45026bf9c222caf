#include "device/gpu/runtime_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace wavecheck {

RuntimeLibrary::RuntimeLibrary(const char* variable, const std::vector<std::string>& candidates,
                               const std::string& remedy) {
  const std::string chosen = environment_variable(variable).value_or("");
  std::string complaint;
  for (const std::string& candidate : chosen.empty() ? candidates : std::vector{chosen}) {
    handle_ = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) {
      const link_map* loaded = nullptr;
      path_ = dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0 ? loaded->l_name : candidate;
      return;
    }
    // A library that is there but will not load says more than one that is absent.
    const std::string error = dlerror();
    if (complaint.empty() || !error.starts_with(candidate + ": cannot open shared object file"))
      complaint = error;
  }
  throw CannotJudge(fmt::format("no library ({}): {}, or point {} at it", complaint, remedy, variable));
}

bool RuntimeLibrary::has(const char* symbol) const { return dlsym(handle_, symbol) != nullptr; }

RuntimeLibrary::Symbol RuntimeLibrary::operator[](const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr)
    throw CannotJudge(fmt::format("{} has no {}: it is too old; upgrade it", path_, symbol));
  return {address};
}

}  // namespace wavecheck
