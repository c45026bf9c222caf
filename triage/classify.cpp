#include "triage/classify.hpp"

#include "support/error.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"
#include "triage/log/clue.hpp"
#include "triage/log/scanner.hpp"

namespace wavecheck::triage {
namespace {

/// The kind whose advice holds for its whole class, where there is one.
std::string_view general_kind_of(FailureClass failure_class) {
  switch (failure_class) {
    case FailureClass::Timeout:
      return "test-timeout";
    case FailureClass::ProcessCrash:
      return "signal";
    case FailureClass::WrongResult:
      return "large-mismatch";
    case FailureClass::NumericDrift:
      return "small-mismatch";
    case FailureClass::PerfRegression:
      return "speed-gate";
    case FailureClass::CompileError:
      return "source-error";
    case FailureClass::Unknown:
      return kUnexplainedKind;
    default:
      return {};
  }
}

Diagnosis main_cause(std::string_view output, std::string_view test, const RuleSet& rules, bool guesses) {
  MemorySource source(output);
  LogReport report = scan_log({}, source, rules, {.failed = true, .test = test, .guesses = guesses});
  return std::move(report.failures.at(0).diagnosis);
}

}  // namespace

Diagnosis classify(std::string_view output, std::string_view test, const RuleSet& rules) {
  return main_cause(output, test, rules, false);
}

Diagnosis classify_or_guess(std::string_view output, std::string_view test, const RuleSet& rules) {
  return main_cause(output, test, rules, true);
}

Diagnosis classify_within(FailureClass recorded, std::string_view output, std::string_view message,
                          std::string_view test, const RuleSet& rules) {
  for (const std::string_view text : {output, message}) {
    Diagnosis diagnosis = main_cause(text, test, rules, recorded == FailureClass::Unknown);
    const bool fits = recorded == FailureClass::Unknown || diagnosis.failure_class == recorded;
    if (fits && !diagnosis.excerpt.empty()) return diagnosis;
  }
  if (const Rule* rule = rules.find(general_kind_of(recorded))) return diagnosis_from(*rule, message);
  const Rule reported{
      .kind = "reported",
      .failure_class = recorded,
      .remedy = "The run gave this failure its class, and no rule knows more. Read the test's output.",
      .waiver = default_waiver(recorded)};
  return diagnosis_from(reported, message);
}

Diagnosis diagnosis_from(const Rule& rule, std::string_view message) {
  constexpr std::size_t kMaxLines = 12;
  constexpr std::size_t kMaxLineBytes = 400;
  Diagnosis diagnosis = diagnosis_by(rule);
  const std::string text = printable(message);
  for (const std::string_view line : split_lines(text)) {
    if (diagnosis.excerpt.size() == kMaxLines) break;
    diagnosis.excerpt.push_back({std::ssize(diagnosis.excerpt), shorten(line, kMaxLineBytes)});
  }
  diagnosis.evidence = diagnosis.gist =
      text.empty() ? "failed with no message" : diagnosis.excerpt.front().text;
  return diagnosis;
}

void check_examples(const Rule& rule, const RuleSet& rules) {
  for (const std::string& example : rule.examples) {
    const Diagnosis diagnosis = classify(example, {}, rules);
    if (diagnosis.kind == rule.kind) continue;
    throw InputError(rule.location, "an example of '" + rule.kind + "' comes out as '" + diagnosis.kind +
                                        "'; check the patterns and the strength");
  }
}

void check_examples(const Vocabulary::Entry& entry, const RuleSet& rules) {
  for (const std::string& example : entry.examples) {
    const Diagnosis diagnosis = classify_or_guess(example, {}, rules);
    if (diagnosis.failure_class == entry.failure_class) continue;
    throw InputError(entry.location, "the example '" + shorten(example, 60) + "' comes out as '" +
                                         diagnosis.kind + "'; check the words and the weights");
  }
}

}  // namespace wavecheck::triage
