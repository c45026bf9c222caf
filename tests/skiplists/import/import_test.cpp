#include "skiplists/import/import.hpp"

#include "skiplists/policy/policy.hpp"
#include "skiplists/policy/skiplist.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

class Import : public ::testing::Test {
 protected:
  void read(const std::string& name, const std::string& text, const ImportOptions& options = {}) {
    list = import_list(workspace.write(name, text), options);
    policy = Policy(parse_skiplist(list.yaml, "imported.yaml"));
  }

  /// What the imported rules do with a case: "action: reason", or "run".
  std::string fate(const std::string& name, const std::string& arch = "gfx942") const {
    const Decision decision = policy.decide("bin/program::" + name, {&require_arch(arch)});
    const Rule* rule = decision.action != nullptr ? decision.action : decision.tolerance;
    return rule != nullptr ? describe_action(*rule) + ": " + rule->reason : "run";
  }

  std::string error_of(const std::string& name, const std::string& text) {
    return input_error_of([&] { read(name, text); });
  }

  Workspace workspace;
  ImportedList list;
  Policy policy;
};

TEST_F(Import, DeqpBaselinesAreExactAndKeepTheKindOfFailure) {
  read("mi300x-fails.txt",
       "# Bug 7\r\nGemm.Fp8,Crash\r\nGemm.Any*,Fail,1.5\r\n\r\nSlow.One,Timeout\r\nOdd.One,Missing\r\n");
  EXPECT_EQ(fate("Gemm.Fp8"), "xfail (status crash): Bug 7");
  EXPECT_EQ(fate("Gemm.Any*"), "xfail (status fail): Bug 7");
  EXPECT_EQ(fate("Slow.One"), "xfail (status timeout): ");
  for (const char* other : {"Gemm.Fp8Rowwise", "Gemm.AnyOther", "Odd.One"}) EXPECT_EQ(fate(other), "run");
  EXPECT_EQ(fate("Gemm.Fp8", "gfx950"), "run");
  EXPECT_THAT(list.yaml, HasSubstr("mi300x-fails.txt:6: left out: the status Missing"));
  EXPECT_THAT(error_of("f.txt", "A,Fail\nB,Crsh\n"),
              HasSubstr("f.txt:2: unknown status 'Crsh'; did you mean 'Crash'?"));
  EXPECT_THAT(error_of("f.txt", "A,Fail\nA,Fail\n"), HasSubstr("listed twice"));
}

TEST_F(Import, DeqpBaselinesMayComeFromASpreadsheet) {
  read("fails.csv", "\"Gemm.Fp8\",Crash\n,\n\"Sort<a, \"\"b\"\">\", \"Fail\"\n");
  EXPECT_EQ(fate("Gemm.Fp8"), "xfail (status crash): ");
  EXPECT_EQ(fate("Sort<a, \"b\">"), "xfail (status fail): ");
}

TEST_F(Import, DeqpSkipsAreUnanchoredRegularExpressions) {
  workspace.write("more.txt", "^Norm\\.(Rms|Layer)$\nskips.txt\n");
  read("skips.txt", "# Hangs\nGemm.Fp8\nprogram|Sort[0-9]+\nmore.txt\n(?<=x)y\n");
  for (const char* name : {"Gemm.Fp8Rowwise", "My/Gemm_Fp8", "A.Sort12"})
    EXPECT_EQ(fate(name), "skip: Hangs");
  EXPECT_EQ(fate("Norm.Rms"), "skip: ");
  for (const char* name : {"A.Sort", "MyNorm.Rms", "Norm.Rms2"}) EXPECT_EQ(fate(name), "run");
  EXPECT_THAT(list.yaml, HasSubstr("skips.txt:5: left out"));
  read("flakes.txt", "Gemm\n", {.archs = {"gfx950"}, .program = "bin/prog*"});
  EXPECT_EQ(fate("Gemm.A", "gfx950"), "flaky (status fail or crash or timeout): ");
}

TEST_F(Import, TheRockKeysAndNamesAreSubstrings) {
  read("generic.py", R"py(skip_tests = {
    "gfx94": {"nn": {
        # Wrong sums
        "test_conv",
        "(TestRnn and test_gru)",
    }},
    "windows": {"nn": ["test_paths"]},
    "common": {"keywords": [{"deny": "fft", "unless": ["rfft"]}]},
}
TEST_TO_IGNORE = {"gfx950-dcgpu": {"linux": ["Unit_hipMemset - int"], "windows": ["Unit_W"]}}
)py");
  EXPECT_EQ(fate("test_conv2d"), "skip: Wrong sums");
  EXPECT_EQ(fate("TestRnn::test_gru_cell"), "skip: Wrong sums");
  EXPECT_EQ(fate("test_fft", "gfx1100"), "skip: ");
  EXPECT_EQ(fate("Unit_hipMemset - int8_t", "gfx950"), "skip: ");
  EXPECT_EQ(fate("test_conv2d", "gfx950"), "run");
  for (const char* name : {"TestOther::test_gru", "test_rfft", "test_paths"}) EXPECT_EQ(fate(name), "run");
  EXPECT_THAT(list.yaml, HasSubstr("Windows or WSL, and rules have no operating system (2 entries)"));
}

TEST_F(Import, OlderHipTestsGoThroughThePreprocessor) {
  read("config_amd_linux", R"(#define COMMON
{ "Info": ["Unit_NotThis", __DATE__],
  "DisabledTests": [
  #if defined COMMON
    "=== Bug 1 ===", "Unit_A", "Unit_Set*_Negative", "Unit_T - uint32_t",
  #endif
  #if defined gfx90a || defined(gfx942) || defined gfx908
    "Unit_B",
  #else
    "Unit_C",
  #endif
    "End of json" ] })");
  for (const char* name : {"Unit_A", "Unit_SetX_Negative", "Unit_T - uint32_t"})
    EXPECT_EQ(fate(name, "gfx950"), "skip: Bug 1");
  EXPECT_EQ(fate("Unit_B"), "skip: ");
  EXPECT_EQ(fate("Unit_C", "gfx950"), "skip: ");
  for (const char* name : {"Unit_A2", "Unit_C", "Unit_NotThis", "End of json"}) EXPECT_EQ(fate(name), "run");
  EXPECT_THAT(list.yaml, HasSubstr("'gfx908'"));
  EXPECT_THAT(error_of("c.json", "{\"DisabledTests\": [\"Unit_A\",\n"), HasSubstr("does not end"));
}

TEST_F(Import, NewerHipTestsNeedTheirDefinitions) {
  const std::string text =
      "---\nevent:\n  Unit_A: *level_2\n  Unit_B:\n    <<: *level_2\n    # Bug 2\n    disabled: [gfx1201, "
      "amd_windows]\n  Unit_C: *off\n";
  read("unit/event.yaml", text);
  EXPECT_THAT(list.yaml, HasSubstr("definitions.yaml is not beside or above it"));
  workspace.write("definitions.yaml",
                  "---\ndefinitions:\n  two: &level_2 {level: 2}\n  off: &off {disabled: [amd_linux]}\n");
  read("unit/event.yaml", text);
  EXPECT_EQ(fate("Unit_B", "gfx1201"), "skip: Bug 2");
  EXPECT_EQ(fate("Unit_B - float", "gfx1201"), "skip: Bug 2");
  EXPECT_EQ(fate("Unit_C"), "skip: ");
  for (const char* name : {"Unit_A", "Unit_B"}) EXPECT_EQ(fate(name), "run");
}

TEST_F(Import, CategoriesExcludeByTierAndGpu) {
  const std::string text = R"(test_categories:
  quick: {test_patterns: ["*"], exclude: ["*Large*", "*Broken*"]}
  full: {test_patterns: ["*"], exclude: ["*Broken*"]}
exclude_gpu:
  exclude_gpu_gfx11X:
    test_patterns: ["Wave64.*"]  # no wave64
    labels: [quick, full]
  exclude_gpu_gfx942_windows: {test_patterns: ["*"], labels: [quick, full]}
)";
  read("test_categories.yaml", text);
  EXPECT_EQ(fate("A.Broken"), "skip: ");
  EXPECT_EQ(fate("Wave64.Sum", "gfx1100"), "skip: no wave64");
  for (const char* name : {"A.Large", "Wave64.Sum"}) EXPECT_EQ(fate(name), "run");
  EXPECT_THAT(list.yaml, HasSubstr("give --tier quick"));
  read("test_categories.yaml", text, {.tier = "quick"});
  EXPECT_EQ(fate("A.Large"), "skip: ");
}

TEST_F(Import, TheLastHipDnnToleranceWins) {
  read("ENGINE.toml", R"([meta]
version = 1
# Narrow
[[tolerance_overrides]]
filters = ["*ConvFwd*Fp16*"]
atol = 1e-3
rtol = 0
# Wide
[[tolerance_overrides]]
filters = ["*3d*"]
atol = 0.5
rtol = 0.25
[[test_skips]]
archs = ["gfx11"]
filters = ["*Bias*"]
reason = "No solver"
[[validator_overrides]]
filters = ["*"]
)");
  EXPECT_EQ(fate("ConvFwd2dFp16"), "tolerance {rtol: 0, atol: 0.001}: Narrow");
  EXPECT_EQ(fate("ConvFwd3dFp16"), "tolerance {rtol: 0.25, atol: 0.5}: Wide");
  EXPECT_EQ(fate("Bias", "gfx1100"), "skip: No solver");
  EXPECT_EQ(fate("Bias"), "run");
  EXPECT_THAT(list.yaml, HasSubstr("validator_overrides"));
  EXPECT_THAT(error_of("e.toml", "[meta]\nversion = \n"), HasSubstr("e.toml:2: "));
}

TEST_F(Import, TheCommandRefusesUnknownFilesAndKeepsExistingOnes) {
  workspace.write("notes.md", "# Notes\n");
  EXPECT_THAT(workspace.wavecheck({"import", "notes.md"}).err, HasSubstr("give --from"));
  workspace.write("skips.txt", "Gemm\n");
  expect_bad_input(workspace.wavecheck({"import", "skips.txt", "-o", "notes.md"}), "notes.md: it exists");
  EXPECT_EQ(workspace.read("notes.md"), "# Notes\n");
  EXPECT_EQ(workspace.wavecheck({"import", "skips.txt", "-o", "skiplists/s.yaml"}).status, 0);
  EXPECT_THAT(workspace.wavecheck({"explain", "p::Gemm.A", "--arch", "gfx942"}).out,
              HasSubstr("skip: it does not run"));
}

TEST_F(Import, TellsOfTheRockEntriesThatCodeChangesOrThatAreForWindows) {
  read("s.py",
       "skip_tests = {'gfx942-windows': {'nn': ['test_mm']}, 'gfx950': {'nn': ['test_conv']}}\n"
       "skip_tests['gfx950']['nn'].remove('test_conv')\n");
  EXPECT_EQ(fate("test_mm"), "run");
  EXPECT_THAT(list.losses, testing::Contains(HasSubstr("code changes the list")));
}

}  // namespace
}  // namespace wavecheck::test
