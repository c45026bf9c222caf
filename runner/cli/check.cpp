#include <fmt/core.h>

#include "conformance/launch/draft.hpp"
#include "device/compiler/compiler.hpp"
#include "runner/cli/command.hpp"
#include "runner/cli/launch_batch.hpp"
#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

/// The compiler's advice names keys of a launch file, which does not exist yet.
std::vector<Finding> draft_findings(const CompileError& error) {
  std::vector<Finding> findings = error.findings();
  if (!contains(error.what(), "' file not found")) return findings;
  std::erase_if(findings, [](const Finding& finding) { return finding.severity == Severity::Note; });
  findings.push_back(
      {"compile-error", Severity::Note,
       "name the header's folder with --flag=-IDIR. Or, if only launchers need the source's "
       "#include, leave it out with --omit-include HEADER, and give its macros with --flag=-DNAME=VALUE",
       findings.front().location});
  return findings;
}

class CheckCommand {
 public:
  void declare(Flags& flags) {
    flags.option("LAUNCH", launches_, "Launch files, or folders that hold a launch.yaml");
    flags.arch(arch_);
    flags.device(device_);
    flags.option("--gpu N", options_.index, "Which of the GPUs of that arch, from 0");
    flags.flag("--no-sanitize", no_sanitize_,
               "Skip the emulator's checks for races, missing waits and uninitialised reads");
    flags.duration("--timeout", options_.time_limit_seconds,
                   "For one kernel (default: 60s on a GPU, 5m on the emulator)");
    flags.json(json_);
    flags.option("--init FILE", draft_.source,
                 "Write a launch file from the signature of the kernel in this source or code object");
    flags.option("--kernel NAME", draft_.kernel, "With --init: which kernel, such as 'ns::scale<float, 4>'");
    flags.option("--flag FLAG", draft_.flags, "With --init: a flag for the compiler, as in --flag=-Iinclude");
    flags.option("--omit-include GLOB", draft_.omitted_includes,
                 "With --init: a header that only host code needs, to be left out with that code");
    flags.option("--out FILE", draft_.out,
                 "With --init: the file to write (default: launch.yaml beside the source)");
  }

  ExitStatus run() {
    if (!draft_.source.empty()) return write_draft();
    if (launches_.empty()) throw InputError("name a launch file, or write one with --init SOURCE");
    if (!draft_.kernel.empty() || !draft_.flags.empty() || !draft_.omitted_includes.empty() ||
        !draft_.out.empty())
      throw InputError("--kernel, --flag, --omit-include and --out go with --init");
    if (options_.index < 0) throw InputError("--gpu counts from 0");
    options_.sanitize = !no_sanitize_;
    const DeviceChoice choice = choose_device(arch_, parse_device_kind(device_));
    LaunchRunner runner(choice, options_);
    return for_each_launch(launches_, choice, json_,
                           [&](const fs::path& file) { return runner.check(file); });
  }

 private:
  ExitStatus write_draft() const {
    if (!launches_.empty()) throw InputError("--init takes one source; name the file to write with --out");
    const fs::path file =
        draft_.out.empty() ? fs::path(draft_.source).parent_path() / "launch.yaml" : fs::path(draft_.out);
    if (fs::is_regular_file(file)) throw InputError({file}, "the file exists; name another with --out");
    const Arch& arch = arch_ != nullptr && arch_->vendor == Vendor::Amd ? *arch_ : require_arch("gfx942");
    std::vector<Finding> findings;
    try {
      write_file(
          file,
          draft_launch({draft_.source, draft_.kernel, draft_.flags, draft_.omitted_includes, file}, arch));
    } catch (const CompileError& error) {
      findings = draft_findings(error);
    }
    if (json_) {
      print_json({{"launch", file.string()}, {"findings", findings}});
    } else if (findings.empty()) {
      fmt::print(
          "wrote {0}\nSet its sizes and values, then run `wavecheck record {0}` on an NVIDIA GPU, or save "
          "your own inputs and reference as safetensors.\n",
          escape_terminal(file.string()));
    } else {
      for (const Finding& finding : findings) fmt::print("{}\n", escape_terminal(to_string(finding)));
    }
    return findings.empty() ? ExitStatus::Ok : ExitStatus::Failed;
  }

  std::vector<std::string> launches_;
  const Arch* arch_ = nullptr;
  std::string device_;
  DeviceOptions options_;
  bool no_sanitize_ = false;
  bool json_ = false;
  struct {
    std::string source;
    std::string kernel;
    std::vector<std::string> flags;
    std::vector<std::string> omitted_includes;
    std::string out;
  } draft_;
};

const bool check_registered = register_command<CheckCommand>(
    "check", "Run launch files and compare the outputs with their references",
    "wavecheck check examples/launches/hip/*/launch.yaml --arch MI355X\nwavecheck check --init norm.cuh "
    "--kernel 'rms_norm<float>' --flag=-Iinclude");

}  // namespace
}  // namespace wavecheck
