#include "support/files.hpp"

#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(LiesWithin, ResolvesLinksAndIsNotFooledByACommonPrefix) {
  const Workspace files;
  const fs::path folder = files.write("a/file", "").parent_path();
  fs::create_symlink(folder, files.path() / "link");
  for (const char* inside : {"a/new/file", "link/file", "b/../a/..x"})
    EXPECT_TRUE(lies_within(files.path() / inside, folder / "")) << inside;
  for (const char* outside : {"ab/file", "a/..", "link/../file"})
    EXPECT_FALSE(lies_within(files.path() / outside, folder)) << outside;
}

}  // namespace
}  // namespace wavecheck::test
