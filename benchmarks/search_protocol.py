"""How a search is scored: a hit is the same character in another hand."""

import functools
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from inkd.glyphs.font import Font
from inkd.search import ranking
from inkd.search.embedding import embed
from inkd.training.masters import Sample
from inkd.training.search.material import folded

FONT = "LXGWWenKai-Regular.ttf"


class Collection:
    """Samples, to search for or to search in."""

    def __init__(self, samples: list[Sample]) -> None:
        self.samples = samples
        self.characters = np.array([each.character for each in samples])
        self.hands = np.array([each.hand for each in samples])
        self.scripts = np.array([each.script for each in samples])

    @functools.cached_property
    def vectors(self) -> ranking.Vectors:
        return embed(each.glyph for each in self.samples)

    def where(self, chosen: np.ndarray) -> "Collection":
        part = Collection([self.samples[row] for row in np.flatnonzero(chosen)])
        part.vectors = self.vectors[chosen]
        return part


@functools.cache
def font_library() -> Collection:
    """What `inkd library add` takes from a font."""
    from inkd.pipeline.library.filling import is_common

    font = Font(Path(os.environ["INKD_FONTS"], FONT))
    common = filter(is_common, font.characters)
    return Collection(
        [Sample(font.glyph(each), folded(each), "regular", "", FONT, "") for each in common]
    )


def ranked(queries: Collection, library: Collection, tuning: ranking.Tuning) -> np.ndarray:
    """The default method's scores. A query that is in the library is taken out of it."""
    scores = queries.vectors @ library.vectors.T
    if queries is library:
        np.fill_diagonal(scores, -1)
    return np.array([ranking.diffused(row, library.vectors, tuning) for row in scores])


def precisions(queries: Collection, library: Collection, scores: np.ndarray) -> dict:
    """P@1, mAP and the number of queries, for all and by script.

    The same character in the query's own hand is neither a hit nor a miss. Any other character in
    that hand is a miss.
    """
    if not queries.samples:
        return {}
    is_same = queries.characters[:, None] == library.characters
    is_own = is_same & (queries.hands[:, None] == library.hands)
    order = np.argsort(np.where(is_own, np.inf, -scores), axis=1)
    hits = np.take_along_axis(is_same & ~is_own, order, axis=1)
    at_hits = hits * hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)
    average = at_hits.sum(axis=1) / np.maximum(hits.sum(axis=1), 1)
    groups = {"all": hits.any(axis=1)}
    groups |= {
        str(name): groups["all"] & (queries.scripts == name) for name in np.unique(queries.scripts)
    }
    return {
        name: {
            "p_at_1": round(hits[rows, 0].mean(), 3),
            "map": round(average[rows].mean(), 3),
            "queries": int(rows.sum()),
        }
        for name, rows in groups.items()
        if rows.any()
    }


def trials(queries: Collection, library: Collection) -> Iterator[tuple[bool, ranking.Vectors]]:
    """Each query's cosines with its character in the library, in other hands, and without it."""
    for sample, cosines in zip(queries.samples, queries.vectors @ library.vectors.T, strict=True):
        is_same = library.characters == sample.character
        is_own = is_same & (library.hands == sample.hand)
        if is_same.sum() > is_own.sum():
            yield True, cosines[~is_own]
        yield False, cosines[~is_same]


def held_rates(queries: Collection, library: Collection, tuning: ranking.Tuning) -> dict:
    """How often it says that the library lacks the character: when it does, and when it has it."""
    truth, said = np.array(
        [(is_held, ranking.seems_held(row, tuning)) for is_held, row in trials(queries, library)]
    ).T
    return {
        "hits": round((~said[~truth]).mean(), 3),
        "false_alarms": round((~said[truth]).mean(), 3),
    }
