"""How much more even Chinese and Japanese text becomes, and whether any other ink moves.

The characters are recorded ones, but their unsteady layout is simulated. Constants were chosen on
tomoe and hanzi-medians; the two tegaki writers are held out.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.character_pages import (
    Curve,
    Glyph,
    Page,
    by_glyph,
    compose,
    overlaps,
    read_glyphs,
    scatters,
    shifts_of,
    tears,
    write,
)
from benchmarks.scores import made_pages

SEED = 7
LINES, LENGTH = 4, 14
WHOLE = 0.01  # of a character's size: strokes that part by less have moved as one
# The odds of a rest after each stroke, and whether the writer aims at shown ink.
HABITS = {"fluent": (0.0, False), "resting_and_aiming_at_shown": (1.0, True)}


def measure(shared: Path, quick: bool = False) -> dict[str, object]:
    figures: dict[str, object] = {}
    for name, pools in _scripts(shared).items():
        for direction in ("rows", "columns"):
            rng = np.random.default_rng(SEED)
            pages = [_page(pools, rng, direction == "columns") for _ in range(2 if quick else 20)]
            figures[f"{name}_{direction}"] = {
                habit: _score(pages, [write(page, *way) for page in pages])
                for habit, way in HABITS.items()
            }
    still: dict[str, dict[str, int]] = defaultdict(lambda: {"strokes": 0, "moved": 0})
    for name, shifts_mm in _other_ink(shared, writers=1 if quick else 22):
        still[name]["strokes"] += len(shifts_mm)
        still[name]["moved"] += int(np.count_nonzero(shifts_mm))
    return figures | {"false_triggers": still}


def _scripts(shared: Path) -> dict[str, list[list[Glyph]]]:
    """Each script's pools of characters, which are drawn on equally."""
    data = shared / "data/ink"
    tomoe = [pair for file in data.glob("tomoe/*.gz") for pair in read_glyphs(file)]
    kana = [glyph for label, glyph in tomoe if "ぁ" <= label <= "ヿ"]
    kanji = [glyph for label, glyph in tomoe if label >= "一"]
    tegaki = {
        f"tegaki_{writer}": [
            [glyph for _, glyph in read_glyphs(data / f"tegaki/japanese-{writer}1.jsonl.gz")]
        ]
        for writer in ("native", "learner")
    }
    return {"tomoe_with_kana": [kana, kanji], **tegaki}


def _page(pools: list[list[Glyph]], rng: np.random.Generator, is_column: bool) -> Page:
    def glyph() -> Glyph:
        pool = pools[rng.integers(len(pools))]
        return pool[rng.integers(len(pool))]

    lines = [[glyph() for _ in range(LENGTH)] for _ in range(LINES)]
    return compose(lines, rng, rng.uniform(6, 14), rng.uniform(1.2, 1.5), is_column)


def _score(pages: list[Page], shifts_mm: list[list[complex]]) -> dict[str, float]:
    results = list(zip(pages, shifts_mm, strict=True))
    before = np.sum([scatters(page) for page in pages], axis=0)
    off_line, pitch = 1 - np.sum([scatters(*result) for result in results], axis=0) / before
    parted = np.concatenate([tears(*result) for result in results])
    moved = [moves.any() for result in results for moves in by_glyph(*result)]
    return {
        "characters": len(parted),
        "off_line_gain": round(float(off_line), 3),
        "pitch_gain": round(float(pitch), 3),
        "moved_share": round(float(np.mean(moved)), 4),
        "whole_share": round(float(np.mean(parted < WHOLE)), 4),
        "new_overlaps": sum(
            len(overlaps(page, shifts) - overlaps(page, [0j] * len(shifts)))
            for page, shifts in results
        ),
    }


def _other_ink(shared: Path, writers: int) -> Iterator[tuple[str, list[complex]]]:
    """The shifts of all that is not Chinese or Japanese on the scoring tools' pages."""
    sets = ("imadoc", "wacom-pages", "rnote-pages")
    with made_pages(shared, "evenness.py", sets, SEED, writers) as pages:
        for file in sorted(pages.glob("*.csv")):
            yield "prose" if "imadoc" in file.stem else file.stem, shifts_of(_curves(file))
    sets = ("imadoc", "digilets", "tegaki")
    with made_pages(shared, "neatness.py", sets, SEED, max(writers, 3)) as pages:
        truth = json.loads((pages / "truth/index.json").read_text())
        for file in sorted(pages.glob("*.csv")):
            writer, kind = file.stem.rsplit("-", 1)
            if "japanese" not in writer:
                yield f"{writer.split('.')[0]}_items", shifts_of(_curves(file))
            elif kind == "real":
                written = sum(count for label, count in truth[writer][kind] if label)
                yield "drawings_after_kanji", shifts_of(_curves(file))[written:]


def _curves(file: Path) -> list[Curve]:
    strokes, x, y = np.loadtxt(file, delimiter=",", skiprows=1, usecols=(0, 1, 2), unpack=True)
    return np.split(x + 1j * y, np.flatnonzero(np.diff(strokes)) + 1)
