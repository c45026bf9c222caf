"""Applies a skiplist's tolerance to one case's calls of `torch.testing.assert_close`."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from types import FrameType
from typing import Any

MOST_MEASUREMENTS = 100
DTYPE_NAMES = {"float16": "f16", "bfloat16": "bf16", "float32": "f32", "float64": "f64"}
INTEGER_VIEWS = {2: "int16", 4: "int32", 8: "int64"}


def _ulp_distance(torch: Any, actual: Any, expected: Any) -> int:
    """The most representable values between two elements, over those finite on both sides."""

    def ordinal(tensor: Any) -> Any:
        view = getattr(torch, INTEGER_VIEWS[tensor.element_size()])
        return tensor.abs().view(view).long() * torch.where(tensor < 0, -1, 1)

    first, second = ordinal(actual), ordinal(expected)
    # Only the distance between two f64 of opposite signs can overflow.
    overflows = (first.double() - second.double()).abs() >= 2.0**62
    return 2**62 if overflows.any() else int((first - second).abs().max())


def _pairs(actual: Any, expected: Any) -> Iterator[tuple[Any, Any]]:
    """The values within two containers. Containers that differ in form stay whole, for PyTorch to refuse."""
    sides = (actual, expected)
    keys: Any = None
    if all(isinstance(side, Mapping) for side in sides) and actual.keys() == expected.keys():
        keys = actual.keys()
    elif all(isinstance(side, Sequence) and not isinstance(side, str) for side in sides):
        keys = range(len(actual)) if len(actual) == len(expected) else None
    if keys is None:
        yield actual, expected
    for key in keys or ():
        yield from _pairs(actual[key], expected[key])


def _as_inexact_tensors(torch: Any, actual: Any, expected: Any) -> tuple[Any, Any] | None:
    """None unless `actual` is of a floating-point type: no tolerance rule reaches an index or a count."""

    def as_tensor(value: Any) -> Any:
        return torch.as_tensor(value, dtype=torch.float64 if isinstance(value, float) else None)

    try:
        first, second = as_tensor(actual), as_tensor(expected)
    except (TypeError, ValueError, RuntimeError):
        return None
    return (first, second) if first.is_floating_point() or first.is_complex() else None


class ToleranceOverride:
    """Stands in for assert_close, under every name that a module gave it, from begin() to end()."""

    def __init__(self) -> None:
        self._tolerance: Any = None
        self._original: Any = None
        self._replaced: list[tuple[dict[str, Any], str]] = []
        self._measurements: list[dict[str, Any]] = []

    def begin(self, tolerance: Any) -> None:
        try:
            import torch.testing
        except ImportError:
            return
        self._tolerance, self._original = tolerance, torch.testing.assert_close
        for module in list(sys.modules.values()):
            names = getattr(module, "__dict__", {})
            self._replaced += [
                (names, name) for name, value in list(names.items()) if value is self._original
            ]
        for names, name in self._replaced:
            names[name] = self._assert_close

    def end(self) -> list[dict[str, Any]]:
        for names, name in self._replaced:
            names[name] = self._original
        measurements, self._measurements, self._replaced = self._measurements, [], []
        self._tolerance = None
        return measurements

    def _assert_close(self, actual: Any, expected: Any, **options: Any) -> None:
        __tracebackhide__ = True
        for first, second in _pairs(actual, expected):
            self._compare(first, second, options, sys._getframe(1))

    def _compare(self, actual: Any, expected: Any, options: dict[str, Any], caller: FrameType) -> None:
        __tracebackhide__ = True
        torch = sys.modules["torch"]
        tensors = _as_inexact_tensors(torch, actual, expected)
        if self._tolerance is None or tensors is None:
            self._original(actual, expected, **options)
            return
        measured = self._measure(torch, *tensors, caller) if self._is_measurable(*tensors) else None
        if isinstance(self._tolerance, dict) and "ulp" in self._tolerance:
            self._assert_within_ulp(actual, expected, measured, options)
            return
        limits: dict[str, Any] = {"exact": {"rtol": 0, "atol": 0}, "default": {"rtol": None, "atol": None}}
        chosen = limits[self._tolerance] if isinstance(self._tolerance, str) else self._tolerance
        self._original(actual, expected, **{**options, **chosen})

    def _assert_within_ulp(self, actual: Any, expected: Any, measured: Any, options: dict[str, Any]) -> None:
        __tracebackhide__ = True
        if measured is None:
            self._original(actual, expected, **options)
            return
        if measured["max_ulp"] > self._tolerance["ulp"]:
            self._original(actual, expected, **{**options, "rtol": 0, "atol": 0})
        # The finite elements are near enough; this checks the others, and the tensors' attributes.
        self._original(actual, expected, **{**options, "rtol": 0, "atol": 2 * measured["max_abs"]})

    @staticmethod
    def _is_measurable(actual: Any, expected: Any) -> bool:
        alike = (actual.shape, actual.layout) == (expected.shape, expected.layout)
        known = all(str(tensor.dtype).split(".")[-1] in DTYPE_NAMES for tensor in (actual, expected))
        return bool(alike and known and not actual.is_sparse)

    def _measure(self, torch: Any, actual: Any, expected: Any, caller: FrameType) -> dict[str, Any] | None:
        actual, expected = actual.detach().cpu(), expected.detach().cpu()
        finite = actual.isfinite() & expected.isfinite()
        if not finite.any():
            return None
        actual, expected = actual[finite], expected[finite]
        error, scale = (actual.double() - expected.double()).abs(), expected.double().abs()
        measured = {
            "name": f"assert_close at line {caller.f_lineno}",
            "dtype": DTYPE_NAMES[str(actual.dtype).split(".")[-1]],
            "file": os.path.relpath(caller.f_code.co_filename),
            "line": caller.f_lineno,
            "budget": self._tolerance,
            "max_abs": float(error.max()),
            "max_rel": float(torch.where(scale > 0, error / scale, 0).max()),
            "max_ulp": _ulp_distance(torch, actual, expected.to(actual.dtype)),
        }
        measured.update(self._against_budget(error, scale, measured["max_ulp"]))
        if len(self._measurements) < MOST_MEASUREMENTS:
            # JSON has no infinity; the runner reads null as one.
            self._measurements.append(
                {key: None if value == math.inf else value for key, value in measured.items()}
            )
        return measured

    def _against_budget(self, error: Any, scale: Any, max_ulp: int) -> dict[str, Any]:
        if isinstance(self._tolerance, str):
            return {}
        if "ulp" in self._tolerance:
            return {"budget_used": max_ulp / max(self._tolerance["ulp"], 1)}
        allowed = self._tolerance["atol"] + self._tolerance["rtol"] * scale
        # All zeros and a doubled output are both off by the reference's own size.
        vacuous = bool((scale <= allowed).all() and (scale > 0).any())
        return {
            "budget_used": float((error / allowed).nan_to_num(nan=0, posinf=math.inf).max()),
            "atol_needed": max(float((error - self._tolerance["rtol"] * scale).max()), 0),
            "zeros_pass": vacuous,
            "doubled_pass": vacuous,
        }
