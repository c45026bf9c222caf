"""Each kind of mistake in a page is reported, on its line."""

import os
from pathlib import Path

import pytest
from check_page import PageCheck

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD_DIR"])


def faults_of(text: str, folder: Path) -> list[tuple[int, str]]:
    (folder / "page.md").write_text(text)
    check = PageCheck(SOURCE, BUILD, str(folder / "page.md"), folder)
    check.can_run = True
    return list(check.faults())


@pytest.mark.parametrize(
    ("text", "line", "fault"),
    [
        ("Try:\n\n    wavecheck triage no.log\n", 3, "exits 2, not 0"),
        ("```sh\n# First\nfalse\n```\n", 3, "exits 1, not 0"),
        ("```\n$ seq 3\n1\n3\n```\n", 2, "does not print"),
        ("```\n$ seq 3\n3\n...\n1\n```\n", 2, "does not print"),
        ("    wavecheck record a.yaml --forse\n", 1, "is refused"),
        ("    wavecheck record a.yaml \\\n      --gpu first\n", 1, "is refused"),
        ("    scripts/gone --now\n", 1, "does not exist"),
        ("    cmake --build build && build/gone_bench\n", 1, "the build does not make"),
        ("# A\n\nUse `wavecheck run --partitions N`.\n", 3, "flag that does not exist"),
        ("Use `wavecheck walk`.\n", 1, "flag that does not exist"),
        ("[it](gone.md)\n", 1, "leads nowhere"),
        ("# A b\n\n[it](#a-c)\n", 3, "leads nowhere"),
    ],
)
def test_a_mistake_is_reported(text: str, line: int, fault: str, tmp_path: Path) -> None:
    [(found_line, found)] = faults_of(text, tmp_path)
    assert found_line == line
    assert fault in found


def test_a_sound_page_has_no_faults(tmp_path: Path) -> None:
    text = (
        "# A b\n\n[it](#a-b)\n\n```\n$ seq 5\n2\n...\n4\n5\n```\n\n    wavecheck record a.yaml -C x --force\n"
    )
    assert faults_of(text, tmp_path) == []
