// Our declarations of the HIP and CUDA calls, against the vendors' own.
#include "support/environment.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

Outcome compile_against_vendor_header(const fs::path& include, const std::string& definition) {
  return Workspace().run({"c++", "-std=c++20", "-fsyntax-only", definition, "-I", source_dir(), "-I", include,
                          source_dir() / "tests/device/fixtures/vendor_headers.cpp"});
}

TEST(VendorHeaders, OurHipCallsAreThoseOfRocm7) {
  const auto python = peer_program("python");
  SKIP_UNLESS(python, "needs the headers that Triton ships");
  const Outcome triton = Workspace().run(
      {*python, "-c", "import importlib.util as u; print(u.find_spec('triton').origin, end='')"});
  const Outcome outcome = compile_against_vendor_header(
      fs::path(triton.out).parent_path() / "backends/amd/include", "-D__HIP_PLATFORM_AMD__");
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST(VendorHeaders, OurCudaCallsAreThoseOfTheToolkit) {
  const fs::path include =
      fs::path(environment_variable("CUDA_HOME").value_or("/usr/local/cuda")) / "include";
  SKIP_UNLESS(fs::exists(include / "cuda.h"), "needs the CUDA toolkit");
  const Outcome outcome = compile_against_vendor_header(include, "-U__HIP_PLATFORM_AMD__");
  EXPECT_EQ(outcome.status, 0) << outcome;
}

}  // namespace
}  // namespace wavecheck::test
