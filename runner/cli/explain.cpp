#include "skiplists/policy/explain.hpp"

#include <fmt/core.h>

#include "device/open_device.hpp"
#include "registry/manifest.hpp"
#include "runner/cli/command.hpp"
#include "runner/cli/test_flags.hpp"
#include "support/json.hpp"
#include "support/log.hpp"

namespace wavecheck {
namespace {

class ExplainCommand {
 public:
  void declare(Flags& flags) {
    flags.required("TEST", id_, "A test's id, as `list` or a report prints it");
    flags.arch(arch_);
    flags.option("--rocm VERSION", rocm_,
                 "The ROCm version, for rules that name some (default: the one installed)");
    flags.option("--skiplists PATH", skiplists_,
                 "A folder of skiplists, or one file (default: the project's)");
    flags.json(json_);
  }

  ExitStatus run() {
    const PolicyTarget target{
        arch_ != nullptr ? arch_ : choose_device(nullptr, parse_device_kind("auto")).arch, rocm_version()};
    const std::optional<Manifest> manifest = find_manifest();
    const Policy policy = load_policy(manifest);
    const Explanation explanation = explain(policy, manifest ? as_test_id(id_, manifest->root) : id_, target);
    if (json_) {
      print_json(explanation);
    } else {
      fmt::print("{}", format_explanation(explanation, Date::today()));
    }
    return ExitStatus::Ok;
  }

 private:
  std::optional<RocmVersion> rocm_version() const {
    if (!rocm_) return current_rocm_version();
    if (auto version = parse_rocm_version(*rocm_)) return version;
    throw InputError(fmt::format("--rocm takes a version such as 7.2.0, not '{}'", *rocm_));
  }

  Policy load_policy(const std::optional<Manifest>& manifest) const {
    if (skiplists_) return Policy::load(*skiplists_);
    if (!manifest && fs::is_directory("skiplists")) return Policy::load("skiplists");
    const Manifest project = manifest ? *manifest : require_manifest();
    if (!project.skiplists.empty())
      return Policy::load((project.root / project.skiplists).lexically_proximate(fs::current_path()));
    log_info("the project has no skiplists");
    return {};
  }

  std::string id_;
  const Arch* arch_ = nullptr;
  std::optional<std::string> rocm_;
  std::optional<std::string> skiplists_;
  bool json_ = false;
};

const bool explain_registered = register_command<ExplainCommand>(
    "explain", "Say which skiplist rule applies to a test, and why",
    "wavecheck explain 'build/kernel_cases::ResidualGate.Scalar/f16' --arch MI300X");

}  // namespace
}  // namespace wavecheck
