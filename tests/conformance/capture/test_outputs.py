"""Launches whose outputs do not show, by a change, that they were written."""

import torch
import triton
import triton.language as tl
from checking import expect
from sample_kernels import reasons
from wavecheck_capture import Override, capture

GFX942 = ["gfx942"]


@triton.jit
def scale_some(x, out, extra, count, SCALE: tl.constexpr, SPILL: tl.constexpr, EXTRA: tl.constexpr):
    i = tl.arange(0, 64)
    values = tl.load(x + i, mask=i < tl.load(count), other=0.0)
    tl.store(out + i, values * SCALE, mask=i < tl.load(count) + SPILL)
    if EXTRA:
        tl.store(extra + i, values + 1)


def launch(count, x, out, extra=None):
    spare = torch.zeros(64) if extra is None else extra
    scale_some[(1,)](x, out, spare, torch.tensor([count], dtype=torch.int32), 2, 0, extra is not None)


def test_an_output_that_amd_omits_counts_though_it_held_the_result(tmp_path):
    x, out, extra = torch.randn(64), torch.zeros(64), torch.zeros(64)
    launch(64, x, out, extra)
    with capture(tmp_path, archs=GFX942, overrides=[Override(constants={"EXTRA": False})]):
        launch(64, x, out, extra)
    expect(tmp_path, "fail", "unwritten-output", "extra", archs=GFX942)


def test_a_launch_that_changes_nothing_gives_way_to_one_that_does(tmp_path):
    with capture(tmp_path, archs=GFX942, overrides=[Override(constants={"SCALE": -7})]) as report:
        for count in (0, 64):
            launch(count, torch.randn(64), torch.zeros(64))
    assert "left its outputs as they were" in str(reasons(report))
    expect(tmp_path, "fail", archs=GFX942)


def test_stray_zeros_beside_the_written_part_fail(tmp_path):
    overrides = [Override(constants={"SPILL": 8})]
    with capture(tmp_path, archs=GFX942, tolerance="rtol=2e-2,atol=2e-2", overrides=overrides):
        launch(32, torch.randn(64), torch.zeros(64))
    expect(tmp_path, "fail", archs=GFX942)


@triton.jit
def apply(x, out, FUNCTION: tl.constexpr):
    i = tl.arange(0, 64)
    tl.store(out + i, FUNCTION(tl.load(x + i)))


def activation(squares):
    if squares:

        @triton.jit
        def activate(value):
            return value * value
    else:

        @triton.jit
        def activate(value):
            return value + value

    return activate


def test_functions_of_one_name_are_no_repeats(tmp_path):
    with capture(tmp_path, archs=GFX942) as report:
        for squares in (True, False, True):
            apply[(1,)](torch.randn(64), torch.zeros(64), activation(squares))
    assert (len(report.recorded), report.repeats) == (2, 1), reasons(report)
    expect(tmp_path, archs=GFX942)
