"""Reports pytest's cases. It is written for pytest 6 and later."""

from __future__ import annotations

import os
from collections.abc import Generator
from typing import Any

import pytest

from .channel import Channel
from .outcome import Outcome, describe_raised
from .unittest_hook import remove_skip_decorators


def _real_path(node: Any) -> str:
    return os.path.realpath(str(getattr(node, "path", None) or node.fspath))


def _skip_reason(report: Any) -> str:
    reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else str(report.longrepr)
    return str(reason).replace("Skipped: ", "", 1)


def _note_exception(report: Any, call: Any) -> None:
    """A report keeps only the text of its exception."""
    if getattr(call, "excinfo", None) is not None and report.failed:
        report.wavecheck_raised = describe_raised(call.excinfo.value)


def _remove_skip_marks(item: Any) -> None:
    for node in item.listchain():
        node.own_markers[:] = [mark for mark in node.own_markers if mark.name not in ("skip", "skipif")]
    if getattr(item, "cls", None) is not None:
        remove_skip_decorators(item.cls, item.name)


class ReportingPlugin:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._ids: dict[Any, str] = {}
        self._filtered_files: set[str] = set()
        self._outcome = Outcome()
        self._session: Any = None
        self._reported_failures = 0
        self._ended_shared_fixture = False

    def _file_of(self, node: Any) -> str:
        return self._channel.files.get(_real_path(node), self._channel.first_file)

    def _id_of(self, item: Any) -> str:
        is_own = _real_path(item) in self._channel.files and "::" in item.nodeid
        name = item.nodeid.partition("::")[2] if is_own else item.nodeid
        return self._channel.case_id(self._file_of(item), name)

    def _record(self, outcome: Outcome, report: Any) -> Outcome:
        if hasattr(report, "wasxfail") and not report.failed:
            return outcome.add("xfail" if report.skipped else "pass", report.wasxfail, report.longreprtext)
        if report.skipped:
            return outcome.add("skip", _skip_reason(report))
        if report.outcome == "rerun":
            return outcome.add("flaky", "passed when pytest ran it again", report.longreprtext + "\n")
        if not report.failed:
            return outcome.add("pass") if report.when == "call" else outcome
        text = report.longreprtext
        crash = getattr(report.longrepr, "reprcrash", None)
        is_own = crash is not None and os.path.realpath(crash.path) in self._channel.files
        status = "xpass" if text.startswith("[XPASS(strict)]") else "fail"
        message = getattr(crash, "message", None) or text.strip().rpartition("\n")[2].replace("E   ", "", 1)
        line = getattr(crash, "lineno", 0) if is_own else 0
        return outcome.add(status, message, text + "\n", line, getattr(report, "wavecheck_raised", None))

    def _count_failures_added(self) -> Generator[None, Any, None]:
        before = self._session.testsfailed
        yield
        self._reported_failures += self._session.testsfailed - before

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> Generator[None, Any, None]:
        # Workers of xdist would be out of our sight, and every case is owed a result.
        vars(config.option).update(maxfail=0)
        if hasattr(config.option, "numprocesses"):
            vars(config.option).update(numprocesses=0, dist="no", tx=[])
        yield

    def pytest_sessionstart(self, session: Any) -> None:
        self._session = session

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        path = _real_path(collector)
        if isinstance(collector, pytest.File) and path in self._channel.files:
            self._channel.send("collecting", id=self._channel.files[path])
        report = (yield).get_result()
        if report.passed:
            return
        _note_exception(report, getattr(report, "call", None))
        beneath = [file for real, file in self._channel.files.items() if f"{real}/".startswith(f"{path}/")]
        for file in beneath or [self._channel.first_file]:
            self._channel.finish(file, self._record(Outcome(), report))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collectreport(self) -> Generator[None, Any, None]:
        yield from self._count_failures_added()

    def pytest_deselected(self, items: Any) -> None:
        self._filtered_files.update(self._file_of(item) for item in items)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: Any) -> None:
        offered = {self._id_of(item): item for item in session.items}
        chosen = self._channel.choose(list(offered), sorted(self._filtered_files))
        self._ids = {offered[case]: case for case in chosen}
        session.items[:] = self._ids
        for item in session.items if self._channel.ignore_skips else ():
            _remove_skip_marks(item)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self, session: Any) -> Generator[None, Any, None]:
        yield
        # The runner has these. Without them, a status other than 0 is a plugin's or the script's own verdict.
        session.testsfailed -= self._reported_failures

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        self._outcome = Outcome()
        self._channel.start(self._ids[item])
        if (yield).excinfo is None:
            self._channel.finish(self._ids[item], self._outcome)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self) -> None:
        self._ended_shared_fixture = False

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        self._ended_shared_fixture |= fixturedef.scope != "function"

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        _note_exception((yield).get_result(), call)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_report_teststatus(self) -> Generator[None, Any, None]:
        # Progress letters would stand at the start of each case's output.
        answer = yield
        category, _, word = answer.get_result()
        answer.force_result((category, "", word))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_logreport(self, report: Any) -> Generator[None, Any, None]:
        # First, since pytest 9's reporter turns the pass of a case into a failure if a subtest had one.
        self._record(self._outcome, report)
        if report.when == "teardown" and report.failed:
            self._outcome.ends_shared_fixture = self._ended_shared_fixture
        self._channel.send_new_failures(self._outcome)
        yield from self._count_failures_added()
