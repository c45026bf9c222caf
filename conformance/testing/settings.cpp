#include "conformance/testing/settings.hpp"

#include "conformance/engine/project_root.hpp"
#include "registry/manifest.hpp"
#include "skiplists/policy/policy.hpp"
#include "support/environment.hpp"

namespace wavecheck::engine {
namespace {

Policy load_program_policy() {
  if (const auto named = environment_variable("WAVECHECK_SKIPLISTS"))
    return named->empty() ? Policy() : Policy::load(*named);
  if (environment_variable("WAVECHECK_TEST_PATH")) return {};
  const auto manifest = find_manifest(project_root());
  return manifest && !manifest->skiplists.empty() ? Policy::load(manifest->root / manifest->skiplists)
                                                  : Policy();
}

std::map<int, Stream>& open_streams() {
  // Not destroyed at exit: by then the emulator's module may have run its own destructors.
  static auto& streams = *new std::map<int, Stream>();
  return streams;
}

}  // namespace

ProgramOptions& program_options() {
  static ProgramOptions options;
  return options;
}

const DeviceChoice& chosen_device() {
  static const DeviceChoice choice = [] {
    const std::string arch = environment_variable("WAVECHECK_ARCH").value_or("");
    const auto kind = parse_device_kind(
        environment_variable("WAVECHECK_DEVICE").value_or(program_options().record ? "cuda" : ""));
    return choose_device(arch.empty() ? nullptr : &require_arch(arch, {"WAVECHECK_ARCH"}), kind);
  }();
  return choice;
}

Stream& shared_stream(int index) {
  std::map<int, Stream>& streams = open_streams();
  if (!streams.contains(index)) streams.try_emplace(index, open_device(chosen_device(), {.index = index}));
  return streams.at(index);
}

void close_shared_streams() { open_streams().clear(); }

const Rule* tolerance_rule(const std::string& case_name) {
  static const Policy policy = load_program_policy();
  static const PolicyTarget target{chosen_device().arch, current_rocm_version()};
  static const std::string program =
      environment_variable("WAVECHECK_TEST_PATH").value_or(fs::proximate(program_path(), project_root()));
  return policy.decide(program + "::" + case_name, target).tolerance;
}

}  // namespace wavecheck::engine
