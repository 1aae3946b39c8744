"""What a file holds beyond bare strokes: its pages, and how its ink looks."""

from dataclasses import dataclass, field
from typing import NamedTuple

from inkd_protocols.ink import Ink, Rows

BLACK = "#000000ff"


class Look(NamedTuple):
    color: str = BLACK  # #rrggbbaa
    widths_mm: Rows | None = None  # one for each sample; None leaves them to the brush
    is_writing: bool = True  # a highlighter or a ruled shape is not, and is never neatened


@dataclass(slots=True)
class Sheet:
    """One page. It has a look for each stroke, or none at all."""

    ink: Ink
    looks: list[Look] = field(default_factory=list)
    size_mm: tuple[float, float] | None = None


@dataclass(slots=True)
class Document:
    sheets: list[Sheet]
    # What the reader had to assume or leave out, such as the unit, in words for the user.
    remarks: list[str] = field(default_factory=list)
    # A format's own record of the file, so that writing it again changes only the ink.
    original: object = None


class Frame(NamedTuple):
    """The user's word on what a file may not say."""

    unit_mm: float | None = None
    flip_y: bool = False
