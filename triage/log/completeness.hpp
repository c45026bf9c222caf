#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "triage/log/marker.hpp"

namespace wavecheck::triage {

/// Notices test sessions that stopped early without leaving a failure, which later passes or an older failure
/// would otherwise cover.
class Completeness {
 public:
  explicit Completeness(std::vector<std::string>& gaps) : gaps_(gaps) {}

  void read(Marker::Kind kind, std::string_view line);
  /// What has stopped so far is reported as a failure, or was run again.
  void account_for_stops();
  void end_step();
  void end_log();

  /// Whether the CI system has said how the job ended.
  bool has_job_verdict() const { return has_job_verdict_; }

 private:
  void add_gap(const std::string& gap);

  std::vector<std::string>& gaps_;
  int open_sessions_ = 0;  // a test may run a session of its own
  std::optional<std::string> stop_;
  bool any_empty_ = false;
  bool any_ran_ = false;
  bool has_job_verdict_ = false;
};

}  // namespace wavecheck::triage
