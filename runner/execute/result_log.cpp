#include "runner/execute/result_log.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "support/git.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

/// A kill loses nothing that was written. This bounds what a machine that hangs or loses power can lose.
constexpr double kSyncSeconds = 10;

std::string this_host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string place_in_repository(const fs::path& root) {
  try {
    const auto repository = git::Repository::open(root);
    return repository ? repository->prefix() : "";
  } catch (const InputError&) {
    return "";  // a repository that cannot be read is no reason not to run
  }
}

}  // namespace

RunHeader describe_run(const fs::path& root, const DeviceChoice& device,
                       const std::vector<std::string>& suites) {
  return {.arch = std::string(device.arch->name),
          .device = std::string(to_string(device.kind)),
          .commit = git::head_commit(root).value_or(""),
          .suite = join(suites, ","),
          .started = seconds_since_1970(),
          .host = this_host_name(),
          .root = place_in_repository(root)};
}

ResultLog::ResultLog(const fs::path& folder, const RunHeader& header, bool resume)
    : writer_(folder), arch_(header.arch), partition_(header.partition) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit becomes a failed write, which is reported
  if (writer_.holds_run() && resume) {
    take_over(read_run(writer_.file()), header);
    return;
  }
  if (writer_.holds_run())
    write_own_file(folder / kPreviousResultsFileName, MappedFile(writer_.file()).text());
  fs::remove(folder / kJunitFileName);
  writer_.start(header);
}

void ResultLog::take_over(const RunRecord& earlier, const RunHeader& header) {
  const auto require_same = [&](std::string_view what, const std::string& before, const std::string& now) {
    if (before == now) return;
    throw InputError({earlier.file.string()},
                     fmt::format("cannot resume: its {} is '{}', and this run's is '{}'", what, before, now));
  };
  require_same("arch", earlier.header.arch, header.arch);
  require_same("device", earlier.header.device, header.device);
  require_same("suite", earlier.header.suite, header.suite);
  require_same("commit", earlier.header.commit, header.commit);
  require_same("partition", fmt::format("{}/{}", earlier.header.partition, earlier.header.partitions),
               fmt::format("{}/{}", header.partition, header.partitions));
  if (earlier.header.plan != header.plan) {
    throw InputError({earlier.file.string()},
                     "cannot resume: it planned other tests, or had other rules or another wavecheck.yaml; "
                     "restore those, or use --rerun-failed");
  }
  finished_ = earlier.finished_tests();
  for (const Result& result : earlier.results) {
    if (result.status != Status::NotRun) settled_.insert(result.id);
  }
}

void ResultLog::result(const Result& result) {
  Result placed = result;
  if (placed.arch.empty()) placed.arch = arch_;
  placed.partition = partition_;
  writer_.append(placed);
}

void ResultLog::ended(const Test& test, double seconds) {
  if (test.is_python()) writer_.append_done(test.id, seconds);
}

void ResultLog::tick() {
  if (since_sync_.seconds() < kSyncSeconds) return;
  writer_.sync();
  since_sync_ = {};
}

RunRecord ResultLog::close() {
  writer_.sync();
  if (!fs::is_regular_file(writer_.file()))
    throw InputError({writer_.file().string()}, "the results are gone: this is no longer a file");
  return read_run(writer_.file());
}

}  // namespace wavecheck
