#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/json_fwd.hpp"

// What the tests of every folder share: where things are, and running programs as a user would.
namespace wavecheck::test {

using ::testing::HasSubstr;
using ::testing::Not;

fs::path source_dir();
fs::path binary_dir();

/// A path in the folder of third-party data beside the checkout ($WAVECHECK_SHARED, else ../shared), if
/// there.
std::optional<fs::path> shared_file(const fs::path& relative);

/// A program of the extra tier (python with PyTorch and Triton, actionlint, chromium, sbatch). The tier is on
/// when $WAVECHECK_PEERS names its environment; a program is looked for there, then on $PATH, and must exist.
std::optional<fs::path> peer_program(const std::string& name);

/// Debian's Python, which starts quickly and has the modules that scripts/test installs. It need not be the
/// first on the path.
inline constexpr const char* kSystemPython = "/usr/bin/python3";

bool emulator_built();
/// Whether this build has any sanitizer.
bool sanitized();

std::string repeated(std::string_view text, std::size_t times);

struct Outcome {
  int status;  // 128 plus the signal, if one ended the program
  std::string out;
  std::string err;

  Json json() const;
};

/// Prints status and both streams: EXPECT_EQ(outcome.status, 0) << outcome;
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// Expects exit status 2, and `cause` on standard error.
void expect_bad_input(const Outcome& outcome, std::string_view cause);

/// A temporary folder to write inputs into and run programs from.
class Workspace {
 public:
  const fs::path& path() const { return folder_.path(); }
  /// Returns the file's full path.
  fs::path write(const fs::path& name, std::string_view contents) const;
  std::string read(const fs::path& name) const;
  /// Copies a file or folder in.
  fs::path copy(const fs::path& from, const fs::path& name) const;

  /// Runs a program here. `environment` holds NAME=value additions. CI systems' own variables are removed.
  Outcome run(const std::vector<std::string>& command,
              const std::vector<std::string>& environment = {}) const;
  Outcome wavecheck(std::vector<std::string> arguments,
                    const std::vector<std::string>& environment = {}) const;

 private:
  TempDir folder_;
};

/// The message of the InputError that `action` throws, or "no error".
std::string input_error_of(const std::function<void()>& action);

}  // namespace wavecheck::test

/// Skips the test, aloud, unless the condition holds.
#define SKIP_UNLESS(condition, reason) \
  if (!(condition)) GTEST_SKIP() << (reason)
