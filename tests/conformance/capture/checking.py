"""Runs `wavecheck check`, which $WAVECHECK names, on recorded launches."""

import json
import os
import subprocess
from pathlib import Path

ARCHS = ("gfx942", "gfx950")


def check(launches, arch):
    command = [
        os.environ["WAVECHECK"],
        "check",
        *map(str, launches),
        "--arch",
        arch,
        "--device=emulator",
        "--json",
    ]
    results = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)["results"]
    assert len(results) == len(launches)
    return results


def expect(folder, status="pass", finding=None, text="", archs=ARCHS):
    """Every launch in the folder gets the status and, if one is named, a finding that contains the text."""
    launches = sorted(Path(folder).glob("*/launch.yaml"))
    assert launches
    for arch in archs:
        for result in check(launches, arch):
            shown = json.dumps(result | {"measurements": None}, indent=1).replace("\\n", "\n")
            assert result["status"] == status, shown
            if finding:
                found = [f for f in result["findings"] if f["id"] == finding]
                assert any(text in f"{f['file']}:{f.get('line')} {f['message']}" for f in found), shown
            if status == "error":
                assert text in result["message"], shown
