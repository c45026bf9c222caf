// The emulator's speed on the sample code objects, beside a scalar matrix product in the same run.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstring>
#include <functional>

#include "conformance/tensor/fill.hpp"
#include "device/emulator_module.hpp"
#include "tests/bench/timing.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck {
namespace {

constexpr int kSize = 1024;
constexpr int kElements = 1 << 24;

/// The best time of each job. They take turns, so that a busy spell of the host falls on all alike.
std::vector<double> best_seconds(const std::vector<std::function<void()>>& jobs) {
  constexpr int kRounds = 20;
  std::vector<double> best(jobs.size(), 1e9);
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < jobs.size(); ++i) best[i] = std::min(best[i], seconds_of(std::cref(jobs[i])));
  }
  return best;
}

[[gnu::noinline]] void multiply_scalar(const float* a, const float* b, float* c) {
  for (int i = 0; i < kSize; ++i) {
    for (int k = 0; k < kSize; ++k) {
      const float factor = a[i * kSize + k];
      for (int j = 0; j < kSize; ++j) c[i * kSize + j] += factor * b[k * kSize + j];
    }
  }
}

struct Workload {
  std::string launch;
  std::string kernel;
  Dim3 grid;
  std::uint32_t shared_bytes;
  DType dtype;
  std::vector<std::int64_t> tensor_sizes;
  std::vector<int> sizes;
};

/// A workload with its tensors on an emulator of its own.
class PreparedLaunch {
 public:
  PreparedLaunch(const Workload& work, const Arch& arch, const EmulatorOptions& options)
      : device_(open_emulator(arch, options)), dispatch_{work.grid, {256}, work.shared_bytes} {
    Random random(1);
    const Tensor pattern = normal_tensor(work.dtype, {1 << 20}, random);
    for (const std::int64_t elements : work.tensor_sizes) {
      const DeviceAddress address = device_->allocate((elements >> 20) * pattern.bytes().size(), "tensor");
      for (std::int64_t part = 0; part < elements >> 20; ++part)
        device_->copy_to_device(address + part * pattern.bytes().size(), pattern.bytes());
      add(address);
    }
    for (const int size : work.sizes) add(size);
    add(DeviceAddress{0});
    add(DeviceAddress{0});
    const std::string code = read_file(test::source_dir() / "examples/launches/triton" / work.launch /
                                       fmt::format("{}.hsaco", arch.name));
    kernel_ = device_->load(bytes_of(code), work.kernel);
  }

  /// Returns the wave instructions that ran.
  std::uint64_t operator()() {
    device_->launch(kernel_, dispatch_);
    const ExecutionReport report = device_->wait();
    if (!report.findings.empty()) throw std::runtime_error(report.findings.front().message);
    return report.wave_instructions;
  }

 private:
  template <typename Value>
  void add(Value value) {
    std::memcpy(dispatch_.arguments.emplace_back(sizeof value).data(), &value, sizeof value);
  }

  std::unique_ptr<Device> device_;
  Dispatch dispatch_;
  KernelHandle kernel_;
};

double peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

void measure_matrix_product() {
  const std::vector<float> a(kSize * kSize, 0.5F);
  std::vector<float> c(a.size());
  const auto scalar = [&] { multiply_scalar(a.data(), a.data(), c.data()); };
  const Workload work{
      "matmul_f16",         "matmul", {kSize / 64, kSize / 64}, 8192, DType::F16, {1 << 20, 1 << 20, 1 << 20},
      {kSize, kSize, kSize}};
  for (const char* name : {"gfx942", "gfx950"}) {
    const Arch& arch = require_arch(name);
    PreparedLaunch one(work, arch, {.sanitize = false, .threads = 1});
    PreparedLaunch two(work, arch, {.sanitize = false, .threads = 2});
    PreparedLaunch checked(work, arch, {.threads = 2});
    const auto seconds = best_seconds({scalar, std::ref(one), std::ref(two), std::ref(checked)});
    fmt::print(
        "matmul_f16 on {}: {:.2f} x the scalar loop's {:.3f} s without checks (target 2), {:.2f} x with them "
        "(target 5); two threads {:.2f} x one (target 1.8)\n",
        name, seconds[2] / seconds[0], seconds[0], seconds[3] / seconds[0], seconds[1] / seconds[2]);
  }
  fmt::print("peak memory: {:.0f} MiB with 18 MiB of tensors (target 204)\n", peak_mebibytes());
}

void measure_elementwise() {
  const Workload works[] = {
      {"add_f32", "add", {kElements / 1024}, 0, DType::F32, {kElements, kElements, kElements}, {kElements}},
      {"swiglu_bf16", "swiglu", {kElements / 1024}, 0, DType::BF16, {2 * kElements, kElements}, {}}};
  for (const Workload& work : works) {
    PreparedLaunch one(work, require_arch("gfx942"), {.threads = 1});
    PreparedLaunch two(work, require_arch("gfx942"), {.threads = 2});
    const auto seconds = best_seconds({std::ref(one), std::ref(two)});
    fmt::print(
        "{}, checks on: {:.1f}M wave instructions a second on one core (target 10); two threads {:.2f} x "
        "one\n",
        work.launch, static_cast<double>(one()) / seconds[0] / 1e6, seconds[0] / seconds[1]);
  }
  fmt::print("peak memory: {:.0f} MiB with 384 MiB of tensors (target 1302)\n", peak_mebibytes());
}

}  // namespace
}  // namespace wavecheck

int main() {
  wavecheck::measure_matrix_product();
  wavecheck::measure_elementwise();
}
