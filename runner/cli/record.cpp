#include "runner/cli/command.hpp"
#include "runner/cli/launch_batch.hpp"

namespace wavecheck {
namespace {

class RecordCommand {
 public:
  void declare(Flags& flags) {
    flags.required("LAUNCH", launches_, "Launch files, or folders that hold a launch.yaml");
    flags.flag("--force", force_, "Replace a reference that `record` did not write");
    flags.arch(arch_, "An NVIDIA arch or product, such as sm_90 or B200 (default: the GPU present)");
    flags.device(device_);
    flags.option("--gpu N", options_.index, "Which of the GPUs of that arch, from 0");
    flags.duration("--timeout", options_.time_limit_seconds, "For one kernel (default: 60s)");
    flags.json(json_);
  }

  ExitStatus run() {
    if (parse_device_kind(device_).value_or(DeviceKind::Cuda) != DeviceKind::Cuda) {
      throw InputError(
          "references come from CUDA: a kernel checked against its own AMD results would always pass");
    }
    if (options_.index < 0) throw InputError("--gpu counts from 0");
    const DeviceChoice choice = choose_device(arch_, DeviceKind::Cuda);
    LaunchRunner runner(choice, options_);
    return for_each_launch(launches_, choice, json_,
                           [&](const fs::path& file) { return runner.record(file, force_); });
  }

 private:
  std::vector<std::string> launches_;
  const Arch* arch_ = nullptr;
  std::string device_;
  DeviceOptions options_;
  bool force_ = false;
  bool json_ = false;
};

const bool record_registered =
    register_command<RecordCommand>("record", "Write the references of launch files on an NVIDIA GPU",
                                    "wavecheck record launches/softmax/launch.yaml");

}  // namespace
}  // namespace wavecheck
