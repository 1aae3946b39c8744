"""A word as it is written, and its strokes moved toward the means of their tokens."""

import math
from typing import NamedTuple

import numpy as np

from inkd.beautify.contact import hold_contacts
from inkd.beautify.curve import FAIRED, Curve, fair_curve
from inkd.beautify.field import carry_dots, displace, follow_settled, keep_spaces, knit
from inkd.beautify.hand import UNMATCHED, Hand
from inkd.beautify.layout import Box, measure
from inkd.beautify.tokens import lay_track
from inkd.kernel import Floats, Integers
from inkd_protocols.ink import Rows

# Writing with no gaps is cut into words of about this many points.
MAX_POINTS = 400
# From this neatness on, ink goes all the way to its mean; above it, only the cap still grows.
FULL_NEATNESS = 0.7
CAP_UNITS = 0.5


class WrittenWord(NamedTuple):
    """A finished word as the pen wrote it: all that is needed to learn it or to redo it."""

    stroke_ids: list[str]
    strokes: list[Rows]
    unit_mm: float
    leftmost_mm: float = -math.inf


class Word:
    def __init__(self, box: Box, own_place: int = -1, leftmost_mm: float = -math.inf) -> None:
        """Left of `leftmost_mm`, the word would crowd the one before."""
        self.box = box
        self.right_mm = box.right  # once neat
        self._leftmost_mm = leftmost_mm
        self._own_place = own_place
        self.stroke_ids: list[str] = []
        self.settled = 0  # strokes that are final
        self._track: Floats | None = None
        self.nearness = UNMATCHED
        self._raw: list[Rows] = []
        self._curves: list[Curve] = []
        self._unit_mm = 0.0
        self._points = 0
        self._moves = self._settled_moves = np.empty((0, 2))
        self._draft: list[Rows] | None = None

    @property
    def is_full(self) -> bool:
        return self._points >= MAX_POINTS

    @property
    def has_draft(self) -> bool:
        return self._draft is not None

    @property
    def written(self) -> WrittenWord:
        return WrittenWord(self.stroke_ids, self._raw, self._unit_mm, self._leftmost_mm)

    @property
    def track(self) -> Floats:
        if self._track is None:
            self._track = lay_track(*self._joined_points(), self._unit_mm)
        return self._track

    def add(self, stroke_id: str, samples: Rows, box: Box, unit_mm: float) -> None:
        self.box = self.box.joined(box)
        self.stroke_ids.append(stroke_id)
        self._raw.append(samples)
        self.right_mm = self.box.right
        if unit_mm != self._unit_mm and not self.settled:
            self._unit_mm, self._curves, self._points = unit_mm, [], 0
        for raw in self._raw[len(self._curves) :]:
            self._curves.append(fair_curve(raw, self._unit_mm))
            self._points += len(self._curves[-1].points)
        self._draft = self._track = None

    def draft(self, hand: Hand, neatness: float) -> list[tuple[str, Rows]]:
        """The strokes that are not final, as they would be if the word ended here."""
        if self._draft is None:
            self._draft = self._neaten(hand, neatness)
        return list(zip(self.stroke_ids[self.settled :], self._draft, strict=True))

    def settle(self, hand: Hand, neatness: float) -> list[tuple[str, Rows]]:
        """Makes the draft final. The word can still gain strokes, such as a late dot."""
        strokes = self.draft(hand, neatness)
        self.settled, self._settled_moves, self._draft = len(self._raw), self._moves, []
        return strokes

    def _joined_points(self) -> tuple[Rows, Integers]:
        """All the points, and where each stroke's end."""
        points = [curve.points for curve in self._curves]
        return np.concatenate(points), np.cumsum([len(own) for own in points])

    def _neaten(self, hand: Hand, neatness: float) -> list[Rows]:
        if neatness == 0:
            self._moves = np.zeros((self._points, 2))
            return self._raw[self.settled :]
        points, ends = self._joined_points()
        moves, self.nearness = hand.moves_to_means(self.track, self._own_place)
        strength = neatness / FULL_NEATNESS
        share = min(strength, 1.0)
        longest_mm = CAP_UNITS * self._unit_mm * max(strength, 1.0)
        self._moves = share * knit(points, moves, self._unit_mm, longest_mm)
        if self.settled:
            follow_settled(points, self._moves, self._settled_moves, self._unit_mm)
        points[:, FAIRED:] *= share
        settled = len(self._settled_moves)
        keep_spaces(points, ends, self._moves, settled, self._unit_mm)
        carry_dots(points, ends, self._moves, settled, self._unit_mm)
        hold_contacts(points, ends, self._moves, settled, self._unit_mm)
        across_mm = points[:, 0] + self._moves[:, 0]
        crowding_mm = min(max(self._leftmost_mm - across_mm[: ends[0]].min(), 0.0), longest_mm)
        if not settled:
            self._moves[:, 0] += crowding_mm
        self.right_mm = across_mm.max() + crowding_mm
        strokes = zip(self._curves[self.settled :], ends[self.settled :].tolist(), strict=True)
        return [
            displace(samples, faired, places, self._moves[end - len(own) : end], share)
            for (samples, faired, places, own), end in strokes
        ]


def rewritten(written: WrittenWord, unit_mm: float, own_place: int = -1) -> Word:
    boxes = [measure(samples)[0] for samples in written.strokes]
    word = Word(boxes[0], own_place, written.leftmost_mm)
    for stroke_id, samples, box in zip(written.stroke_ids, written.strokes, boxes, strict=True):
        word.add(stroke_id, samples, box, unit_mm)
    return word
