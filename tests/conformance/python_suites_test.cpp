// The capture package and the corpus of kernels need PyTorch and Triton, so their tests are pytest's.
#include <fmt/core.h>

#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

void expect_python_suite_passes(const std::string& folder) {
  const auto python = peer_program("python");
  SKIP_UNLESS(python, "needs Python with PyTorch and Triton (scripts/test --peers)");
  SKIP_UNLESS(emulator_built(), "needs the emulator");
  const Workspace workspace;
  const fs::path tests = source_dir() / "tests/conformance";
  const Outcome outcome =
      workspace.run({*python, "-m", "pytest", "-q", "-rfEs", "--tb=short", "-p", "no:cacheprovider",
                     "--basetemp=" + (workspace.path() / "pytest").string(), tests / folder},
                    {fmt::format("PYTHONPATH={}:{}", (source_dir() / "conformance/pytest/capture").string(),
                                 (tests / "capture").string()),
                     "WAVECHECK=" + (binary_dir() / "wavecheck").string(), "PYTHONDONTWRITEBYTECODE=1",
                     "OMP_NUM_THREADS=1"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  fmt::print("{}", outcome.out);  // names what pytest skipped
}

TEST(Capture, PassesItsPythonTests) { expect_python_suite_passes("capture"); }

TEST(Corpus, MatchesPyTorchOnBothArchs) { expect_python_suite_passes("corpus"); }

}  // namespace
}  // namespace wavecheck::test
