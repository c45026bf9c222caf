"""Views, aliases and outputs."""

import pytest
import torch
import triton
import triton.language as tl
from checking import expect
from safetensors import safe_open
from safetensors.torch import save_file
from sample_kernels import ON_GPU, REFERENCE, axpy, copy_2d, launch_axpy, only_launch, reasons, tensors
from wavecheck_capture import Override, capture


def test_a_launch_passes_and_says_what_made_its_reference(tmp_path):
    with capture(tmp_path) as report:
        launch_axpy()
    assert [entry.from_cuda for entry in report.recorded] == [ON_GPU], reasons(report)
    assert tensors(tmp_path, "inputs").keys() == {"x", "y"}
    assert tensors(tmp_path, REFERENCE).keys() == {"out"}
    assert ("not from CUDA" in report.summary()) != ON_GPU
    expect(tmp_path, finding=None if ON_GPU else "reference-origin", text="Triton's interpreter")


def test_an_altered_reference_fails(tmp_path):
    with capture(tmp_path):
        launch_axpy()
    altered = tensors(tmp_path, REFERENCE)["out"].clone()
    altered[7] += 1
    save_file({"out": altered}, only_launch(tmp_path).with_name(f"{REFERENCE}.safetensors"))
    expect(tmp_path, "fail", "mismatch", "[7]")


def test_an_edited_argument_makes_the_reference_stale(tmp_path):
    with capture(tmp_path):
        launch_axpy()
    launch = only_launch(tmp_path)
    with safe_open(launch.with_name(f"{REFERENCE}.safetensors"), "pt") as file:
        assert file.metadata()["arch"].startswith("sm_") == ON_GPU
    launch.write_text(launch.read_text().replace("{i32: 100}", "{i32: 99}"))
    expect(tmp_path, "error", text="stale")


def test_strided_views_keep_their_offsets(tmp_path):
    x = torch.randn(20, 24).t()[3:11, 1:17]
    whole = torch.full((8, 40), torch.nan)
    out = whole[:, 5:37:2]
    with capture(tmp_path):
        copy_2d[(1,)](x, out, *x.stride(), *out.stride(), 8, 16)
    assert out.equal(x) and whole.isnan().sum() == 8 * 24
    assert "{tensor: x, offset: 108}" in only_launch(tmp_path).read_text()
    assert tensors(tmp_path, "inputs")["out"][:, 5:37:2].isnan().all()
    assert tensors(tmp_path, REFERENCE)["out"].isfinite().all()
    expect(tmp_path)


def test_aliased_arguments_share_a_tensor_that_is_updated_in_place(tmp_path):
    both = torch.randn(200, requires_grad=True)
    before, version = both.detach().clone(), both._version
    with capture(tmp_path):
        axpy[(1,)](both.data[:100], both.data[100:], both.data[:100], 100)
    torch.testing.assert_close(both[:100], 2 * before[:100] + before[100:])
    assert both._version == version
    assert tensors(tmp_path, "inputs")["x+y+out"].equal(before.cpu())
    expect(tmp_path)


@pytest.mark.parametrize("size", [100, 120])
def test_an_output_that_already_holds_its_result_must_still_be_written(tmp_path, size):
    x, out = torch.randn(100), torch.zeros(size)
    axpy[(1,)](x, x, out, 100)
    with capture(tmp_path, overrides=[Override(arch="MI300X", constants={"n": 90})]):
        axpy[(1,)](x, x, out, 100)
    torch.testing.assert_close(out, torch.cat([3 * x, torch.zeros(size - 100)]))
    expect(tmp_path, archs=["gfx950"])
    expect(tmp_path, "fail", "unwritten-output", archs=["gfx942"])


@triton.jit
def row_sums(x, out, count, rows: tl.constexpr):
    for _ in range(rows):
        tl.store(out, tl.load(x + tl.arange(0, 64)).sum())
        x += 64
        out += 1
    tl.atomic_add(count, rows)


def test_pointers_are_followed_through_loops_and_atomics(tmp_path):
    with capture(tmp_path, tolerance="rtol=1e-5,atol=1e-5"):
        row_sums[(1,)](torch.randn(3, 64), torch.empty(3), count := torch.tensor([5], dtype=torch.int32), 3)
    assert count.item() == 8
    assert tensors(tmp_path, "inputs").keys() == {"x", "count"}
    assert "compare: {out: {rtol: 1e-05, atol: 1e-05}, count: exact}" in only_launch(tmp_path).read_text()
    expect(tmp_path)


@triton.jit
def compare_bytes(data, limit, nothing, flags):
    i = tl.arange(0, 64)
    value = tl.load(data + i).to(tl.float32) + tl.load(nothing + i, i < 0, other=0)
    tl.store(flags + i, value > tl.load(limit), i % 2 == 0)


def test_reinterpreted_empty_scalar_and_bool_tensors(tmp_path):
    data = triton.reinterpret(torch.randn(64).half().view(torch.int16), tl.float16)
    with capture(tmp_path):
        compare_bytes[(1,)](data, torch.tensor(0.5), torch.empty(0), torch.zeros(64, dtype=torch.bool))
    assert tensors(tmp_path, "inputs")["data"].dtype == torch.float16
    expect(tmp_path)


def test_a_large_storage_is_cropped_to_its_view(tmp_path):
    pool = torch.randn(1 << 16)
    with capture(tmp_path, launch_limit="4K") as report:
        axpy[(1,)](pool[5000:5100], torch.randn(100), torch.empty(100), 100)
        axpy[(512,)](pool, pool, pool, 1 << 16)
    assert "its tensors take 262,144 bytes, and the launch limit is 4,096" in reasons(report)
    assert tensors(tmp_path, "inputs")["x"].numel() == 128
    expect(tmp_path, finding="launch-warning", text="only the part of the storage")


@triton.jit
def count_beyond_view(counts, out):
    tl.store(out, tl.atomic_add(counts + 9000, 1))


def test_an_update_beyond_a_cropped_buffer_happens_once(tmp_path):
    counts = torch.zeros(1 << 14, dtype=torch.int32)
    with capture(tmp_path, archs="gfx942", launch_limit="4K") as report:
        count_beyond_view[(1,)](counts[:1], torch.full((1,), -1, dtype=torch.int32))
    assert report.recorded and counts.sum() == 1


@triton.jit
def follow_table(table, out):
    tl.store(out, tl.load(tl.load(table).to(tl.pointer_type(tl.float32))))


def test_a_table_of_pointers_is_reported(tmp_path):
    x, out = torch.tensor([4.0]), torch.zeros(1)
    with capture(tmp_path) as report:
        follow_table[(1,)](torch.tensor([x.data_ptr()]), out)
    assert out.item() == 4 and not report.recorded
    assert "not captured: follow_table: it goes through addresses" in report.summary()
    assert "table of pointers" in (tmp_path / "capture.json").read_text()


@pytest.mark.skipif(not ON_GPU, reason="needs CUDA graphs")
def test_a_launch_into_a_graph_is_reported(tmp_path):
    x, out = torch.randn(100), torch.zeros(100)
    axpy[(1,)](x, x, torch.empty(100), 100)
    with capture(tmp_path) as report, torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        axpy[(1,)](x, x, out, 100)
    graph.replay()
    torch.testing.assert_close(out, 3 * x)
    assert "CUDA graph" in reasons(report)
