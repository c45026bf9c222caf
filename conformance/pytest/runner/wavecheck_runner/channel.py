"""The conversation with the runner.

An event is a JSON line appended to a file. A short marker in the output follows it, which tells
the runner to read one and so keeps events in order with what the test prints.
"""

from __future__ import annotations

import collections
import contextlib
import json
import os
import sys
import time
import traceback
from collections.abc import Iterator, Sequence
from typing import Any

from .outcome import Outcome, describe_raised, shorten
from .tolerances import ToleranceOverride


class Channel:
    def __init__(self, request_file: str) -> None:
        with open(request_file, encoding="utf-8") as file:
            request = json.load(file)
        self.files: dict[str, str] = request["files"]  # test ids by real path
        self.is_script: bool = request["script"]
        self.ignore_skips: bool = request["ignore_skips"]
        self.inherited_python_path: str | None = request["python_path"]
        self.had_session = False
        self._events: str = request["events"]
        self._answer: str = request["answer"]
        self._marker: bytes = request["marker"].encode()
        self._output = os.dup(1)  # tests and capture plugins redirect the original
        self._process = os.getpid()
        self._in_session = False
        self._seen: collections.Counter[str] = collections.Counter()
        self._tolerances: dict[str, Any] = {}
        self._override = ToleranceOverride()
        self._failures_sent = 0  # of the running case

    @property
    def first_file(self) -> str:
        return next(iter(self.files.values()))

    def is_free(self) -> bool:
        """False inside a test that runs tests of its own, and in a forked worker."""
        return not self._in_session and os.getpid() == self._process

    @contextlib.contextmanager
    def session(self) -> Iterator[None]:
        self._in_session = self.had_session = True
        try:
            yield
        finally:
            self._in_session = False
            self.send("finished")

    def send(self, event: str, **fields: Any) -> None:
        if os.getpid() != self._process:
            return
        for stream in (sys.__stdout__, sys.__stderr__):
            if stream is not None and not stream.closed:
                stream.flush()
        # Opened anew each time: tests mock `open` and close descriptors.
        events = os.open(self._events, os.O_WRONLY | os.O_APPEND)
        try:
            os.write(events, json.dumps({"event": event, **fields}).encode() + b"\n")
        finally:
            os.close(events)
        os.write(self._output, self._marker)

    def report_uncaught_exceptions(self) -> None:
        """Tells what ended a script apart from the errors that it only printed."""
        show = sys.excepthook

        def show_and_report(*error: Any) -> None:
            try:
                text = "".join(traceback.format_exception(*error))
                self.send("uncaught", failures=describe_raised(error[1]).failures(text))
            finally:
                show(*error)

        sys.excepthook = show_and_report

    def case_id(self, file: str, name: str) -> str:
        """Unique within the process, even where a framework gives two cases one name."""
        plain = f"{file}::{name}"
        self._seen[plain] += 1
        return plain if self._seen[plain] == 1 else f"{plain}#{self._seen[plain]}"

    def choose(self, cases: Sequence[str], filtered_files: Sequence[str] = ()) -> list[str]:
        """Offers the collected cases. The runner answers with those to run, in their order."""
        self.send("collected", cases=list(cases), filtered_files=list(filtered_files))
        while not os.path.exists(self._answer):
            time.sleep(0.002)
        with open(self._answer, encoding="utf-8") as file:
            answer = json.load(file)
        os.remove(self._answer)
        self._tolerances = answer["tolerances"]
        return list(answer["run"])

    def start(self, case: str) -> None:
        self.send("start", id=case)
        self._failures_sent = 0
        if case in self._tolerances:
            self._override.begin(self._tolerances[case])

    def send_new_failures(self, outcome: Outcome) -> None:
        """At once, since the case may yet crash or hang."""
        if len(outcome.failures) > self._failures_sent:
            self.send("failed", failures=outcome.failures[self._failures_sent :])
            self._failures_sent = len(outcome.failures)

    def finish(self, case: str, outcome: Outcome) -> None:
        """A case that was cut short has no status and gets no result, which the runner notices."""
        measurements = self._override.end()
        if outcome.status is not None:
            message = shorten(outcome.message.strip().partition("\n")[0])
            fields = {"message": message, "details": outcome.details, "line": outcome.line}
            fields.update(failures=outcome.failures, ends_shared_fixture=outcome.ends_shared_fixture)
            self.send("result", id=case, status=outcome.status, measurements=measurements, **fields)
