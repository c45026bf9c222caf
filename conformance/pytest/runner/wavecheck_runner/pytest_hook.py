"""Adds our plugin to `pytest.main()` once a test imports pytest. Others never pay for that import."""

from __future__ import annotations

import functools
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .channel import Channel


def _wrap_main(pytest: Any, channel: Channel) -> None:
    main = pytest.main

    @functools.wraps(main)
    def reporting_main(args: Any = None, plugins: Any = None) -> Any:
        if not channel.is_free():
            return main(args, plugins)
        from .pytest_plugin import ReportingPlugin

        words = sys.argv[1:] if args is None else args if isinstance(args, (list, tuple)) else [args]
        with channel.session():
            # What pytest captures is lost in a crash and unbounded in a flood; the runner captures instead.
            status = main([*map(str, words), "--capture=no"], [*(plugins or ()), ReportingPlugin(channel)])
        if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            channel.send("pytest_failed", status=int(status))  # a script may drop it
        return status

    pytest.main = reporting_main


class _PytestFinder:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._searching = False

    def find_spec(self, name: str, path: Any = None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "pytest" or self._searching:
            return None
        self._searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._searching = False
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_wrap(module: ModuleType) -> None:
            execute(module)
            _wrap_main(module, self._channel)

        spec.loader.exec_module = execute_and_wrap
        return spec  # type: ignore[no-any-return]


def install(channel: Channel) -> None:
    if "pytest" in sys.modules:
        _wrap_main(sys.modules["pytest"], channel)
    else:
        sys.meta_path.insert(0, _PytestFinder(channel))
