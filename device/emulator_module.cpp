#include "device/emulator_module.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "support/environment.hpp"
#include "support/files.hpp"

namespace wavecheck {
namespace {

fs::path find_emulator_module() {
  if (const auto chosen = environment_variable("WAVECHECK_EMULATOR")) return *chosen;
  const fs::path beside = program_path().parent_path();
  for (const fs::path& folder : {beside, beside / "../lib/wavecheck"}) {
    fs::path module = folder / "libwavecheck_emulator.so";
    if (fs::exists(module)) return module;
  }
  throw CannotJudge(
      "this build has no emulator: build with LLVM 22, or point WAVECHECK_EMULATOR at "
      "libwavecheck_emulator.so");
}

}  // namespace

std::unique_ptr<Device> open_emulator(const Arch& arch, const EmulatorOptions& options) {
  if (!arch.emulated)
    throw CannotJudge(fmt::format("the emulator runs gfx942 and gfx950, not {}", arch.name));
  // The module is never closed: devices and exceptions refer to its code.
  static const auto create = [] {
    void* module = dlopen(find_emulator_module().c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* entry = module != nullptr ? dlsym(module, "wavecheck_create_emulator") : nullptr;
    if (entry == nullptr) throw CannotJudge(fmt::format("cannot load the emulator: {}", dlerror()));
    return reinterpret_cast<decltype(&wavecheck_create_emulator)>(entry);
  }();
  return std::unique_ptr<Device>(create(arch, options));
}

}  // namespace wavecheck
