#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/taxonomy.hpp"
#include "model/tolerance.hpp"

namespace wavecheck::triage {

/// A line without its colours and prefixes. Lines count from 1; less means unknown.
struct LogLine {
  std::int64_t number = 0;
  std::string text;
};

/// The skiplist action that suits a cause while it waits for its fix.
enum class Waiver { None, Skip, Xfail, Flaky, Tolerance };

/// Why one test or job failed.
struct Diagnosis {
  FailureClass failure_class = FailureClass::Unknown;
  std::string kind = "unexplained";  // the rule that decided
  std::string evidence;              // the line that it decided on
  std::int64_t line = 0;
  std::string detail;  // the figures or the statement behind a judged comparison; the words behind a guess
  std::string gist;    // the part of the evidence that tells this cause from others of its kind
  std::string remedy;
  std::string guard;    // code to add, if the rule knows any
  std::string package;  // the dependency that the evidence names
  Waiver waiver = Waiver::None;
  std::optional<Tolerance> tolerance;  // for drift: the smallest round one that passes
  std::vector<LogLine> excerpt;        // the evidence among its neighbours
  std::vector<std::string> traceback;  // file paths, innermost last
  bool guessed = false;                // from the words of the evidence, as no rule knows it
};

/// For text that was taken out of a document: points at its place there, and leaves the excerpt unnumbered.
inline void relocate(Diagnosis& diagnosis, std::int64_t line) {
  for (LogLine& excerpt_line : diagnosis.excerpt)
    excerpt_line.number = excerpt_line.number == diagnosis.line ? line : -1;
  diagnosis.line = line;
}

}  // namespace wavecheck::triage
