"""What analysing a character costs, and how long after the last pen-up its `style` comes.

The characters are tegaki's, in a simulated layout. A character's cost is its strokes' grouping, its
style, the page's verdict and a search of the library, which holds others of the same set.
"""

import asyncio
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from benchmarks.character_pages import compose, read_glyphs
from benchmarks.latency import INKD, PATIENCE_S, started
from inkd import write
from inkd.glyphs.form import drawn
from inkd.pipeline.analysis import Analyst
from inkd.store.library import Library, NewEntry, Source
from inkd_protocols.client import Client, connect
from inkd_protocols.ink import Rows, Stroke, T
from tests.ink_makers import stroke_of

LINE = 7
LIBRARY = 500

Character = list[Rows]


def measure(shared: Path, quick: bool = False) -> dict[str, object]:
    glyphs = read_glyphs(shared / "data/ink/tegaki/japanese-native1.jsonl.gz")
    pool, rng = [glyph for label, glyph in glyphs if label >= "一"], np.random.default_rng(8)
    lines = [
        [pool[n] for n in rng.integers(len(pool), size=LINE)] for _ in range(6 if quick else 30)
    ]
    characters, start_s = [], 0.0
    for glyph in compose(lines, rng, size_mm=25).glyphs:
        characters.append([stroke_of(curve).samples for curve in glyph])
        for rows in characters[-1]:
            rows[:, T] += start_s - rows[0, T]
            start_s = rows[-1, T] + 0.15
    with TemporaryDirectory() as folder, patch.dict(os.environ, INKD_STATE_DIR=folder):
        held = [drawn([np.c_[c.real, c.imag] for c in glyph]) for glyph in pool[:LIBRARY]]
        Library().add(Source(Path("set"), b"", True), [NewEntry(*each) for each in enumerate(held)])
        figures = costs(characters)
        write([Stroke(rows) for each in characters[:LINE] for rows in each], f"{folder}/line.csv")
        starts = range(1 if quick else 5)
        live = [asyncio.run(written_live(characters[:LINE])) for _ in starts]
        replayed = [asyncio.run(replayed_at_once(f"{folder}/line.csv")) for _ in starts]
    return figures | {
        "pen_up_to_style_s": {
            "first_after_start": _spread([waits[0] for waits in live], 1),
            "later": _spread([wait for waits in live for wait in waits[1:]], 1),
            "unpaced_replay_of_a_line": _spread(replayed, 1),
        }
    }


def costs(characters: list[Character]) -> dict[str, object]:
    """In CPU time. All but the last stroke are grouped while the pen still writes."""
    analyst, order, styles = Analyst(time.process_time), 0, 0
    analyst.follow("page", True, [], [], [])
    while_writing_s, styling_s, at_rest_s = [], [], []
    for character in characters:
        added = [("pen", str(n), n, rows.tobytes()) for n, rows in enumerate(character, order)]
        order += len(added)
        began_s = time.process_time()
        answers = [analyst.follow("page", False, [], added[:-1], ["pen"])]
        lifted_s = time.process_time()
        answers.append(analyst.follow("page", False, [], added[-1:], []))
        styling_s.append(time.process_time() - lifted_s)
        analyst.match(added[-1][:2], True)
        at_rest_s.append(time.process_time() - lifted_s)
        while_writing_s.append(lifted_s - began_s)
        styles += sum(m["type"] == "style" for answer in answers for m in answer["messages"])
    # The first loads the models.
    return {
        "characters": len(characters),
        "style_messages": styles,
        "until_style_ms": _spread(styling_s[1:], 1000),
        "after_the_last_stroke_ms": _spread(at_rest_s[1:], 1000),
        "with_earlier_strokes_ms": _spread(np.add(at_rest_s, while_writing_s)[1:].tolist(), 1000),
    }


async def written_live(characters: list[Character]) -> list[float]:
    """The first is written the moment that the daemon has printed its address."""
    waits_s = []
    with started(INKD) as address:
        async with connect(address) as client:
            for character in characters:
                for rows in character:
                    await client.write(rows)
                lifted_s = time.perf_counter()
                await _until_styled(client)
                waits_s.append(time.perf_counter() - lifted_s)
    return waits_s


async def replayed_at_once(file: str) -> float:
    with started([*INKD, "--source", f"replay:{file}", "--speed", "0"]) as address:
        async with connect(address) as client:
            await _until_styled(client)
            return time.time() - float(client.page.strokes[-1]["started"])


async def _until_styled(client: Client) -> None:
    page = client.page
    async with asyncio.timeout(PATIENCE_S):
        while not (page.styles and page.strokes[-1]["stroke"] in page.styles[-1]["strokes"]):
            await client.receive()


def _spread(values: list[float], scale: float) -> dict[str, float]:
    shares = {"p50": 50, "p95": 95, "max": 100}
    return {name: round(scale * float(np.percentile(values, q)), 2) for name, q in shares.items()}
