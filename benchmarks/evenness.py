"""How much straighter and more even running text gets, and how long settling a word takes."""

import gc
import time
from pathlib import Path

import numpy as np

import inkd
from benchmarks.scores import beautify, made_pages, run_tool
from inkd.pipeline.neatener import Neatener
from inkd.pipeline.settings import Settings

TOOL = "evenness.py"
SETS = ("imadoc", "wacom-pages", "rnote-pages")
SEED = 7


def measure(shared: Path, quick: bool = False) -> dict[str, object]:
    with made_pages(shared, TOOL, SETS, SEED, writers=2 if quick else 22) as pages:
        scores = run_tool(shared, TOOL, "score", pages, beautify(pages))
        return scores | {"settling_ms": _settling_ms(sorted(pages.glob("imadoc*.csv")))}


def _settling_ms(files: list[Path]) -> dict[str, float]:
    """The work of each call that makes strokes final, a paragraph's first recognition included."""
    inkd.neaten(inkd.read(files[0]))
    gc.freeze()  # as the daemon does
    spent_s = []
    for file in files:
        neatener = Neatener(Settings())
        for number, stroke in enumerate(inkd.read(file)):
            began_s = time.thread_time()
            if neatener.add("pen", str(number), stroke.samples):
                spent_s.append(time.thread_time() - began_s)
    ranks = np.percentile(spent_s, [50, 99, 100]) * 1000
    return dict(zip(("p50", "p99", "most"), ranks.round(2).tolist(), strict=True))
