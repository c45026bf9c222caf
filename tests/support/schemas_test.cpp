#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(Schemas, AgreeWithTheReaders) {
  const Workspace workspace;
  SKIP_UNLESS(fs::exists(kSystemPython) &&
                  workspace.run({kSystemPython, "-c", "import jsonschema, yaml"}).status == 0,
              "jsonschema or PyYAML is not installed");
  const Outcome outcome =
      workspace.run({kSystemPython, source_dir() / "tests/support/fixtures/check_schemas.py", source_dir(),
                     binary_dir() / "wavecheck"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.out, "");
}

}  // namespace
}  // namespace wavecheck::test
