"""Eight hours of ink, replayed fast, with everything on and everything going wrong. Linux only.

The ink is Imadoc's sentences, and on every fourth page tegaki's characters. Neither has times: a
sample takes 8 ms, and the pauses between sentences and pages are drawn at random. The writer's
stored hand is full from the start, as on any day but the first.
"""

import asyncio
import itertools
import os
import resource
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from benchmarks.character_pages import Glyph, compose, read_glyphs
from inkd.pipeline.neaten_ink import words_in
from inkd_protocols.client import connect
from inkd_protocols.ink import Ink, Stroke, T, Y
from tests.characters import strokes_of
from tests.ink_makers import stroke_of
from tests.listening import next_of
from tests.shared_data import imadoc_page
from tests.soaking import vitals
from tests.soaking.day import Day, soak, stock

HOUR_S = 3600
SENTENCE_PAUSE_S, CHARACTER_PAUSE_S, PAGE_PAUSE_S = (2, 12), (0.5, 3), (30, 150)
PAGE_MM = 200
LIBRARY = 200


def measure(shared: Path, quick: bool = False) -> dict[str, object]:
    rng = np.random.default_rng(11)
    writers = [file.name.split(".")[0] for file in sorted(shared.glob("data/ink/imadoc/*.gz"))]
    glyphs = read_glyphs(shared / "data/ink/tegaki/japanese-native1.jsonl.gz")
    pool = [glyph for label, glyph in glyphs if label >= "一"]
    with TemporaryDirectory() as folder, patch.dict(os.environ, INKD_STATE_DIR=f"{folder}/state"):
        library = [_written([glyph], rng)[0] for glyph in pool[:LIBRARY]]
        hand = (word for _ in itertools.count() for word in words_in(imadoc_page(writers.pop())))
        stock(Path(folder, "library"), library, hand)
        latin = _latin_pages(writers, rng)
        pages = (_chinese_page(pool, rng) if n % 4 == 3 else next(latin) for n in itertools.count())
        hours = _hours(pages, 2 if quick else 8, rng)
        figures = asyncio.run(soak(Path(folder), hours, _with_the_studio))
    spent = resource.getrusage(resource.RUSAGE_CHILDREN)
    return figures | {
        "hours": {
            name: " ".join(str(hour.get(name)) for hour in figures["hours"])
            for name in figures["hours"][-1]
        },
        "pen_down_hours": round(
            sum(np.ptp(s.samples[:, T]) for hour in hours for page in hour for s in page) / HOUR_S,
            2,
        ),
        "cpu_s": round(spent.ru_utime + spent.ru_stime),
    }


# A page is a list of pieces, each with the range of the pause before it.
Piece = tuple[Ink, tuple[float, float]]


def _latin_pages(writers: list[str], rng: np.random.Generator) -> Iterator[list[Piece]]:
    for writer in itertools.cycle(writers):
        ink = imadoc_page(writer)
        # So that a writer's second turn is not a copy of the first.
        size = rng.uniform(0.95, 1.05)
        gaps_s = [b.samples[0, T] - a.samples[-1, T] for a, b in itertools.pairwise(ink)]
        cuts = [0, *np.flatnonzero(np.array(gaps_s) > 1) + 1, len(ink)]
        page, top_mm = [], 0.0
        for first, end in itertools.pairwise(cuts):
            heights = np.concatenate([stroke.samples[:, Y] for stroke in ink[first:end]])
            if heights.max() - top_mm > PAGE_MM and page:
                yield page
                page, top_mm = [], heights.min() - 10
            shift, scale = [0, top_mm, 0, 0, 0, 0], [size, size, 1, 1, 1, 1]
            sentence = [Stroke((stroke.samples - shift) * scale) for stroke in ink[first:end]]
            page.append((sentence, SENTENCE_PAUSE_S))
        yield page


def _chinese_page(pool: list[Glyph], rng: np.random.Generator) -> list[Piece]:
    chosen = [pool[number] for number in rng.integers(len(pool), size=28)]
    return [(character, CHARACTER_PAUSE_S) for character in _written(chosen, rng)]


def _written(glyphs: list[Glyph], rng: np.random.Generator) -> list[Ink]:
    lines = [glyphs[first : first + 7] for first in range(0, len(glyphs), 7)]
    characters = [list(map(stroke_of, glyph)) for glyph in compose(lines, rng, size_mm=25).glyphs]
    for character in characters:
        for before, stroke in itertools.pairwise(character):
            stroke.samples[:, T] += before.samples[-1, T] + 0.15 - stroke.samples[0, T]
    return characters


def _hours(pages: Iterator[list[Piece]], count: int, rng: np.random.Generator) -> list[list[Ink]]:
    hours: list[list[Ink]] = [[] for _ in range(count)]
    clock_s = 0.0
    while clock_s < count * HOUR_S:
        hours[int(clock_s / HOUR_S)].append(page := [])
        for ink, pause_s in next(pages):
            delay_s = clock_s + rng.uniform(*pause_s) - ink[0].samples[0, T]
            for stroke in ink:
                stroke.samples[:, T] += delay_s
            page += ink
            clock_s = ink[-1].samples[-1, T]
        clock_s += rng.uniform(*PAGE_PAUSE_S)
    return hours


async def _with_the_studio(day: Day) -> dict[str, object]:
    """The one process that a day of writing does not start. It stays for a minute."""
    async with connect(day.daemon.url, topics=["style", "matches"]) as client:
        await client.command("new_page")
        for rows in strokes_of("林"):
            await client.write(rows)
            day.written.note(rows)
        while len((found := await next_of(client, "matches"))["strokes"]) < 8:
            pass
        await client.command("restyle", strokes=found["strokes"])
        restyling_mb = sum(vitals.memory_mb(day.daemon).values())
        await client.command("replay", match=found["matches"][0]["id"])
        tracing_mb = sum(vitals.memory_mb(day.daemon).values())
    return {"pss_mb_restyling": round(restyling_mb), "pss_mb_also_tracing": round(tracing_mb)}
