"""The folders of inputs, the processes that time jobs in them, and a row of results."""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

INKD = str(Path(sys.executable).with_name("inkd"))
Cost = dict[str, float]


class Row(NamedTuple):
    interface: str
    name: str
    size: str
    costs: Sequence[Cost]  # at the usual size, and at ten times that

    def figures(self) -> dict[str, list[float | str]]:
        figures: dict[str, list[float | str]] = {}
        for name in self.costs[0]:
            values = [cost[name] for cost in self.costs]
            figures[name] = [
                round(each) if each >= 100 else float(f"{each:.3g}") for each in values
            ]
            figures[name] += [f"{large / values[0]:.1f}x" for large in values[1:]]
        return figures


class Bench(ExitStack):
    def __init__(self, folders: list[Path], pattern: re.Pattern[str]) -> None:
        super().__init__()
        self.folders, self._pattern = folders, pattern
        own = {name: value for name, value in os.environ.items() if not name.startswith("INKD_")}
        self.env = own | {"XDG_CONFIG_HOME": str(folders[0])}
        self._programs, self._python = self._runner(), self._runner()
        self._states: dict[tuple[Path, tuple[str, ...]], str] = {}

    def wants(self, interface: str, name: str) -> bool:
        return bool(self._pattern.search(f"{interface} {name}"))

    def state(self, folder: Path, after: tuple[str, ...] = ()) -> str:
        """A state folder: the one that these commands have filled, or with none a new one."""
        if not after or (folder, after) not in self._states:
            state = self._states[folder, after] = mkdtemp(dir=folder)
            for command in after:
                self.command(folder, state, command)
        return self._states[folder, after]

    def command(self, folder: Path, state: str, command: str) -> Cost:
        """As in a shell, a word with * is the files that it finds, and @FILE is what FILE says."""
        program, *words = shlex.split(command)
        arguments = [{"inkd": INKD, "python": sys.executable}[program]]
        for word in words:
            if "*" in word:
                arguments += sorted(map(str, folder.glob(word)))
            else:
                arguments.append((folder / word[1:]).read_text() if word[0] == "@" else word)
        return self._ask(self._programs, [str(folder), state, arguments])

    def python(self, folder: Path, state: str, source: str) -> Cost:
        return self._ask(self._python, [str(folder), state, source])

    def _runner(self) -> subprocess.Popen[str]:
        command = [sys.executable, "-P", str(Path(__file__).with_name("runner.py"))]
        pipe = subprocess.PIPE
        return self.enter_context(
            subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=self.env)
        )

    def _ask(self, runner: subprocess.Popen[str], job: object) -> Cost:
        print(json.dumps(job), file=runner.stdin, flush=True)
        return json.loads(runner.stdout.readline() or sys.exit(1))
