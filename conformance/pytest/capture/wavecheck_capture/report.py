"""What was recorded and what was not."""

import dataclasses
import json
import re
import shlex
from collections import Counter
from pathlib import Path
from typing import Any

REPORT_FILE = "capture.json"


class NotCaptured(Exception):
    """Why a launch cannot be recorded. It never reaches the code under test."""


class NothingWritten(NotCaptured):
    """Other contents of the same tensors may give a launch that can be recorded."""


@dataclasses.dataclass
class Recorded:
    launch: str
    kernel: str
    test: str
    #: The NVIDIA GPU that made the reference, or what stood in for one.
    device: str
    from_cuda: bool
    archs: list[str]
    warnings: list[str]
    compile_errors: dict[str, str]


@dataclasses.dataclass
class Report:
    #: Absolute, because a test may change directory.
    folder: Path
    recorded: list[Recorded] = dataclasses.field(default_factory=list)
    #: How many launches were not captured, by kernel, test and reason.
    missed: Counter[tuple[str, str, str]] = dataclasses.field(default_factory=Counter)
    #: Launches left out because they are like one that was recorded.
    repeats: int = 0
    #: For each part of an override, whether any launch took it.
    overrides_used: dict[str, bool] = dataclasses.field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return {
            "version": 1,
            "recorded": [dataclasses.asdict(entry) for entry in self.recorded],
            "not_captured": [
                {"kernel": kernel, "test": test, "reason": reason, "launches": count}
                for (kernel, test, reason), count in self.missed.items()
            ],
            "repeats": self.repeats,
            "overrides_used": self.overrides_used,
        }

    def merge(self, other: dict[str, Any]) -> None:
        """Adds the to_json() of another process that wrote to the same folder."""
        known = {entry.launch for entry in self.recorded}
        fresh = [Recorded(**entry) for entry in other["recorded"] if entry["launch"] not in known]
        self.recorded += fresh
        self.repeats += other["repeats"] + len(other["recorded"]) - len(fresh)
        for entry in other["not_captured"]:
            self.missed[entry["kernel"], entry["test"], entry["reason"]] += entry["launches"]
        for part, used in other["overrides_used"].items():
            self.overrides_used[part] = used or self.overrides_used.get(part, False)

    def save(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        partial = self.folder / f".{REPORT_FILE}.partial"
        partial.write_text(json.dumps(self.to_json(), indent=2) + "\n")
        partial.replace(self.folder / REPORT_FILE)

    def summary(self) -> str:
        kernels = {entry.kernel for entry in self.recorded}
        lines = [
            f"recorded {counted(len(self.recorded), 'launch')} of {counted(len(kernels), 'kernel')} in "
            f"{shortened(self.folder)}; {self.missed.total()} not captured, "
            f"{counted(self.repeats, 'repeat')} left out",
            *dict.fromkeys(self._remarks()),
        ]
        folder = shlex.quote(shortened(self.folder))
        for arch in sorted({arch for entry in self.recorded for arch in entry.archs}):
            lines.append(f"next: wavecheck check {folder}/*/ --arch {arch}")
        return "\n".join(lines)

    def _remarks(self) -> list[str]:
        # Reasons that differ only in their figures share a line, which shows the first.
        alike: dict[tuple[str, str], tuple[str, int]] = {}
        for (kernel, _, reason), count in self.missed.items():
            key = kernel, re.sub(r"[\d,]+", "", reason)
            first, total = alike.get(key, (reason, 0))
            alike[key] = first, total + count
        remarks = [
            f"not captured: {kernel}: {reason}" + (f" (and {count - 1} more like it)" if count > 1 else "")
            for (kernel, _), (reason, count) in sorted(alike.items())
        ]
        for entry in self.recorded:
            for arch, error in entry.compile_errors.items():
                remarks.append(f"does not compile for {arch}: {entry.kernel}: {error.splitlines()[0]}")
            remarks += [f"warning: {entry.kernel}: {warning}" for warning in entry.warnings]
        remarks += [
            f"warning: no launch took {part}" for part, used in self.overrides_used.items() if not used
        ]
        remarks += [
            f"note: references made by {e.device} are not from CUDA" for e in self.recorded if not e.from_cuda
        ]
        ours = {entry.launch for entry in self.recorded}
        if older := sum(file.parent.name not in ours for file in self.folder.glob("[!.]*/launch.yaml")):
            remarks.append(f"note: the folder also holds {counted(older, 'launch')} from before this run")
        return remarks


def shortened(file: str | Path) -> str:
    path = Path(file)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "es" if noun.endswith("ch") else "s")
