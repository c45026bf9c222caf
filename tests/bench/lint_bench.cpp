// lint and audit on an SGLang checkout, beside its own check_registered_tests.py. It works in a clone.
#include <fmt/core.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "tests/bench/timing.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck {
namespace {

constexpr int kDefaultRounds = 3;
constexpr int kChangedFiles = 10;

class LintBench {
 public:
  LintBench(const fs::path& checkout, std::int64_t rounds) : rounds_(rounds) {
    run({"git", "clone", "--quiet", "--shared", fs::absolute(checkout), tree_.path()});
  }

  void report() {
    const auto empty_cache = [&] { fs::remove_all(cache_.path()); };
    const std::string program = test::binary_dir() / "wavecheck";
    const Cost script = best_of({"python3", "scripts/lint/check_registered_tests.py"}, [] {});
    const auto print = [&](std::string_view what, const Cost& cost) {
      fmt::print("{:<32} {:6.2f} s ({:5.2f} s of CPU)  {:5.1f} times the script's speed\n", what, cost.wall,
                 cost.cpu, script.wall / cost.wall);
    };
    print("check_registered_tests.py", script);
    print("lint --only registry, cold", best_of({program, "lint", "--only", "registry"}, empty_cache));
    print("audit with ages, cold", best_of({program, "audit"}, empty_cache));
    print("audit with ages, warm", best_of({program, "audit"}, [] {}));
    print("lint, cold", best_of({program, "lint"}, empty_cache));
    print("lint --base, ten files, warm",
          best_of({program, "lint", "--base", "HEAD"}, [&] { change_files(); }));
    fmt::print("the most memory that any of them used: {} MiB\n", children_usage().ru_maxrss / 1024);
  }

 private:
  void run(const std::vector<std::string>& command) const {
    const ProcessResult result = run_process(
        command, {.directory = tree_.path(), .environment = {{"WAVECHECK_CACHE", cache_.path()}}});
    if (result.end.signal != 0 || result.end.exit_code > 1)
      throw InputError(fmt::format("{} {}: {}", join(command, " "), to_string(result.end), result.err));
  }

  Cost best_of(const std::vector<std::string>& command, const std::function<void()>& prepare) const {
    return least_cost(static_cast<int>(rounds_), [&] { run(command); }, prepare);
  }

  /// Half in the library and half in the tests, anew each time, so that they are never in the cache.
  void change_files() const {
    for (const char* pattern : {"python/sglang/srt/layers/*.py", "test/registered/*/test_*.py"}) {
      const std::vector<fs::path> files = expand_glob(tree_.path(), pattern);
      for (int index = 0; index < kChangedFiles / 2; ++index) {
        const fs::path file = tree_.path() / files.at(index * files.size() / kChangedFiles);
        write_file(file, read_file(file) + "import json\n");
      }
    }
  }

  std::int64_t rounds_;
  TempDir tree_;
  TempDir cache_;
};

}  // namespace
}  // namespace wavecheck

int main(int argc, char** argv) {
  if (argc < 2) {
    fmt::print(
        "skipped: lint_bench needs the path of an SGLang checkout with its history: lint_bench CHECKOUT "
        "[ROUNDS]\n");
    return 0;
  }
  const auto rounds = wavecheck::parse_integer(argc > 2 ? argv[2] : "");
  wavecheck::LintBench(argv[1], rounds.value_or(wavecheck::kDefaultRounds)).report();
}
