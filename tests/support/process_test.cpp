#include "support/process.hpp"

#include <csignal>

#include "support/bounded_text.hpp"
#include "support/error.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(Process, PassesInputDirectoryAndVariablesAndKeepsStreamsApart) {
  const Workspace workspace;
  workspace.write("here", "file ");
  const ProcessResult result = run_process({"sh", "-c", "cat here -; printf \"$A${HOME-gone}\" >&2; exit 7"},
                                           {.directory = workspace.path(),
                                            .environment = {{"A", "set "}, {"HOME", std::nullopt}},
                                            .input = "input"});
  EXPECT_EQ(result.out, "file input");
  EXPECT_EQ(result.err, "set gone");
  EXPECT_EQ(to_string(result.end), "exited with status 7");
  EXPECT_EQ(to_string(run_process({"sh", "-c", "kill -TERM $$"}).end), "was killed by SIGTERM");
  EXPECT_THROW(run_process({"no-such-program"}), CannotJudge);
}

TEST(Process, AFailureIsSeenEvenIfSigchldWasInheritedAsIgnored) {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  EXPECT_EQ(to_string(run_process({"sh", "-c", "exit 7"}).end), "exited with status 7");
  std::signal(SIGCHLD, before);
}

TEST(Process, ATimeoutEndsIt) {
  const ProcessResult result = run_process({"sh", "-c", "sleep 600 & wait"}, {.timeout_seconds = 0.1});
  EXPECT_TRUE(result.end.timed_out);
  EXPECT_FALSE(result.end.succeeded());
}

TEST(Process, LongOutputKeepsItsHeadAndTail) {
  EXPECT_EQ(run_process({"seq", "100000"}, {.output_limit = 16}).out,
            "1\n2\n\n[... 588879 bytes left out ...]\n9999\n100000\n");
  EXPECT_EQ(head_and_tail("just fits", 9), "just fits");
}

}  // namespace
}  // namespace wavecheck::test
