// `wavecheck compare` on 64M bf16 elements against torch.testing.assert_close on the same files.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>

#include "conformance/tensor/fill.hpp"
#include "conformance/tensor/tensor_file.hpp"
#include "support/text.hpp"
#include "tests/bench/timing.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

constexpr std::size_t kElements = 64 << 20;
constexpr int kRepeats = 7;

// PyTorch is timed on tensors that are already in memory; wavecheck from the start of its process.
constexpr const char* kBaseline = R"(
import time, torch
from safetensors.torch import load_file
a, b = (load_file(name)["x"].clone() for name in ("close", "expected"))
def once():
    start = time.perf_counter()
    torch.testing.assert_close(a, b)
    return time.perf_counter() - start
print(min(once() for _ in range(3)))
)";

/// Every third element of `close` is one ULP off, and `wrong` has one real error as well.
void write_tensors(const fs::path& folder) {
  Random random(1);
  const Tensor tile = normal_tensor(DType::BF16, {100'003}, random);
  Tensor tensor(DType::BF16, {8192, kElements / 8192});
  for (std::size_t i = 0; i < kElements; ++i) tensor.set_bits(i, tile.bits(i % tile.size()));
  write_safetensors(folder / "expected", {{{"x", tensor}}});
  for (std::size_t i = 0; i < kElements; i += 3) tensor.set_bits(i, tensor.bits(i) ^ 1);
  write_safetensors(folder / "close", {{{"x", tensor}}});
  tensor.set_value(kElements / 2, 100);
  write_safetensors(folder / "wrong", {{{"x", tensor}}});
}

double best_seconds(const Workspace& files, const std::string& actual, int status) {
  double best = HUGE_VAL;
  for (int i = 0; i < kRepeats; ++i) {
    Outcome outcome{};
    best = std::min(best, seconds_of([&] { outcome = files.wavecheck({"compare", actual, "expected"}); }));
    if (outcome.status != status)
      throw std::runtime_error("compare gave the wrong verdict: " + outcome.out + outcome.err);
  }
  return best;
}

int run_benchmark() {
  const Workspace files;
  write_tensors(files.path());
  const double passing = best_seconds(files, "close", 0);
  const double failing = best_seconds(files, "wrong", 1);
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  fmt::print("compare: {:.3f} s on a pass, {:.3f} s with one mismatch\n", passing, failing);
  fmt::print("memory beyond the mapped files: {} MiB\n",
             children.ru_maxrss / 1024 - static_cast<long>(4 * kElements >> 20));
  const auto python = peer_program("python");
  if (!python) {
    fmt::print("set WAVECHECK_PEERS to time PyTorch too\n");
    return 0;
  }
  const Outcome baseline = files.run({*python, "-c", kBaseline});
  const double seconds = parse_number(baseline.out).value_or(0);
  fmt::print("assert_close: {:.3f} s, {:.1f} times as long (target: 10)\n{}", seconds, seconds / passing,
             baseline.err);
  return baseline.status;
}

}  // namespace
}  // namespace wavecheck::test

int main() { return wavecheck::test::run_benchmark(); }
