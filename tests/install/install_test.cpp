// The ways to get wavecheck: cmake --install, the Debian package, find_package and FetchContent.
#include <fmt/core.h>

#include "support/environment.hpp"
#include "support/text.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

class Install : public testing::Test {
 protected:
  /// Throws unless it succeeds. Returns what it printed.
  std::string step(const std::vector<std::string>& command) const {
    const Outcome outcome = work_.run(command);
    if (outcome.status != 0) throw std::runtime_error(testing::PrintToString(outcome));
    return outcome.out;
  }

  /// Installing writes into the build folder, so tests take turns.
  void install_step(std::vector<std::string> command) const {
    command.insert(command.begin(), {"flock", binary_dir() / "install.lock"});
    step(command);
  }

  fs::path install_and_move() const {
    install_step({CMAKE_PROGRAM, "--install", binary_dir(), "--prefix", work_.path() / "first"});
    fs::rename(work_.path() / "first", work_.path() / "moved here");
    return work_.path() / "moved here";
  }

  void configure_project(const std::vector<std::string>& options) const {
    std::vector<std::string> command = {CMAKE_PROGRAM, "-Sproject", "-Bproject/build", "-GNinja",
                                        std::string("-DCMAKE_CXX_COMPILER=") + CXX_PROGRAM};
    command.insert(command.end(), options.begin(), options.end());
    step(command);
  }

  void copy_example_project() const {
    for (const char* file : {"CMakeLists.txt", "softmax.hip", "softmax_cases.cpp", "wavecheck.yaml"})
      work_.copy(source_dir() / "examples/outside_project" / file, fs::path("project") / file);
  }

  /// Building it would take minutes, so this gives the commands that a build would run.
  std::string commands_with_fetch_content(const std::vector<std::string>& options) const {
    copy_example_project();
    work_.write("project/CMakeLists.txt",
                replace_all(work_.read("project/CMakeLists.txt"), "find_package(wavecheck REQUIRED)",
                            fmt::format("include(FetchContent)\n"
                                        "FetchContent_Declare(wavecheck SOURCE_DIR \"{}\")\n"
                                        "FetchContent_MakeAvailable(wavecheck)",
                                        source_dir().string())));
    configure_project(options);
    return step({"ninja", "-C", "project/build", "-t", "commands"});
  }

  void expect_complete(const fs::path& prefix) const {
    for (const char* file :
         {"include/wavecheck/conformance/testing/case.hpp", "lib/cmake/wavecheck/wavecheck-config.cmake",
          "share/wavecheck/capture/wavecheck_capture/plugin.py",
          "share/wavecheck/triage-rules/10-hardware.yaml", "share/doc/wavecheck/docs/schemas/launch.json",
          "share/doc/wavecheck/copyright"}) {
      EXPECT_TRUE(fs::exists(prefix / file)) << file;
    }
    EXPECT_THAT(step({"zcat", prefix / "share/man/man1/wavecheck.1.gz"}), HasSubstr(".SS triage"));
    EXPECT_THAT(read_file(prefix / "share/bash-completion/completions/wavecheck"), HasSubstr("run-suite"));

    const std::string program = prefix / "bin/wavecheck";
    const fs::path examples = prefix / "share/doc/wavecheck/examples";
    EXPECT_THAT(work_.run({program, "triage", examples / "triage/main"}).out, HasSubstr("numeric-drift"));
    SKIP_UNLESS(emulator_built(), "the rest needs the emulator");
    step({program, "check", examples / "launches/hip/row_sum", "--device", "emulator"});
    EXPECT_THAT(step({program, "run", "-C", prefix / "lib/wavecheck/suite", "--arch", "gfx942", "--device",
                      "emulator", "--out", work_.path() / "results", "*PlainAdd2/f16_hidden250_ties"}),
                HasSubstr("1 pass; 1 on the gfx942 emulator"))
        << "this case needs its source, its recording and a rule";
  }

  Workspace work_;
};

TEST_F(Install, IsCompleteAndCanBeMoved) { expect_complete(install_and_move()); }

TEST_F(Install, TheDebianPackageIsCompleteAndNamesItsLibraries) {
  SKIP_UNLESS(find_program("dpkg-shlibdeps") && find_program("file"), "needs dpkg-dev and file");
  SKIP_UNLESS(!sanitized(), "a sanitized build is not packaged");
  install_step({CPACK_PROGRAM, "--config", binary_dir() / "CPackConfig.cmake", "-D",
                "CPACK_PACKAGE_FILE_NAME=w", "-D", "CPACK_DEBIAN_FILE_NAME=w.deb"});
  const std::string needed = step({"dpkg-deb", "--field", "w.deb", "Depends"});
  EXPECT_THAT(needed, HasSubstr("libgit2"));
  EXPECT_EQ(contains(needed, "libllvm22"), emulator_built()) << needed;
  step({"dpkg-deb", "--extract", "w.deb", "root"});
  expect_complete(work_.path() / "root/usr");
}

TEST_F(Install, FindPackageBuildsCasesThatCatchABug) {
  SKIP_UNLESS(emulator_built(), "this build has no emulator");
  SKIP_UNLESS(!sanitized(), "a sanitized library needs the same flags in its users");
  const fs::path prefix = install_and_move();
  copy_example_project();
  configure_project({"-DCMAKE_PREFIX_PATH=" + prefix.string()});
  const std::string cache = "WAVECHECK_CACHE=" + (work_.path() / "cache").string();
  step({cache, CMAKE_PROGRAM, "--build", "project/build"});

  const std::vector<std::string> run = {
      cache, prefix / "bin/wavecheck", "run", "-C", "project", "--arch", "gfx950", "--device", "emulator"};
  EXPECT_THAT(step(run), HasSubstr("6 pass; 6 on the gfx950 emulator"));

  work_.write("project/softmax.hip",
              replace_all(work_.read("project/softmax.hip"), "distance = warpSize / 2", "distance = 16"));
  const Outcome broken = work_.run(run);
  EXPECT_EQ(broken.status, 1) << broken;
  EXPECT_THAT(broken.out, HasSubstr("Softmax.Rows/width781_dense"));
}

TEST_F(Install, FetchContentBringsTheEmulatorButNotOurSuite) {
  SKIP_UNLESS(emulator_built(), "this build has no emulator");
  const std::string commands = commands_with_fetch_content({});
  EXPECT_THAT(commands, testing::ContainsRegex("copy_if_different [^ ]*libwavecheck_emulator.so"));
  EXPECT_THAT(commands, Not(HasSubstr("-o _deps/wavecheck-build/kernel_cases")));
}

TEST_F(Install, WithoutTheEmulatorNothingNeedsLlvmOrHip) {
  const std::string commands = commands_with_fetch_content(
      {"-DWAVECHECK_EMULATOR=OFF", "-DWAVECHECK_TESTS=ON", "-DWAVECHECK_LLVM_CONFIG=false"});
  EXPECT_THAT(commands, HasSubstr("-o _deps/wavecheck-build/kernel_cases"));
  for (const char* word : {"libLLVM", "__HIP_PLATFORM_AMD__", "kernel_cases --compile"})
    EXPECT_FALSE(contains(commands, word)) << word;
}

}  // namespace
}  // namespace wavecheck::test
