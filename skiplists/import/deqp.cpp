// deqp-runner's baselines, skips and flakes.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "skiplists/import/draft.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

const std::vector<FailureMode> kEveryFailure = {FailureMode::Fail, FailureMode::Crash, FailureMode::Timeout};

const std::vector<std::string>& deqp_statuses() {
  static const std::vector<std::string> statuses = {
      "Pass",    "Fail",  "Crash",      "Timeout",      "Skip",           "Warn",
      "Missing", "Flake", "KnownFlake", "ExpectedFail", "UnexpectedPass", "UnexpectedImprovement"};
  return statuses;
}

/// The status in its usual spelling, without any argument. Empty if it is none.
std::string deqp_status(std::string_view field) {
  const auto found = std::ranges::find_if(deqp_statuses(), [&](const std::string& status) {
    return equals_ignoring_case(status, trim(field.substr(0, field.find('('))));
  });
  return found != deqp_statuses().end() ? *found : "";
}

/// A field may be quoted, with a doubled quote for a quote, as spreadsheets save it.
std::vector<std::string> csv_fields(std::string_view line) {
  static const RE2 field(R"re(\s*(?:"((?:[^"]|"")*)"\s*|([^,]*)),)re", RE2::Latin1);
  const std::string ended = std::string(line) + ",";
  re2::StringPiece rest(ended);
  std::vector<std::string> fields;
  for (std::string quoted, bare; RE2::Consume(&rest, field, &quoted, &bare);)
    fields.push_back(replace_all(quoted, "\"\"", "\"").append(trim(bare)));
  return fields;
}

struct DeqpEntry {
  std::string_view text;
  Location location;
  std::string reason;  // the comment above it, or above the run of entries that it is in
};

std::vector<DeqpEntry> deqp_entries(const ForeignFile& file) {
  std::vector<DeqpEntry> entries;
  std::string reason;
  for (int line = 1; line <= std::ssize(file.lines); ++line) {
    const std::string_view text = trim(file.lines[line - 1]);
    if (text.empty()) reason.clear();
    if (text.empty() || text.starts_with('#')) continue;
    if (std::string comment = file.comment_above(line); !comment.empty()) reason = std::move(comment);
    entries.push_back({text, file.at(line), reason});
  }
  return entries;
}

/// These lists say which device they are for only in their name, as in gfx942-fails.txt.
std::vector<std::string> archs_by_name(const ForeignFile& file, Draft& draft) {
  if (!draft.options().archs.empty()) return draft.options().archs;
  const std::string name = replace_all(replace_all(file.name(), "_", "-"), ".", "-");
  for (const std::string_view word : split(name, '-')) {
    if (const Arch* arch = find_arch(word)) return {std::string(arch->name)};
  }
  draft.lose(
      file.at(0),
      "its name has no arch that we know, so the rules are for all of ROCm; give --arch to narrow them");
  return {"rocm"};
}

void read_regex_list(const ForeignFile& file, const DraftRule& model, Draft& draft,
                     std::set<fs::path>& seen) {
  if (!seen.insert(fs::weakly_canonical(file.path)).second) return;
  for (const auto& [text, location, reason] : deqp_entries(file)) {
    if (text.ends_with(".txt")) {
      const fs::path included = file.path.parent_path() / text;
      if (!fs::is_regular_file(included))
        throw InputError(location, fmt::format("the included list {} is not there", included.string()));
      read_regex_list(ForeignFile(included), model, draft, seen);
      continue;
    }
    if (contains(text, ",") && !deqp_status(split(text, ',').back()).empty()) {
      throw InputError(
          location, "this is a baseline's line, in a list of regular expressions; give --from deqp-baseline");
    }
    DraftRule rule = model;
    rule.tests = draft.regex(text, location);
    rule.reason = reason;
    draft.add(std::move(rule));
  }
}

}  // namespace

bool looks_like_deqp_baseline(const ForeignFile& file) {
  return file.name().ends_with(".csv") || std::ranges::any_of(deqp_entries(file), [](const DeqpEntry& entry) {
           const std::vector<std::string> fields = csv_fields(entry.text);
           return fields.size() > 1 && !deqp_status(fields[1]).empty();
         });
}

void read_deqp_baseline(const ForeignFile& file, Draft& draft) {
  const std::vector<std::string> archs = archs_by_name(file, draft);
  std::set<std::string> names;
  for (const auto& [text, location, reason] : deqp_entries(file)) {
    const std::vector<std::string> fields = csv_fields(text);
    if (std::ranges::all_of(fields, &std::string::empty)) continue;
    const std::string& name = fields.front();
    if (fields.size() < 2 || name.empty())
      throw InputError(location, "expected a test's name, a comma and a status, as in Gemm.Fp8,Crash");
    const std::string status = deqp_status(fields[1]);
    if (status.empty())
      throw InputError(location,
                       fmt::format("unknown status '{}'{}", fields[1], suggest(fields[1], deqp_statuses())));
    if (!names.insert(name).second) throw InputError(location, fmt::format("'{}' is listed twice", name));
    DraftRule rule{draft.exact(name), archs, reason, RuleAction::Xfail};
    if (status == "Fail" || status == "ExpectedFail") rule.modes = {FailureMode::Fail};
    if (status == "Crash") rule.modes = {FailureMode::Crash};
    if (status == "Timeout") rule.modes = {FailureMode::Timeout};
    if (status.ends_with("Flake")) {
      rule.action = RuleAction::Flaky;
      rule.modes = kEveryFailure;
    }
    if (!rule.modes.empty()) {
      draft.add(std::move(rule));
    } else if (status != "Pass") {
      draft.lose(location,
                 fmt::format("left out: the status {} expects no failure that a rule could excuse", status));
    }
  }
}

void read_deqp_skips(const ForeignFile& file, Draft& draft) {
  std::set<fs::path> seen;
  read_regex_list(file, {.archs = archs_by_name(file, draft)}, draft, seen);
}

void read_deqp_flakes(const ForeignFile& file, Draft& draft) {
  std::set<fs::path> seen;
  read_regex_list(file,
                  {.archs = archs_by_name(file, draft), .action = RuleAction::Flaky, .modes = kEveryFailure},
                  draft, seen);
}

}  // namespace wavecheck
