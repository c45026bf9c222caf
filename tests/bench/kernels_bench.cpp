// Times the engine's kernels on the GPU that is present, and prints a JSON line for each. kernels_bench.py
// runs this and sets PyTorch beside it.
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <functional>

#include "conformance/engine/stream.hpp"
#include "conformance/tensor/fill.hpp"
#include "device/open_device.hpp"
#include "kernels/attention/attention.hpp"
#include "kernels/concat_mha_k/concat_mha_k.hpp"
#include "kernels/fp8/fp8.hpp"
#include "kernels/mxfp4/mxfp4.hpp"
#include "kernels/residual_gate/residual_gate.hpp"
#include "kernels/rms_norm/rms_norm.hpp"
#include "kernels/sparse_decode/sparse_decode.hpp"
#include "kernels/swiglu/swiglu.hpp"
#include "support/log.hpp"
#include "tests/bench/timing.hpp"

namespace wavecheck::engine {
namespace {

class Bench {
 public:
  explicit Bench(const DeviceChoice& choice)
      : stream_(open_device(choice, {.direct = true}), Stream::Mode::Timed) {}

  Stream& stream() { return stream_; }

  /// One random block, over and over.
  DeviceTensor random(DType dtype, const Shape& shape, double min = -2, double max = 2) {
    const Tensor block = uniform_tensor(dtype, {1 << 20}, random_, min, max);
    DeviceTensor tensor = stream_.empty(dtype, shape, "input");
    const std::size_t bytes = tensor_bytes(dtype, shape);
    for (std::size_t at = 0; at < bytes; at += block.bytes().size()) {
      stream_.device().copy_to_device(std::bit_cast<DeviceAddress>(tensor.data()) + at,
                                      block.bytes().first(std::min(bytes - at, block.bytes().size())));
    }
    return tensor;
  }

  /// The best of five rounds. `work` is the bytes that must move, or the floating-point operations.
  void time(std::string_view name, const Shape& shape, std::string_view unit, double work,
            const std::function<void()>& call) {
    constexpr int kCalls = 20;
    double best = HUGE_VAL;
    for (int round = 0; round < 5; ++round) {
      call();
      stream_.wait();
      const double seconds = seconds_of([&] {
        for (int i = 0; i < kCalls; ++i) call();
        stream_.wait();
      });
      best = std::min(best, seconds / kCalls);
    }
    fmt::print("{{\"name\": \"{}\", \"shape\": {}, \"{}\": {}, \"seconds\": {}}}\n", name,
               format_shape(shape), unit, work, best);
  }

 private:
  Stream stream_;
  Random random_{0};
};

void time_streaming_kernels(Bench& bench) {
  const Shape shape = {32768, 4096};
  const double n = shape[0] * shape[1];
  const auto matrix = [&] { return bench.random(DType::BF16, shape); };
  const DeviceTensor x = matrix();
  const DeviceTensor a = matrix();
  const DeviceTensor b = matrix();
  const DeviceTensor out = matrix();
  const DeviceTensor row = bench.random(DType::BF16, {1, shape[1]});
  const Fp8Format fp8 = native_fp8_format(bench.stream().arch());
  bench.time("residual gate, one update", shape, "bytes", 6 * n, [&] { residual_gate_add(out, x, a, row); });
  bench.time("residual gate, two updates", shape, "bytes", 8 * n,
             [&] { residual_gate_add2(out, x, a, b, row); });
  bench.time("SwiGLU, split halves", shape, "bytes", 3 * n, [&] { swiglu(x, SwigluLayout::SplitHalf); });
  bench.time("SwiGLU, interleaved", shape, "bytes", 3 * n, [&] { swiglu(x, SwigluLayout::ValueFirst); });
  bench.time("RMSNorm", shape, "bytes", 4 * n, [&] { rms_norm(x, row.view({shape[1]})); });
  bench.time("RMSNorm, fused add", shape, "bytes", 8 * n,
             [&] { fused_add_rms_norm(x, out, row.view({shape[1]})); });
  bench.time("FP8 quantisation, rows", shape, "bytes", 3 * n, [&] { quantize_fp8(x, fp8); });
  bench.time("FP8 quantisation, groups", shape, "bytes", (3 + 4.0 / 128) * n,
             [&] { quantize_fp8(x, fp8, 128); });
  bench.time("MXFP4 quantisation", shape, "bytes", (2.5 + 1.0 / 32) * n,
             [&] { quantize_mxfp4(x, MxScaleRule::Even); });

  const DeviceTensor k_nope = bench.random(DType::BF16, {8192, 128, 256}).narrow(2, 0, 128);
  const DeviceTensor k_pe = bench.random(DType::BF16, {8192, 1, 576}).narrow(2, 512, 64);
  bench.time("concat", k_nope.shape(), "bytes", 5.0 * k_nope.elements() + 2.0 * k_pe.elements(),
             [&] { concat_and_cast_mha_k(k_nope, k_pe, DType::BF16); });
}

void time_gemms(Bench& bench) {
  constexpr std::size_t kSide = 4096;
  const Shape shape = {kSide, kSide, kSide};
  const double flops = 2.0 * kSide * kSide * kSide;
  const DeviceTensor x = bench.random(DType::BF16, {kSide, kSide});
  const Fp8Format fp8 = native_fp8_format(bench.stream().arch());
  const Fp8Tensor rows = quantize_fp8(x, fp8);
  const Fp8Tensor groups = quantize_fp8(x, fp8, 128);
  const Fp8Weight rowwise = preshuffle_weight({{rows.codes, rows.scales.view({kSide})}});
  const Fp8Weight blocks{{rowwise.values.codes, groups.scales.narrow(0, 0, kSide / 128)},
                         WeightLayout::Preshuffled};
  const Mxfp4Tensor fp4 = quantize_mxfp4(x, MxScaleRule::Even);
  bench.time("FP8 GEMM, rowwise", shape, "flops", flops, [&] { fp8_linear(rows, rowwise, DType::BF16); });
  bench.time("FP8 GEMM, block", shape, "flops", flops, [&] { fp8_linear(groups, blocks, DType::BF16); });
  bench.time("MXFP4 GEMM", shape, "flops", flops, [&] { mxfp4_linear(fp4, fp4, DType::BF16); });
}

void time_attention(Bench& bench) {
  const auto time_prefill = [&](std::string_view name, AttentionKernel kernel, std::size_t tokens) {
    const Shape shape = {4, tokens, 16, 128};
    const auto operand = [&] { return bench.random(DType::BF16, {4 * tokens, 16, 128}); };
    const DeviceTensor q = operand();
    const DeviceTensor k = operand();
    const DeviceTensor v = operand();
    const std::vector<int> lengths(4, static_cast<int>(tokens));
    bench.time(name, shape, "flops", 2.0 * q.elements() * tokens,
               [&] { attend(kernel, q, k, v, {lengths, lengths}, {}); });
  };
  time_prefill("causal attention, tiled", AttentionKernel::Tiled, 4096);
  time_prefill("causal attention, plain", AttentionKernel::Plain, 512);

  // Bytes from 0x70 to 0x7e are numbers both as e4m3fn and as E8M0.
  const Shape shape = {128, 64, 2048};
  const DeviceTensor q = bench.random(DType::BF16, {shape[0], shape[1], 512}, -0.01, 0.01);
  const SparseList list{bench.random(DType::U8, {4096, 64, 1, kFp8TokenBytes}, 0x70, 0x7e),
                        bench.random(DType::I32, {shape[0], shape[2]}, 0, 4096 * 64 - 1),
                        bench.random(DType::I32, {shape[0]}, shape[2], shape[2])};
  bench.time("sparse decode", shape, "flops", 4.0 * q.elements() * shape[2],
             [&] { sparse_decode_attention(q, list); });
}

}  // namespace
}  // namespace wavecheck::engine

int main() {
  using namespace wavecheck;
  try {
    const DeviceChoice choice = choose_device(nullptr, std::nullopt);
    if (choice.kind == DeviceKind::Emulator) throw CannotJudge("this benchmark needs a GPU");
    engine::Bench bench(choice);
    engine::time_streaming_kernels(bench);
    engine::time_gemms(bench);
    engine::time_attention(bench);
  } catch (const std::exception& error) {
    log_error(error.what());
    return 3;
  }
}
