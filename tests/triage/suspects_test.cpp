#include "support/json.hpp"
#include "tests/harness/git_workspace.hpp"

namespace wavecheck::test {
namespace {

using ::testing::ElementsAre;

TEST(Suspects, AreRankedWithTheirReasons) {
  const GitWorkspace repo;
  repo.write("docker/rocm.Dockerfile", "ENV AITER_COMMIT=\"aaaaaaa1\"\nENV TRITON=3.5\n");
  repo.write("python/app/moe.py", "1");
  repo.write("test/test_old.py", "def test_a(): pass\n");
  const std::string good = repo.commit("Start");
  repo.write("docker/rocm.Dockerfile", "ENV AITER_COMMIT=\"bbbbbbb2\"\nENV TRITON=3.5\n");
  repo.commit("Bump aiter (#11)");
  repo.write("python/app/moe.py", "2");
  repo.commit("Tune the MoE (#12)");
  repo.write("test/test_old.py", "def test_a(): pass\ndef test_b(): pass\n");
  repo.commit("Add a test (#13)");
  repo.write("docker/rocm.Dockerfile", "ENV AITER_COMMIT=\"bbbbbbb2\"\nENV TRITON=3.6\n");
  repo.commit("Bump Triton (#14)");
  repo.write("job.log", R"(___ test_a ___
/opt/venv/lib/python3.12/site-packages/app/moe.py:3: in <module>
E   ImportError: cannot import name 'ck_moe' from 'aiter.ops'
FAILED test/test_old.py::test_a - ImportError
FAILED test/test_old.py::test_b - KeyError: 'x'
)");
  const Json causes =
      repo.wavecheck({"triage", "job.log", "--repo", ".", "--good", good, "--json"}).json()["causes"];
  const auto ranking = [&](int cause) {
    std::vector<std::string> lines;
    for (const Json& suspect : causes[cause]["suspects"])
      lines.push_back(suspect["pull_request"].dump() + " " + suspect["reasons"][0].get<std::string>());
    return lines;
  };
  EXPECT_THAT(
      ranking(0),
      ElementsAre("11 moved the pin of aiter in docker/rocm.Dockerfile: ENV AITER_COMMIT=\"bbbbbbb2\"",
                  "12 changed python/app/moe.py, where the error was raised",
                  "13 changed the test file test/test_old.py"));
  EXPECT_THAT(ranking(1), ElementsAre("13 added test_b to test/test_old.py"));
  expect_bad_input(repo.wavecheck({"triage", "job.log", "--good", "no-such-tag"}),
                   "cannot find the commit 'no-such-tag'");
}

TEST(Suspects, LeadWithTheCommitThatWroteTheLineWhichDoesNotCompile) {
  const GitWorkspace repo;
  const std::string line = "  int n = __shfl_up_sync(mask, value, 1);\n";
  repo.write("csrc/warp.cuh", "// Scans.\n");
  const std::string good = repo.commit("Start");
  repo.write("csrc/warp.cuh", "// Scans.\n" + line);
  repo.commit("Add a scan (#21)");
  repo.write("csrc/warp.cuh", "// Prefix sums.\n" + line);
  repo.commit("Reword a comment (#22)");
  repo.write("job.log", "/build/csrc/warp.cuh:2:11: error: no matching function for call\n    2 | " + line);
  const Json suspects =
      repo.wavecheck({"triage", "job.log", "--good", good, "--json"}).json()["causes"][0]["suspects"];
  ASSERT_EQ(suspects.size(), 2);
  EXPECT_EQ(suspects[0]["reasons"][0],
            "added a line to csrc/warp.cuh that the log quotes: int n = __shfl_up_sync(mask, value, 1);");
  EXPECT_EQ(suspects[1]["reasons"][0], "changed csrc/warp.cuh, where the error was raised");
}

}  // namespace
}  // namespace wavecheck::test
