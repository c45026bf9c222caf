#include "tests/registry/lint/linted_project.hpp"

namespace wavecheck::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST_F(Lint, ShowsTheChainToACudaOnlyPackage) {
  project.write("python/engine/__init__.py", "from .ops import norm\n");
  project.write("python/engine/ops/norm.py", "import os\nfrom deep_gemm import gemm\n");
  project.write("python/engine/plain.py", "");
  registered("test_a.py", "from engine.ops.norm import gemm\n" + kOnAmd);
  registered("test_b.py", "import engine.plain\n" + kOnAmd);
  registered("test_cuda.py", "import engine, flashinfer\n" + kOnCuda);
  EXPECT_THAT(findings(), ElementsAre("cuda-only-import error test/registered/test_a.py:1",
                                      "cuda-only-import error test/registered/test_b.py:1"));
  EXPECT_THAT(lint().out,
              HasSubstr("imports deep_gemm (test/registered/test_a.py:1 -> python/engine/ops/norm.py:2)"));
  EXPECT_EQ(findings({"python/engine/ops"}).size(), 2U);
  EXPECT_THAT(findings({"test/registered/test_cuda.py"}), IsEmpty());
  EXPECT_THAT(lint({"test/registered/test_cuda.py"}).err, HasSubstr("give --assume-amd"));
  EXPECT_EQ(findings({"test/registered/test_cuda.py", "--assume-amd"}).size(), 1U);
}

TEST_F(Lint, WarnsOfOcpFp8OnlyWhereAKernelMayReadIt) {
  const std::string make = "def make(dtype): return torch.randn(8, device='cuda').to(dtype)\n";
  const std::string weight = "  w = make(torch.float8_e4m3fn)\n";
  const std::pair<std::string, std::string> sources[] = {
      {"read_by_gemm", "def test_a():\n" + weight + "  torch._scaled_mm(x, w.t())"},
      {"read_by_kernel", "def test_a():\n" + weight + "  attend(cache=[w]); w.float()"},
      {"read_in_layer",
       "def test_a():\n  layer = Layer()\n  layer.weight = torch.empty(8, dtype=torch.float8_e4m3fn)\n  "
       "Fp8LinearMethod().apply(layer)"},
      {"read_in_loop",
       "def test_a():\n  for n, dtype in [(1, torch.float8_e5m2)]:\n    w = make(dtype)\n    w.float(); w @ "
       "x"},
      {"read_on_hopper",
       "def test_a():\n  if torch.cuda.get_device_capability()[0] < 9: return\n" + weight + "  gemm(w)"},
      {"widened", "def test_a():\n" + weight + "  assert_close(kernel(x), w.to(torch.float32))"},
      {"saved", "def test_a():\n  save_file({'w': make(torch.float8_e4m3fn)}, path)"},
      {"read_output",
       "def test_a():\n  quantize(x, torch.empty(8, dtype=torch.float8_e4m3fn, device='cuda'))"},
      {"output", "def test_a():\n  gather(x, torch.empty(8, dtype=torch.float8_e4m3fn, device='cuda'))"},
      {"no_device", "def test_a():\n  shuffle(torch.ones(8, dtype=torch.float8_e4m3fn))"},
      {"cpu", "def test_a():\n  gemm(torch.ones(8, dtype=torch.float8_e4m3fn, device='cpu'))"},
      {"tuple",
       "@skipIf(torch.cuda.get_device_capability() != (9, 0), 'x')\ndef test_a():\n" + weight + "  gemm(w)"},
      {"sm",
       "@pytest.mark.skipif(get_device_sm() < 100, reason='x')\ndef test_a():\n" + weight + "  gemm(w)"},
      {"major",
       "def test_a():\n  major, _ = torch.cuda.get_device_capability()\n  if major < 10: pytest.skip()\n" +
           weight + "  gemm(w)"},
      {"script", "from engine.bench import timer\ndef bench():\n" + weight +
                     "  gemm(w)\nif is_sm120_supported(): bench()"}};
  for (const auto& [name, source] : sources)
    registered(name + ".py", "import torch\n" + make + source + "\n" + kOnAmd);
  EXPECT_THAT(findings({"--only", "raw-ocp-fp8"}),
              ElementsAre(HasSubstr("read_by_gemm"), HasSubstr("read_by_kernel"), HasSubstr("read_in_layer"),
                          HasSubstr("read_in_loop"), HasSubstr("read_on_hopper"), HasSubstr("read_output")));
}

TEST_F(Lint, HonoursEachGuard) {
  int number = 0;
  for (const std::string source :
       {"try:\n  import flashinfer\nexcept ImportError:\n  flashinfer = None",
        "if is_cuda():\n  import flashinfer", "_is_hip = is_hip()\nif not _is_hip:\n  import cutlass",
        "if TYPE_CHECKING:\n  import flashinfer", "pytest.importorskip('flashinfer')\nimport flashinfer",
        "def unused():\n  import flashinfer",
        "if torch.version.hip:\n  pytest.skip('x', allow_module_level=True)\nimport flashinfer",
        "if is_hip():\n  raise unittest.SkipTest('x')\nimport flashinfer",
        "with contextlib.suppress(ImportError):\n  import flashinfer",
        "TEXT = 'import flashinfer'  # import flashinfer", "import torch.cuda, flashinfer_like, aiter",
        "import flashinfer  # wavecheck: ignore[cuda-only-import] our image has the port"}) {
    registered("test_" + std::to_string(number++) + ".py",
               "import pytest, torch, unittest\n" + source + "\n" + kOnAmd);
  }
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Lint, IsNotFooledByWhatOnlyLooksLikeAGuard) {
  for (const std::string source :
       {"if torch.cuda.is_available():\n  import flashinfer",
        "try:\n  import flashinfer\nexcept ValueError:\n  pass", "if is_hip():\n  import flashinfer",
        "pytestmark = pytest.mark.skipif(is_hip(), reason='x')\nimport flashinfer",
        "pytest.importorskip('triton')\nimport flashinfer", "class A:\n  import flashinfer",
        "def test_a():\n  import flashinfer", "import importlib\nimportlib.import_module('flashinfer')"}) {
    registered("test_a.py", "import pytest, torch\n" + source + "\n" + kOnAmd);
    EXPECT_THAT(findings(), ElementsAre("cuda-only-import error test/registered/test_a.py:3")) << source;
  }
}

TEST_F(Lint, APackagesOwnNameHidesItsSubmodule) {
  project.write("python/ops/__init__.py", "from .safe import gemm\n");
  project.write("python/ops/safe.py", "def gemm(): pass\n");
  project.write("python/ops/gemm.py", "import cutlass\n");
  registered("test_a.py", "from ops import gemm\n" + kOnAmd);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Lint, ReportsAWidespreadImportOnce) {
  project.write("python/engine.py", "import cutlass\n");
  for (const char name : std::string("abcdef"))
    registered(std::string("test_") + name + ".py", "import engine\n" + kOnAmd);
  EXPECT_THAT(findings(), ElementsAre("cuda-only-import error python/engine.py:1"));
  EXPECT_THAT(lint().out, HasSubstr("6 files that run on AMD"));
}

TEST_F(Lint, AnUnregisteredTestCountsUntilTheProjectSaysWhatRuns) {
  project.write("tests/test_x.py", "import flashinfer\n");
  project.write("test/manual/test_y.py", "import flashinfer\n");
  EXPECT_THAT(findings(), ElementsAre("cuda-only-import error tests/test_x.py:1"));
  registered("a.py", kOnAmd);
  EXPECT_THAT(findings(), ElementsAre("cuda-only-import warning tests/test_x.py:1"));
  workflow("--suite small-amd");
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Lint, AnIgnoreCommentNeedsAReason) {
  registered("test_a.py", "import flashinfer  # wavecheck: ignore[cuda-only-import]\n" + kOnAmd);
  EXPECT_THAT(findings(), ElementsAre("bad-ignore warning test/registered/test_a.py:1",
                                      "cuda-only-import error test/registered/test_a.py:1"));
}

TEST_F(Lint, ListsAndTestsComeFromTheManifest) {
  project.write("checks/test_a.py", "import flashinfer\nimport nvmath\n");
  project.write("other/test_b.py", "import nvmath\n");
  project.write("wavecheck.yaml",
                "version: 1\ntests: [{kind: pytest, path: checks}]\nlint: {cuda_only_packages: [nvmath]}\n");
  EXPECT_THAT(findings(), ElementsAre("cuda-only-import error checks/test_a.py:2"));
  project.write("wavecheck.yaml", "version: 1\nlint: {cuda_only_package: []}\n");
  EXPECT_THAT(
      lint().err,
      HasSubstr("wavecheck.yaml:2: unknown key 'cuda_only_package'; did you mean 'cuda_only_packages'?"));
}

TEST_F(Lint, ResolvesImportsAgainstAnotherTree) {
  const Workspace other;
  other.write("aiter/__init__.py", "from .ops.norm import *\n");
  other.write("aiter/ops/norm.py", "def rms_norm(): pass\n");
  project.write("python/engine.py",
                "from aiter import rms_norm, ops\nfrom aiter import gone\nimport aiter.ops.moved\ntry:\n  "
                "from aiter.new import rms_norm\nexcept ImportError:\n  pass\nimport aiter\naiter.lost()\n"
                "try:\n  from aiter import ops\nexcept ImportError:\n  from aiter import old_ops\n");
  EXPECT_THAT(
      findings({"--against", "aiter=" + other.path().string()}),
      ElementsAre("unresolved-import error python/engine.py:2", "unresolved-import error python/engine.py:3",
                  "unresolved-import warning python/engine.py:9"));
  expect_bad_input(lint({"--against", "mori=" + other.path().string()}), "no package 'mori' here");
}

TEST_F(Lint, ChecksRegistrations) {
  registered("a.py", "register_amd_ci(est_time=TIME, suite='s')\n" + kMain);
  registered("b.py", "register_amd_ci(est_time=1, suite='s', disabled=WHY)\n" + kMain);
  registered("c.py", kMain);
  registered("d.py", "register_amd_ci(est_time=1, suite='s')\n");
  registered("e.py",
             "register_cuda_ci(est_time=1, suite='a-test-b')\nif __name__ == '__main__': pytest.main()\n");
  registered("conftest.py", "");
  EXPECT_THAT(
      findings({"--only", "registry"}),
      ElementsAre("bad-registration error test/registered/a.py:1",
                  "bad-registration error test/registered/b.py:1",
                  "bad-registration error test/registered/c.py:1", "no-main error test/registered/d.py:1",
                  "bad-registration error test/registered/e.py:1", "no-main error test/registered/e.py:2"));
}

TEST_F(Lint, SeesAUnittestMainThatDoesNotExit) {
  registered(
      "a.py",
      "register_amd_ci(est_time=1, suite='s')\nif __name__ == '__main__': unittest.main(exit=False)\n");
  EXPECT_THAT(findings({"--only", "no-main"}), ElementsAre("no-main error test/registered/a.py:2"));
}

TEST_F(Lint, RefusesToRunOnlyARuleThatHasNothingToCompareWith) {
  registered("a.py", kOnAmd);
  EXPECT_THAT(lint({"--only", "unresolved-import"}).err, HasSubstr("needs --against"));
  EXPECT_THAT(lint({"--only", "lost-coverage"}).err, HasSubstr("needs --base"));
}

TEST_F(Lint, HasBothTaxonomies) {
  registered("kernels/a.py", kOnAmd);
  registered("kernels/ops/norm/b.py", kOnAmd);
  registered("unit/cache/c.py", kOnAmd);
  EXPECT_THAT(findings(), ElementsAre("taxonomy warning test/registered/kernels/a.py:1"));
  EXPECT_THAT(findings({"--taxonomy", "topic-first"}),
              ElementsAre("taxonomy error test/registered/kernels/a.py:1"));
  EXPECT_EQ(findings({"--taxonomy", "kind-first"}).size(), 4U);
}

TEST_F(Lint, ChecksSuitesAgainstWorkflows) {
  registered("a.py", kOnAmd);
  registered("b.py", kOnAmd);
  const std::string split = "--suite small-amd --auto-partition-id ${{ matrix.part }} --auto-partition-size ";
  workflow(split + "2");
  EXPECT_THAT(findings(), IsEmpty());
  workflow(split + "3");
  EXPECT_THAT(findings(), ElementsAre("undispatched error .github/workflows/amd.yml:5"));
  workflow("--suite ${{ matrix.suite }}", "{include: [{suite: small-amd}]}");
  EXPECT_THAT(findings(), ElementsAre("over-budget warning .github/workflows/amd.yml:5"));
  workflow("--suite small-amd --nightly");
  EXPECT_THAT(lint().out, HasSubstr("write nightly=True [undispatched]"));
  workflow(split + "2");
  registered("c.py", "register_amd_ci(est_time=1, suite='old-amd')\n" + kMain);
  EXPECT_THAT(findings(), ElementsAre("undispatched error test/registered/c.py:1"));
}

TEST_F(Lint, ABaseHidesWhatWasThereThroughRenamesAndMovedLines) {
  const std::string body = "import flashinfer\n" + kOnAmd;
  registered("test_a.py", body);
  project.commit("First");
  fs::remove(project.path() / "test/registered/test_a.py");
  registered("moved/test_b.py", "import os\n" + body);
  const std::string status = project.git({"status", "--porcelain"});
  EXPECT_EQ(lint({"--base", "HEAD"}).out, "1 existing, none added\n");
  EXPECT_EQ(project.git({"status", "--porcelain"}), status);
  registered("moved/test_b.py", "import cutlass\n" + body);
  EXPECT_THAT(findings({"--base", "HEAD"}),
              ElementsAre("cuda-only-import error test/registered/moved/test_b.py:1"));
  expect_bad_input(lint({"--base", "nowhere"}), "cannot find the commit 'nowhere'");
}

TEST_F(Lint, ABaseShowsAnOnDemandModuleThatNoLongerImports) {
  project.write("python/engine.py",
                "def load(name):\n  if name: import portable\n  else: import cuda_backend\n");
  project.write("python/portable.py", "");
  project.write("python/cuda_backend.py", "import flashinfer\n");
  registered("test_a.py", "import engine\n" + kOnAmd);
  project.commit("First");
  project.write("python/portable.py", "import cuda_backend\n");
  EXPECT_THAT(findings({"--base", "HEAD"}), ElementsAre("cuda-only-import warning python/portable.py:1"));
}

TEST_F(Lint, AManifestWithOnlyLintSettingsKeepsSglangsSuites) {
  project.write("wavecheck.yaml", "version: 1\nlint: {amd_tests: [other.py]}\n");
  project.write("other.py", "");
  project.write("python/sglang/multimodal_gen/test/unit/test_a.py", "import flashinfer\n");
  project.commit("First");
  EXPECT_EQ(lint({"--base", "HEAD"}).out, "1 existing, none added\n");
}

TEST_F(Lint, ABaseShowsLostCoverage) {
  registered("a.py", kOnAmd + kOnCuda);
  registered("b.py", kOnAmd);
  project.commit("First");
  registered("a.py", kOnCuda);
  registered("b.py", "register_amd_ci(est_time=1, suite='small-amd', disabled='hangs')\n");
  EXPECT_THAT(findings({"--base", "main"}), ElementsAre("lost-coverage error test/registered/a.py:1",
                                                        "lost-coverage warning test/registered/b.py:1"));
}

TEST_F(Lint, AFileThatCannotBeReadIsAFinding) {
  project.write("a.py", "x = 1\ndef broken(:\n");
  project.write("b.py", "x = '\xff'\n");
  project.write("c.py", "x = " + std::string(50000, '(') + std::string(50000, ')') + "\n");
  project.write("d.py", "# coding: latin-1\nx = '\xe9'\n");
  project.write("f.py", "def f(): return a, *((None,) * 2), *[b], g(c=1, *(d,))\n");
  project.write("e.py", "\xef\xbb\xbfx = 1\r\ny = 2\r\n");
  EXPECT_THAT(findings(), ElementsAre("syntax-error error a.py:2", "syntax-error error b.py:1",
                                      "syntax-error error c.py:1", "odd-encoding warning d.py:1"));
}

TEST_F(Lint, CyclesEnd) {
  project.write("python/a.py",
                "from b import *\nclass A(A): pass\nx = y; y = x\ndef f(): return f() or x()\n");
  project.write("python/b.py", "from a import *\n");
  registered("test_a.py",
             "from a import *\nclass TestA(TestA):\n  def test_a(self): A(); f(); missing()\n" + kOnAmd);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Lint, AWarmCacheFollowsSmallChangesAndTheirUndoing) {
  for (int i = 0; i < 40; ++i)
    registered("test_" + std::to_string(i) + ".py", "import m" + std::to_string(i) + "\n" + kOnAmd);
  const auto flagged_with = [&](const std::string& import) {
    registered("test_0.py", "import " + import + "\n" + kOnAmd);
    return findings({"--only", "cuda-only-import"}).size();
  };
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(flagged_with("m0"), 0);
    EXPECT_EQ(flagged_with("flashinfer"), 1);
    EXPECT_EQ(flagged_with("json"), 0);
  }
}

TEST_F(Lint, CheckingNothingIsBadUsage) {
  expect_bad_input(lint(), "no Python file to check");
  registered("a.py", kOnAmd);
  expect_bad_input(lint({"missing.py"}), "missing.py: no such file or folder");
  EXPECT_THAT(lint({"--only", "taxonomie"}).err, HasSubstr("did you mean 'taxonomy'"));
}

}  // namespace
}  // namespace wavecheck::test
