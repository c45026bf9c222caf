// The second half of SGLang's test/run_suite.py: runs files one at a time, with its markers on standard
// error.
#pragma once

#include <string>
#include <vector>

#include "runner/execute/events.hpp"

namespace wavecheck::sglang {

struct SuiteOptions {
  int timeout_per_file = 1200;
  bool timeout_from_est_time = false;
  bool continue_on_error = false;
  bool enable_retry = false;
  int max_attempts = 2;
  int retry_wait_seconds = 60;
  int retry_timeout_increase = 600;
  /// Seconds for the first attempt of the files whose path ends so.
  std::vector<std::pair<std::string, double>> timeout_overrides;
};

/// Returns whether every file passed. An observer gets a result for each file; the files' two streams are
/// then merged, as they are for retries.
bool run_suite_files(const fs::path& root, const std::vector<const Test*>& files, const SuiteOptions& options,
                     RunObserver* observer);

}  // namespace wavecheck::sglang
