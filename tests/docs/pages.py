"""Reads the commands and links out of a Markdown page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

SHELL_LANGUAGES = {"sh", "bash", "shell"}
PLAIN_LANGUAGES = {"", "text", "console"}
# Plain blocks hold output and YAML too. There, a line without a prompt is a command if it starts like one.
COMMAND_START = re.compile(
    r"([A-Z_]+=\S* +)*"
    r"(wavecheck|cd|cmake|cpack|ctest|git|gh|pip|pytest|python3?|sbatch|sudo|apt|apt-get|tar|\.ci/run"
    r"|(build[\w-]*|scripts)/[\w-]+|\S*/bin/wavecheck|\S+\.sh)( |$)"
)


@dataclass
class Command:
    line: int
    text: str
    output: list[str] = field(default_factory=list)


class Page:
    def __init__(self, path: Path) -> None:
        self.tokens = MarkdownIt("commonmark").enable("table").parse(path.read_text())

    def blocks(self) -> Iterator[list[Command]]:
        """The commands of each code block."""
        for token in self.tokens:
            if token.type in ("fence", "code_block") and token.info in SHELL_LANGUAGES | PLAIN_LANGUAGES:
                yield commands_in(token)

    def links(self) -> Iterator[tuple[int, str]]:
        for line, child in self.inline_tokens():
            if target := child.attrs.get("href") or child.attrs.get("src"):
                yield line, str(target)

    def code_spans(self) -> Iterator[tuple[int, str]]:
        return ((line, child.content) for line, child in self.inline_tokens() if child.type == "code_inline")

    def anchors(self) -> set[str]:
        """As GitHub makes them from the headings."""
        pairs = zip(self.tokens, self.tokens[1:], strict=False)
        headings = (text.content for start, text in pairs if start.type == "heading_open")
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    def inline_tokens(self) -> Iterator[tuple[int, Token]]:
        line = 0
        for token in self.tokens:
            line = token.map[0] + 1 if token.map else line
            yield from ((line, child) for child in token.children or [])


def commands_in(block: Token) -> list[Command]:
    """What follows a `$ command` is its output."""
    assert block.map
    commands: list[Command] = []
    prompted = False
    first_line = block.map[0] + (2 if block.type == "fence" else 1)
    for line, text in enumerate(block.content.splitlines(), first_line):
        if commands and commands[-1].text.endswith("\\"):
            commands[-1].text = commands[-1].text[:-1] + text
        elif text.startswith("$ "):
            prompted = True
            commands.append(Command(line, text[2:]))
        elif prompted:
            commands[-1].output.append(text)
        elif COMMAND_START.match(text) or (block.info in SHELL_LANGUAGES and text.partition("#")[0].strip()):
            commands.append(Command(line, text))
    return commands
