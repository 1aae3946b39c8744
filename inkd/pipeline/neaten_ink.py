"""Whole ink through the pen state machine and the neatener, as the daemon would take it."""

import copy
import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from inkd.formats.document import Document, Sheet
from inkd.pipeline.neatener import Neatener, Revision
from inkd.pipeline.settings import Settings
from inkd.pipeline.stored_hand import apart_from, recalled, stored
from inkd.store.stored_word import StoredWord
from inkd_drivers.tablets.pen_state import Lifted, PenState
from inkd_protocols.ink import SAMPLE_COLUMNS, Ink, InkError, Rows, Stroke

_PEN = "file"
_MAY_HAVE_MOVED = (
    "levelling moves writing, but no text, image or background; --level 0 keeps it in its place"
)


def neaten_ink(
    ink: Ink, settings: Settings, *, polish: bool = False, hand: Sequence[StoredWord] = ()
) -> Ink:
    """The same strokes in the same order. Eraser strokes pass through."""
    return neatening_each(settings, polish=polish, hand=hand)(Document([Sheet(ink)])).sheets[0].ink


def neatening_each(
    settings: Settings, *, polish: bool, hand: Sequence[StoredWord]
) -> Callable[[Document], Document]:
    """For many documents. Copying a hand is much quicker than recalling it again."""
    start = functools.lru_cache(maxsize=1)(functools.partial(_recalling, settings))

    def neaten(document: Document) -> Document:
        ink = [stroke for sheet in document.sheets for stroke in sheet.ink]
        if not all(isinstance(stroke, Stroke) for stroke in ink):
            raise InkError("ink is a list of strokes, such as inkd.read(path) returns")
        words = tuple(apart_from(ink, hand))
        neatener = copy.deepcopy(start(words)) if words else Neatener(settings)
        remarks = document.remarks + [_MAY_HAVE_MOVED] * bool(settings.level and document.left_out)
        return replace(document, sheets=_neaten(document.sheets, neatener, polish), remarks=remarks)

    return neaten


def _recalling(settings: Settings, words: Sequence[StoredWord]) -> Neatener:
    neatener = Neatener(settings)
    neatener.recall(map(recalled, words))
    return neatener


def _neaten(sheets: list[Sheet], neatener: Neatener, polish: bool) -> list[Sheet]:
    pages = [_write_out(sheet, page, neatener) for page, sheet in enumerate(sheets)]
    neat_sheets = []
    for sheet, (revisions, pieces) in zip(sheets, pages, strict=True):
        if polish:
            revisions += neatener.polish(revision.stroke_id for revision in revisions)
        neat = {revision.stroke_id: revision.samples for revision in revisions}
        ink = list(sheet.ink)
        for number, ids in pieces.items():
            ink[number] = Stroke(_join([neat[piece] for piece in ids]))
        neat_sheets.append(sheet.with_ink(ink))
    return neat_sheets


def words_in(ink: Ink) -> list[StoredWord]:
    """What the daemon would learn from this ink."""
    return words_on([Sheet(ink)])


def words_on(sheets: list[Sheet]) -> list[StoredWord]:
    neatener = Neatener(Settings(level=0))
    for page, sheet in enumerate(sheets):
        _write_out(sheet, page, neatener)
    return [stored(word)._replace(stroke_ids=()) for word in neatener.take_learned()]


def _write_out(
    sheet: Sheet, page: int, neatener: Neatener
) -> tuple[list[Revision], dict[int, list[str]]]:
    """One page's revisions, and the ids that each stroke's pieces have in them."""
    pen = PenState()
    revisions: list[Revision] = []
    # A very long stroke is neatened in pieces, as it is live.
    pieces: dict[int, list[str]] = defaultdict(list)
    for number, (stroke, look) in enumerate(zip(sheet.ink, sheet.each_look(), strict=True)):
        if stroke.samples.ndim != 2 or stroke.samples.shape[1] != SAMPLE_COLUMNS:
            raise InkError(f"stroke {number}: expected rows of x, y, t, pressure, tilt_x, tilt_y")
        if stroke.tool != "pen" or not look.is_writing:
            continue
        for event in pen.touch(stroke.samples.tolist()) + pen.lift():
            if isinstance(event, Lifted):
                piece = f"{page}.{number}.{len(pieces[number])}"
                pieces[number].append(piece)
                revisions += neatener.add(_PEN, piece, event.stroke.samples)
        if number not in pieces:
            raise InkError(f"stroke {number} has no sample with a finite position and time")
    revisions += neatener.release(_PEN)
    return revisions, pieces


def _join(pieces: list[Rows]) -> Rows:
    first, *rest = pieces
    return np.vstack([first, *(piece[1:] for piece in rest)]) if rest else first
