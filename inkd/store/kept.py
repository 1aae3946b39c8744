"""What goes into the journal, and comes out of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from inkd.store.page import PageStroke
from inkd_protocols.ink import SAMPLE_COLUMNS, Rows


class Desk(NamedTuple):
    """Where the daemon was."""

    start: int  # how many times it has started
    page: str | None
    writer: int | None  # an id in the store of hands, so that forgetting leaves no name here
    turn: int  # rises whenever the writer changes


class ListedPage(NamedTuple):
    id: str
    width_mm: float
    height_mm: float
    strokes: int  # that are shown
    first: float | None  # the Unix times at which they began
    last: float | None

    @property
    def size_mm(self) -> tuple[float, float]:
        return self.width_mm, self.height_mm


class KeptStroke(NamedTuple):
    id: str
    page: str
    pen: str
    started: float
    brush: str
    color: str
    turn: int
    order: int | None  # None if its pen was still down
    samples: bytes  # little-endian float64, on the pen's own clock
    points: bytes  # as published
    revision: int = 0
    final: bool = False
    erased: bool = False

    @property
    def rows(self) -> Rows:
        return np.frombuffer(self.samples, "<f8").reshape(-1, SAMPLE_COLUMNS).copy()

    @property
    def clock(self) -> str:
        """The same for one pen's strokes within one run."""
        return f"{self.id.rpartition('-')[0]}/{self.pen}"


@dataclass(slots=True)
class Batch:
    """What is saved in one transaction."""

    desk: Desk
    pages: list[tuple[str, int, float, float]] = field(default_factory=list)
    written: list[KeptStroke] = field(default_factory=list)
    revised: list[KeptStroke] = field(default_factory=list)
    pieces: list[KeptStroke] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)  # open strokes that were taken back
    steps: list[tuple[str, str, list[PageStroke]]] = field(default_factory=list)
