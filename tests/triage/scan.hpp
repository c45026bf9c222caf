#pragma once

#include <string>
#include <vector>

#include "tests/harness/harness.hpp"
#include "triage/log/scanner.hpp"

namespace wavecheck::triage {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

inline LogReport scan(std::string_view log, std::string name = "job.txt") {
  MemorySource bytes(log);
  TextSource text(bytes);
  return scan_log(std::move(name), text, RuleSet::builtin());
}

inline std::vector<LogReport> scan_all(const std::vector<std::string>& logs) {
  std::vector<LogReport> reports;
  reports.reserve(logs.size());
  for (const std::string& log : logs) reports.push_back(scan(log));
  return reports;
}

/// "test kind" for each failure.
inline std::vector<std::string> outline(const std::vector<Failure>& failures) {
  std::vector<std::string> lines;
  lines.reserve(failures.size());
  for (const Failure& failure : failures)
    lines.push_back((failure.test.empty() ? "job" : failure.test) + " " + failure.diagnosis.kind);
  return lines;
}

inline std::vector<std::string> failures_in(std::string_view log) { return outline(scan(log).failures); }

inline std::string example_logs(const std::string& run) {
  return (test::source_dir() / "examples/triage" / run).string();
}

}  // namespace wavecheck::triage
