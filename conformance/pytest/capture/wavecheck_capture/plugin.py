"""The pytest plugin. It does nothing without --wavecheck-capture."""

from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from .report import Recorded, Report
from .settings import Settings, SettingsError, make_override, read_overrides

if TYPE_CHECKING:
    from .recorder import Recorder

# Each option sets the field of Settings that has its name.
OPTIONS: dict[str, dict[str, Any]] = {
    "archs": {
        "flag": "arch",
        "action": "append",
        "metavar": "ARCH",
        "help": "gfx942, gfx950 (default: both)",
    },
    "kernels": {"flag": "kernel", "action": "append", "metavar": "GLOB", "help": "record only these kernels"},
    "overrides": {"metavar": "FILE", "help": "a TOML file of constants and dtypes for each arch"},
    "tolerance": {"metavar": "T", "help": "exact, default, rtol=R,atol=A or ulp=N (default: default)"},
    "launch_limit": {"metavar": "SIZE", "help": "tensor bytes of one launch (default: 64M)"},
    "total_limit": {"metavar": "SIZE", "help": "bytes that one process writes (default: 2G)"},
    "repeats": {"type": int, "metavar": "N", "help": "launches that differ only in their data (default: 1)"},
    "per_kernel": {"type": int, "metavar": "N", "help": "launches of one kernel in one test (default: 16)"},
    "all_configs": {"action": "store_true", "help": "record each configuration that an autotuner tries"},
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("wavecheck", "recording Triton launches for `wavecheck check`")
    group.addoption(
        "--wavecheck-capture",
        metavar="DIR",
        help="record into DIR, as in: pytest --wavecheck-capture=launches",
    )
    for field, option in OPTIONS.items():
        flag = option.get("flag", field).replace("_", "-")
        keywords = {key: value for key, value in option.items() if key != "flag"}
        group.addoption(f"--wavecheck-{flag}", dest=f"wavecheck_{field}", default=None, **keywords)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "wavecheck(**fields): an override for the launches that this test records"
    )
    chosen = {
        field: value for field in OPTIONS if (value := config.getoption(f"wavecheck_{field}")) is not None
    }
    folder = config.getoption("wavecheck_capture")
    if folder is None:
        if chosen:
            raise pytest.UsageError("the --wavecheck options need --wavecheck-capture=DIR")
        return
    try:
        if "overrides" in chosen:
            chosen["overrides"] = read_overrides(chosen["overrides"])
        Path(folder).mkdir(parents=True, exist_ok=True)
        config.pluginmanager.register(CapturePlugin(Path(folder), Settings(**chosen)))
    except (SettingsError, OSError) as error:
        raise pytest.UsageError(f"wavecheck: {error}") from None


class CapturePlugin:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self._settings = settings
        self._report = Report(folder.absolute())
        self._recorder: Recorder | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        # Triton is imported only now, after the tests' modules have chosen whether it interprets.
        try:
            from .hooks import intercept_launches
            from .recorder import Recorder

            self._recorder = self._recorder or Recorder(self._report, self._settings)
            marks = reversed(list(item.iter_markers("wavecheck")))  # the closest last, so that it wins
            self._recorder.start_test(item.nodeid, [make_override(mark.kwargs) for mark in marks])
            with intercept_launches(self._recorder):
                return (yield)
        except (ImportError, SettingsError) as error:
            raise pytest.UsageError(f"wavecheck: {item.nodeid}: {error}") from None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.failed:
            for entry in self._report.recorded:
                if entry.test == item.nodeid:
                    self._doubt(entry, f"{item.nodeid} failed, so this reference may be wrong")
        return report

    def _doubt(self, entry: Recorded, warning: str) -> None:
        from .launch_file import add_warning  # it needs PyTorch, which the recording has loaded

        if warning not in entry.warnings:
            entry.warnings.append(warning)
            add_warning(self._report.folder / entry.launch, warning)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Takes in the report of a pytest-xdist worker."""
        if report := getattr(node, "workeroutput", {}).get("wavecheck"):
            self._report.merge(report)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if (output := getattr(session.config, "workeroutput", None)) is not None:
            output["wavecheck"] = self._report.to_json()
        else:
            self._report.save()

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("wavecheck capture")
        terminalreporter.line(self._report.summary())
