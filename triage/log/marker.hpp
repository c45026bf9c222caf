#pragma once

#include <string>
#include <string_view>

namespace wavecheck::triage {

/// A line with which pytest, unittest, GoogleTest, CTest, run_suite.py or a CI system gives a log its
/// structure. A job has steps, a step may run programs, a program has a session, and a session runs tests.
struct Marker {
  enum class Kind {
    None,
    TestStart,
    TestPass,  // a verdict without a name is that of the running test
    TestSkip,
    TestFail,
    UnnamedFailure,  // an F among the dots
    FailureReport,   // the heading of a test's traceback
    CapturedOutput,
    FailureSummary,
    QuietSection,  // lists warnings, timings or passing output
    LoudSection,
    SessionStart,
    SessionEnd,
    SessionPass,
    SessionFail,
    SessionEmpty,    // it ended, and had no test to run
    SessionStopped,  // by something other than a failed test
    Repeat,          // the same tests again, though not as a retry
    Retry,
    ProgramStart,
    ProgramPass,
    ProgramFail,
    ProgramFailBeforeOutput,
    ProgramFailSummary,
    ServerReady,
    StepStart,
    GroupEnd,
    Annotation,  // an error that the CI system shows
    JobFail,
    JobPass,
  };

  Kind kind = Kind::None;
  std::string file;       // or the program's name
  std::string name;       // "Class::method[parameters]" or "Suite.Case"
  std::string_view rest;  // output or a message on the same line
};

Marker read_marker(std::string_view line);

}  // namespace wavecheck::triage
