"""Arguments, specialisation and compile errors."""

import pytest
import torch
import triton
import triton.language as tl
from checking import expect
from sample_kernels import ON_GPU, axpy, launch_axpy, only_launch, place_of, reasons
from triton.language import target_info
from triton.tools.tensor_descriptor import TensorDescriptor
from wavecheck_capture import capture


@triton.jit
def halve(x):
    return x / 2


@triton.jit
def many_kinds(pair, out, unused, one, big, flag, floor, ACTIVATION: tl.constexpr):
    i = tl.arange(0, 64)
    value = ACTIVATION(tl.load(pair[0] + i * one) * pair[1]) + (big >> 40)
    tl.store(out + i, tl.maximum(tl.where(flag != 0, value, 0.0), floor))


@pytest.mark.skipif(not ON_GPU, reason="the interpreter takes no bool")
def test_a_bool_argument(tmp_path):
    with capture(tmp_path):
        many_kinds[(1,)]((torch.randn(64), 0.3), torch.empty(64), None, 1, 3 << 40, True, 0.0, halve)
    assert "{bool: true}" in only_launch(tmp_path).read_text()
    expect(tmp_path)


def test_arguments_are_specialised_as_triton_does(tmp_path):
    with capture(tmp_path) as report:
        many_kinds[(1,)]((torch.randn(64), 0.5), torch.empty(64), None, 1, 3 << 40, 2, -torch.inf, halve)
    assert report.recorded, reasons(report)
    arguments = [
        line[4:] for line in only_launch(tmp_path).read_text().splitlines() if line.startswith("  - {")
    ]
    assert arguments == [
        *(
            "{tensor: pair.0}",
            "{f32: 0.5}",
            "{tensor: out}",
            f"{{i64: {3 << 40}}}",
            "{i32: 2}",
            "{f32: -.inf}",
        ),
        *("{pointer: null}", "{pointer: null}"),
    ]
    expect(tmp_path)


def test_alignment_selects_the_code(tmp_path):
    x = torch.randn(2049)
    with capture(tmp_path, archs=["gfx942"]):
        for start in (0, 1):
            axpy[(1,)](x[start:], x[start:], torch.empty(1024), 1024, BLOCK=1024)
    assert len({file.read_bytes() for file in tmp_path.glob("*/gfx942.hsaco")}) == 2
    expect(tmp_path, archs=["gfx942"])


@triton.jit
def copy_tile(source, target):
    target.store([0, 0], source.load([16, 0]) + 1)


def test_tensor_descriptors(tmp_path):
    source, target = (TensorDescriptor.from_tensor(torch.randn(rows, 32), [16, 32]) for rows in (24, 16))
    with capture(tmp_path):
        copy_tile[(1,)](source, target)
    expect(tmp_path)


@triton.jit
def refuses_mi300(out):
    if target_info.is_hip_cdna3():
        tl.static_assert(False, "no MI300, please")
    tl.store(out, 1.0)


def test_a_kernel_that_does_not_compile_is_a_finding_on_its_line(tmp_path):
    with capture(tmp_path) as report:
        refuses_mi300[(1,)](torch.empty(1))
    assert "does not compile for gfx942: refuses_mi300" in report.summary()
    assert not report.recorded[0].warnings
    expect(tmp_path, "fail", "compile-error", place_of(refuses_mi300, "static_assert"), archs=["gfx942"])
    expect(tmp_path, archs=["gfx950"])


@triton.jit
def uses_ptx(x):
    value = tl.load(x)
    if not target_info.is_hip():
        tl.store(x, -value)
    else:
        tl.store(x, tl.inline_asm_elementwise("neg.f32 $0, $1;", "=f,f", [value], tl.float32, True, 1))


def test_an_error_that_ends_the_compiler_does_not_end_the_tests(tmp_path):
    with capture(tmp_path):
        uses_ptx[(1,)](torch.ones(1))
    expect(tmp_path, "fail", "compile-error", "constraint 'f'")


def test_an_option_that_only_cuda_has_is_a_finding(tmp_path):
    x = torch.randn(100)
    with capture(tmp_path):
        axpy[(1,)](x, x, torch.empty(100), 100, maxnreg=64)
    expect(tmp_path, "fail", "compile-error", "maxnreg")


def test_the_callers_own_errors_come_through_and_hooks_are_removed(tmp_path):
    original = type(axpy).run
    with capture(tmp_path) as report, pytest.raises(TypeError, match="missing"):
        axpy[(1,)](torch.ones(1))
    launch_axpy()
    assert type(axpy).run is original and not report.recorded


@pytest.mark.skipif(not ON_GPU, reason="the interpreter compiles nothing")
def test_a_kernel_kept_from_warmup(tmp_path):
    x, out = torch.randn(100), torch.empty(100)
    with capture(tmp_path):
        axpy.warmup(x, x, out, 100, grid=(1,))[(1, 1, 1)](x, x, out, 100, 2.0, 128)
    expect(tmp_path)


@triton.jit
def staged_fill(out, num_stages: tl.constexpr):
    tl.store(out + tl.arange(0, 64), num_stages)


@pytest.mark.skipif(not ON_GPU, reason="the interpreter compiles nothing")
def test_a_kept_kernel_whose_parameter_is_named_like_an_option(tmp_path):
    out = torch.empty(64)
    with capture(tmp_path):
        staged_fill.warmup(out, num_stages=2, grid=(1,))[(1, 1, 1)](out, 2)
    expect(tmp_path)
