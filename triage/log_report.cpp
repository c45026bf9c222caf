#include "triage/log_report.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "support/escape.hpp"
#include "support/text.hpp"

namespace wavecheck::triage {
namespace {

constexpr std::size_t kMaxPassedTests = std::size_t{1} << 21;
constexpr std::size_t kSignatureBytes = 160;

std::uint64_t pass_key(std::string_view test) { return std::hash<std::string_view>{}(test); }
std::uint64_t skip_key(std::string_view test) { return ~pass_key(test); }

std::string without_particulars(std::string text) {
  static const RE2 folders(R"((?:[A-Za-z]:)?(?:[\w.~+@-]*[/\\])+)");
  static const RE2 temporary(R"(\btmp\w+|\b[0-9a-f]{8}(?:-?[0-9a-f]{4,})+\b)");
  static const RE2 quantity(
      R"((?i)\b0x[0-9a-f]+|-?\b\d[\d.,:]*(?:e[+-]?\d+)?(?: ?(?:[kmgt]i?b|bytes|[mun]?s)\b)?)");
  static const RE2 repeats(R"(#(?:[\s,x]*#)+)");
  RE2::GlobalReplace(&text, folders, "");
  RE2::GlobalReplace(&text, temporary, "#");
  RE2::GlobalReplace(&text, quantity, "#");
  RE2::GlobalReplace(&text, repeats, "#");
  return shorten(text, kSignatureBytes);
}

/// "Mismatched elements" or "assert False" reads alike for unrelated faults, so the test's file is part of
/// the cause.
bool is_told_apart_by_test(const Diagnosis& diagnosis) {
  switch (diagnosis.failure_class) {
    case FailureClass::NumericDrift:
    case FailureClass::WrongResult:
    case FailureClass::PerfRegression:
    case FailureClass::ProcessCrash:
      return true;
    case FailureClass::Unknown:
      return diagnosis.kind != "unexplained" || diagnosis.gist.size() < 20 ||
             diagnosis.gist.starts_with("assert") || diagnosis.gist.starts_with("AssertionError");
    default:
      return false;
  }
}

}  // namespace

std::string signature_of(const Failure& failure) {
  const Diagnosis& diagnosis = failure.diagnosis;
  if (diagnosis.kind == kNockOnKind) return diagnosis.kind;
  std::string signature = std::string(to_string(diagnosis.failure_class)) + "/" + diagnosis.kind + ": " +
                          without_particulars(diagnosis.gist);
  if (is_told_apart_by_test(diagnosis) && !failure.test.empty()) {
    // A Python file has one subject. Elsewhere the suite, or the launch, has.
    const std::size_t cases = failure.test.find("::");
    const bool python = contains(failure.test, ".py::");
    const std::size_t end = python ? cases : failure.test.find('.', cases == std::string::npos ? 0 : cases);
    signature += " in " + failure.test.substr(0, end);
  }
  return signature;
}

void PassedTests::add_pass(std::string_view test) { add(pass_key(test)); }
void PassedTests::add_skip(std::string_view test) { add(skip_key(test)); }

void PassedTests::add(std::uint64_t key) {
  if (keys_.size() < kMaxPassedTests) keys_.push_back(key);
  sorted_ = false;
}

bool PassedTests::has(std::string_view test) const {
  if (!std::exchange(sorted_, true)) std::ranges::sort(keys_);
  const auto known = [&](std::uint64_t key) { return std::ranges::binary_search(keys_, key); };
  if (known(pass_key(test))) return true;
  const std::size_t separator = test.find("::");
  if (separator == std::string_view::npos || known(skip_key(test))) return false;
  // unittest names a file only in a traceback, so its passes and skips come without one.
  const std::string_view name = test.substr(separator + 2);
  const std::string_view file = test.substr(0, separator);
  return !known(skip_key(name)) &&
         (known(pass_key(name)) || (known(pass_key(file)) && !known(skip_key(file))));
}

void put_main_failure_first(std::vector<Failure>& failures) {
  if (failures.size() < 2) return;
  struct Tally {
    std::size_t first;
    std::int64_t count = 0;
  };
  std::unordered_map<std::string, Tally> tallies;
  std::vector<const Tally*> tally_of;
  for (std::size_t i = 0; i < failures.size(); ++i) {
    Tally& tally = tallies.try_emplace(signature_of(failures[i]), Tally{i}).first->second;
    ++tally.count;
    tally_of.push_back(&tally);
  }
  std::vector<std::tuple<bool, bool, std::int64_t, std::size_t, std::size_t>> order;
  for (std::size_t i = 0; i < failures.size(); ++i) {
    const Diagnosis& diagnosis = failures[i].diagnosis;
    const bool says_little =
        diagnosis.failure_class == FailureClass::Unknown || diagnosis.kind == kNockOnKind;
    order.emplace_back(says_little, diagnosis.guessed, -tally_of[i]->count, tally_of[i]->first, i);
  }
  std::ranges::sort(order);
  std::vector<Failure> sorted;
  sorted.reserve(failures.size());
  for (const auto& entry : order) sorted.push_back(std::move(failures[std::get<4>(entry)]));
  failures = std::move(sorted);
}

}  // namespace wavecheck::triage
