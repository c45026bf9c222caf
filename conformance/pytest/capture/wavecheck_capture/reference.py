"""Turns the memory before and after a launch into a launch file's inputs and reference."""

import dataclasses
from collections.abc import Mapping

import torch
from triton.runtime.jit import TensorWrapper

from .call import Call
from .memory import Buffer, Snapshot, restore, take_snapshot
from .overrides import TORCH_DTYPES
from .report import NotCaptured
from .settings import dtype_name

#: For the unwritten part of an output: in every float type it is finite, and too large to pass for zero.
FILLER_BYTE = 0x42


@dataclasses.dataclass
class Observation:
    """One launch on the device at hand."""

    before: Snapshot
    after: Snapshot
    #: For buffers that the kernel never reads: whether it wrote each byte.
    written: dict[str, torch.Tensor] = dataclasses.field(default_factory=dict)

    def shows_write(self, buffer: str) -> bool:
        if buffer in self.written:
            return bool(self.written[buffer].any())
        return not self.before[buffer].equal(self.after[buffer])


@dataclasses.dataclass
class Tensors:
    inputs: dict[str, torch.Tensor] = dataclasses.field(default_factory=dict)
    reference: dict[str, torch.Tensor] = dataclasses.field(default_factory=dict)
    #: For each view, its buffer and the offset into it in bytes.
    pointers: dict[str, tuple[str, int]] = dataclasses.field(default_factory=dict)
    warnings: list[str] = dataclasses.field(default_factory=list)


def run_from(call: Call, buffers: list[Buffer], start: Snapshot) -> Snapshot:
    """Launches once more, on other contents, and leaves memory as it was."""
    present = take_snapshot(buffers)
    try:
        restore(buffers, start)
        call.run()
        return take_snapshot(buffers)
    finally:
        restore(buffers, present)


def find_written(call: Call, buffers: list[Buffer], seen: Observation, write_only: set[str]) -> None:
    """A byte that did not change may still have been written: allocators hand out memory that holds the
    result of the last such launch. A second launch, over the inverse of the result, tells them apart."""
    if not write_only:
        return
    again = run_from(call, buffers, seen.before | {name: ~seen.after[name] for name in write_only})
    for name in write_only:
        seen.written[name] = (seen.before[name] != seen.after[name]) | (again[name] != ~seen.after[name])


def buffer_dtype(call: Call, buffer: Buffer, outputs: set[str]) -> torch.dtype:
    """The dtype of the views that are written, or else of all. Views that disagree leave bytes."""
    values = dict(call.leaves())
    dtypes = set()
    for name in outputs & buffer.views.keys() or buffer.views:
        dtype = values[name].dtype if isinstance(values[name], TensorWrapper) else buffer.views[name].dtype
        dtypes.add(dtype if isinstance(dtype, torch.dtype) else TORCH_DTYPES.get(dtype, torch.uint8))
    dtype = dtypes.pop()
    return torch.uint8 if dtypes or buffer.size % dtype.itemsize else dtype


def typed(data: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    return data.view(dtype) if data.numel() else torch.empty(0, dtype=dtype, device="cpu")


def converted(name: str, tensor: torch.Tensor, dtype: torch.dtype, warnings: list[str]) -> torch.Tensor:
    """The same values in another dtype, as far as it reaches."""
    if tensor.dtype == dtype:
        return tensor
    if dtype == torch.bool:
        return tensor.to(dtype)
    limits = torch.finfo(dtype) if dtype.is_floating_point else torch.iinfo(dtype)
    values = tensor.to(torch.float64)
    beyond = values.isfinite() & ((values < limits.min) | (values > limits.max))
    if not beyond.any():
        return (values if tensor.is_floating_point() else tensor).to(dtype)
    warnings.append(
        f"{int(beyond.sum())} values of '{name}' are beyond the range of {dtype_name(dtype)} and were "
        "clamped, so the launch may differ from its reference for that reason alone"
    )
    return torch.where(beyond, values.clamp(limits.min, limits.max), values).to(dtype)


def poisoned(result: torch.Tensor, written: torch.Tensor) -> torch.Tensor:
    """The result, with something that no tolerance accepts in each element that the kernel has to write."""
    size = result.element_size()
    if result.is_floating_point():
        poison = torch.full(result.shape, torch.nan, device="cpu").to(result.dtype).view(torch.uint8)
    else:
        poison = result.view(torch.uint8) ^ (1 if result.dtype == torch.bool else 0xA5)
    return torch.where(written.repeat_interleave(size), poison, result.view(torch.uint8)).view(result.dtype)


def build_tensors(
    call: Call, buffers: list[Buffer], seen: Observation, outputs: set[str], dtypes: Mapping[str, torch.dtype]
) -> Tensors:
    """`outputs` names the views that are written, and `dtypes` those that have another dtype on AMD."""
    tensors = Tensors()
    for buffer in buffers:
        name = buffer.name
        dtype = buffer_dtype(call, buffer, outputs)
        wanted = {dtypes.get(view) for view in buffer.views}
        if len(wanted) > 1:
            raise NotCaptured(f"'{name}' share a storage, so an override must give them all one dtype")
        amd_dtype = wanted.pop() or dtype
        shape = buffer.shape(dtype.itemsize)
        for view in buffer.views:
            tensors.pointers[view] = name, buffer.offset_of(view) * amd_dtype.itemsize // dtype.itemsize
        is_output = bool(outputs & buffer.views.keys()) and buffer.size > 0
        if not is_output or name not in seen.written:
            start = converted(name, typed(seen.before[name], dtype), amd_dtype, tensors.warnings)
            tensors.inputs[name] = start.reshape(shape)
        if not is_output:
            continue
        data = seen.after[name]
        written = None
        if name in seen.written:
            written = seen.written[name].view(-1, dtype.itemsize)
            # What the kernel neither reads nor writes is often the leavings of torch.empty, with NaNs.
            if written.any(1).equal(written.all(1)):
                data = torch.where(seen.written[name], data, FILLER_BYTE if dtype != torch.bool else 1)
            else:
                written, tensors.inputs[name] = None, typed(seen.before[name], dtype).reshape(shape)
        result = converted(name, typed(data, dtype), amd_dtype, tensors.warnings)
        tensors.reference[name] = result.reshape(shape)
        if written is not None and not written.all():
            tensors.inputs[name] = poisoned(result, written.all(1)).reshape(shape)
        if result.is_floating_point() and (nans := int(result.to(torch.float32).isnan().sum())):
            tensors.warnings.append(
                f"the reference of '{name}' has {nans} NaNs, which only `exact` can match"
            )
    return tensors
