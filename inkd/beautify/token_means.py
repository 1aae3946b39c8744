"""Token means over a stream of strokes: words are gathered, neatened, settled and learned."""

import math
from collections import OrderedDict
from collections.abc import Callable
from typing import NamedTuple

from inkd.beautify.field import SPACE_LOSS
from inkd.beautify.hand import Hand
from inkd.beautify.layout import Box, WordGaps, is_drawing, measure, touches
from inkd.beautify.scale import WritingScale
from inkd.beautify.word import Word, WrittenWord, rewritten
from inkd_protocols.ink import Rows

TOUCH_UNITS = 0.3
# Ink no larger than this, by itself, is a tap: no model for anything.
TAP_UNITS = 0.3
# A space this wide can afford to narrow.
SAFE_SPACE_UNITS = 1.0
# A word's own unit may be an early guess. Within this ratio, the present one is better.
SAME_SIZE = 1.5


class Revision(NamedTuple):
    stroke_id: str
    samples: Rows
    final: bool
    is_drawing: bool = False


class TokenMeans:
    """Each pen has its own open word; all share one hand.

    Drafts change nothing, so the final ink does not depend on whether they were asked for.
    """

    def __init__(
        self, neatness: float, finished: Callable[[WrittenWord], None] | None = None
    ) -> None:
        self._finished = finished
        self.neatness = neatness
        self.hand = Hand()
        self._scale = WritingScale()
        self._gaps = WordGaps()
        self._words: dict[str, Word] = {}
        self._drawings: dict[str, Rows] = {}  # by pen, until it writes again
        self._learned: OrderedDict[str, range] = OrderedDict()

    def add(self, pen: str, stroke_id: str, samples: Rows) -> list[Revision]:
        """Returns the strokes that this one makes final."""
        box, length_mm = measure(samples)
        revisions = []
        if is_drawing(box, length_mm, self._scale):
            revisions = self.release(pen)
            has_grown = self._scale.grows_to(samples)
            if not has_grown or is_drawing(box, length_mm, self._scale):
                self._drawings[pen] = samples
                return [*revisions, Revision(stroke_id, samples, True, is_drawing=True)]
        unit_mm, drawing = self._scale.unit_mm, self._drawings.get(pen)
        if drawing is not None and touches(samples, drawing, TOUCH_UNITS * unit_mm):
            return [Revision(stroke_id, samples, True, is_drawing=True)]

        word = self._words.get(pen)
        if word is None or not self._gaps.continues(word.box, box, unit_mm) or word.is_full:
            revisions += self.release(pen)
            leftmost_mm = _leftmost_mm(word, box, unit_mm) if word else -math.inf
            word = self._words[pen] = Word(box, leftmost_mm=leftmost_mm)
        self._scale.note_writing(samples, box.height)
        word.add(stroke_id, samples, box, self._scale.unit_mm)
        return revisions

    def drafts(self) -> list[Revision]:
        """The open words that have gained strokes, as they would be if they ended here."""
        return [
            Revision(stroke_id, samples, False)
            for word in self._words.values()
            if not word.has_draft
            for stroke_id, samples in word.draft(self.hand, self.neatness)
        ]

    def settle(self, pen: str) -> list[Revision]:
        if (word := self._words.get(pen)) is None:
            return []
        return [Revision(*stroke, True) for stroke in word.settle(self.hand, self.neatness)]

    def release(self, pen: str) -> list[Revision]:
        """Settles the pen's word and learns it."""
        revisions = self.settle(pen)
        self._drawings.pop(pen, None)
        word = self._words.pop(pen, None)
        if word is None:
            return revisions
        if max(word.box.width, word.box.height) > TAP_UNITS * self._scale.unit_mm:
            self._learn(word)
            if self._finished:
                self._finished(word.written)
        return revisions

    def recall(self, written: WrittenWord) -> None:
        """Learns a word from an earlier day, whose size says nothing about today's."""
        self._learn(rewritten(written, written.unit_mm))

    def redo(self, written: WrittenWord) -> list[tuple[str, Rows]]:
        """A finished word's strokes, neatened with all that has been learned since."""
        unit_mm = self._scale.unit_mm
        if not 1 / SAME_SIZE < unit_mm / written.unit_mm < SAME_SIZE:
            unit_mm = written.unit_mm
        places = self._learned.get(written.stroke_ids[0])
        word = rewritten(written, unit_mm, places.start if places else -1)
        return word.draft(self.hand, self.neatness)

    def _learn(self, word: Word) -> None:
        places = self.hand.learn(word.track, word.nearness)
        for stroke_id in word.stroke_ids:
            self._learned[stroke_id] = places
            self._learned.move_to_end(stroke_id)
        while next(iter(self._learned.values())).stop <= self.hand.oldest_place:
            self._learned.popitem(last=False)

    def release_all(self) -> list[Revision]:
        return [revision for pen in list(self._words) for revision in self.release(pen)]

    def forget(self, stroke_ids: list[str]) -> list[Revision]:
        """A word that lost a stroke was a mistake: all of it is forgotten."""
        erased, revisions = set(stroke_ids), []
        for pen, word in list(self._words.items()):
            if erased.intersection(word.stroke_ids):
                revisions += self.release(pen)
        for stroke_id in erased.intersection(self._learned):
            self.hand.forget(self._learned[stroke_id])
        return revisions


def _leftmost_mm(before: Word, stroke: Box, unit_mm: float) -> float:
    """Two words that both grow toward their means must keep a space between them."""
    gap_mm = stroke.left - before.box.right
    if gap_mm <= 0:
        return -math.inf
    return before.right_mm + min((1 - SPACE_LOSS) * gap_mm, SAFE_SPACE_UNITS * unit_mm)
