#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/tolerance.hpp"
#include "triage/rules/rule_set.hpp"

namespace wavecheck::triage {

/// A matching line and what stands around it, without warnings and chatter.
struct Scene {
  std::string_view line;
  std::string before;
  std::string after;
  std::string_view source;          // the statement that raised, if a traceback shows it
  std::string_view innermost_file;  // of that traceback
  std::string_view test;
};

struct Judgement {
  std::string_view kind;  // empty to keep the rule's own
  std::optional<Tolerance> tolerance;
  std::string detail;  // what the verdict rests on
};

/// Tells drift from a wrong result by the share and size of the error. Nothing if no values were compared.
std::optional<Judgement> judge_mismatch(const Scene& scene);
/// Finds out whether a missed bound is on speed, a score or an error, and by how much it was missed.
std::optional<Judgement> judge_bound(const Scene& scene);
/// Accepts a reported score only if no working model would get it.
std::optional<Judgement> judge_score(const Scene& scene);
/// Accepts a broken import only if the importing code is not part of the package itself.
std::optional<Judgement> judge_foreign(const Scene& scene, std::string_view package);

}  // namespace wavecheck::triage
