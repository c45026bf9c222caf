#include "device/compiler/compiler.hpp"

#include <algorithm>
#include <future>

#include "device/code_object/code_object.hpp"
#include "device/code_object/kernel_symbols.hpp"
#include "device/compiler/compile_cache.hpp"
#include "device/compiler/toolchain.hpp"
#include "support/text.hpp"
#include "tests/harness/amd_compiler.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

constexpr const char* kSizedByHeader = R"(#include "size.h"
namespace engine { namespace {
template <typename T, int N> __global__ void tile(T* x) {
  __shared__ T staged[SIZE * N];
  staged[threadIdx.x] = *x;
  __syncthreads();
  *x = staged[int(*x)];
}
} }
)";

class Compiler : public testing::Test {
 protected:
  void SetUp() override { SKIP_UNLESS(amd_compiler_expected(), "needs a compiler for AMD GPUs"); }

  CompiledCode compile(const std::string& kernel, const std::vector<std::string>& flags = {},
                       const char* arch = "gfx942") const {
    return compile_kernels({files_.path() / "kernel file.cu", {kernel}, flags}, require_arch(arch));
  }

  /// The LDS size shows which header was used.
  std::pair<std::uint32_t, bool> size_and_cached(const std::vector<std::string>& flags = {}) const {
    const CompiledCode code = compile("engine::tile<float, 2>", flags);
    return {CodeObject(bytes_of(code.bytes), require_arch("gfx942")).kernel(code.symbols[0]).lds_bytes / 8,
            code.cached};
  }

  std::vector<Finding> findings_for(const std::string& source) const {
    files_.write("kernel file.cu", source);
    try {
      compile("kernel");
    } catch (const CompileError& error) {
      return error.findings();
    }
    return {};
  }

  Workspace files_;
};

TEST_F(Compiler, CompilesAgainOnlyWhenAHeaderOrAFlagChanges) {
  files_.write("kernel file.cu", kSizedByHeader);
  const fs::path header = files_.write("include/size.h", "#define SIZE 100\n");
  EXPECT_EQ(size_and_cached({"-Iinclude"}), std::pair(100U, false));
  EXPECT_EQ(size_and_cached({"-Iinclude"}), std::pair(100U, true));

  const auto written = fs::last_write_time(header);
  files_.write("include/size.h", "#define SIZE 200\n");
  fs::last_write_time(header, written);
  EXPECT_EQ(size_and_cached({"-Iinclude"}), std::pair(200U, false))
      << "the same size and time, but other contents";

  files_.write("size.h", "#define SIZE 300\n");
  EXPECT_EQ(size_and_cached({"-Iinclude"}), std::pair(300U, false)) << "a new header that is found first";
  EXPECT_EQ(size_and_cached(), std::pair(300U, false));
}

TEST_F(Compiler, CompilesAgainWhenAHeaderAppearsWhereOneWasLookedFor) {
  files_.write("kernel file.cu", replace_all(kSizedByHeader, "size.h", "ops/op.h"));
  files_.write("ops/op.h",
               "#if __has_include(\"tuning.h\")\n#define SIZE 400\n#else\n#include \"size.h\"\n#endif\n");
  files_.write("common/size.h", "#define SIZE 100\n");
  const std::vector<std::string> flags = {"-I./rocm", "-I./common"};
  EXPECT_EQ(size_and_cached(flags), std::pair(100U, false));
  for (const char* unrelated : {"results.json", "ops/cuda.safetensors", "rocm/other.h"})
    files_.write(unrelated, "");
  EXPECT_EQ(size_and_cached(flags), std::pair(100U, true));
  for (const auto& [header, size] :
       {std::pair("rocm/size.h", 200U), {"ops/size.h", 300U}, {"ops/tuning.h", 400U}}) {
    files_.write(header, "#define SIZE " + std::to_string(size) + "\n");
    EXPECT_EQ(size_and_cached(flags), std::pair(size, false)) << header;
  }
}

TEST_F(Compiler, CompilesAgainWhenAFileOfFlagsChanges) {
  files_.write("kernel file.cu", kSizedByHeader);
  files_.write("size.h", "");
  files_.write("flags.rsp", "@size.rsp");
  for (const unsigned size : {100U, 200U}) {
    files_.write("size.rsp", "-DSIZE=" + std::to_string(size));
    EXPECT_EQ(size_and_cached({"@flags.rsp"}), std::pair(size, false));
    EXPECT_EQ(size_and_cached({"@flags.rsp"}), std::pair(size, true));
  }
}

TEST_F(Compiler, ACopyOfAFolderGetsLineTablesThatNameTheCopy) {
  for (const char* folder : {"original", "copy"}) {
    const fs::path source =
        files_.write(fs::path(folder) / "a.hip", "__global__ void a(int* p) { *p = 1; }\n");
    EXPECT_THAT(compile_kernels({source}, require_arch("gfx942")).bytes,
                HasSubstr(source.parent_path().string()));
  }
}

TEST_F(Compiler, OneOfSeveralAtOnceDoesTheWork) {
  files_.write("kernel file.cu", kSizedByHeader);
  files_.write("size.h", "#define SIZE 64\n");
  std::vector<std::future<std::pair<std::uint32_t, bool>>> runs(4);
  std::ranges::generate(
      runs, [this] { return std::async(std::launch::async, [this] { return size_and_cached(); }); });
  int compiled = 0;
  for (auto& run : runs) {
    const auto [size, cached] = run.get();
    EXPECT_EQ(size, 64);
    compiled += cached ? 0 : 1;
  }
  EXPECT_EQ(compiled, 1);
}

TEST_F(Compiler, AWrongKernelNameIsBadInputRatherThanACompileError) {
  files_.write("kernel file.cu", kSizedByHeader);
  files_.write("size.h", "#define SIZE 64\n");
  EXPECT_THAT(input_error_of([&] { compile("tile<float, 2>"); }), HasSubstr("the source has no such kernel"));
  EXPECT_THAT(input_error_of([&] { compile("tile"); }),
              HasSubstr("a template needs its namespaces and arguments"));
}

TEST_F(Compiler, AnErrorIsTheCompilersOwnWithItsLine) {
  const std::vector<Finding> findings =
      findings_for("\n__global__ void kernel(float* x) { *x = missing; }\n");
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(class_of(findings[0]), FailureClass::CompileError);
  EXPECT_EQ(findings[0].location, (Location{files_.path() / "kernel file.cu", 2}));
  EXPECT_THAT(findings[0].message, HasSubstr("error: use of undeclared identifier 'missing'"));
}

TEST_F(Compiler, TooMuchStaticLdsIsAResourceLimit) {
  const std::vector<Finding> findings =
      findings_for("__global__ void kernel(int* x) { __shared__ int s[20000]; s[x[0]] = 1; *x = s[x[1]]; }");
  ASSERT_FALSE(findings.empty());
  EXPECT_EQ(findings[0].id, "resource-limit");
  EXPECT_EQ(kernel_name_of(compile("kernel", {}, "gfx950").symbols[0]), "kernel");
}

TEST(Toolchain, ItsFingerprintFollowsTheCompiler) {
  const Workspace files;
  const Toolchain toolchain{Toolchain::Kind::Nvcc, files.write("nvcc", "one")};
  const std::string before = fingerprint(toolchain);
  EXPECT_EQ(fingerprint(toolchain), before);
  files.write("nvcc", "another");
  EXPECT_NE(fingerprint(toolchain), before);
}

TEST(Toolchain, AnInstalledRocmIsPreferred) {
  const Workspace files;
  files.write("rocm/include/hip/hip_runtime.h", "");
  fs::permissions(files.write("rocm/llvm/bin/clang++", "#!/bin/sh\necho \"ROCm's clang got $*\"; exit 1\n"),
                  fs::perms::owner_all);
  files.write("kernel.hip", "");
  const Outcome outcome =
      files.wavecheck({"check", "--init", "kernel.hip"}, {"ROCM_PATH=rocm", "WAVECHECK_CACHE=cache"});
  EXPECT_THAT(outcome.out, HasSubstr("ROCm's clang got")) << outcome;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("-isystem [^ ]*/rocm/include"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("-nogpulib")));
}

TEST(Toolchain, FlagsAreSpelledForEachVendor) {
  const auto for_nvcc = compile_command({Toolchain::Kind::Nvcc, "nvcc"}, require_arch("H100"), "",
                                        {"-ffp-contract=off", "-std=c++17"});
  EXPECT_THAT(for_nvcc, testing::IsSupersetOf({"--fmad=false", "-arch=sm_90a", "-std=c++17"}));
  EXPECT_THAT(for_nvcc, Not(Contains("-std=c++20")));
  const auto for_clang = compile_command({Toolchain::Kind::Rocm, "clang++"}, require_arch("gfx950"), "",
                                         {"--fmad=false", "--expt-relaxed-constexpr"});
  EXPECT_EQ(for_clang.back(), "-ffp-contract=off");
}

TEST(DependencyFile, KeepsEscapedCharactersInPaths) {
  EXPECT_THAT(parse_dependency_file("output: a.cu \\\n  my\\ folder/b\\#.h c$$.h\n"),
              ElementsAre("a.cu", "my folder/b#.h", "c$.h"));
  EXPECT_THAT(parse_dependency_file("output : a.cu\n"), ElementsAre("a.cu"));
}

}  // namespace
}  // namespace wavecheck::test
