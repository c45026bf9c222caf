#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(Schemas, AgreeWithTheReaders) {
  const Workspace workspace;
  // Debian installs the modules for its own interpreter, which need not be the first on the path.
  const std::string python = "/usr/bin/python3";
  SKIP_UNLESS(fs::exists(python) && workspace.run({python, "-c", "import jsonschema, yaml"}).status == 0,
              "jsonschema or PyYAML is not installed");
  const Outcome outcome = workspace.run({python, source_dir() / "tests/support/fixtures/check_schemas.py",
                                         source_dir(), binary_dir() / "wavecheck"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.out, "");
}

}  // namespace
}  // namespace wavecheck::test
