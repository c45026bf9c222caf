"""check_page.py SOURCE_DIR BUILD_DIR PAGE: runs the commands of one page of the docs, and follows its links.

A command runs in a copy of the examples, and must exit 0 and print what the page shows under it, unless
commands.toml says otherwise. One that cannot run here must still be a command line that wavecheck accepts.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import tomllib
from pages import Command, Page

SKIPPED = 77
CI_VARIABLES = ("GITHUB_", "SLURM_", "BUILDKITE", "CI_NODE_", "JOB_COMPLETION_INDEX")


@dataclass
class Rule:
    """A row of commands.toml, which explains the fields."""

    match: str = "*"
    not_run: str = ""
    needs_peers: bool = False
    folder: str = "."
    before: str = ""
    append: str = ""
    status: int = 0
    output_varies: bool = False


def simple_commands(text: str) -> list[list[str]]:
    """The words of each command in a line of shell, without assignments and redirections."""
    lexer = shlex.shlex(text, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    commands: list[list[str]] = [[]]
    for word in lexer:
        if word in ("&&", "||", "|", ";"):
            commands.append([])
        elif word in (">", ">>", "<"):
            next(lexer)
        elif commands[-1] or not re.match(r"\w+=", word):
            commands[-1].append(word)
    return [words for words in commands if words]


def first_missing_passage(shown: list[str], printed: str) -> str | None:
    """A page may leave out progress, and any lines at either end, at a blank line and at `...`."""
    lines = (line.rstrip() for line in printed.splitlines())
    rest = "\n" + "".join(
        line + "\n" for line in lines if line in shown or not line.startswith("wavecheck: ")
    )
    for passage in re.split(r"^ *(?:\.\.\.)?\n", "".join(line + "\n" for line in shown), flags=re.MULTILINE):
        start = rest.find("\n" + passage)
        if start < 0:
            return passage
        rest = rest[start + len(passage) :]
    return None


class PageCheck:
    """Each `*_faults` method yields what is wrong."""

    def __init__(self, source: Path, build: Path, name: str, work: Path) -> None:
        self.source, self.build, self.name, self.work = source, build, name, work
        self.page = Page(source / name)
        table = tomllib.loads((source / "tests/docs/commands.toml").read_text())
        own = table["page"].get(name, {})
        self.folder = own.get("folder", ".")
        self.own_rules = [Rule(**{"folder": self.folder} | rule) for rule in own.get("rules", [])]
        self.rules = self.own_rules + [Rule(**rule) for rule in table["rules"]]
        self.setup = table["setup"]
        self.can_run = (build / "libwavecheck_emulator.so").exists()

    def faults(self) -> Iterator[tuple[int, str]]:
        for line, target in self.page.links():
            yield from ((line, fault) for fault in self.link_faults(target))
        for line, span in self.page.code_spans():
            yield from ((line, fault) for fault in self.mention_faults(span))
        unused = {rule.match for rule in self.own_rules}
        for block in self.page.blocks():
            folder = None  # a `cd` lasts to the end of its block
            for command in block:
                text = " ".join(command.text.partition(" #")[0].split())
                fitting = (rule for rule in self.rules if fnmatchcase(text, rule.match))
                rule = next(fitting, Rule(folder=self.folder))
                unused.discard(rule.match)
                if reason := self.reason_not_to_run(rule):
                    print(f"only parsed ({reason}): {text}")
                    faults = list(self.usage_faults(text))
                elif re.fullmatch(r"cd \S+", text) and (self.checkout() / text[3:]).is_dir():
                    folder, faults = text[3:], []
                else:
                    print(f"run: {text}")
                    faults = list(self.run_faults(command, rule, folder or rule.folder))
                yield from ((command.line, f"`{text}` {fault}") for fault in faults)
        yield from ((1, f"no command fits the rule '{match}' of commands.toml") for match in sorted(unused))

    def reason_not_to_run(self, rule: Rule) -> str:
        if not self.can_run:
            return "this build has no emulator"
        if rule.needs_peers and not os.environ.get("WAVECHECK_PEERS"):
            return "needs scripts/test --peers"
        return rule.not_run

    def link_faults(self, target: str) -> Iterator[str]:
        if re.match(r"\w+:", target):
            return
        file, _, anchor = target.partition("#")
        page = self.source / self.name
        path = page.parent / file if file else page
        if not path.exists() or (anchor and anchor not in Page(path).anchors()):
            yield f"the link to {target} leads nowhere"

    def mention_faults(self, span: str) -> Iterator[str]:
        """Running text has placeholders and fragments, so only the command and its flags can be checked."""
        if mention := re.match(r"wavecheck ([a-z-]+)", span):
            usage = self.wavecheck(mention[1], "--help").stdout
            flags = re.findall(r"(?<= )--[a-z-]+", span.partition("|")[0])
            if f"wavecheck {mention[1]} " not in usage or not set(flags) <= set(
                re.findall(r"--[a-z-]+", usage)
            ):
                yield f"`{span}` names a command or flag that does not exist"

    def usage_faults(self, text: str) -> Iterator[str]:
        targets = set(
            re.findall(r"^build ([\w-]+)[: ]", (self.build / "build.ninja").read_text(), re.MULTILINE)
        )
        for words in simple_commands(text):
            if Path(words[0]).name == "wavecheck":
                # -C takes effect after parsing, so a missing folder stops it just before it would act.
                arguments = [
                    w for before, w in zip(words, words[1:], strict=False) if "-C" not in (before, w)
                ]
                answer = self.wavecheck("-C", str(self.work / "nowhere"), *arguments)
                if "cannot change to this folder" not in answer.stderr:
                    yield f"is refused: {answer.stderr}"
            for word in words:
                if re.match(r"(\./)?(scripts|tests|conformance|examples)/", word):
                    if not any(self.source.glob(re.sub(r"\{.*\}", "*", word))):
                        yield f"names {word}, which does not exist"
                elif (program := re.fullmatch(r"build/([a-z_]+)", word)) and self.can_run:
                    if program[1] not in targets:
                        yield f"names {word}, which the build does not make"

    def run_faults(self, command: Command, rule: Rule, folder: str) -> Iterator[str]:
        if rule.before:
            self.shell(rule.before, self.checkout() / folder, rule).check_returncode()
        text = f"{command.text.partition(' #')[0]} {rule.append}"
        outcome = self.shell(text, self.checkout() / folder, rule)
        if outcome.returncode != rule.status:
            yield f"exits {outcome.returncode}, not {rule.status}:\n{outcome.stdout}"
        elif not rule.output_varies and (missing := first_missing_passage(command.output, outcome.stdout)):
            yield f"does not print:\n{missing}but:\n{outcome.stdout}"

    def checkout(self) -> Path:
        """Made on first use: as much of a built checkout as the commands need."""
        root = self.work / "checkout"
        if not root.exists():
            leftovers = shutil.ignore_patterns("build", "wavecheck-results", "__pycache__")
            for folder in ("examples", "kernels", "skiplists"):
                shutil.copytree(self.source / folder, root / folder, ignore=leftovers)
            shutil.copy(self.source / "wavecheck.yaml", root)
            (root / "build").symlink_to(self.build)
            self.shell(self.setup, root, Rule()).check_returncode()
        return root

    def shell(self, script: str, folder: Path, rule: Rule) -> subprocess.CompletedProcess[str]:
        environment = {name: value for name, value in os.environ.items() if not name.startswith(CI_VARIABLES)}
        environment |= {
            "PATH": f"{self.build}:{os.environ['PATH']}",
            "SOURCE": str(self.source),
            "EXAMPLES": str(self.work / "checkout/examples"),
            "WAVECHECK_PYTHON": sys.executable,
            "GIT_CONFIG_GLOBAL": "/dev/null",
        }
        if rule.needs_peers:
            environment |= {
                "PATH": f"{os.environ['WAVECHECK_PEERS']}/bin:{environment['PATH']}",
                "PYTHONPATH": str(self.source / "conformance/pytest/capture"),
                "PYTEST_PLUGINS": "wavecheck_capture.plugin",
                "TRITON_INTERPRET": "1",
            }
        return subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def wavecheck(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.build / "wavecheck", *arguments], capture_output=True, text=True)


def main(source: str, build: str, name: str) -> int:
    with tempfile.TemporaryDirectory() as work:
        check = PageCheck(Path(source).resolve(), Path(build).resolve(), name, Path(work))
        faults = [f"{name}:{line}: {fault}" for line, fault in check.faults()]
    if faults:
        print(*faults, "Mend the page, or say in tests/docs/commands.toml what the command needs.", sep="\n")
        return 1
    return 0 if check.can_run else SKIPPED


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
