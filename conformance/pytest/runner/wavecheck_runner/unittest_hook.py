"""Reports the cases that go through unittest's TextTestRunner, as those of `unittest.main()` do."""

from __future__ import annotations

import atexit
import functools
import linecache
import os
import resource
import sys
import traceback
import unittest
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from .channel import Channel
from .outcome import Outcome, Raised, describe_raised


def _cases_in(test: Any) -> Iterator[Any]:
    if isinstance(test, unittest.TestSuite):
        for member in test:
            yield from _cases_in(member)
    else:
        yield test


def remove_skip_decorators(cls: Any, method_name: str) -> None:
    cls.__unittest_skip__ = False
    method = getattr(cls, method_name, None)
    while getattr(method, "__unittest_skip__", False) and hasattr(method, "__wrapped__"):
        method = method.__wrapped__  # type: ignore[union-attr]
        setattr(cls, method_name, method)


class _Recorder:
    """Hears what a TestResult hears. The methods have unittest's names."""

    def __init__(self, channel: Channel, waiting: dict[str, Any]) -> None:
        self._channel = channel
        self._waiting = waiting
        self._ids = {id(test): case for case, test in waiting.items()}
        self._outcome = Outcome()

    def listen_to(self, result: Any) -> Any:
        def both(ours: Callable[..., None], theirs: Callable[..., None], *arguments: Any) -> None:
            theirs(*arguments)
            ours(*arguments)
            self._channel.send_new_failures(self._outcome)

        for name in vars(_Recorder):
            if name.startswith(("add", "startTest", "stopTest")):
                setattr(result, name, functools.partial(both, getattr(self, name), getattr(result, name)))
        return result

    def clear_reported_failures(self, result: Any) -> None:
        """The runner has these. Without them, an exit status other than 0 is the script's own verdict."""
        if not self._outcome.failures:  # else some came from a test that we do not know
            result.failures, result.errors, result.unexpectedSuccesses = [], [], []

    def before_class(self, test: Any) -> None:
        self._channel.send("setup", id=self._ids[id(test)])

    def startTest(self, test: Any) -> None:
        if id(test) in self._ids:
            self._channel.start(self._ids[id(test)])

    def stopTest(self, test: Any) -> None:
        if id(test) in self._ids:
            self._finish(self._ids.pop(id(test)), self._outcome)
            self._outcome = Outcome()

    def addSuccess(self, test: Any) -> None:
        self._outcome.add("pass")

    def addFailure(self, test: Any, error: Any) -> None:
        self._note(test, "fail", *self._describe(error))

    addError = addFailure

    def addSubTest(self, test: Any, subtest: Any, error: Any) -> None:
        if error is None:
            self._outcome.add("pass")
        else:
            message, details, line, raised = self._describe(error)
            self._outcome.add("fail", message, f"{subtest}\n{details}", line, raised)

    def addSkip(self, test: Any, reason: str) -> None:
        self._note(test, "skip", str(reason))

    def addExpectedFailure(self, test: Any, error: Any) -> None:
        self._outcome.add("xfail", *self._describe(error))

    def addUnexpectedSuccess(self, test: Any) -> None:
        self._outcome.add("xpass", "passed, but is marked expectedFailure")

    def _finish(self, case: str, outcome: Outcome) -> None:
        del self._waiting[case]
        self._channel.finish(case, outcome)

    def _note(
        self,
        test: Any,
        status: str,
        message: str,
        details: str = "",
        line: int = 0,
        raised: Raised | None = None,
    ) -> None:
        if isinstance(test, unittest.TestCase):
            self._outcome.add(status, message, details, line, raised)
            return
        # A fixture stands in for a test, as "setUpClass (module.Class)" or "tearDownModule (module)".
        fixture, _, owner = str(test).rstrip(")").partition(" (")
        outcome = Outcome().add(status, message, f"{test}\n{details}", line, raised)
        blocked = [
            case
            for case, waiting in self._waiting.items()
            if owner in (type(waiting).__module__, f"{type(waiting).__module__}.{type(waiting).__qualname__}")
        ]
        if fixture.startswith("setUp") and blocked:
            for case in blocked:
                self._finish(case, outcome)
        elif status == "fail":
            self._channel.finish(self._channel.first_file, outcome)

    def _describe(self, error: Any) -> tuple[str, str, int, Raised]:
        frames = traceback.extract_tb(error[2])
        lines = [
            frame.lineno or 0 for frame in frames if os.path.realpath(frame.filename) in self._channel.files
        ]
        outside = [frame for frame in frames if os.path.dirname(frame.filename) != unittest.__path__[0]]
        summary = traceback.format_exception_only(error[0], error[1])
        if error[1].__cause__ or error[1].__context__:
            details = traceback.format_exception(*error)
        else:
            details = ["Traceback (most recent call last):\n", *traceback.format_list(outside), *summary]
        return summary[-1], "".join(details), lines[-1] if lines else 0, describe_raised(error[1])


class _AnnouncingSuite(unittest.TestSuite):
    """Says which class is being set up, so that a crash or hang there is laid at the right door."""

    recorder: _Recorder

    def _handleClassSetUp(self, test: Any, result: Any) -> None:
        if type(test) is not getattr(result, "_previousTestClass", None):
            self.recorder.before_class(test)
        super()._handleClassSetUp(test, result)  # type: ignore[misc]


def _run_chosen_cases(channel: Channel, run: Callable[[Any, Any], Any], runner: Any, test: Any) -> Any:
    offered = {}
    for case in _cases_in(test):
        name = f"{type(case).__name__}::{getattr(case, '_testMethodName', case)}"
        offered[channel.case_id(channel.first_file, name)] = case
    chosen = {case: offered[case] for case in channel.choose(list(offered))}
    for case in chosen.values() if channel.ignore_skips else ():
        remove_skip_decorators(type(case), case._testMethodName)

    suite = _AnnouncingSuite(chosen.values())
    recorder = suite.recorder = _Recorder(channel, chosen)
    del offered
    make_result = runner._makeResult
    runner._makeResult = lambda: recorder.listen_to(make_result())
    runner.failfast = False  # SGLang passes -f, but every case is owed a result
    try:
        result = run(runner, suite)
    finally:
        del runner._makeResult
    recorder.clear_reported_failures(result)
    return result


def _names_no_test_function(main: Any, path: str) -> bool:
    """Whether the script has functions in pytest's style, and mentions each only where it defines it."""
    names = [
        name
        for name, value in list(vars(main).items())
        if name.startswith("test") and isinstance(value, FunctionType) and value.__module__ == "__main__"
    ]
    source = "".join(linecache.getlines(path))
    return bool(names) and all(source.count(name) == 1 for name in names)


def _watch_for_unused_cases(channel: Channel) -> None:
    """Tells the runner of a script that defines test cases and exits without having made one."""
    construct = unittest.TestCase.__init__
    constructed = False

    @functools.wraps(construct)
    def noting(*arguments: Any, **keywords: Any) -> None:
        nonlocal constructed
        constructed = True
        construct(*arguments, **keywords)

    def check() -> None:
        defined = any(
            isinstance(value, type)
            and issubclass(value, unittest.TestCase)
            and value.__module__ == "__main__"
            for value in list(vars(main).values())
        )
        if defined and not constructed and not channel.had_session:
            channel.send("unused", is_certain=resource.getrusage(resource.RUSAGE_CHILDREN) == at_start)
        elif not channel.had_session and _names_no_test_function(main, next(iter(channel.files))):
            channel.send("unused", is_certain=False)

    main = sys.modules["__main__"]
    at_start = resource.getrusage(resource.RUSAGE_CHILDREN)  # a wrapper such as pyenv's has had children
    unittest.TestCase.__init__ = noting  # type: ignore[method-assign]
    atexit.register(check)


def install(channel: Channel) -> None:
    run = unittest.TextTestRunner.run

    @functools.wraps(run)
    def reporting_run(runner: Any, test: Any) -> Any:
        if not channel.is_free():
            return run(runner, test)
        with channel.session():
            return _run_chosen_cases(channel, run, runner, test)

    unittest.TextTestRunner.run = reporting_run  # type: ignore[method-assign,assignment]
    if channel.is_script:
        _watch_for_unused_cases(channel)
