#pragma once

#include <string>
#include <vector>

#include "runner/cli/report_flags.hpp"
#include "runner/cli/test_flags.hpp"

namespace wavecheck {

/// `wavecheck run`. `run-suite` hands the diffusion suite to it.
struct RunCommand {
  void declare(Flags& flags);
  ExitStatus run();

  ProjectFlags where;
  FilterFlags filter;
  ReportFlags reports;
  RunSettings settings;
  std::string partition;
  std::string out;
  std::vector<std::string> history;
  std::vector<std::string> rerun_failed;
  bool fail_fast = false;
  bool resume = false;
  bool show_output = false;
};

}  // namespace wavecheck
