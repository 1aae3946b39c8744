"""Where the page's ink goes on the paper, and on how many sheets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inkd.glyphs.grouping import grouped
from inkd.known import check_known
from inkd_drivers.robots.ranges import check_ranges
from inkd_protocols.ink import InkError, Rows

PAPERS_MM = {"a5": (210, 148), "a4": (297, 210), "a3": (420, 297), "letter": (279.4, 215.9)}
PAPER_SIDES_MM = (1.0, 10_000.0)
# The share of the spare room that is left of the ink, and above it.
ALIGNMENTS = {
    "top-left": (0.0, 0.0),
    "top": (0.5, 0.0),
    "top-right": (1.0, 0.0),
    "left": (0.0, 0.5),
    "centre": (0.5, 0.5),
    "right": (1.0, 0.5),
    "bottom-left": (0.0, 1.0),
    "bottom": (0.5, 1.0),
    "bottom-right": (1.0, 1.0),
}

_OPEN_SHEETS = 100  # the most that one line is expected to cross

Size = tuple[float, float]


def paper_size_mm(paper: str) -> Size:
    """From `a4`, `a4-portrait` or `300x200`."""
    try:
        width_mm, height_mm = map(float, paper.lower().split("x"))
    except ValueError:
        name = paper.lower().removesuffix("-portrait")
        check_known(name, [*PAPERS_MM, "WIDTHxHEIGHT"], "paper")
        width_mm, height_mm = PAPERS_MM[name][:: 1 if name == paper.lower() else -1]
    low, high = PAPER_SIDES_MM
    if not (low <= width_mm <= high and low <= height_mm <= high):
        raise InkError(f"the paper's sides must be from {low:g} to {high:g} mm")
    return width_mm, height_mm


@dataclass(frozen=True)
class Layout:
    paper: str | None = None  # None is the machine's usual paper
    margin_mm: float = 10.0
    align: str | None = None  # None leaves ink where it is on its page, as far as it can
    # With neither, ink has its own size, or shrinks to fit. With either, long work takes sheets.
    character_mm: float | None = None
    scale: float | None = None
    rotation_deg: float = 0.0  # clockwise
    shorten_travel: bool = False
    rhythm: bool = False  # the writer's own pace, where the limits allow

    def __post_init__(self) -> None:
        check_ranges(self, margin_mm=(0, 1000), character_mm=(0.5, 10_000), scale=(1e-4, 1000))
        check_ranges(self, rotation_deg=(-360, 360))
        if self.paper is not None:
            paper_size_mm(self.paper)
        if self.align is not None:
            check_known(self.align, ALIGNMENTS, "alignment")
        if self.scale and self.character_mm:
            raise InkError("give a scale or a character height, not both")

    @property
    def turn(self) -> Rows:
        angle = math.radians(self.rotation_deg)
        return np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])

    def room_mm(self, paper_mm: Size) -> Rows:
        room_mm = np.subtract(paper_mm, 2 * self.margin_mm, dtype=np.float64)
        if room_mm.min() <= 0:
            raise InkError(f"margins of {self.margin_mm:g} mm leave no room on the paper")
        return room_mm


class Placement(NamedTuple):
    """From the page, with y down, to the paper, with y up."""

    scale: float
    turn: Rows
    shift_mm: Rows

    def of_points(self, points: Rows) -> Rows:
        moved: Rows = points @ self.turn * self.scale + self.shift_mm
        return moved


class Placed(NamedTuple):
    placement: Placement
    strokes: list[int]  # in writing order


def placed(
    discs: Sequence[Rows],
    paper_mm: Size,
    layout: Layout,
    characters: Sequence[int] | None = None,
) -> list[Placed]:
    """A sheet each. Discs are x, y and radius; `characters` numbers each stroke's, if known."""
    room_mm, boxes = layout.room_mm(paper_mm), _boxes(discs, layout.turn)
    whole = _around(boxes)
    fitting = float((room_mm / np.maximum(whole[1] - whole[0], 1e-9)).min())
    scale, groups = layout.scale or min(fitting, 1.0), []
    if layout.character_mm:
        groups = _groups(discs, characters)
        scale = layout.character_mm / _height_mm(_boxes(discs, np.eye(2)), groups)
    sheets = [list(range(len(discs)))]
    if scale > fitting * (1 + 1e-9):
        sheets = _split(boxes * scale, groups or _groups(discs, characters), room_mm)
    # Sheets agree in any direction in which the whole work fits, so that they join up.
    fits = (whole[1] - whole[0]) * scale <= room_mm
    extents = [np.where(fits, whole, _around(boxes[strokes])) * scale for strokes in sheets]
    return [
        Placed(_placement(extent, scale, paper_mm, layout), strokes)
        for extent, strokes in zip(extents, sheets, strict=True)
    ]


def page_placement(page_mm: Size, paper_mm: Size, layout: Layout) -> Placement:
    """For ink that is still to be written. The whole page is on the paper, margins or not."""
    if layout.character_mm:
        raise InkError("live ink has no character height yet: give a scale instead")
    corners = np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * page_mm @ layout.turn
    extent = np.array([corners.min(axis=0), corners.max(axis=0)])
    fitting = float((paper_mm / (extent[1] - extent[0])).min())
    if layout.scale and layout.scale > fitting * (1 + 1e-9):
        raise InkError(
            f"at that scale the page is larger than the paper: use {fitting:.3g} or less"
        )
    scale = layout.scale or min(fitting, 1.0)
    edge_to_edge = Layout(margin_mm=0, align=layout.align, rotation_deg=layout.rotation_deg)
    return _placement(extent * scale, scale, paper_mm, edge_to_edge)


def _placement(extent: Rows, scale: float, paper_mm: Size, layout: Layout) -> Placement:
    spare_mm = np.maximum(layout.room_mm(paper_mm) - (extent[1] - extent[0]), 0)
    if layout.align:
        corner = layout.margin_mm + spare_mm * ALIGNMENTS[layout.align]
    else:
        corner = extent[0].clip(layout.margin_mm, layout.margin_mm + spare_mm)
    right_mm, down_mm = corner - extent[0]
    return Placement(scale, layout.turn * (1, -1), np.array([right_mm, paper_mm[1] - down_mm]))


def _boxes(discs: Sequence[Rows], turn: Rows) -> Rows:
    """For each stroke, its lowest corner and its highest."""
    rows, starts = np.concatenate(discs), np.cumsum([0, *map(len, discs[:-1])])
    centres, radii = rows[:, :2] @ turn, rows[:, 2:]
    lows = np.minimum.reduceat(centres - radii, starts)
    return np.stack([lows, np.maximum.reduceat(centres + radii, starts)], axis=1)


def _around(boxes: Rows) -> Rows:
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def _groups(discs: Sequence[Rows], characters: Sequence[int] | None) -> list[list[int]]:
    if characters is None:
        return grouped(discs)
    groups: dict[int, list[int]] = {}
    for stroke, character in enumerate(characters):
        groups.setdefault(character, []).append(stroke)
    return list(groups.values())


def _height_mm(boxes: Rows, groups: list[list[int]]) -> float:
    """Of the usual character or word. Dots are not counted, and a flat 一 counts as a square."""
    widths, heights = np.array([np.ptp(_around(boxes[group]), axis=0) for group in groups]).T
    full = heights[heights > 0.3 * np.percentile(heights, 90)]
    is_flat = len(groups) == 1 and len(boxes) == 1 and heights[0] < 0.2 * widths[0]
    height_mm = float(widths[0] if is_flat else np.median(full) if len(full) else 0)
    if height_mm < 1e-3:
        raise InkError("the ink has no height to measure: give a scale instead")
    return height_mm


def _split(boxes: Rows, groups: list[list[int]], room_mm: Rows) -> list[list[int]]:
    """Each group joins the first sheet that can reach it, so overlong lines share their sheets."""
    sheets: list[list[int]] = []
    taken = np.empty((len(groups), 2, 2))
    for number, group in enumerate(groups, 1):
        box = _around(boxes[group])
        if ((size_mm := box[1] - box[0]) > room_mm).any():
            raise InkError(
                f"character or word {number} would be {size_mm[0]:.0f} x {size_mm[1]:.0f} mm, and "
                f"the margins leave {room_mm[0]:.0f} x {room_mm[1]:.0f} mm of the paper: "
                "choose a smaller size, narrower margins or larger paper"
            )
        first = max(len(sheets) - _OPEN_SHEETS, 0)
        taken[len(sheets)] = box  # a new sheet, which is the last choice
        choices = taken[first : len(sheets) + 1]
        lows, highs = np.minimum(choices[:, 0], box[0]), np.maximum(choices[:, 1], box[1])
        choice = int((highs - lows <= room_mm).all(axis=1).argmax())
        choices[choice] = lows[choice], highs[choice]
        if first + choice == len(sheets):
            sheets.append([])
        sheets[first + choice] += group
    return [sorted(strokes) for strokes in sheets]
