"""What a stored hand gains on a short page, and what a full hand costs."""

import itertools
import json
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

import inkd
from benchmarks.neatness import SEED, TOOL
from benchmarks.scores import made_pages, run_tool
from inkd.pipeline.neaten_ink import words_in
from inkd.pipeline.neatener import Neatener
from inkd.pipeline.settings import Settings
from inkd.pipeline.stored_hand import recalled
from inkd.store.writers import MAX_WORDS, Writers
from inkd_protocols.ink import Ink
from tests.shared_data import imadoc_page

WORDS_A_PAGE = 60


def measure(shared: Path, quick: bool = False) -> dict[str, object]:
    with TemporaryDirectory() as folder, patch.dict(os.environ, INKD_STATE_DIR=folder):
        return {"full_hand": _full_hand(shared), **_gain(shared, 1 if quick else 6)}


def _gain(shared: Path, writers: int) -> dict[str, object]:
    """The tool's pages are cut into short ones. Each starts from nothing, or from the others."""
    with made_pages(shared, TOOL, ("imadoc",), SEED, writers) as pages:
        truth = json.loads((pages / "truth/index.json").read_text())
        alone, helped = pages.with_name("alone"), pages.with_name("helped")
        for file in pages.glob("*.csv"):
            writer, kind = file.stem.rsplit("-", 1)
            parts = _cut(inkd.read(file), [strokes for _, strokes in truth[writer][kind]])
            learned = [words_in(part) for part in parts]
            results: dict[Path, Ink] = {alone: [], helped: []}
            for number, part in enumerate(parts):
                name = f"{file.stem} {number}"
                Writers().add(name, [*itertools.chain(*learned[:number], *learned[number + 1 :])])
                results[alone] += inkd.neaten(part, level=0)
                results[helped] += inkd.neaten(part, level=0, writer=name)
            for folder, ink in results.items():
                folder.mkdir(exist_ok=True)
                inkd.write(ink, folder / file.name)
        return {f.name: run_tool(shared, TOOL, "score", pages, f) for f in (alone, helped)}


def _cut(ink: Ink, strokes_per_word: list[int]) -> list[Ink]:
    starts = np.cumsum([0, *strokes_per_word])[:-1:WORDS_A_PAGE]
    return [ink[start:end] for start, end in itertools.pairwise([*starts, len(ink)])]


def _full_hand(shared: Path) -> dict[str, float]:
    """No writer in the data wrote so much, so several stand in for one."""
    store = Writers()
    for file in sorted((shared / "data/ink/imadoc").glob("*.jsonl.gz")):
        store.add("full", words_in(imadoc_page(file.name.split(".")[0])))
        if store.require("full").words == MAX_WORDS:
            break
    started = time.perf_counter()
    words = store.hand("full")
    read = time.perf_counter()
    Neatener(Settings()).recall(map(recalled, words))
    loaded = time.perf_counter()
    store.add("full", words[-3:])
    return {
        "words": len(words),
        "read_s": round(read - started, 3),
        "load_s": round(loaded - started, 3),
        "save_three_words_ms": round(1000 * (time.perf_counter() - loaded), 1),
        "disk_mb": round(store.path.stat().st_size / 1e6, 1),
    }
