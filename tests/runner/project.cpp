#include "tests/runner/project.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/environment.hpp"
#include "support/text.hpp"
#include "tests/harness/fake_gpus.hpp"
#include "tests/harness/skiplist_of.hpp"

namespace wavecheck::test {

void TestProject::entries(const std::vector<std::string>& list) const {
  write("wavecheck.yaml", "version: 1\ntests:\n  - " + join(list, "\n  - ") + "\n");
}

void TestProject::rules(const std::vector<std::string>& list) const {
  write("skiplists/rules.yaml", skiplist_of(list));
}

void TestProject::use_misbehaving(const std::string& more_keys) const {
  if (!fs::exists(path() / "cases")) fs::create_symlink(binary_dir() / "misbehaving", path() / "cases");
  entries({"{kind: gtest, path: cases, suite: unit" + (more_keys.empty() ? "" : ", " + more_keys) + "}"});
}

void TestProject::add_gpus(int count) const {
  for (int gpu = 0; gpu < count; ++gpu) add_kfd_node(path() / "machine", {gpu + 1, 128 + gpu});
}

std::vector<std::string> TestProject::with_own_machine(std::vector<std::string> environment) const {
  fs::create_directories(path() / "tmp");
  environment.insert(environment.begin(),
                     {"-u", "ROCR_VISIBLE_DEVICES", "-u", "HIP_VISIBLE_DEVICES", "-u", "CUDA_VISIBLE_DEVICES",
                      "WAVECHECK_SYSROOT=" + (path() / "machine").string(),
                      "TMPDIR=" + (path() / "tmp").string(), std::string("WAVECHECK_PYTHON=") + kSystemPython,
                      "PATH=" + binary_dir().string() + ":" + environment_variable("PATH").value_or("")});
  return environment;
}

Outcome TestProject::command(std::vector<std::string> arguments, std::vector<std::string> environment) const {
  return wavecheck(std::move(arguments), with_own_machine(std::move(environment)));
}

Outcome TestProject::run_tests(std::vector<std::string> arguments,
                               std::vector<std::string> environment) const {
  arguments.insert(arguments.begin(), {"run", "--out", "out"});
  return command(std::move(arguments), std::move(environment));
}

Outcome TestProject::shell(const std::string& script) const {
  return run({"bash", "-c", script}, with_own_machine({}));
}

RunRecord TestProject::record(const std::string& folder) const {
  return read_run(path() / folder / kResultsFileName);
}

Statuses TestProject::statuses(const std::string& folder) const {
  Statuses statuses;
  for (const Result& result : record(folder).results) {
    const std::string cause =
        result.failure_class ? fmt::format(" {}", to_string(*result.failure_class)) : "";
    EXPECT_TRUE(statuses.emplace(result.id, std::string(to_string(result.status)) + cause).second)
        << result.id;
  }
  return statuses;
}

Result TestProject::result(const std::string& id) const {
  const std::vector<Result> results = record().results;
  const auto found = std::ranges::find(results, id, &Result::id);
  if (found == results.end()) throw std::runtime_error("no result for " + id);
  return *found;
}

bool TestProject::is_alive(const std::string& pid_file) const {
  return fs::exists(fs::path("/proc") / trim(read(pid_file)) / "exe");
}

bool has_pytest() {
  static const bool found = Workspace().run({kSystemPython, "-c", "import pytest"}).status == 0;
  return found;
}

}  // namespace wavecheck::test
