"""Levelling as a stage after token means: final strokes go in, and come out in their places."""

from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from inkd.beautify.levelling.leveller import Leveller
from inkd.beautify.levelling.text.line import Warps
from inkd.beautify.levelling.text.traces import Piece
from inkd.beautify.levelling.warp import Warp, warped
from inkd.beautify.token_means import Revision
from inkd_protocols.ink import Rows


@dataclass(slots=True)
class _Stroke:
    samples: Rows
    warp: Warp | None = None
    strength: float = 1.0  # that the warp was made with


class Levelling:
    """Each pen has its own lines. What is written at strength 0 is never levelled."""

    def __init__(self, strength: float, most_samples: int) -> None:
        self.strength = strength
        self._levellers: dict[str, Leveller] = {}
        self._pens: dict[str, str] = {}  # of the strokes that token means has not settled
        self._strokes: OrderedDict[str, _Stroke] = OrderedDict()
        self._room = most_samples

    def expect(self, pen: str, stroke_id: str) -> None:
        self._pens[stroke_id] = pen

    def add(self, finals: list[Revision]) -> list[Revision]:
        revisions: list[Revision] = []
        for pen, group in groupby(finals, lambda final: self._pens.pop(final.stroke_id)):
            own = list(group)
            revisions += self._add(pen, own) if self.strength else own
        return revisions

    def rest(self, pen: str) -> list[Revision]:
        return self._placed(self._levellers[pen].rest()) if pen in self._levellers else []

    def release(self, pen: str) -> list[Revision]:
        return self._placed(self._levellers.pop(pen).finish()) if pen in self._levellers else []

    def release_all(self) -> list[Revision]:
        return [revision for pen in list(self._levellers) for revision in self.release(pen)]

    def forget(self, stroke_ids: list[str]) -> None:
        for leveller in self._levellers.values():
            leveller.forget(set(stroke_ids))

    def drop(self, stroke_ids: list[str]) -> None:
        """They will not be redone."""
        for stroke_id in stroke_ids:
            if stroke := self._strokes.pop(stroke_id, None):
                self._room += len(stroke.samples)

    def redo(self, redone: dict[str, Rows], others: Iterable[str]) -> list[Revision]:
        """Strokes keep their places when their shapes or the strength change."""
        revisions = []
        for stroke_id in dict.fromkeys([*redone, *others]):
            if stroke := self._strokes.get(stroke_id):
                stroke.samples = redone.get(stroke_id, stroke.samples)
                revisions.append(self._revision(stroke_id))
            elif stroke_id in redone:
                revisions.append(Revision(stroke_id, redone[stroke_id], True))
        return revisions

    def _add(self, pen: str, finals: list[Revision]) -> list[Revision]:
        if (leveller := self._levellers.get(pen)) is None:
            leveller = self._levellers[pen] = Leveller()
        for final in finals:
            self._strokes[final.stroke_id] = _Stroke(final.samples)
            self._room -= len(final.samples)
        pieces = [Piece(final.stroke_id, final.samples, final.is_drawing) for final in finals]
        warps = leveller.add(pieces, self.strength)
        revisions = self._placed(warps) + [
            final._replace(final=not leveller.holds(final.stroke_id))
            for final in finals
            if final.stroke_id not in warps
        ]
        while self._room < 0 and self._strokes:
            self._room += len(self._strokes.popitem(last=False)[1].samples)
        return revisions

    def _placed(self, warps: Warps) -> list[Revision]:
        known = [stroke_id for stroke_id in warps if stroke_id in self._strokes]
        for stroke_id in known:
            stroke = self._strokes[stroke_id]
            if self.strength:
                stroke.warp, stroke.strength = warps[stroke_id], self.strength
        return [self._revision(stroke_id) for stroke_id in known]

    def _revision(self, stroke_id: str) -> Revision:
        stroke = self._strokes[stroke_id]
        if stroke.warp is None:
            return Revision(stroke_id, stroke.samples, True)
        share = self.strength / stroke.strength
        return Revision(stroke_id, warped(stroke.samples, stroke.warp, share), True)
