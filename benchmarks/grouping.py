"""How often strokes are grouped into just the characters, or words, that were written.

The characters are recorded ones, but their unsteady layout is simulated. Constants were chosen on
tomoe, hanzi-medians, the first Imadoc writers and every other phrase of running script, whose
layout is real. tegaki, the other writers and the other phrases are held out.
"""

import gzip
import json
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.character_pages import Glyph, compose, read_glyphs
from inkd.glyphs.grouping import Group, Grouping, Written, grouped
from inkd.glyphs.plainness import is_plainly_characters
from inkd_protocols.ink import Rows

SEED = 11
LINES, LENGTH = 2, 6
TUNING_WRITERS = 5


def measure(shared: Path, quick: bool = False) -> dict[str, object]:
    """Quick, it leaves out what is held out."""
    data = shared / "data/ink"
    files = ["tomoe/tomoe1", "hanzi-medians/reference"]
    files += [] if quick else ["tegaki/japanese-native1", "tegaki/japanese-learner1"]
    figures: dict[str, object] = {}
    for name in files:
        glyphs = read_glyphs(data / f"{name}.jsonl.gz")
        pool = [glyph for label, glyph in glyphs if label >= "一"]
        figures[name] = characters(pool, 4 if quick else 12)
    repeats = records(next(data.glob("chinese-running/*.gz")))
    figures["chinese-running"] = running(repeats[::2] if quick else repeats[1::2])
    writers = sorted(data.glob("imadoc/*.gz"))
    writers = writers[:TUNING_WRITERS] if quick else writers[TUNING_WRITERS:]
    figures["imadoc"] = words(record for file in writers for record in records(file)[:3])
    pages = [*data.glob("wacom-pages/*.gz"), *data.glob("rnote-pages/*.gz")]
    figures["notes_and_drawings"] = words(record for file in pages for record in records(file))
    return figures


def characters(pool: list[Glyph], page_count: int) -> dict[str, object]:
    rng, figures = np.random.default_rng(SEED), {}
    for direction in ("rows", "columns"):
        whole, at_once, began_s, strokes = [], [], time.process_time(), 0
        for _ in range(page_count):
            lines = [[pool[n] for n in rng.integers(len(pool), size=LENGTH)] for _ in range(LINES)]
            size_mm = np.exp(rng.uniform(np.log(5), np.log(100)))
            page = compose(lines, rng, size_mm, rng.uniform(1.2, 1.6), direction == "columns")
            ends = np.cumsum([len(glyph) for glyph in page.glyphs])
            truth = [list(part) for part in np.split(np.arange(ends[-1]), ends[:-1])]
            readings = [_numbers(groups) for groups in as_written(paths_of(page.curves))]
            at_once += [character in readings[character[-1]] for character in truth]
            whole += [character in readings[-1] for character in truth]
            strokes += len(readings)
        figures[direction] = {
            "characters": len(whole),
            "right_at_its_last_stroke": _share(at_once),
            "right_in_the_end": _share(whole),
            "ms_a_stroke": round(1000 * (time.process_time() - began_s) / strokes, 2),
        }
    alone = [paths_of(pool[n], 40) for n in rng.integers(len(pool), size=12 * page_count)]
    plain = [is_plainly_characters(list(as_written(paths))[-1]) for paths in alone]
    whole = [len(grouped(paths)) == 1 for paths in alone]
    return figures | {"alone": {"whole": _share(whole), "plainly_a_character": _share(plain)}}


def running(repeats: list[dict]) -> dict[str, int]:
    """Three characters that nearly touch, as they were written. Each has a third of the width."""
    right = 0
    for record in repeats:
        paths = [np.array(stroke, float)[:, :2] for stroke in record["strokes"]]
        xs = np.concatenate(paths)[:, 0]
        thirds = [int(3 * (path[:, 0].mean() - xs.min()) / np.ptp(xs)) for path in paths]
        right += [{thirds[n] for n in group} for group in grouped(paths)] == [{0}, {1}, {2}]
    return {"phrases": len(repeats), "right": right}


def words(written: Iterable[dict]) -> dict[str, object]:
    found, as_words, plain = [], [], []
    for record in written:
        paths = [np.array(stroke, float) for stroke in record["strokes"][:200]]
        readings = list(as_written(paths))
        plain += [is_plainly_characters(reading) for reading in readings]
        as_words += [group.is_word for group in readings[-1] for _ in group.strokes]
        found += [sorted(word) in _numbers(readings[-1]) for _, word in record.get("words", [])]
    return {
        "strokes": len(plain),
        "words": len(found),
        "words_right": _share(found) if found else None,
        "strokes_read_as_words": _share(as_words),
        "times_taken_for_characters": sum(plain),
    }


def as_written(paths: list[Rows]) -> Iterator[list[Group]]:
    grouping = Grouping()
    for number, path in enumerate(paths):
        grouping.add("pen", Written(str(number), number, path))
        yield grouping.groups("pen")


def paths_of(curves: Glyph, scale: float = 1) -> list[Rows]:
    return [scale * np.c_[curve.real, curve.imag] for curve in curves]


def records(file: Path) -> list[dict]:
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _numbers(groups: list[Group]) -> list[list[int]]:
    return [[stroke.order for stroke in group.strokes] for group in groups]


def _share(flags: list[bool]) -> float:
    return round(float(np.mean(flags)), 3)
