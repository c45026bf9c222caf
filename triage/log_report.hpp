#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/arch.hpp"
#include "triage/diagnosis.hpp"

namespace wavecheck {
struct RunRecord;
}

namespace wavecheck::triage {

/// The kind of a job that only reports the failure of another.
inline constexpr std::string_view kNockOnKind = "knock-on";

struct Failure {
  std::string test;  // empty if the job failed outside any test
  Diagnosis diagnosis;
};

/// Equal for failures with one cause, whatever their addresses, paths and timings.
std::string signature_of(const Failure& failure);

/// The tests that a log shows passing. It keeps hashes, since a log can name millions.
class PassedTests {
 public:
  void add_pass(std::string_view test);
  void add_skip(std::string_view test);
  /// Whether the test passed, or its whole file did with nothing left out.
  bool has(std::string_view test) const;

 private:
  void add(std::uint64_t key);

  // Sorted by the first look-up, which only a baseline needs.
  mutable std::vector<std::uint64_t> keys_;
  mutable bool sorted_ = true;
};

/// What one log, JUnit file or result folder says.
struct LogReport {
  std::string name;
  const Arch* arch = nullptr;
  std::optional<double> started;  // seconds since the epoch
  std::optional<double> ended;
  std::vector<Failure> failures;  // the main one first
  std::vector<Failure> retried;   // failed, then passed on a retry
  PassedTests passed;
  std::shared_ptr<const RunRecord> run;  // if it is one of ours
  std::vector<std::string> gaps;  // what was not read or did not end; with one, "no failure" is not a verdict
};

/// Puts first the failures with a known class, then those whose cause explains the most.
void put_main_failure_first(std::vector<Failure>& failures);

}  // namespace wavecheck::triage
