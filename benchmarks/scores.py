"""Runs a scoring tool from the shared folder on `inkd beautify`, with writers not tuned on."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

INKD = Path(sys.executable).with_name("inkd")
# Constants were chosen on every third writer of these sets, and on no others.
TUNED_ON = ("imadoc", "digilets")


def held_out(shared: Path, name: str) -> list[Path]:
    files = sorted((shared / "data/ink" / name).glob("*.jsonl.gz"))
    return [file for index, file in enumerate(files) if index % 3 or name not in TUNED_ON]


def run_tool(shared: Path, tool: str, *arguments: object) -> dict[str, Any]:
    command = [sys.executable, "-B", shared / "tools" / tool, *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


@contextmanager
def made_pages(
    shared: Path, tool: str, sets: tuple[str, ...], seed: int, writers: int
) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        data, pages = Path(folder, "data"), Path(folder, "pages")
        for name in sets:
            (data / name).mkdir(parents=True)
            for file in held_out(shared, name):
                (data / name / file.name).symlink_to(file.resolve())
        run_tool(shared, tool, "make", data, pages, "--seed", seed, "--writers", writers)
        yield pages


def beautify(pages: Path, *options: str) -> Path:
    results = pages.with_name("results")
    files = sorted(pages.glob("*.csv"))
    subprocess.run([INKD, "beautify", *files, "-o", f"{results}/", *options], check=True)
    return results
