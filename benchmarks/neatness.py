"""How much nearer token means brings writing to what was meant."""

from pathlib import Path

from benchmarks.scores import beautify, made_pages, run_tool

TOOL = "neatness.py"
SETS = ("imadoc", "digilets", "tegaki")
SEED = 7
RUNS = {"live": "--level 0", "polish": "--level 0 --polish", "levelled": ""}


def measure(shared: Path, quick: bool = False) -> dict[str, object]:
    with made_pages(shared, TOOL, SETS, SEED, writers=1 if quick else 8) as pages:
        return {
            name: run_tool(shared, TOOL, "score", pages, beautify(pages, *options.split()))
            for name, options in RUNS.items()
        }
