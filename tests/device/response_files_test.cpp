#include "device/compiler/response_files.hpp"

#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(ResponseFiles, AreSplitAsClangDoesAndLeftToItIfMissingOrCircular) {
  const Workspace files;
  files.write("a", "-I'my folder'\r\n-DNAME=\\\"x\\\" @a @absent\n");
  EXPECT_THAT(expand_response_files({"-O1", "@a", "-g"}, files.path()),
              testing::ElementsAre("-O1", "-Imy folder", "-DNAME=\"x\"", "@a", "@absent", "-g"));
}

}  // namespace
}  // namespace wavecheck::test
