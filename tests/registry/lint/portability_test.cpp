// Failures that SGLang's AMD CI really had, re-created in a small project, and the fixes that ended them.
#include "support/text.hpp"
#include "tests/harness/findings.hpp"

namespace wavecheck::test {
namespace {

struct Incident {
  std::string file;
  std::string source;
  std::string finding;  // "id severity", and the line
  int line;
  std::string broken;  // the fix replaces this
  std::string mended;
};

const std::string kUnit = "python/sglang/multimodal_gen/test/unit/";
const std::string kSkipOnRocm =
    "@pytest.mark.skipif(current_platform.is_hip(), reason='CUDA only')\ndef test";

const std::vector<Incident>& incidents() {
  static const std::vector<Incident> all = {
      {"python/sglang/kernels/compact_attention_hip.py",
       "from aiter.ops.triton._gluon_kernels.gfx950.pa_decode import _qkpv_fp8\n", "private-import warning",
       1, "from aiter.ops.triton._gluon_kernels.gfx950.pa_decode import _qkpv_fp8", "def _qkpv_fp8(): pass"},
      {kUnit + "test_prims_ts_config.py",
       "import pytest\n\nfrom flashinfer.prims_ts import Config\ndef test_config(): assert Config()\n",
       "cuda-only-import error", 3, "\n\n", "\npytest.importorskip('flashinfer.prims_ts')\n"},
      {kUnit + "test_rowwise_fp8.py", R"(import pytest, torch
def weight(): return torch.randn(8, 8, device="cuda").to(torch.float8_e4m3fn)
def test_apply(): assert Fp8LinearMethod().apply(weight(), x).shape
)",
       "raw-ocp-fp8 warning", 2, "def test", kSkipOnRocm},
      {kUnit + "test_encoder.py", R"(import pytest
@pytest.mark.parametrize("choice", [None, "fa", "torch_sdpa"])
def test_selection(choice):
    layer = build(choice)
    assert layer.backend == AttentionBackendEnum[choice.upper()]
)",
       "backend-assertion warning", 5, "    layer =",
       "    if choice == 'fa' and current_platform.is_rocm(): pytest.skip('SDPA')\n    layer ="},
      {kUnit + "test_residual_gate.py", R"(import torch
def test_gate(x, gate, update):
    expected = torch.addcmul(x, gate, update)
    assert torch.equal(residual_gate(x, gate, update), expected)
)",
       "exact-float-compare warning", 4, "    assert",
       "    if torch.version.hip:\n        torch.testing.assert_close(residual_gate(x, gate, update), "
       "expected)\n    else:\n        assert"},
      {kUnit + "test_dit_quant.py", "from sglang.runtime import Dit\ndef test_build(): assert Dit()\n",
       "missing-fixture warning", 2, "build()", "build(single_process_model_parallel)"},
      {kUnit + "test_dit_pack.py",
       "import pytest\nfrom sglang.runtime import pack_weight\ndef test_pack(): assert pack_weight()\n",
       "cuda-only-import warning", 3, "def test",
       "@pytest.mark.skipif(find_spec('flashinfer') is None, reason='flashinfer')\ndef test"},
      {kUnit + "test_parallel.py", R"(import os, pytest, subprocess
def test_workers():
    subprocess.run(["python", "-c", "import sglang"], env={**os.environ, "CUDA_VISIBLE_DEVICES": ""}, check=True)
)",
       "hidden-gpu warning", 3, "def test", kSkipOnRocm},
      {"python/sglang/__init__.py", R"(import torch
def is_gfx1250_supported():
    return torch.version.hip and "gfx1250" in torch.cuda.get_device_properties(0).gcnArchName
GFX1250 = is_gfx1250_supported()
)",
       "import-time-device-query warning", 4, "version.hip and",
       "version.hip and torch.cuda.is_available() and"},
  };
  return all;
}

void write_incident_project(const Workspace& workspace, bool mended) {
  workspace.write("python/sglang/runtime.py", R"(from sglang.distributed import get_sp_world_size
class Attention:
    def __init__(self): self.size = get_sp_world_size()
class Dit:
    def __init__(self): self.blocks = [Attention() for _ in range(2)]
def pack_weight():
    from flashinfer.prims_ts import pack
    return pack()
)");
  workspace.write("test/registered/test_compact.py",
                  "import sglang.kernels.compact_attention_hip\nregister_amd_ci(est_time=9, "
                  "suite='mi35x')\nif __name__ == '__main__': main()\n");
  workspace.write("new/aiter/ops/triton/__init__.py", "");
  for (const Incident& incident : incidents())
    workspace.write(incident.file, mended ? replace_all(incident.source, incident.broken, incident.mended)
                                          : incident.source);
}

TEST(LintIncidents, EachIsFlaggedInItsFile) {
  const Workspace workspace;
  write_incident_project(workspace, false);
  std::vector<std::string> expected = {"unresolved-import error " + incidents().front().file + ":1"};
  for (const Incident& incident : incidents())
    expected.push_back(incident.finding + " " + incident.file + ":" + std::to_string(incident.line));
  const Outcome outcome = workspace.wavecheck({"lint", "--json", "--against", "aiter=new"});
  EXPECT_THAT(findings_of(outcome), ::testing::UnorderedElementsAreArray(expected));
  EXPECT_EQ(outcome.status, 1);
}

TEST(LintIncidents, TheFixesLeaveNothing) {
  const Workspace workspace;
  write_incident_project(workspace, true);
  workspace.write("python/other_user.py", "import aiter.ops.triton\n");
  const Outcome outcome = workspace.wavecheck({"lint", "--strict", "--against", "aiter=new"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("no findings in 13 files"));
}

}  // namespace
}  // namespace wavecheck::test
