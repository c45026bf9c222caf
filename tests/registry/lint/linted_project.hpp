#pragma once

#include <string>
#include <vector>

#include "tests/harness/findings.hpp"
#include "tests/harness/git_workspace.hpp"

namespace wavecheck::test {

inline const std::string kMain = "if __name__ == '__main__': unittest.main()\n";
inline const std::string kOnAmd = "register_amd_ci(est_time=100, suite='small-amd')\n" + kMain;
inline const std::string kOnCuda = "register_cuda_ci(est_time=5, stage='a', runner_config='b')\n" + kMain;

/// Runs `wavecheck lint` in a new git repository, with a cache of its own.
class Lint : public ::testing::Test {
 protected:
  void registered(const std::string& name, const std::string& source) const {
    project.write("test/registered/" + name, source);
  }

  Outcome lint(std::vector<std::string> arguments = {}) const {
    arguments.insert(arguments.begin(), "lint");
    return project.wavecheck(arguments, {"WAVECHECK_CACHE=" + cache.path().string()});
  }
  std::vector<std::string> findings(std::vector<std::string> arguments = {}) const {
    arguments.emplace_back("--json");
    return findings_of(lint(arguments));
  }
  void workflow(const std::string& flags, const std::string& matrix = "{part: [0, 1]}") const {
    project.write(".github/workflows/amd.yml",
                  "jobs:\n  test:\n    strategy: {matrix: " + matrix +
                      "}\n    steps:\n      - timeout-minutes: 3\n        run: |\n          # run_suite.py "
                      "--hw amd --suite old-amd\n          python3 run_suite.py \\\n            --hw amd " +
                      flags + "\n");
  }

  GitWorkspace project;
  TempDir cache;
};

}  // namespace wavecheck::test
