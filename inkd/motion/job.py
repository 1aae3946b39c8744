"""A whole piece of work, planned and checked before the first move."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inkd.motion import moves, safety
from inkd.motion.inking import Load, overlap_rows
from inkd.motion.layout import Layout, Size, placed
from inkd.motion.line import XY, XYZ, check_drawable, line_of
from inkd.motion.ordering import shortened
from inkd.motion.progress import drawn_rows, time_at
from inkd.motion.setup import Setup
from inkd.motion.widths import for_the_brush, on_pressure
from inkd_drivers.robots.robot import Position, T, Trajectory
from inkd_protocols.ink import MAX_COORDINATE_MM, MAX_TIME_S, Ink, InkError, Rows
from inkd_protocols.ink import T as WRITTEN_S

MAX_LENGTH_MM = 500_000.0
MAX_DURATION_S = 12 * 3600.0
MAX_STROKES = 50_000
LONGEST_PAUSE_S = 2.0  # of the writer's, between strokes


class Piece(NamedTuple):
    """It starts and ends lifted, upright and at rest."""

    trajectory: Trajectory
    line: Rows | None  # None for a dip


@dataclass(frozen=True)
class Sheet:
    """Each piece begins at the place and time of the last one's end. A new sheet's clock is 0."""

    pieces: list[Piece]

    @property
    def trajectory(self) -> Trajectory:
        first, *later = (piece.trajectory for piece in self.pieces)
        return np.concatenate([first, *(rows[1:] for rows in later)])

    @property
    def duration_s(self) -> float:
        return float(self.pieces[-1].trajectory[-1, T] - self.pieces[0].trajectory[0, T])


@dataclass(frozen=True)
class Job:
    sheets: list[Sheet]
    remarks: list[str]
    setup: Setup
    layout: Layout

    @property
    def paper_mm(self) -> Size:
        return self.setup.paper_for(self.layout)

    @property
    def duration_s(self) -> float:
        return sum(sheet.duration_s for sheet in self.sheets)

    def __add__(self, later: "Job") -> "Job":
        remarks = list(dict.fromkeys(self.remarks + later.remarks))
        return replace(self, sheets=self.sheets + later.sheets, remarks=remarks)

    def outline(self, sheet: int = 0) -> Trajectory:
        """A lifted run round that sheet's ink."""
        lines = [piece.line for piece in self.sheets[sheet].pieces if piece.line is not None]
        points = np.concatenate(lines)[:, XY]
        (left, bottom), (right, top) = points.min(axis=0), points.max(axis=0)
        corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
        lifted = np.column_stack([corners, [self.setup.lift_mm] * 5])
        return moves.through(list(self.setup.plane.to_machine(lifted)), self.setup)

    def remaining(self, sheet: int, done_s: float, position: Position | None = None) -> "Job":
        """From where the controller confirmed. It has no sheets if nothing remains.

        The first piece starts lifted, a little way back along the stroke. The clock is kept, so a
        time in what remains is a time in the whole job too.
        """
        if not (0 <= sheet < len(self.sheets) and abs(done_s) <= MAX_TIME_S):
            raise InkError(f"the job has no sheet {sheet + 1}, or no time of {done_s} s")
        if position is not None:
            done_s = time_at(self.sheets[sheet].trajectory, done_s, position)
        pieces = [p for p in self.sheets[sheet].pieces if p.trajectory[-1, T] > done_s]
        if pieces and (line := pieces[0].line) is not None:
            whole = pieces[0].trajectory
            drawn = drawn_rows(whole, line, done_s, self.setup)
            if drawn == len(line):
                del pieces[0]
            elif (start := drawn - overlap_rows(line, self.setup)) > 0:
                rest = moves.stroke(line[start:], self.setup, rhythm=self.layout.rhythm)
                to_the_next = moves.through([rest[-1, XYZ], whole[-1, XYZ]], self.setup)
                rest = moves.joined([rest, to_the_next])
                if rest[-1, T] < whole[-1, T] - whole[0, T]:
                    rest[:, T] += whole[-1, T] - rest[-1, T]
                    rest[-1, T] = whole[-1, T]
                    pieces[0] = Piece(rest, line[start:])
        first = [Sheet(pieces)] if any(piece.line is not None for piece in pieces) else []
        return replace(self, sheets=first + self.sheets[sheet + 1 :])


def plan(
    ink: Ink,
    setup: Setup | None = None,
    layout: Layout | None = None,
    widths_mm: Sequence[Rows | None] | None = None,
    characters: Sequence[int] | None = None,
) -> Job:
    """A stroke without widths has depth from pressure. Eraser strokes are left out."""
    setup, layout = setup or Setup(), layout or Layout()
    setup = replace(setup, paper=layout.paper or setup.paper)
    kept = [number for number, stroke in enumerate(ink) if stroke.tool == "pen"]
    strokes = [ink[number].samples for number in kept]
    widths = [widths_mm[number] if widths_mm else None for number in kept]
    _check_ink(strokes, widths)
    discs = [
        np.column_stack([samples[:, :2], np.zeros(len(samples)) if width is None else width / 2])
        for samples, width in zip(strokes, widths, strict=True)
    ]
    numbers = None if characters is None else [characters[number] for number in kept]
    sheets = placed(discs, setup.paper_mm, layout, numbers)
    scale = sheets[0].placement.scale
    _check_length(sum(np.hypot(*(d[1:, :2] - d[:-1, :2]).T).sum() for d in discs) * scale, setup)
    widths, remarks = for_the_brush([None if w is None else w * scale for w in widths], setup)
    pressed = [samples for samples, width in zip(strokes, widths, strict=True) if width is None]
    setup, too_wide = on_pressure(pressed, scale, setup)
    remarks += too_wide
    if scale < 1 and not (layout.scale or layout.character_mm):
        remarks.insert(0, f"shrunk to {scale * 100:.3g}% to fit the paper")
    if len(sheets) > 1:
        remarks.insert(0, f"split between characters over {len(sheets)} sheets")
    planned, spent_s = [], 0.0
    for placement, order in sheets:
        lines = [line_of(strokes[n], widths[n], placement, setup) for n in order]
        pauses_s = [0.0] * len(order)
        if layout.shorten_travel:
            starts, ends = (np.array([line[end, XY] for line in lines]) for end in (0, -1))
            lines = [lines[n] for n in shortened(starts, ends)]
        elif layout.rhythm:
            pauses_s[1:] = (
                strokes[b][0, WRITTEN_S] - strokes[a][-1, WRITTEN_S] for a, b in pairwise(order)
            )
        planned.append(sheet_of(lines, setup, layout.rhythm, pauses_s, MAX_DURATION_S - spent_s))
        spent_s += planned[-1].duration_s
    return Job(planned, remarks, setup, layout)


def sheet_of(
    lines: Sequence[Rows],
    setup: Setup,
    rhythm: bool = False,
    pauses_s: Sequence[float] | None = None,
    longest_s: float = MAX_DURATION_S,
) -> Sheet:
    """Lines on the paper, in this order, each no sooner than its pause after the last."""
    _check_well(setup)
    pieces: list[Piece] = []
    load = Load(setup)
    try:
        for line, pause_s in zip(lines, pauses_s or [0.0] * len(lines), strict=True):
            for part in load.with_dips([line]):
                last = pieces[-1].trajectory[-1] if pieces else None
                start = None if last is None else last[XYZ]
                if part is None:
                    move = moves.dip(start, setup)
                else:
                    move = moves.stroke(part, setup, start, rhythm, min(pause_s, LONGEST_PAUSE_S))
                pause_s = 0.0
                move[:, T] += 0.0 if last is None else last[T]
                if move[-1, T] > longest_s:
                    raise InkError(f"a job may take {MAX_DURATION_S / 3600:.0f} hours at most")
                pieces.append(Piece(move, part))
    except safety.UnsafeMove as error:
        cure = "choose smaller paper, wider margins or a smaller size, or correct bed_mm"
        cure = "move the well, or correct well_mm and wipe_mm" if part is None else cure
        raise safety.UnsafeMove(f"nothing was drawn, because {error}: {cure}") from None
    return Sheet(pieces)


def _check_ink(strokes: list[Rows], widths: list[Rows | None]) -> None:
    if not strokes:
        raise InkError("there is no ink to draw")
    if len(strokes) > MAX_STROKES:
        raise InkError(f"a job may have {MAX_STROKES:,} strokes at most: split it")
    for number, (samples, width) in enumerate(zip(strokes, widths, strict=True), 1):
        check_drawable(samples, f"stroke {number}")
        if width is not None and not (
            width.shape == (len(samples),) and ((width >= 0) & (width <= MAX_COORDINATE_MM)).all()
        ):
            raise InkError(f"stroke {number} needs a width of 0 or more for each sample")


def _check_length(length_mm: float, setup: Setup) -> None:
    most_mm = min(MAX_LENGTH_MM, MAX_DURATION_S * setup.limits.speed_mm_s)
    if length_mm > most_mm:
        raise InkError(
            f"at this speed a job may have {most_mm / 1000:.3g} m of ink at most: split it"
        )


def _check_well(setup: Setup) -> None:
    if setup.well_mm:
        place = setup.plane.to_paper(np.array(setup.well_mm))[:2]
        if ((place > 0) & (place < setup.paper_mm)).all():
            raise InkError("the well is on the paper: move it, or choose smaller paper")
