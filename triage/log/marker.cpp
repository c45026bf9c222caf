#include "triage/log/marker.hpp"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <deque>
#include <vector>

#include "support/text.hpp"
#include "triage/log/test_id.hpp"

namespace wavecheck::triage {
namespace {

using Kind = Marker::Kind;
constexpr std::size_t kNowhere = std::string_view::npos;

struct MarkerForm {
  Kind kind;
  const char* start_of_line;  // may capture `file`, `name` and `rest`
};

// The first form that fits decides. Lines that come once per test are read by the functions below instead.
constexpr MarkerForm kMarkerForms[] = {
    {Kind::StepStart, R"(##\[group\]Run (?P<rest>.*))"},
    {Kind::StepStart, R"(Post job cleanup\.$|Current runner version: )"},
    {Kind::GroupEnd, R"(##\[endgroup\])"},
    {Kind::JobFail, R"((##\[error\]|Error: )?Process completed with exit code -?[1-9])"},
    {Kind::JobFail,
     R"((?i)(\S+ )?(Error: )?(the )?(command|script|job|step) (exited with|returned|failed with|failed:) (exit )?(status|code):? -?[1-9])"},
    {Kind::JobFail, R"(Finished: (FAILURE|ABORTED)$|ERROR: Job failed|Exited with code exit status [1-9])"},
    {Kind::Annotation, R"((##\[error\]|::error( [^:]*)?::)(?P<rest>.*))"},
    {Kind::JobPass,
     R"((?i)(process completed|command exited) with (exit code|status) 0|Finished: SUCCESS$|Job succeeded$|Cleaning up orphan processes$)"},
    {Kind::ServerReady, R"(The server is fired up and ready|INFO: +Application startup complete)"},

    {Kind::SessionStart, R"(=+ test session starts =+$|\[=+\] Running \d+ tests? from)"},
    {Kind::LoudSection, R"(=+ (FAILURES|ERRORS|short test summary info) =+$)"},
    {Kind::QuietSection,
     R"(=+ (warnings summary|PASSES|RERUNS|XFAILURES|XPASSES|slowest|rerun test summary|tests coverage).* =+$)"},
    {Kind::CapturedOutput, R"(-+ Captured \w+( \w+)? -+$|Std(out|err):$)"},
    {Kind::FailureReport, R"(_+ ERROR collecting (?P<file>\S+) _+$)"},
    {Kind::FailureReport,
     R"(_+ (ERROR at \w+ of )?(?P<name>[\w.]*([Tt]est|Suite)[\w.]*(\[.*?\])?)( [\[(].*[\])])? _+$)"},
    {Kind::FailureSummary,
     R"((FAILED|ERROR|FAILED CONSISTENTLY:|SUBFAIL(ED)?( ?[\[(].*?[\])])?|[\[(].*[\])] SUBFAIL) (\[[\d.]+s\] )?(?P<file>\S+\.py)(::(?P<name>[^\s\[]+(\[.*?\])?))?( - (?P<rest>.*))?$)"},
    {Kind::SessionFail, R"((=+ )?(\d+ \w+, )*[1-9]\d* (failed|errors?)\b.* in [\d.]+ ?s)"},
    {Kind::SessionEmpty, R"((=+ )?(no tests ran|\d+ (deselected|warnings?)(, \d+ warnings?)?) in [\d.]+ ?s)"},
    {Kind::SessionPass, R"((=+ )?\d+ (passed|skipped|xfailed|deselected)\b.* in [\d.]+ ?s)"},
    {Kind::SessionStopped, R"(!!+ (KeyboardInterrupt|\S*Exit: .*) !+$|INTERNALERROR> Traceback)"},
    {Kind::SessionStopped,
     R"(ERROR: (file or directory not found|not found|usage): |ImportError while loading conftest )"},
    {Kind::Repeat, R"(Repeating all tests \(iteration )"},
    {Kind::UnnamedFailure,
     R"(\S+\.py [.sxX]*[FE][.sxXFE]*( +\[ *\d+%\])?$|[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]$)"},
    {Kind::ProgramPass, R"((?P<file>\S+\.py) \.+ +\[ *\d+%\]$)"},
    {Kind::Retry, R"(Starting pytest attempt ([2-9]|\d\d)|run-last-failure: rerun previous)"},

    {Kind::TestStart, R"(\[CI Test Method\] (?P<name>\w+\.\w+))"},
    {Kind::SessionEnd,
     R"(Ran \d+ tests? in |\[=+\] \d+ tests? from .* ran\.|Test Summary: \d+/\d+ passed|The following tests FAILED:)"},
    {Kind::SessionPass, R"(OK( \(.*\))?$|\[  PASSED  \] \d+ test|100% tests passed|Success\. Time elapsed)"},
    {Kind::SessionFail,
     R"(FAILED \((failures|errors|unexpected successes)=|\[  FAILED  \] \d+ tests?, listed|\d+% tests passed, [1-9]|Fail\. Time elapsed)"},

    {Kind::ProgramStart, R"(Begin \(\d+/\d+\):$| *Start +\d+: (?P<file>\S.*))"},
    {Kind::ProgramPass,
     R"( *\d+/\d+ Test +#\d+: (?P<file>.*?) \.* +Passed |\{"file": "(?P<file>[^"]+)["], "passed": true)"},
    {Kind::TestSkip, R"( *\d+/\d+ Test +#\d+: (?P<file>.*?) \.*\*\*\*(Skipped|Not Run \(Disabled\)))"},
    {Kind::ProgramFailBeforeOutput,
     R"( *\d+/\d+ Test +#\d+: (?P<file>.*?) \.*(?P<rest>(\*\*\*|Subprocess|Child).*))"},
    {Kind::ProgramPass, R"((\S+ )?PASSED on retry \(attempt \d+\): (?P<file>\S+))"},
    {Kind::ProgramFail,
     R"((\S+ )?(?P<rest>FAILED: (?P<file>\S+) returned exit code.*|TIMEOUT: (?P<file>\S+) after.*))"},
    {Kind::ProgramFail, R"(\[CI Retry\] (?P<file>\S+) (failed with|(?P<rest>timed out after.*)))"},
    {Kind::ProgramFailSummary, R"(\s+(?P<rest>(?P<file>\S+\.py) \((exit code -?\d+|timeout after \S+)\))$)"},
    {Kind::ProgramFailSummary,
     R"(\s*\d+ - (?P<rest>(?P<file>\S.*) \((Failed|Timeout|SEGFAULT|ILLEGAL|NUMERICAL|Bus error|Not Run|\w+ aborted|\w+ killed)\)))"},
};

class MarkerForms {
 public:
  MarkerForms() : set_(options(), RE2::ANCHOR_START) {
    for (const MarkerForm& form : kMarkerForms) {
      set_.Add(form.start_of_line, nullptr);
      regexes_.emplace_back(form.start_of_line, options());
    }
    set_.Compile();
  }

  Marker read(std::string_view line) const {
    std::vector<int> found;
    if (!set_.Match(line, nullptr) || !set_.Match(line, &found)) return {};
    const int index = std::ranges::min(found);
    const RE2& regex = regexes_[index];
    std::vector<re2::StringPiece> groups(regex.NumberOfCapturingGroups() + 1);
    regex.Match(line, 0, line.size(), RE2::ANCHOR_START, groups.data(), static_cast<int>(groups.size()));
    Marker marker{kMarkerForms[index].kind};
    for (const auto& [group, label] : regex.CapturingGroupNames()) {
      const std::string_view text(groups[group].data(), groups[group].size());
      if (text.empty()) continue;
      if (label == "file") marker.file = path_in_checkout(text);
      if (label == "name") marker.name = text;
      if (label == "rest") marker.rest = text;
    }
    return marker;
  }

 private:
  static RE2::Options options() {
    RE2::Options options;
    options.set_encoding(RE2::Options::EncodingLatin1);
    return options;
  }

  RE2::Set set_;
  std::deque<RE2> regexes_;
};

/// pytest's headings and SGLang's test marker write Class.method.
std::string with_double_colons(std::string_view name) {
  const std::size_t parameters = std::min(name.find('['), name.size());
  return replace_all(name.substr(0, parameters), ".", "::").append(name.substr(parameters));
}

/// A verdict of pytest or unittest, alone or before a reason or a percentage.
Kind verdict_of(std::string_view text) {
  const std::string_view word = text.substr(0, text.find(' '));
  const std::string_view rest = text.substr(word.size());
  if (word == "skipped" ? rest.starts_with(" '") || rest.starts_with(" \"") : text == "expected failure") {
    return Kind::TestSkip;
  }
  if ((word == "SKIPPED" || word == "XFAIL") && rest.starts_with(" (")) return Kind::TestSkip;
  if (!rest.empty() && !((rest.ends_with("%]") || rest.ends_with("s]")) && trim(rest).starts_with('[')))
    return Kind::None;
  if (word == "PASSED" || word == "ok" || word == "XPASS") return Kind::TestPass;
  if (word == "SKIPPED" || word == "XFAIL") return Kind::TestSkip;
  return word == "FAILED" || word == "ERROR" || word == "FAIL" || word == "RERUN" ? Kind::TestFail
                                                                                  : Kind::None;
}

Marker with_verdict_or_output(Marker marker, std::string_view rest) {
  marker.kind = verdict_of(rest);
  if (marker.kind == Kind::None)
    marker = {Kind::TestStart, std::move(marker.file), std::move(marker.name), rest};
  return marker;
}

/// "a.py::Class::test[x y] PASSED [ 10%]", or the id and then the test's own output.
Marker read_pytest_line(std::string_view line) {
  const std::size_t separator = line.substr(0, line.find(' ')).find(".py::");
  if (separator == kNowhere) return {};
  std::size_t end = separator + 5;
  for (int depth = 0; end < line.size() && (line[end] != ' ' || depth > 0); ++end) {
    if (line[end] == '[') ++depth;
    if (line[end] == ']') --depth;
  }
  std::string_view rest = trim(line.substr(end));
  if (rest.starts_with("<- ")) rest = rest.substr(std::min(rest.find(' ', 3), rest.size() - 1) + 1);
  return with_verdict_or_output({Kind::None, std::string(path_in_checkout(line.substr(0, separator + 3))),
                                 std::string(line.substr(separator + 5, end - separator - 5))},
                                rest);
}

/// "method (module.Class)" or "method (module.Class.method)". Leaves what follows in `rest`.
Marker read_unittest_name(std::string_view line) {
  const std::string_view method = line.substr(0, line.find(' '));
  if (!method.starts_with("test") && !method.starts_with("setUp") && !method.starts_with("tearDown"))
    return {};
  // Parameters may stand between the method and its class.
  for (std::size_t open = line.find(" ("); open != kNowhere; open = line.find(" (", open + 1)) {
    const std::size_t close = line.find_first_of(" )", open + 2);
    if (close == kNowhere || line[close] != ')') continue;
    std::string_view owner = line.substr(open + 2, close - open - 2);
    if (!contains(owner, ".") && !method.ends_with("Module")) continue;
    if (owner.ends_with(method) && owner.size() > method.size()) owner.remove_suffix(method.size() + 1);
    return {Kind::TestStart, {}, test_id(owner.substr(owner.rfind('.') + 1), method), line.substr(close + 1)};
  }
  return {};
}

Marker read_unittest_line(std::string_view line) {
  if (line.starts_with("FAIL: ") || line.starts_with("ERROR: ")) {
    Marker marker = read_unittest_name(line.substr(line.find(' ') + 1));
    return marker.kind == Kind::None ? marker : Marker{Kind::FailureReport, {}, std::move(marker.name)};
  }
  Marker marker = line.starts_with('t') || line.starts_with('s') ? read_unittest_name(line) : Marker{};
  if (marker.kind != Kind::None && marker.rest.starts_with(" ...")) {
    const std::string_view rest = trim(marker.rest.substr(4));
    return with_verdict_or_output(std::move(marker), rest);
  }
  if (marker.kind != Kind::None && marker.rest.empty()) return marker;
  // A test with a docstring has its verdict behind that, on the next line.
  if (line.ends_with(" ... ok")) return {Kind::TestPass};
  return {line.ends_with(" ... FAIL") || line.ends_with(" ... ERROR") ? Kind::TestFail : verdict_of(line)};
}

Marker read_gtest_line(std::string_view line) {
  constexpr std::size_t kTagSize = 13;
  if (line.size() <= kTagSize || line[0] != '[' || line[kTagSize - 2] != ']') return {};
  const std::string_view tag = trim(line.substr(1, kTagSize - 3));
  const std::string_view name = line.substr(kTagSize, line.find_first_of(" ,", kTagSize) - kTagSize);
  if (parse_integer(name)) return {};
  const Kind kind = tag == "RUN"       ? Kind::TestStart
                    : tag == "OK"      ? Kind::TestPass
                    : tag == "SKIPPED" ? Kind::TestSkip
                    : tag == "FAILED"  ? Kind::TestFail
                                       : Kind::None;
  return {kind, {}, std::string(name)};
}

/// pytest-xdist and `-rA` put the verdict first.
Marker read_leading_verdict(std::string_view line) {
  const std::size_t space = line.find(' ');
  if (space > 7) return {};
  const Kind kind = verdict_of(line.substr(0, space));
  if (kind != Kind::TestPass && kind != Kind::TestSkip && !line.starts_with("RERUN")) return {};
  const Marker named = read_pytest_line(line.substr(space + 1));
  return named.kind == Kind::None ? named : Marker{kind, named.file, named.name};
}

}  // namespace

Marker read_marker(std::string_view line) {
  for (const auto read : {read_pytest_line, read_gtest_line, read_unittest_line, read_leading_verdict}) {
    if (Marker marker = read(line); marker.kind != Kind::None) return marker;
  }
  static const MarkerForms forms;
  Marker marker = forms.read(line);
  if (marker.kind == Kind::FailureReport || marker.kind == Kind::TestStart)
    marker.name = with_double_colons(marker.name);
  return marker;
}

}  // namespace wavecheck::triage
