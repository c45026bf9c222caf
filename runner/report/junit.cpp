#include "runner/report/junit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "support/bounded_text.hpp"
#include "support/escape.hpp"

namespace wavecheck {
namespace {

constexpr std::size_t kJunitOutputBytes = std::size_t{64} << 10;

/// The child element that gives a status, or nothing for those that count as passed.
std::string_view junit_element(Status status) {
  if (fails_run(status)) return "failure";
  if (status == Status::Error) return "error";
  return status == Status::Pass || status == Status::Flaky ? "" : "skipped";
}

std::string junit_attribute(std::string_view name, std::string_view value) {
  return fmt::format(" {}=\"{}\"", name, escape_xml_attribute(value));
}

std::string junit_totals(const std::vector<const Result*>& results) {
  std::map<std::string_view, std::size_t> elements;
  double seconds = 0;
  for (const Result* result : results) {
    ++elements[junit_element(result->status)];
    seconds += result->seconds;
  }
  return fmt::format(R"( tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")", results.size(),
                     elements["failure"], elements["error"], elements["skipped"], seconds);
}

/// The element that gives the status, with the output in it or after it.
std::string junit_outcome(const Result& result) {
  const std::string_view element = junit_element(result.status);
  const std::string output = escape_xml(head_and_tail(result.output, kJunitOutputBytes));
  const std::string message = junit_attribute("message", result.message);
  const std::string type =
      junit_attribute("type", to_string(result.failure_class.value_or(FailureClass::Unknown)));
  if (needs_attention(result)) {
    return fmt::format("      <{0}{1}{2}>{3}{4}</{0}>\n", element, message, type, output,
                       result.rerun.empty() ? "" : escape_xml("\nrerun: " + result.rerun));
  }
  std::string xml;
  if (!element.empty()) xml = fmt::format("      <{}{}/>\n", element, message);
  // Surefire's element for a pass that took a retry, which Jenkins reads too.
  if (result.status == Status::Flaky) xml = fmt::format("      <flakyFailure{}{}/>\n", message, type);
  return output.empty() ? xml : xml + "      <system-out>" + output + "</system-out>\n";
}

std::string junit_case(const Result& result, std::string_view suite, std::string_view name) {
  std::string xml = "    <testcase" + junit_attribute("classname", suite) + junit_attribute("name", name);
  if (!result.location.file.empty()) xml += junit_attribute("file", result.location.file);
  if (result.location.line > 0) xml += junit_attribute("line", std::to_string(result.location.line));
  xml += fmt::format(
      " time=\"{:.3f}\">\n      <properties><property name=\"status\"{}/><property "
      "name=\"device\"{}/></properties>\n",
      result.seconds, junit_attribute("value", to_string(result.status)),
      junit_attribute("value", where_it_ran(result)));
  return xml + junit_outcome(result) + "    </testcase>\n";
}

/// GitLab shows only the first case of a name, which could be a pass in the place of a failure.
std::string junit_suite(const std::string& suite, const std::vector<const Result*>& members) {
  std::string xml = "  <testsuite" + junit_attribute("name", suite) + junit_totals(members) + ">\n";
  std::map<std::string, int> uses;
  for (const Result* result : members) {
    const std::size_t separator = result->id.find("::");
    const std::string name = separator == std::string::npos ? result->id : result->id.substr(separator + 2);
    const int use = ++uses[name];
    xml += junit_case(*result, suite, use == 1 ? name : fmt::format("{} ({})", name, use));
  }
  return xml + "  </testsuite>\n";
}

}  // namespace

std::string junit_xml(const Summary& summary) {
  // A dashboard that reads only this file must not see green where the exit status is red.
  std::list<Result> faults;
  for (const std::string& id : summary.missing)
    faults.push_back({.id = id, .status = Status::Error, .message = "planned, but it did not finish"});
  for (const Finding& finding : summary.findings) {
    if (finding.severity == Severity::Error && finding.id != "missing-test")
      faults.push_back({.id = "plan::" + finding.id, .status = Status::Error, .message = finding.message});
  }
  std::vector<const Result*> results = summary.results;
  for (const Result& fault : faults) results.push_back(&fault);

  const bool has_several_archs = std::ranges::any_of(summary.runs, [&](const RunRecord& run) {
    return run.header.arch != summary.runs.front().header.arch;
  });
  std::map<std::string, std::vector<const Result*>> suites;
  for (const Result* result : results) {
    const std::string arch = has_several_archs && !result->arch.empty() ? " on " + result->arch : "";
    suites[result->id.substr(0, result->id.find("::")) + arch].push_back(result);
  }
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"wavecheck\"" +
                    junit_totals(results) + ">\n";
  for (const auto& [name, members] : suites) xml += junit_suite(name, members);
  return xml + "</testsuites>\n";
}

}  // namespace wavecheck
