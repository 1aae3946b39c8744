"""Ink between two spaces: a word, or a lone letter, number or sign."""

from enum import Enum, auto

import numpy as np

from inkd.beautify.layout import Box, measure
from inkd.beautify.levelling.text.guides import Guides, fit_guides, fit_slant, small_letter_span_mm
from inkd.beautify.levelling.text.maths import is_formula, is_script
from inkd.beautify.levelling.text.traces import Trace
from inkd.beautify.levelling.warp import Warp, shifted, warped
from inkd_protocols.ink import X, Y

LEAST_WIDTH = 2.2  # of a word that cannot be one letter
LEAST_ON_GUIDES = 0.35
TALLEST = 10.0
SMALL_GLYPH = 1.4
# Ink this far from the baseline is meant to be there, unless it has many feet to show otherwise.
STRAY, STRAY_PER_FOOT, MOST_STRAY = 0.25, 0.22, 2.2
DOUBT, FIRST_DOUBT = 0.3, 100.0


class Kind(Enum):
    WORD = auto()
    SHORT = auto()  # one or two letters: they may be put on the line, and no more is known
    SIGN = auto()  # punctuation, an operator, anything unlike letters
    FORMULA = auto()  # holds an equals sign or a fraction


class Word:
    def __init__(self, trace: Trace, gap_mm: float) -> None:
        self.traces = [trace]
        self.box = trace.box
        self.points = trace.points
        self.gap_mm = gap_mm  # from the word before, as written
        self.is_fitted = False
        self.placed = 0  # traces
        self.placed_at = -1
        self.is_rigid = False  # it kept its place beside the word before
        self.placed_right_mm = 0.0
        self.warp: Warp = shifted(0j)
        self.shown = trace.points
        self.kind = Kind.SIGN
        self.guides: Guides
        self.slant = self.stacking = self.span_mm = 0.0

    def add(self, trace: Trace) -> None:
        self.traces.append(trace)
        self.box = self.box.joined(trace.box)
        self.points = np.concatenate((self.points, trace.points))
        self.is_fitted = False

    def fit(self, height_mm: float, expected_mm: float | None) -> None:
        """`expected_mm` is the baseline so far. A sign is taken to stand on that."""
        bodies = [trace.box for trace in self.bodies] or [self.box]
        on_line = [t for t in self.traces if not is_script(t.box, bodies, expected_mm, height_mm)]
        self.turns = np.concatenate([trace.turns for trace in on_line])
        doubt = FIRST_DOUBT if expected_mm is None else DOUBT
        self.guides = fit_guides(self.points, self.turns, height_mm, expected_mm or 0.0, doubt)
        self.kind, self.is_fitted = self._kind(height_mm, expected_mm), True
        if self.is_letters:
            self.slant, self.stacking = fit_slant(self.points, height_mm)
            body = np.concatenate([trace.points for trace in self.bodies])
            self.span_mm = small_letter_span_mm(body, self.guides, height_mm)
        elif expected_mm is not None:
            self.guides.baseline_mm[:] = expected_mm

    def adopt(self) -> None:
        """The writer goes on from the word as it is shown, so that is now how it was written."""
        guides = self.guides
        line = warped(np.column_stack((guides.knots_mm, guides.baseline_mm)), self.warp, 1.0)
        self.guides = guides._replace(knots_mm=line[:, X].copy(), baseline_mm=line[:, Y].copy())
        self.turns = warped(self.turns, self.warp, 1.0)
        self.traces = [trace.moved(self.warp) for trace in self.traces]
        self.warp = shifted(0j)
        self._gather()

    def remains_without(self, stroke_ids: set[str]) -> bool:
        kept = [trace for trace in self.traces if trace.piece.stroke_id not in stroke_ids]
        if 0 < len(kept) < len(self.traces):
            self.traces, self.placed = kept, min(self.placed, len(kept))
            self._gather()
        return bool(kept)

    def _gather(self) -> None:
        self.points = np.concatenate([trace.points for trace in self.traces])
        self.shown = warped(self.points, self.warp, 1.0)
        self.box = measure(self.points)[0]
        self.placed_right_mm = self.box.right

    @property
    def bodies(self) -> list[Trace]:
        return [trace for trace in self.traces if not trace.is_small]

    @property
    def is_letters(self) -> bool:
        return self.kind in (Kind.WORD, Kind.SHORT)

    @property
    def shown_box(self) -> Box:
        return measure(self.shown)[0]

    def _kind(self, height_mm: float, expected_mm: float | None) -> Kind:
        guides, bodies = self.guides, self.bodies
        flats = [trace.box for trace in self.traces if trace.is_flat]
        if flats and is_formula(flats, [trace.box for trace in bodies], height_mm):
            return Kind.FORMULA
        if guides.feet < 0.3 or self.box.height > TALLEST * height_mm:
            return Kind.SIGN
        if guides.feet + guides.heads < LEAST_ON_GUIDES * guides.turns:
            return Kind.SIGN
        raised_mm = 0.0 if expected_mm is None else expected_mm - guides.baseline_mm[0]
        # On the baseline, × would read as x.
        is_glyph = max(self.box.width, self.box.height) < SMALL_GLYPH * height_mm
        is_crossed = sum(body.box.width for body in bodies) > 1.2 * self.box.width
        if is_glyph and (is_crossed or raised_mm > STRAY * height_mm):
            return Kind.SIGN
        if abs(raised_mm) > min(STRAY + STRAY_PER_FOOT * guides.feet, MOST_STRAY) * height_mm:
            return Kind.SIGN
        is_wide = self.box.width >= LEAST_WIDTH * height_mm and guides.turns >= 4
        return Kind.WORD if is_wide else Kind.SHORT
