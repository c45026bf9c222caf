#include "conformance/testing/guards.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>

#include "conformance/testing/settings.hpp"
#include "support/environment.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace wavecheck::engine {
namespace {

constexpr int kModuleAbsentStatus = 86;
constexpr double kModuleSearchSeconds = 300;

bool python_finds(const std::string& module) {
  const std::string python = environment_variable("WAVECHECK_PYTHON").value_or("python3");
  if (!contains(python, "/") && !find_program(python)) return false;
  const std::string script = fmt::format(R"(
import importlib.util, sys
try:
    found = importlib.util.find_spec(sys.argv[1])
except ModuleNotFoundError:
    found = None
sys.exit(0 if found else {}))",
                                         kModuleAbsentStatus);
  const ProcessResult search =
      run_process({python, "-c", script, module}, {.timeout_seconds = kModuleSearchSeconds});
  if (search.end.succeeded() || search.end.exit_code == kModuleAbsentStatus) return search.end.succeeded();
  throw CannotJudge(fmt::format("looking for {}, Python {}\n{}", module, to_string(search.end), search.err));
}

Need arch_need(bool met, std::string_view wanted) {
  return {met, FailureClass::ArchUnsupported,
          fmt::format("needs {}, and this is {}", wanted, chosen_device().arch->name)};
}

}  // namespace

Need needs_library(const std::string& name) {
  const bool loads = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr;
  return {loads, FailureClass::MissingDependency,
          fmt::format("needs the library {}: {}", name, loads ? "" : dlerror())};
}

Need needs_python_module(const std::string& name) {
  static std::map<std::string, bool> found;
  if (!found.contains(name)) found.emplace(name, python_finds(name));
  return {found.at(name), FailureClass::MissingDependency, "needs the Python module " + name};
}

Need needs_fp8_hardware() {
  return arch_need(chosen_device().arch->fp8 != Fp8Flavour::None, "FP8 instructions");
}
Need needs_mxfp4_hardware() { return arch_need(chosen_device().arch->mxfp4, "MXFP4 instructions"); }

Need needs_arch(const std::string& selector) {
  return arch_need(std::ranges::count(select_archs(selector).archs, chosen_device().arch) > 0, selector);
}

Need needs_gpus(int count) {
  const int present = count_devices(chosen_device());
  // With none at all, skipping would turn the job of a machine that lost its GPUs green.
  if (present == 0) shared_stream(0);
  return {present >= count, FailureClass::DeviceVisibility,
          fmt::format("needs {}, and {} can be seen", counted(count, "GPU"), present)};
}

}  // namespace wavecheck::engine
