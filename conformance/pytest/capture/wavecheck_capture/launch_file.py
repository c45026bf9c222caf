"""Writes the folder of one launch."""

import dataclasses
import json
import math
import shutil
import tempfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from .arguments import Argument
from .compiler import Code, CompileFailure
from .reference import Tensors
from .report import NotCaptured
from .settings import Tolerance

HEADER = "# Recorded by wavecheck-capture"
PER_ARCH_KEYS = ("code", "compile_error", "block", "shared_bytes")
MANIFEST = 'version: 1\ntests:\n  - {kind: launch, path: "*/launch.yaml", suite: captured}\n'


@dataclasses.dataclass
class Target:
    """All that is recorded for one arch."""

    code: Code | CompileFailure
    grid: list[int]
    arguments: list[Argument]
    tensors: Tensors
    tolerance: Tolerance
    warnings: list[str]


def launch_files(
    kernel: str, origin: str, targets: Mapping[str, Target], metadata: dict[str, str]
) -> dict[str, bytes]:
    """The files of the folder. What the archs have in common stands at the top level, and is stored once."""
    files: dict[str, bytes] = {}
    # The newest arch leads, because it needs the fewest overrides. One that did not compile has no arguments.
    order = sorted(targets, key=lambda arch: (isinstance(targets[arch].code, Code), arch), reverse=True)
    first = targets[order[0]]
    reference = "cuda" if metadata["arch"].startswith("sm_") else "reference"
    entries: dict[str, dict[str, Any]] = {}
    for arch in order:
        target, entry = targets[arch], target_entry(arch, targets[arch])
        if isinstance(target.code, Code):
            files[entry["code"]] = target.code.binary
        for key, stem, tensors, shared in (
            ("inputs", "inputs", target.tensors.inputs, first.tensors.inputs),
            ("reference", reference, target.tensors.reference, first.tensors.reference),
        ):
            is_own = target is not first and not same_tensors(tensors, shared)
            entry[key] = f"{stem}-{arch}.safetensors" if is_own else f"{stem}.safetensors"
            if entry[key] not in files:
                # Digests are checked against the top level, so they say nothing of an arch's own files.
                described = metadata | ({} if is_own else digests(first))
                files[entry[key]] = safetensors.torch.save(tensors, described if key == "reference" else None)
        entries[arch] = entry
    top: dict[str, Any] = {"kernel": kernel} | {
        k: v for k, v in entries[order[0]].items() if k not in PER_ARCH_KEYS
    }
    top["warnings"] = [w for w in first.warnings if all(w in target.warnings for target in targets.values())]
    top["targets"] = {}
    for arch in sorted(targets):
        entries[arch]["warnings"] = [w for w in targets[arch].warnings if w not in top["warnings"]]
        top["targets"][arch] = {k: v for k, v in entries[arch].items() if v != top.get(k) and v != []}
    document = {"version": 1} | {key: value for key, value in top.items() if value != []}
    files["launch.yaml"] = f"{HEADER} from {json.dumps(origin)}\n{block_yaml(document, '')}".encode()
    return files


def target_entry(arch: str, target: Target) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "grid": target.grid,
        "args": [argument_entry(a, target) for a in target.arguments],
    }
    entry["compare"] = dict.fromkeys(target.tensors.reference, target.tolerance)
    for name, tensor in target.tensors.reference.items():
        if not tensor.is_floating_point() and "ulp" not in target.tolerance:
            entry["compare"][name] = "exact"  # a tolerance meant for floats would excuse wrong indices
    if isinstance(target.code, CompileFailure):
        return entry | {"compile_error": target.code.message}
    code = target.code
    place = {"code": f"{arch}.hsaco", "block": [code.threads], "shared_bytes": code.shared_bytes}
    return {"kernel": code.symbol} | entry | place


def argument_entry(argument: Argument, target: Target) -> dict[str, Any]:
    if argument.kind != "tensor":
        return {argument.kind: argument.value}
    name, offset = target.tensors.pointers[argument.value]
    return {"tensor": name, "offset": offset} if offset else {"tensor": name}


def raw(tensor: torch.Tensor) -> torch.Tensor:
    return (
        tensor.reshape(-1).view(torch.uint8)
        if tensor.numel()
        else torch.empty(0, dtype=torch.uint8, device="cpu")
    )


def same_tensors(one: Mapping[str, torch.Tensor], other: Mapping[str, torch.Tensor]) -> bool:
    return one.keys() == other.keys() and all(
        one[name].dtype == other[name].dtype and raw(one[name]).equal(raw(other[name])) for name in one
    )


def digests(target: Target) -> dict[str, str]:
    """With these, `wavecheck check` refuses a reference whose inputs or arguments were edited."""
    of_arguments = 0
    used = set()
    for argument in target.arguments:
        if argument.kind == "tensor":
            name, offset = target.tensors.pointers[argument.value]
            used.add(name)
            of_arguments = zlib.crc32(offset.to_bytes(8, "little") + name.encode() + b"\0", of_arguments)
        else:
            of_arguments = zlib.crc32(argument.scalar_bytes(), of_arguments)
    of_inputs = 0
    for name in sorted(used & target.tensors.inputs.keys()):
        tensor = target.tensors.inputs[name]
        of_inputs = zlib.crc32(
            f"{name}\0{safetensors_dtype(tensor)}\0{list(tensor.shape)}\0".encode(), of_inputs
        )
        of_inputs = zlib.crc32(raw(tensor).numpy().data, of_inputs)
    return {"inputs_digest": f"crc32:{of_inputs:08x}", "args_digest": f"crc32:{of_arguments:08x}"}


def safetensors_dtype(tensor: torch.Tensor) -> str:
    """The library has no public table of these names, so it is asked to write one."""
    ((_, entry),) = safetensors.deserialize(safetensors.torch.save({"t": tensor.new_zeros(1)}))
    return str(entry["dtype"])


def block_yaml(entries: Mapping[str, Any], indent: str) -> str:
    text = ""
    for key, value in entries.items():
        if key in ("args", "warnings"):
            text += f"{indent}{key}:\n" + "".join(f"{indent}  - {flow_yaml(item)}\n" for item in value)
        elif key == "targets" or key.startswith("gfx"):
            text += f"{indent}{key}:\n{block_yaml(value, indent + '  ')}"
        else:
            text += f"{indent}{key}: {flow_yaml(value)}\n"
    return text


def flow_yaml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{flow_yaml(k)}: {flow_yaml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", ".inf").replace("nan", ".nan")
    if isinstance(value, str) and value.lower() != "null" and value.replace(".", "_").isidentifier():
        return value
    return json.dumps(value, ensure_ascii=False)


def add_warning(folder: Path, warning: str) -> None:
    """To a launch that is already written."""
    launch = folder / "launch.yaml"
    text, entry = launch.read_text(encoding="utf-8"), block_yaml({"warnings": [warning]}, "")
    text = text.replace("\nwarnings:\n", f"\n{entry}") if "\nwarnings:\n" in text else text + entry
    launch.write_text(text, encoding="utf-8")


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """The folder appears whole or not at all. It replaces only a folder that this package wrote."""
    launch = folder / "launch.yaml"
    if folder.exists() and not (launch.is_file() and launch.read_bytes().startswith(HEADER.encode())):
        raise NotCaptured(f"{folder} exists, and is not a recording that may be replaced")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".partial-") as staging:
        fresh = Path(staging, "launch")
        fresh.mkdir()
        for name, data in files.items():
            (fresh / name).write_bytes(data)
        shutil.rmtree(folder, ignore_errors=True)
        try:
            fresh.rename(folder)
        except OSError:
            if not launch.is_file():  # else another process has just recorded the same launch
                raise
    manifest = folder.parent / "wavecheck.yaml"
    if not manifest.exists():
        manifest.write_text(MANIFEST)
