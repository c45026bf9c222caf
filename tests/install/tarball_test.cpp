#include "support/escape.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(Tarball, RunsFromAnywhereWithItsOwnLibrariesOnGlibc235) {
  const fs::path program = binary_dir() / "wavecheck_portable";
  SKIP_UNLESS(fs::exists(program), "needs a build without sanitizers, and a static libarchive");
  const Workspace project;
  const auto shell = [&](const std::string& script) { return project.run({"bash", "-c", script}); };
  const Outcome packed = shell(shell_join({source_dir() / "scripts/tarball", program, "w.tar.gz"}) +
                               " && tar xzf w.tar.gz && mv wavecheck 'moved here'");
  ASSERT_EQ(packed.status, 0) << packed;
  EXPECT_EQ(packed.err, "");
  const Outcome glibc = shell(
      "set -o pipefail; objdump -p moved*/bin/* moved*/lib/* | grep -o 'GLIBC_2[.0-9]*' | "
      "sort -V - <(echo GLIBC_2.35) | tail -1");
  EXPECT_EQ(glibc.status, 0) << glibc;
  EXPECT_EQ(glibc.out, "GLIBC_2.35\n");
  const Outcome libraries = shell("ldd moved*/bin/wavecheck > libraries");
  ASSERT_EQ(libraries.status, 0) << libraries;
  EXPECT_EQ(
      shell("grep '=> /' libraries | grep -v 'moved here' | grep -vE 'lib(c|m|resolv|stdc..|gcc_s)\\.so'")
          .out,
      "");

  project.write(
      "wavecheck.yaml",
      "version: 1\ntests: [{kind: command, name: clean, command: 'test -z \"$LD_LIBRARY_PATH\"'}]\n");
  EXPECT_EQ(shell("LD_LIBRARY_PATH= moved*/bin/wavecheck run").status, 0);
  SKIP_UNLESS(emulator_built(), "the rest needs HIP's runtime, which comes with the emulator's packages");
  const Outcome doctor = shell("moved*/bin/wavecheck doctor");
  EXPECT_THAT(doctor.out, testing::ContainsRegex("HIP [0-9.]+.*libamdhip64")) << doctor;
}

}  // namespace
}  // namespace wavecheck::test
