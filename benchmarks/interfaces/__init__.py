"""Every feature through every interface that has it, at a usual size and at ten times that.

`python -m benchmarks.interfaces [PATTERN]` prints a table, of the rows that a regular expression
finds, such as 'command trace' or 'mqtt|floor'. It times the inkd that is installed for this
interpreter, and never imports it from the checkout. Linux only.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.interfaces import commands, live
from benchmarks.interfaces.bench import Bench, Row
from benchmarks.interfaces.inputs import make_inputs


def rows(shared: Path, quick: bool, pattern: str = "") -> Iterator[Row]:
    """`quick` leaves out the larger size."""
    with TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(times)) for times in ((1,) if quick else (1, 10))]
        for folder in folders:
            make_inputs(shared, folder, int(folder.name))
        with Bench(folders, re.compile(pattern)) as bench:
            yield from commands.rows(bench)
            yield from live.rows(bench)


def measure(shared: Path, quick: bool) -> dict[str, object]:
    return {f"{row.interface} {row.name}": row.figures() for row in rows(shared, quick)}
