"""Decides which launches to record, and records them without changing what their caller sees."""

import contextlib
import hashlib
import re
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from types import FunctionType
from typing import Any

import torch
import triton

from .call import Call, is_descriptor
from .compiler import CompileFailure
from .launch_file import launch_files, write_folder
from .memory import Buffer, Snapshot, find_buffers, take_snapshot
from .overrides import override_parts
from .platform_branches import branches_before
from .reference import Observation
from .report import NotCaptured, NothingWritten, Recorded, Report, shortened
from .settings import Override, Settings
from .targets import Alternatives, build_targets, plan_archs

BRANCHES_NAMED = 3


class Recorder:
    def __init__(self, report: Report, settings: Settings) -> None:
        self.settings = settings
        self.report = report
        self._lock = threading.RLock()
        self._alike: Counter[tuple[str, Hashable]] = Counter()
        self._named: Counter[str] = Counter()
        self._bytes_written = 0
        self.start_test("")

    def start_test(self, test: str, overrides: Sequence[Override] = ()) -> None:
        self._test = test
        self._overrides = [*self.settings.overrides, *overrides]
        self._of_kernel: Counter[int] = Counter()
        for override in self._overrides:
            for part in override_parts(override):
                self.report.overrides_used.setdefault(part, False)

    def record(self, call: Call, launch: Callable[[], Any], alternatives: Alternatives = tuple) -> Any:
        """Calls `launch`, which makes the call as its caller spelled it, and returns its result."""
        with self._lock:
            prepared = None
            with self._noting_failure(call):
                prepared = self._prepare(call)
            result = launch()
            if prepared:
                with self._noting_failure(call):
                    self._finish(call, *prepared, result, alternatives)
            return result

    def miss(self, kernel: str, reason: str) -> None:
        self.report.missed[kernel, self._test, reason] += 1

    @contextlib.contextmanager
    def _noting_failure(self, call: Call) -> Iterator[None]:
        try:
            # A test's modes and default device are meant for its own tensors.
            with torch._C.DisableTorchFunction(), torch.no_grad():
                yield
        except NotCaptured as reason:
            self.miss(call.name, str(reason))
        except Exception as error:
            self.miss(call.name, f"{type(error).__name__}: {error}")

    def _prepare(self, call: Call) -> tuple[str, list[Buffer], Snapshot] | None:
        if not self.settings.selects(call.name) or 0 in call.grid_sizes():
            return None
        likeness = fingerprint(call, self._overrides)
        if self._alike[likeness, code_of(call)] >= self.settings.repeats:
            self.report.repeats += 1
            return None
        if torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing():
            raise NotCaptured("it was launched into a CUDA graph, where memory cannot be read")
        if self._of_kernel[id(call.kernel)] >= self.settings.per_kernel:
            raise NotCaptured(f"the limit of {self.settings.per_kernel} launches of one kernel was reached")
        buffers = find_buffers(call.views(), int(self.settings.launch_limit))
        self._require_room(sum(buffer.size for buffer in buffers))
        return likeness, buffers, take_snapshot(buffers)

    def _require_room(self, size: int) -> None:
        if self._bytes_written + size > int(self.settings.total_limit):
            raise NotCaptured(f"it would exceed the total limit of {self.settings.total_limit:,} bytes")

    def _finish(
        self,
        call: Call,
        likeness: str,
        buffers: list[Buffer],
        before: Snapshot,
        compiled: Any,
        others: Alternatives,
    ) -> None:
        seen = Observation(before, take_snapshot(buffers))
        self._alike[likeness, code_of(call)] += 1
        self._of_kernel[id(call.kernel)] += 1
        plans = plan_archs(call, self.settings, self._overrides, others)
        try:
            targets = build_targets(call, plans, buffers, seen)
        except NothingWritten:
            self._alike[likeness, code_of(call)] -= 1
            raise
        common = launch_warnings(call, buffers, compiled)
        for arch, target in targets.items():
            variant = plans[arch].variant
            self.report.overrides_used.update(
                dict.fromkeys(variant.used & self.report.overrides_used.keys(), True)
            )
            target.warnings += common
        metadata = describe_device(call, compiled)
        files = launch_files(call.name, self._test or call.kernel.fn.__code__.co_filename, targets, metadata)
        size = sum(map(len, files.values()))
        self._require_room(size)
        self._named[likeness] += 1
        number = self._named[likeness]
        name = f"{call.name[:100]}-{likeness[:8]}" + (f"-{number}" if number > 1 else "")
        write_folder(self.report.folder / name, files)
        self._bytes_written += size
        self.report.recorded.append(
            Recorded(
                name,
                call.name,
                self._test,
                metadata["device"],
                metadata["arch"].startswith("sm_"),
                list(targets),
                list(dict.fromkeys(warning for target in targets.values() for warning in target.warnings)),
                {arch: t.code.message for arch, t in targets.items() if isinstance(t.code, CompileFailure)},
            )
        )


def fingerprint(call: Call, overrides: Sequence[Override]) -> str:
    """Of all but the contents of tensors. It is the same in the next run, so that names of launches last."""
    function = call.kernel.fn
    storages: dict[int, int] = {}
    views = [
        (name, v.dtype, v.shape, v.stride(), v.storage_offset(), v.data_ptr() % 16)
        + (storages.setdefault(v.untyped_storage().data_ptr(), len(storages)),)
        for name, v in call.views().items()
    ]
    values = [(name, describe_value(value)) for name, value in call.leaves()]
    closure = [describe_value(cell.cell_contents) for cell in function.__closure__ or ()]
    changes = [o for o in overrides if o.applies_to(call.name, "gfx942") or o.applies_to(call.name, "gfx950")]
    facts = (
        function.__module__,
        function.__qualname__,
        closure,
        views,
        values,
        call.options,
        call.grid_sizes(),
    )
    return hashlib.sha256(repr((facts, changes)).encode()).hexdigest()


def code_of(call: Call) -> Hashable:
    """Tells apart functions of one name, as a factory makes them. An edit changes it, so it names nothing."""
    functions = [getattr(value, "fn", None) for value in (call.kernel, *dict(call.leaves()).values())]
    return tuple(
        (function.__code__, *(describe_value(cell.cell_contents) for cell in function.__closure__ or ()))
        for function in functions
        if isinstance(function, FunctionType)
    )


def describe_value(value: Any) -> str:
    if is_descriptor(value):
        return repr((value.shape, value.strides, value.block_shape, value.padding))
    if hasattr(value, "data_ptr"):
        return str(value.dtype)
    function = getattr(value, "fn", value)
    if hasattr(function, "__qualname__"):
        return f"{function.__module__}.{function.__qualname__}"
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))


def launch_warnings(call: Call, buffers: list[Buffer], compiled: Any) -> list[str]:
    warnings = [
        f"only the part of the storage that '{buffer.name}' spans was recorded, to meet the launch "
        "limit; an access beyond it is reported as out of bounds"
        for buffer in buffers
        if buffer.cropped
    ]
    if branches := branches_before(call.kernel.fn):
        places = [f"{b.question} at {shortened(b.file)}:{b.line}" for b in branches[:BRANCHES_NAMED]]
        more = f" and {len(branches) - BRANCHES_NAMED} more" if len(branches) > BRANCHES_NAMED else ""
        warnings.append(
            f"the caller asks which platform it is on ({', '.join(places)}{more}), so AMD may get "
            "another launch than this; overrides can say how it differs"
        )
    ttir = compiled.asm.get("ttir", "") if hasattr(compiled, "asm") else ""
    if re.search(r"inputPrecision = tf32 : tensor<[\dx]+xf32>", ttir):
        warnings.append(
            "tl.dot rounded its float32 operands to TF32, which gfx950 does not do, so expect differences "
            'near 1e-3 of the result\'s scale; input_precision="ieee" avoids them'
        )
    return warnings


def describe_device(call: Call, compiled: Any) -> dict[str, str]:
    """The metadata of a reference, which counts as from CUDA if the arch is one of NVIDIA's."""
    device, arch = "Triton's interpreter", "host"
    if hasattr(compiled, "metadata"):
        target = compiled.metadata.target
        device = torch.cuda.get_device_name()
        arch = f"sm_{target.arch}" if target.backend == "cuda" else str(target.arch)
    return {
        "recorded_by": f"wavecheck-capture (Triton {triton.__version__})",
        "device": device,
        "arch": arch,
        "kernel": call.name,
    }
