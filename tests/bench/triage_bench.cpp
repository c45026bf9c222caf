// Triage of a 1 GB job log against `grep -ci error`. An argument sets another size, in MB.
#include <fmt/core.h>
#include <sys/resource.h>

#include "support/process.hpp"
#include "support/text.hpp"
#include "tests/bench/timing.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck {
namespace {

/// A passing serving test as GitHub Actions logs it: mostly the server's output, with warnings among it.
std::string passing_test(int number) {
  std::string text;
  const auto add = [&](const std::string& line) {
    text += fmt::format("2026-10-20T09:{:02}:{:02}.{:07}Z {}\n", number % 60, number % 59, text.size(), line);
  };
  add(fmt::format("test/registered/test_serving_{}.py::TestServer::test_generate[{}] ", number % 97, number));
  for (int step = 0; step < 8; ++step) {
    add(
        fmt::format("[2026-10-20 09:10:11 TP{}] Decode batch, #running-req: {}, #token: {}, token usage: "
                    "0.{}, cuda graph: True, gen throughput (token/s): {}.5, #queue-req: 0",
                    step, number % 64, number * 7, number % 99, number % 5000));
    add(fmt::format("[2026-10-20 09:10:11] INFO:     127.0.0.1:{} - \"POST /generate HTTP/1.1\" 200 OK",
                    30000 + number % 999));
  }
  add(fmt::format(
      "[aiter] shape is M:{}, N:7168, K:256, not found tuned config in CKGEMM, will use default config!",
      number));
  add("\x1b[33mWARNING 10-20 09:10:11 [rocm.py:34] Error importing flashinfer; falling back to "
      "Triton\x1b[0m");
  add("Loading safetensors checkpoint shards: 100% Completed | 3/3 [00:05<00:00,  2.00s/it]");
  add("\x1b[32mPASSED\x1b[0m");
  return text;
}

double best_seconds(const std::vector<std::string>& command, std::string_view expected_output) {
  double best = 1e9;
  for (int attempt = 0; attempt < 3; ++attempt) {
    ProcessResult result;
    best = std::min(best,
                    seconds_of([&] { result = run_process(command, {.environment = {{"LC_ALL", "C"}}}); }));
    if (!contains(result.out, expected_output))
      throw std::runtime_error(command[0] + " printed: " + result.out + result.err);
  }
  return best;
}

}  // namespace
}  // namespace wavecheck

int main(int count, char** arguments) {
  using namespace wavecheck;
  const std::int64_t size = (count > 1 ? parse_integer(arguments[1]).value_or(1000) : 1000) * 1'000'000;
  const TempDir folder;
  const fs::path log = folder.path() / "job.log";
  AtomicFile file(log);
  for (std::int64_t written = 0, number = 0; written < size; ++number) {
    const std::string text = passing_test(static_cast<int>(number));
    file.write(text);
    written += std::ssize(text);
  }
  file.write(
      "a.py::test_last Memory access fault by GPU node-2\n##[error]Process completed with exit code 134.\n");
  file.commit();

  const double grep = best_seconds({"grep", "-ci", "error", log.string()}, "\n");
  const double triage =
      best_seconds({(test::binary_dir() / "wavecheck").string(), "triage", log.string()}, "1. gpu-fault");
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  fmt::print("grep -ci error {:.2f} s, triage {:.2f} s: {:.1f} times (target 10), {} MiB (target 100)\n",
             grep, triage, triage / grep, usage.ru_maxrss / 1024);
}
