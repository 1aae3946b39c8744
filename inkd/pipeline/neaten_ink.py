"""Whole ink through the pen state machine and the neatener, as the daemon would take it."""

import copy
import functools
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from inkd.pipeline.neatener import Neatener, Revision
from inkd.pipeline.settings import Settings
from inkd.pipeline.stored_hand import apart_from, recalled, stored
from inkd.store.stored_word import StoredWord
from inkd_drivers.tablets.pen_state import Lifted, PenState
from inkd_protocols.ink import SAMPLE_COLUMNS, Ink, InkError, Rows, Stroke

_PEN = "file"


def neaten_ink(
    ink: Ink, settings: Settings, *, polish: bool = False, hand: Sequence[StoredWord] = ()
) -> Ink:
    """The same strokes in the same order. Eraser strokes pass through."""
    if not all(isinstance(stroke, Stroke) for stroke in ink):
        raise InkError("ink is a list of strokes, such as inkd.read(path) returns")
    return _neaten(ink, _recalling(settings, apart_from(ink, hand)), polish)


def neatening_each(
    settings: Settings, *, polish: bool, hand: Sequence[StoredWord]
) -> Callable[[Ink], Ink]:
    """`neaten_ink` for many inks. Copying a hand is much quicker than recalling it again."""
    start = functools.lru_cache(maxsize=1)(functools.partial(_recalling, settings))

    def neaten(ink: Ink) -> Ink:
        words = tuple(apart_from(ink, hand))
        return _neaten(ink, copy.deepcopy(start(words)) if words else Neatener(settings), polish)

    return neaten


def _recalling(settings: Settings, words: Sequence[StoredWord]) -> Neatener:
    neatener = Neatener(settings)
    neatener.recall(map(recalled, words))
    return neatener


def _neaten(ink: Ink, neatener: Neatener, polish: bool) -> Ink:
    revisions, pieces = _write_out(ink, neatener)
    if polish:
        revisions += neatener.polish(revision.stroke_id for revision in revisions)
    neat = {revision.stroke_id: revision.samples for revision in revisions}
    return [
        Stroke(_join([neat[piece] for piece in pieces[number]])) if number in pieces else stroke
        for number, stroke in enumerate(ink)
    ]


def words_in(ink: Ink) -> list[StoredWord]:
    """What the daemon would learn from this ink."""
    neatener = Neatener(Settings(level=0))
    _write_out(ink, neatener)
    return [stored(word)._replace(stroke_ids=()) for word in neatener.take_learned()]


def _write_out(ink: Ink, neatener: Neatener) -> tuple[list[Revision], dict[int, list[str]]]:
    """The revisions, and the ids that each stroke's pieces have in them."""
    pen = PenState()
    revisions: list[Revision] = []
    # A very long stroke is neatened in pieces, as it is live.
    pieces: dict[int, list[str]] = defaultdict(list)
    for number, stroke in enumerate(ink):
        if stroke.samples.ndim != 2 or stroke.samples.shape[1] != SAMPLE_COLUMNS:
            raise InkError(f"stroke {number}: expected rows of x, y, t, pressure, tilt_x, tilt_y")
        if stroke.tool != "pen":
            continue
        for event in pen.touch(stroke.samples.tolist()) + pen.lift():
            if isinstance(event, Lifted):
                piece = f"{number}.{len(pieces[number])}"
                pieces[number].append(piece)
                revisions += neatener.add(_PEN, piece, event.stroke.samples)
        if number not in pieces:
            raise InkError(f"stroke {number} has no sample with a finite position and time")
    revisions += neatener.release(_PEN)
    return revisions, pieces


def _join(pieces: list[Rows]) -> Rows:
    first, *rest = pieces
    return np.vstack([first, *(piece[1:] for piece in rest)]) if rest else first
