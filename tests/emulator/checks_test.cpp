#include <numeric>

#include "support/text.hpp"
#include "tests/emulator/kernel_rig.hpp"

namespace wavecheck::test {
namespace {

/// Hangs must be proved however slow the build, as under ThreadSanitizer.
constexpr double kPatience = 3000;

class Checks : public testing::Test {
 protected:
  ExecutionReport run(KernelRig& rig, std::string_view kernel, Dim3 grid = {1}) {
    std::vector<int> out(256);
    std::vector<int> in(256);
    std::iota(in.begin(), in.end(), 0);
    return rig.run(kernel, {grid, {256}, contains(kernel, "into_lds") ? 256U : 0}, out, in, 256);
  }

  /// What each kernel's comments promise: "id at line", or nothing.
  std::map<std::string, std::string> promised_findings() const {
    std::map<std::string, std::string> promised;
    std::string kernel;
    int number = 0;
    for (const std::string_view line : split_lines(source_)) {
      ++number;
      if (line.starts_with("KERNEL(")) promised[kernel = line.substr(7, line.find(')') - 7)];
      const std::size_t comment = line.find("  // ");
      if (comment == std::string_view::npos) continue;
      promised[kernel] = std::string(line.substr(comment + 5)) + " at " + std::to_string(number);
    }
    return promised;
  }

  std::string source_ = read_text(source_dir() / "tests/emulator/fixtures/faults.hip");
};

TEST_F(Checks, FindEachFaultOnItsLineAndNothingInSoundKernels) {
  const auto promises = promised_findings();
  ASSERT_GE(promises.size(), 40);
  for (const Arch* arch : {&gfx942(), &gfx950()}) {
    KernelRig rig(compile_source(source_, *arch), *arch, {.time_limit_seconds = kPatience});
    for (const auto& [kernel, promised] : promises) {
      const ExecutionReport report = run(rig, kernel);
      std::vector<std::string> found;
      found.reserve(report.findings.size());
      for (const Finding& finding : report.findings)
        found.push_back(finding.id + " at " + std::to_string(finding.location.line));
      EXPECT_EQ(promised.empty(), kernel.starts_with("sound_"));
      EXPECT_EQ(join(found, ", "), promised) << kernel << " on " << arch->name << ":\n"
                                             << findings_of(report);
    }
  }
}

TEST_F(Checks, NameTheInstructionWorkgroupAndLaneWhateverTheThreadCount) {
  const CompiledCode code = compile_source(source_, gfx942());
  KernelRig one(code, gfx942(), {.threads = 1, .time_limit_seconds = kPatience});
  KernelRig many(code, gfx942(), {.threads = 5, .time_limit_seconds = kPatience});
  const std::string stray = findings_of(run(one, "fault_read_past_end", {3, 2}));
  EXPECT_THAT(stray, HasSubstr(": error: lane 63 of wave 3 in workgroup (0, 0, 0) reads 4 bytes "
                               "at offset 1024 of 'argument 2', "
                               "which has 1024 bytes; the instruction is `global_load_dword "));
  EXPECT_EQ(findings_of(run(many, "fault_read_past_end", {3, 2})), stray);
  EXPECT_THAT(findings_of(run(many, "fault_read_without_barrier", {7})),
              testing::AllOf(HasSubstr("lane 0 of wave 1 in workgroup (0, 0, 0)"),
                             HasSubstr("which wave 0 wrote with no barrier in between"),
                             HasSubstr("the earlier one `ds_write_b32 ")));

  KernelRig unchecked(code, gfx942(), {.sanitize = false, .time_limit_seconds = kPatience});
  EXPECT_EQ(findings_of(run(unchecked, "fault_read_without_barrier")), "");
  EXPECT_EQ(findings_of(run(unchecked, "fault_read_past_end")), stray)
      << "bounds are what keeps a kernel from the host's memory";
  EXPECT_FALSE(run(many, "fault_flag_never_set", {3000}).completed);
}

}  // namespace
}  // namespace wavecheck::test
