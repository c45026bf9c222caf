#pragma once

#include <string>
#include <string_view>

#include "triage/input/byte_source.hpp"
#include "triage/log_report.hpp"
#include "triage/rules/rule_set.hpp"

namespace wavecheck::triage {

struct ScanHints {
  bool failed = false;  // the verdict is known, though the log may not show it
  std::string_view test;
  bool guesses = true;  // a failure that no rule knows may get a class from its words
};

/// Reads a log once, splits it by test and names the root cause of each failure.
LogReport scan_log(std::string name, ByteSource& text, const RuleSet& rules, const ScanHints& hints = {});

}  // namespace wavecheck::triage
