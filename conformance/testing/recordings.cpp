#include "conformance/testing/recordings.hpp"

#include <fmt/core.h>

#include "device/compiler/toolchain.hpp"
#include "support/json.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace wavecheck::engine {
namespace {

std::map<fs::path, RecordingFile>& open_recording_files() {
  static std::map<fs::path, RecordingFile> files;
  return files;
}

std::string recording_key(const std::string& case_name, const std::string& output) {
  return case_name + ":" + output;
}

}  // namespace

RecordingFile::RecordingFile(fs::path path) : path_(std::move(path)) {
  if (fs::exists(path_)) contents_ = read_tensor_file(path_);
}

Recording RecordingFile::find(const std::string& case_name, const std::string& output,
                              const std::string& input_digest) const {
  const std::string key = recording_key(case_name, output);
  const std::string remedy =
      fmt::format("on an NVIDIA GPU, run the program with --record --gtest_filter={}", case_name);
  if (!contents_.tensors.contains(key) || !contents_.metadata.contains(key)) {
    throw CannotJudge(fmt::format("{} has no recording of '{}'; {}", path_.string(), output, remedy));
  }
  const Json origin = parse_json(contents_.metadata.at(key), {path_});
  const auto field = [&](const char* name) {
    if (origin.contains(name) && origin[name].is_string()) return origin[name].get<std::string>();
    throw InputError({path_}, fmt::format("the recording '{}' does not name its {}", key, name));
  };
  Recording recording{contents_.tensors.at(key), field("inputs_digest"), field("device"), field("toolkit")};
  if (recording.input_digest == input_digest) return recording;
  throw CannotJudge(
      fmt::format("{}: the recording of '{}' ({}, {}) is stale, since the inputs have changed; {}",
                  path_.string(), output, recording.gpu, recording.toolkit, remedy));
}

void RecordingFile::erase_cases(const std::function<bool(const std::string&)>& doomed) {
  const auto is_doomed = [&](const auto& entry) {
    return doomed(entry.first.substr(0, entry.first.find(':')));
  };
  std::erase_if(contents_.tensors, is_doomed);
  std::erase_if(contents_.metadata, is_doomed);
}

void RecordingFile::replace(const std::string& case_name, const std::map<std::string, Recording>& outputs) {
  erase_cases([&](const std::string& name) { return name == case_name; });
  for (const auto& [output, recording] : outputs) {
    const std::string key = recording_key(case_name, output);
    contents_.tensors[key] = recording.output;
    contents_.metadata[key] = dump_json({{"inputs_digest", recording.input_digest},
                                         {"device", recording.gpu},
                                         {"toolkit", recording.toolkit}});
  }
}

void RecordingFile::save(const std::set<std::string>& case_names) {
  erase_cases([&](const std::string& name) { return !case_names.contains(name); });
  write_safetensors(path_, contents_);
}

RecordingFile& recordings_of(const fs::path& case_source) {
  const fs::path path = fs::path(case_source).replace_extension(".cuda.safetensors");
  return open_recording_files().try_emplace(path, path).first->second;
}

void save_recordings(const std::set<std::string>& case_names) {
  for (auto& [path, file] : open_recording_files()) file.save(case_names);
}

const std::string& cuda_toolkit_version() {
  static const std::string version = [] {
    // "Cuda compilation tools, release 13.0, V13.0.88"
    const std::string banner = run_process({find_toolchain(Vendor::Nvidia).compiler, "--version"}).out;
    const std::size_t mark = banner.find(", V");
    if (mark == std::string::npos) throw CannotJudge("nvcc --version names no version: " + banner);
    return "nvcc " + banner.substr(mark + 3, banner.find('\n', mark) - mark - 3);
  }();
  return version;
}

}  // namespace wavecheck::engine
