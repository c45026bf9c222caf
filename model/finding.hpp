#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/taxonomy.hpp"
#include "support/error.hpp"
#include "support/json_fwd.hpp"

namespace wavecheck {

enum class Severity { Note, Warning, Error };

std::string_view to_string(Severity severity);

/// One thing that a check, lint or audit has to say.
struct Finding {
  std::string id;  // such as "out-of-bounds"
  Severity severity = Severity::Error;
  std::string message;
  Location location;
  /// Set where the id alone does not decide it, as for "mismatch".
  std::optional<FailureClass> failure_class;
};

bool has_error(std::span<const Finding> findings);

/// The finding's own class, else the one that its id implies, else Unknown.
FailureClass class_of(const Finding& finding);

/// The error that gives a failure its class: the first, except that drift yields to any other. Null if none.
const Finding* leading_error(std::span<const Finding> findings);

/// Whether the id reports a fault in how a kernel ran rather than in its values. No tolerance excuses those.
bool is_sanitizer_finding(std::string_view id);

/// "file:line: error: message [id]"
std::string to_string(const Finding& finding);

void to_json(Json& json, const Finding& finding);
void from_json(const Json& json, Finding& finding);

}  // namespace wavecheck
