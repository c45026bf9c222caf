#include "runner/execute/gtest_text.hpp"

#include <algorithm>

#include "registry/gtest_program.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr std::string_view kGtestFailure = ": Failure\n";
constexpr std::string_view kGtestSkip = ": Skipped\n";

bool has_gtest_heading(std::string_view output, std::string_view heading) {
  return contains(output, trim(heading)) && contains(plain_console_text(output), heading);
}

std::optional<Status> status_of_gtest_tag(std::string_view tag) {
  if (tag == "[       OK ]") return Status::Pass;
  if (tag == "[  FAILED  ]") return Status::Fail;
  if (tag == "[  SKIPPED ]") return Status::Skip;
  return std::nullopt;
}

/// After a skip in the global set-up the report calls every case completed, with time 0 for its start.
bool has_begun(const Json& test) {
  return test.value("status", "") == "RUN" && test.contains("name") &&
         !test.value("timestamp", "").starts_with("19");
}

Result reported_gtest_result(const Json& suite, const Json& test) {
  Result result{.id = suite.at("name").get<std::string>() + "." + test.at("name").get<std::string>()};
  const std::string time = test.value("time", "0s");
  result.seconds = parse_number(time.substr(0, time.find('s'))).value_or(0);
  result.status = test.value("result", "") == "SKIPPED" ? Status::Skip : Status::Pass;
  for (const Json& failure : test.value("failures", Json::array())) {
    // The report says "file:line\nmessage" where the console says "file:line: Failure\nmessage".
    std::string text = failure.value("failure", "") + "\n";
    result.output += text.replace(text.find('\n'), 1, kGtestFailure);
    result.status = Status::Fail;
  }
  return result;
}

}  // namespace

std::string gtest_filter(const std::vector<std::string_view>& names) {
  std::string filter;
  for (const std::string_view name : names) {
    if (!filter.empty()) filter += ':';
    for (const char character : name)
      filter += character == ':' || character == '-' || character == '*' ? '?' : character;
  }
  return filter;
}

std::optional<GtestVerdict> parse_gtest_verdict(std::string_view tag, std::string_view rest) {
  const auto status = status_of_gtest_tag(tag);
  // Another thread's output can land between the time and the end of the line.
  const std::size_t unit = rest.rfind(" ms)");
  const std::size_t open = rest.rfind(" (", unit);
  if (!status || unit == std::string_view::npos || open == std::string_view::npos) return std::nullopt;
  const auto milliseconds = parse_number(rest.substr(open + 2, unit - open - 2));
  if (!milliseconds) return std::nullopt;
  return GtestVerdict{*status, rest.substr(0, std::min(open, rest.find(", where "))), *milliseconds / 1000};
}

bool has_gtest_failure(std::string_view output) { return has_gtest_heading(output, kGtestFailure); }
bool has_gtest_skip(std::string_view output) { return has_gtest_heading(output, kGtestSkip); }

void explain_gtest_result(Result& result) {
  const std::string plain = plain_console_text(result.output);
  const std::string_view output = plain;
  const std::string_view heading = result.status == Status::Skip ? kGtestSkip : kGtestFailure;
  const std::size_t found = output.find(heading);
  if (found == std::string_view::npos) return;
  const std::size_t line_start = output.rfind('\n', found) + 1;
  const std::string_view place = output.substr(line_start, found - line_start);
  const std::size_t colon = place.rfind(':');
  if (const auto line =
          colon == std::string_view::npos ? std::nullopt : parse_integer(place.substr(colon + 1))) {
    result.location = {std::string(place.substr(0, colon)), static_cast<int>(*line)};
  }
  constexpr std::size_t kMostLines = 6;
  std::vector<std::string> lines;
  for (const std::string_view line : split_lines(output.substr(found + heading.size(), 1000))) {
    if (lines.size() == kMostLines || trim(line).empty() || line.ends_with(": Failure")) break;
    if (!lines.empty() && trim(line) == lines.front()) break;  // a skip in the global set-up is printed twice
    lines.emplace_back(trim(line));
  }
  result.message = join(lines, " ");
}

std::vector<Result> parse_gtest_report(std::string_view json) {
  std::vector<Result> results;
  try {
    const Json report = parse_json(json, {});
    for (const Json& suite : report.at("testsuites")) {
      for (const Json& test : suite.at("testsuite")) {
        if (has_begun(test)) results.push_back(reported_gtest_result(suite, test));
      }
    }
  } catch (const std::exception&) {
    results.clear();
  }
  return results;
}

}  // namespace wavecheck
