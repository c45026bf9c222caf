"""The package as a user gets it: installed with pip, and found by pytest."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from checking import expect

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    source = shutil.copytree(ROOT / "conformance/pytest/capture", folder / "source")
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", *offline, "-t", folder / "site", source], check=True
    )
    return folder / "site"


def run_pytest(site, folder, *arguments):
    environment = os.environ | {"PYTHONPATH": str(site)}
    command = [sys.executable, "-m", "pytest", "-q", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


def test_the_example_is_recorded_and_passes_on_both_archs(site, tmp_path):
    shutil.copytree(ROOT / "examples/capture", tmp_path, dirs_exist_ok=True)
    (tmp_path / "test_marked.py").write_text(
        "import pytest, torch, test_operators as ops\n"
        "@pytest.mark.wavecheck(tolerance='ulp=64')\n"
        "def test_wrong():\n"
        "    assert ops.softmax(torch.ones(1, 100, device=ops.DEVICE)).sum() == 7\n"
    )
    done = run_pytest(site, tmp_path, "--wavecheck-capture=launches", "--wavecheck-overrides=amd.toml")
    assert "1 failed, 3 passed" in done.stdout, done.stdout + done.stderr
    assert "recorded 4 launches of 2 kernels in launches; 0 not captured" in done.stdout
    assert "warning: quantize_kernel: the caller asks which platform it is on (IS_HIP at " in done.stdout
    assert "softmax_kernel: the caller asks" not in done.stdout
    assert "test_marked.py::test_wrong failed, so this reference may be wrong" in done.stdout
    assert "next: wavecheck check launches/*/ --arch gfx950" in done.stdout
    recorded = json.loads((tmp_path / "launches/capture.json").read_text())["recorded"]
    marked = [
        e["test"]
        for e in recorded
        if "ulp: 64" in (tmp_path / "launches" / e["launch"] / "launch.yaml").read_text()
    ]
    assert marked == ["test_marked.py::test_wrong"]
    doubted = [file for file in tmp_path.glob("launches/*/launch.yaml") if "may be wrong" in file.read_text()]
    assert len(doubted) == 1
    expect(tmp_path / "launches")


def test_without_its_option_the_plugin_imports_nothing_heavy(site, tmp_path):
    (tmp_path / "test_light.py").write_text(
        "import sys\ndef test(): assert 'wavecheck_capture' in sys.modules and 'torch' not in sys.modules\n"
    )
    assert run_pytest(site, tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["--wavecheck-capture=out", "--wavecheck-arch=MI355"],
            "unknown arch 'mi355'; did you mean 'mi355x'?",
        ),
        (["--wavecheck-capture=out", "--wavecheck-launch-limit=lots"], "'lots' is not a size"),
        (["--wavecheck-repeats=2"], "need --wavecheck-capture=DIR"),
    ],
)
def test_bad_options(site, tmp_path, arguments, message):
    done = run_pytest(site, tmp_path, *arguments)
    assert done.returncode == pytest.ExitCode.USAGE_ERROR and message in done.stderr
