// The differential fuzzer: random programs, compiled for the host and for the device, must give the same
// bits. WAVECHECK_FUZZ_SEED and WAVECHECK_FUZZ_ROUNDS run other and more programs; WAVECHECK_FUZZ_SOURCE
// names a file for the source of the latest.
#include <dlfcn.h>
#include <fmt/core.h>

#include <random>

#include "support/environment.hpp"
#include "support/text.hpp"
#include "tests/emulator/kernel_rig.hpp"
#include "tests/emulator/program_generator.hpp"

namespace wavecheck::test {
namespace {

using Words = std::vector<std::uint64_t>;

constexpr unsigned kProgramsPerRound = 6;
constexpr unsigned kFuzzThreads = 512;

Words fuzz_inputs(std::uint64_t seed) {
  constexpr std::uint64_t kEdges[] = {0,
                                      1,
                                      ~0ULL,
                                      0x8000000080008080,
                                      0x7fffffff7fff7f7f,
                                      0x7ff000007f807c00,
                                      0x000fffff007f03ff,
                                      0x3ff000003f803c00};
  std::mt19937_64 random(seed);
  Words inputs(kFuzzThreads * kProgramInputs);
  for (std::uint64_t& input : inputs) {
    const std::uint64_t bits = random();
    input = random() % 4 == 0   ? kEdges[bits % std::size(kEdges)]
            : random() % 4 == 0 ? bits >> bits % 64
                                : bits;
  }
  return inputs;
}

class HostPrograms {
 public:
  HostPrograms(const std::string& source, const std::vector<std::string>& flags) {
    std::vector<std::string> command = {"clang++-22",
                                        "-std=c++20",
                                        "-shared",
                                        "-fPIC",
                                        "-fno-math-errno",
                                        "-Xclang",
                                        "-ffloat16-excess-precision=none",
                                        workspace_.write("programs.cpp", source),
                                        "-o",
                                        "programs.so"};
    command.insert(command.end(), flags.begin(), flags.end());
    const Outcome compiled = workspace_.run(command);
    library_ = dlopen((workspace_.path() / "programs.so").c_str(), RTLD_NOW);
    if (library_ == nullptr) throw std::runtime_error(compiled.err + dlerror());
  }
  ~HostPrograms() { dlclose(library_); }

  Words run(const std::string& name, const Words& inputs) const {
    const auto program =
        reinterpret_cast<void (*)(const std::uint64_t*, const std::uint64_t*, std::uint64_t*)>(
            dlsym(library_, name.c_str()));
    Words outputs(kFuzzThreads * kProgramOutputs);
    for (unsigned thread = 0; thread < kFuzzThreads; ++thread) {
      program(&inputs[thread * kProgramInputs], &inputs[thread / 64 * 64 * kProgramInputs],
              &outputs[thread * kProgramOutputs]);
    }
    return outputs;
  }

 private:
  Workspace workspace_;
  void* library_;
};

void expect_same_as_host(const Arch& arch, const std::string& level, std::uint64_t seed) {
  const auto name_of = [](unsigned i) { return fmt::format("program_{}", i); };
  const auto program = [&](unsigned i) { return generate_program(name_of(i), seed * kProgramsPerRound + i); };
  std::string source = read_text(source_dir() / "tests/emulator/fixtures/expressions.h");
  for (unsigned i = 0; i < kProgramsPerRound; ++i) source += program(i);
  if (const auto copy = environment_variable("WAVECHECK_FUZZ_SOURCE")) write_file(*copy, source);
  std::vector<std::string> flags = {"-ffp-contract=off", "-fwrapv", "-w"};
  const HostPrograms host(source, flags);
  flags.push_back(level);
  KernelRig rig(compile_source(source, arch, flags), arch);

  for (unsigned i = 0; i < kProgramsPerRound; ++i) {
    Words inputs = fuzz_inputs(seed + i);
    const Words expected = host.run(name_of(i), inputs);
    Words actual(expected.size());
    ASSERT_EQ(findings_of(rig.run(name_of(i), {{kFuzzThreads / 64}}, inputs, actual)), "") << "seed " << seed;
    const auto at = static_cast<std::size_t>(std::ranges::mismatch(actual, expected).in1 - actual.begin());
    if (at == actual.size()) continue;
    const std::string text = program(i);
    ADD_FAILURE() << fmt::format("seed {}, {}, thread {}: {:#x} emulated but {:#x} on the host, in\n{}", seed,
                                 name_of(i), at / kProgramOutputs, actual[at], expected[at],
                                 split_lines(text)[at % kProgramOutputs + 1]);
  }
}

void fuzz(const Arch& arch, const std::string& level, std::uint64_t first_seed) {
  const auto setting = [](const char* name, std::int64_t otherwise) {
    return parse_integer(environment_variable(name).value_or("")).value_or(otherwise);
  };
  const std::uint64_t seed = setting("WAVECHECK_FUZZ_SEED", first_seed);
  for (std::int64_t round = 0; round < setting("WAVECHECK_FUZZ_ROUNDS", 1); ++round)
    expect_same_as_host(arch, level, seed + round);
}

TEST(Differential, Gfx942Unoptimised) { fuzz(gfx942(), "-O0", 1); }
TEST(Differential, Gfx942Optimised) { fuzz(gfx942(), "-O3", 2); }
TEST(Differential, Gfx950Unoptimised) { fuzz(gfx950(), "-O0", 3); }
TEST(Differential, Gfx950Optimised) { fuzz(gfx950(), "-O3", 4); }

}  // namespace
}  // namespace wavecheck::test
