// From what happened to what is reported: the class of a failure, then the policy.
#pragma once

#include "model/result.hpp"
#include "skiplists/policy/policy.hpp"

namespace wavecheck {

/// Marks a failure that a retry of its case alone could not repeat.
inline constexpr std::string_view kSharedTearDownFinding = "shared-teardown";

/// Gives whatever did not pass a class, from its output if it has none yet, and a message of one clean line.
void classify_result(Result& result);

/// An exception that failed a Python case or script.
struct RaisedFailure {
  std::string text;
  bool is_assertion = false;
};

/// Adds a finding for each further class among the exceptions of a case, so that a rule for one class does
/// not hide the others.
void note_other_failures(Result& result, const std::vector<RaisedFailure>& failures);

/// The same for a case that had failed before it crashed or hung. Their text joins its output.
void note_failures_before_end(Result& result, const std::vector<RaisedFailure>& failures);

/// Applies xfail and flaky rules to a classified result, and notes the rules in it.
void apply_policy(const Decision& decision, Result& result);

Result skipped_by_rule(const std::string& id, const Rule& rule);

}  // namespace wavecheck
