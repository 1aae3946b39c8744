"""Text as sheets of writing: `inkd compose` and `inkd.compose`."""

import functools
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inkd.formats.document import Sheet
from inkd.formats.mail_merge import merged
from inkd.formats.registry import read_bounded
from inkd.generate.compose.layout import Line, Piece, length_of, paragraphs_of, wrapped
from inkd.glyphs.strokes import classed
from inkd.known import check_known
from inkd.motion.layout import ALIGNMENTS, Layout, paper_size_mm
from inkd.pipeline.composing.scribe import Progress, Scribe
from inkd.pipeline.tracing import TracedInk
from inkd_drivers.robots.ranges import check_ranges
from inkd_protocols.ink import InkError, Rows

MAX_CHARACTERS = 5000  # of a text, or of one row's
MAX_IN_ALL = 30_000
MAX_SHEETS = 1000
MAX_SIDE_MM = 10_000.0
_UNBOUNDED_WRAP = 30  # characters in a line that no paper ends
_FLOURISH = 0.3  # how far Latin reaches out of its line, in character heights


@dataclass(frozen=True)
class Composing:
    height: float = 12.0  # mm, of a character's square
    columns: bool = False
    spacing: float = 0.08  # between characters, in heights
    line_spacing: float = 0.45  # likewise
    wrap: int | None = None  # characters
    paper: str | None = None  # None is one sheet, as large as the text
    margin: float = 10.0  # mm
    align: str | None = None  # None is the corner where the writing starts
    font: str | None = None
    stroke_data: str | None = None
    style: str | None = None
    variation: float = 0.4
    seed: int = 0

    def __post_init__(self) -> None:
        check_ranges(self, height=(1, 2000), spacing=(-0.3, 10), line_spacing=(-0.3, 10))
        check_ranges(self, wrap=(1, MAX_CHARACTERS), margin=(0, 1000))
        check_ranges(self, variation=(0, 1), seed=(0, 2**32 - 1))
        if self.align is not None:
            check_known(self.align, ALIGNMENTS, "alignment")
        if self.paper is not None:
            Layout(margin_mm=self.margin).room_mm(paper_size_mm(self.paper))
        elif self.align is not None:
            raise InkError("an alignment needs a paper")


class Page(NamedTuple):
    title: str  # its row's first cell, or nothing
    lines: list[Line]
    size_mm: tuple[float, float]
    start_mm: Rows  # the top left corner of rows, or the top right of columns


class Composition:
    """Whatever would stop the work is refused here, before the first sheet is made."""

    def __init__(
        self, text: str, how: Composing, csv: str | Path | None = None, progress: Progress = iter
    ) -> None:
        if len(text) > MAX_CHARACTERS:
            raise InkError(f"the text is over the limit of {MAX_CHARACTERS:,} characters")
        self.how, self.pages = how, list[Page]()
        self.inputs = [Path(each) for each in (csv, how.font, how.stroke_data) if each]
        wanted: dict[str, int] = {}  # each with the CSV's first line that has it
        for line, title, filled in [(0, "", text)] if csv is None else _rows(text, Path(csv)):
            paragraphs = paragraphs_of(filled, how.columns)
            for piece in (piece for paragraph in paragraphs for piece in paragraph):
                if piece.kind == "chinese":
                    wanted.setdefault(piece.text, line)
            try:
                self.pages += _pages(title, paragraphs, how, on_one_sheet=csv is not None)
            except InkError as error:
                raise InkError(f"{csv}: line {line}: {error}" if line else str(error)) from None
        if len(self.pages) > MAX_SHEETS:
            raise InkError(f"{len(self.pages):,} sheets are over the limit of {MAX_SHEETS:,}")
        self._scribe = Scribe(wanted, how.font, how.stroke_data, how.style, how.seed, progress)
        self.source, self.remarks = self._scribe.source, self._scribe.remarks

    def sheets(self) -> Iterator[Sheet]:
        for number, page in enumerate(self.pages):
            pieces = [classed(paths) for paths in self._placed(page, number)]
            yield Sheet(list(TracedInk(pieces, None)), size_mm=page.size_mm)

    def _placed(self, page: Page, sheet: int) -> Iterator[list[Rows]]:
        how = self.how
        write = functools.partial(self._scribe.written, in_column=how.columns, amount=how.variation)
        for row, line in enumerate(page.lines):
            across = row * (1 + how.line_spacing)
            for number, (along, piece) in enumerate(line):
                if piece.kind != "space":
                    corner = np.array([-1 - across, along] if how.columns else [along, across])
                    shift = np.r_[page.start_mm + corner * how.height, 0]
                    paths = write(piece, seed=(how.seed, sheet, row, number))
                    yield [path * how.height + shift for path in paths]


def _rows(template: str, csv: Path) -> Sequence[tuple[int, str, str]]:
    try:
        rows = merged(unicodedata.normalize("NFC", template), read_bounded(csv), MAX_CHARACTERS)
    except InkError as error:
        raise InkError(f"{csv}: {error}") from None
    if sum(len(row.text) for row in rows) > MAX_IN_ALL:
        raise InkError(f"{csv}: is over the limit of {MAX_IN_ALL:,} characters in all; split it")
    return rows


def _pages(
    title: str, paragraphs: list[list[Piece]], how: Composing, on_one_sheet: bool
) -> list[Page]:
    """Pairs are along a line and across the lines, in character heights, until they are turned."""
    kinds = {piece.kind for paragraph in paragraphs for piece in paragraph}
    if not kinds - {"space"}:
        raise InkError("there is no text")
    turn, pitch = -1 if how.columns else 1, 1 + how.line_spacing
    edge_mm = how.margin + _FLOURISH * how.height * ("word" in kinds)
    paper_mm = np.array(paper_size_mm(how.paper) if how.paper else (MAX_SIDE_MM, MAX_SIDE_MM))
    room = (paper_mm - 2 * edge_mm)[::turn] / how.height + 1e-9
    count = how.wrap or (MAX_CHARACTERS if how.paper else _UNBOUNDED_WRAP)
    longest = min(room[0], count * (1 + how.spacing) - how.spacing)
    if room.min() < 1:
        raise InkError(f"a character of {how.height:g} mm does not fit within the paper's margins")

    lines = [line for each in paragraphs for line in wrapped(each, longest, how.spacing)]
    most = int((room[1] - 1) / pitch) + 1
    if len(lines) > most and (on_one_sheet or not how.paper):
        limit = "the paper" if how.paper else f"a sheet of {MAX_SIDE_MM / 1000:g} m"
        raise InkError(f"takes {len(lines)} lines, and {limit} holds {most}; lower the height")

    pages = []
    shares = ALIGNMENTS[how.align or ("top-right" if how.columns else "top-left")]
    for first in range(0, len(lines), most):
        own = lines[first : first + most]
        if length := max(map(length_of, own)):
            block_mm = np.array([length, 1 + (len(own) - 1) * pitch])[::turn] * how.height
            size_mm = paper_mm if how.paper else block_mm + 2 * edge_mm
            start_mm = edge_mm + (size_mm - 2 * edge_mm - block_mm) * shares
            start_mm[0] += block_mm[0] * how.columns
            pages.append(Page(title, own, (float(size_mm[0]), float(size_mm[1])), start_mm))
    return pages
