"""What happened to one case, in plain values."""

from __future__ import annotations

import traceback
from collections.abc import Iterator
from typing import Any, NamedTuple

LONGEST_TEXT = 64 * 1024
# Where a case has several outcomes (phases, subtests), the one listed last stands.
STATUS_RANK = ("skip", "pass", "flaky", "xfail", "xpass", "fail")


def shorten(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        text = f"{text[: LONGEST_TEXT // 4]}\n[...]\n{text[-LONGEST_TEXT // 2 :]}"
    return text.encode("utf-8", "backslashreplace").decode()


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        yield error
        seen.add(id(error))
        error = error.__cause__ or error.__context__


def _is_check(error: BaseException) -> bool:
    return isinstance(error, AssertionError) or type(error).__name__ == "Failed"  # pytest.fail's


def _failure(text: str, is_assertion: bool) -> dict[str, Any]:
    return {"text": shorten(text), "is_assertion": is_assertion}


class Raised(NamedTuple):
    """What an exception's text does not tell."""

    # A check of the test's own failed. A wrapper that retries raises another error on top of it.
    is_assertion: bool = False
    # The members of a group, and checks that a later error covers: each may have a cause of its own.
    inner: tuple[dict[str, Any], ...] = ()

    def failures(self, text: str) -> list[dict[str, Any]]:
        return [_failure(text, self.is_assertion), *self.inner]


def describe_raised(error: BaseException | None) -> Raised:
    def text_of(one: BaseException, chain: bool) -> str:
        return "".join(traceback.format_exception(type(one), one, one.__traceback__, chain=chain))

    inner: list[dict[str, Any]] = []
    if type(error).__name__.endswith("ExceptionGroup"):
        for member in getattr(error, "exceptions", ()):
            inner += describe_raised(member).failures(text_of(member, chain=True))
    checks = [link for link in _chain(error) if _is_check(link)]
    if checks and checks[0] is not error:
        inner.append(_failure(text_of(checks[0], chain=False), True))
    return Raised(bool(checks), tuple(inner))


class Outcome:
    """What is known so far about one case."""

    def __init__(self) -> None:
        self.status: str | None = None
        self.message = ""
        self.details = ""
        self.line = 0
        self.failures: list[dict[str, Any]] = []  # each has its own cause, which a rule may not excuse
        self.ends_shared_fixture = False  # its tear-down failed, and took in a fixture of other cases too

    def add(
        self, status: str, message: str = "", details: str = "", line: int = 0, raised: Raised | None = None
    ) -> Outcome:
        if self.status is None or STATUS_RANK.index(status) > STATUS_RANK.index(self.status):
            self.status, self.message, self.line = status, message, line
        self.details = shorten(self.details + details)
        if status == "fail":
            self.failures += (raised or Raised()).failures(details)
        return self
