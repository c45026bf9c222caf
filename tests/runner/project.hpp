#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/result_folder.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {

using Statuses = std::map<std::string, std::string>;

/// A workspace with a wavecheck.yaml, on a machine whose GPUs are those that add_gpus() made.
class TestProject : public Workspace {
 public:
  /// Each entry is a YAML flow map.
  void entries(const std::vector<std::string>& list) const;
  void rules(const std::vector<std::string>& list) const;
  /// Links the misbehaving GoogleTest program in as `cases`, and makes it the one entry.
  void use_misbehaving(const std::string& more_keys = "") const;
  void add_gpus(int count) const;

  Outcome command(std::vector<std::string> arguments, std::vector<std::string> environment = {}) const;
  /// `wavecheck run --out out`.
  Outcome run_tests(std::vector<std::string> arguments = {}, std::vector<std::string> environment = {}) const;
  /// A shell script in which `wavecheck` is the program under test.
  Outcome shell(const std::string& script) const;

  RunRecord record(const std::string& folder = "out") const;
  /// "status" for a pass, else "status class", by id. An id with two results fails the test.
  Statuses statuses(const std::string& folder = "out") const;
  Result result(const std::string& id) const;
  /// Whether the process whose id is in that file still runs.
  bool is_alive(const std::string& pid_file) const;

 private:
  std::vector<std::string> with_own_machine(std::vector<std::string> environment) const;
};

/// Whether kSystemPython has it.
bool has_pytest();

/// A --timeout that only a hang reaches, even on a busy machine. A test of a hang waits for all of it.
inline std::string timeout_for_a_hang() { return sanitized() ? "--timeout=20" : "--timeout=8"; }

}  // namespace wavecheck::test
