#include "triage/causes/baseline.hpp"

#include <algorithm>

namespace wavecheck::triage {
namespace {

bool comparable(const LogReport& a, const LogReport& b) {
  return a.arch == nullptr || b.arch == nullptr || a.arch == b.arch;
}

/// GitHub numbers the jobs of a download, as in "3_unit (aiter).txt".
std::string_view job_of(const LogReport& log) {
  const std::string_view file = std::string_view(log.name).substr(log.name.rfind('/') + 1);
  return file.substr(std::min(file.find_first_not_of("0123456789_"), file.size()));
}

bool fails_in(const LogReport& log, const std::string& test) {
  return std::ranges::any_of(log.failures, [&](const Failure& failure) {
    return failure.test == test || failure.test.starts_with(test + "::");
  });
}

bool passes_in(const LogReport& log, const std::string& test) {
  return log.passed.has(test) && !fails_in(log, test);
}

/// Within a class one test rarely has two faults, but "unknown" holds every ordinary bug, and a guess may.
bool fail_alike(const Failure& a, const Failure& b) {
  if (a.diagnosis.failure_class != b.diagnosis.failure_class) return false;
  return a.diagnosis.kind == b.diagnosis.kind &&
         ((a.diagnosis.failure_class != FailureClass::Unknown && !a.diagnosis.guessed) ||
          signature_of(a) == signature_of(b));
}

/// A job, a file, or the machine under them can stand for any test in it.
bool covers(const Failure& a, const Failure& b) {
  const FailureClass failure_class = a.diagnosis.failure_class;
  return a.test.empty() || b.test.empty() || b.test.starts_with(a.test + "::") ||
         a.test.starts_with(b.test + "::") || failure_class == FailureClass::Infrastructure ||
         failure_class == FailureClass::CiGate;
}

}  // namespace

Baseline::Baseline(const std::vector<LogReport>& logs) : logs_(logs) {
  for (const LogReport& log : logs) {
    for (const Failure& failure : log.failures) {
      by_test_.emplace(failure.test, Occurrence{&log, &failure});
      if (failure.diagnosis.kind != "failed-command")
        by_signature_.emplace(signature_of(failure), Occurrence{&log, &failure});
    }
    for (const Failure& failure : log.retried)
      by_test_.emplace(failure.test, Occurrence{&log, &failure, Standing::Flaky, true});
  }
}

Standing Baseline::standing_of(const Failure& failure, const LogReport& log) const {
  if (logs_.empty()) return Standing::Uncompared;
  bool failed_before = false;
  bool failed_in_own_job = false;
  const auto [first, last] = by_test_.equal_range(failure.test);
  for (auto entry = failure.test.empty() ? last : first; entry != last; ++entry) {
    const Occurrence& earlier = entry->second;
    if (!comparable(*earlier.log, log) || !fail_alike(*earlier.failure, failure)) continue;
    if (earlier.passed_on_retry) return Standing::Flaky;
    failed_before = true;
    failed_in_own_job |= job_of(*earlier.log) == job_of(log);
  }
  const bool passed_before = std::ranges::any_of(logs_, [&](const LogReport& earlier) {
    return comparable(earlier, log) && passes_in(earlier, failure.test);
  });
  const bool passed_in_own_job = std::ranges::any_of(logs_, [&](const LogReport& earlier) {
    return comparable(earlier, log) && job_of(earlier) == job_of(log) && passes_in(earlier, failure.test);
  });
  // Another job of a matrix runs the test in another configuration.
  if (passed_in_own_job && !failed_in_own_job) return Standing::New;
  if (failed_before) return passed_before ? Standing::Flaky : Standing::AlreadyFailing;
  if (passed_before) return Standing::New;
  const auto [begin, end] = by_signature_.equal_range(signature_of(failure));
  const bool known = std::any_of(begin, end, [&](const auto& entry) {
    return comparable(*entry.second.log, log) && covers(*entry.second.failure, failure);
  });
  return known ? Standing::AlreadyFailing : Standing::New;
}

std::vector<Occurrence> Baseline::fixed_in(const std::vector<LogReport>& logs) const {
  std::vector<Occurrence> fixed;
  std::unordered_set<std::string_view> listed;
  for (const LogReport& earlier : logs_) {
    for (const Failure& failure : earlier.failures) {
      const auto passes = [&](const LogReport& log) {
        return comparable(earlier, log) && log.passed.has(failure.test);
      };
      const auto fails = [&](const LogReport& log) {
        return comparable(earlier, log) && fails_in(log, failure.test);
      };
      if (std::ranges::any_of(logs, passes) && std::ranges::none_of(logs, fails) &&
          listed.insert(failure.test).second) {
        fixed.push_back({&earlier, &failure});
      }
    }
  }
  return fixed;
}

}  // namespace wavecheck::triage
