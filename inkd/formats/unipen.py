"""UNIPEN 1.0. A keyword starts a line, and what follows it up to the next is its arguments."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from inkd.formats.document import Document, Frame, Sheet
from inkd.formats.ink_csv import DEFAULT_PRESSURE, DEFAULT_SAMPLE_INTERVAL_S, DEFAULT_STROKE_GAP_S
from inkd.formats.number_text import parse_number, parse_numbers
from inkd.formats.reading import Y_UP_REMARK, check_counts, scale_pressures, tilts_deg
from inkd.formats.units import MM_PER
from inkd_protocols.ink import PRESSURE, SAMPLE_COLUMNS, TILT_X, InkError, Rows, Stroke, T, X, Y

ASSUMED_UNIT_MM = 0.05
MAX_KEYWORDS = 2_000_000
_MAX_CHANNELS = 16
_KEYWORD = re.compile(r"\n\.([A-Z_]{2,40})")
_COMPONENT_NUMBER = re.compile(r"(?:^|[-,])(\d{1,9})", re.ASCII)
_MEASURES = {
    *("X_POINTS_PER_MM", "Y_POINTS_PER_MM", "X_POINTS_PER_INCH", "Y_POINTS_PER_INCH"),
    *("X_DIM", "Y_DIM", "POINTS_PER_SECOND"),
}


def decode(data: bytes, frame: Frame) -> Document:
    if data.count(b"\n.") + data.count(b"\r.") > MAX_KEYWORDS:
        raise InkError(f"is over the limit of {MAX_KEYWORDS:,} keywords")
    text = "\n" + data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    if "\n.PEN_DOWN" not in text:
        raise InkError("is not UNIPEN ink: no line starts with .PEN_DOWN")
    check_counts(strokes=text.count("\n.PEN_DOWN"))
    reader = _Reader(frame)
    for keyword, start, end in _statements(text):
        try:
            reader.take(keyword, text[start:end])
        except InkError as error:
            raise InkError(f"line {text.count(chr(10), 0, start)}: {error}") from None
    return reader.document()


def _statements(text: str) -> Iterator[tuple[str, int, int]]:
    keyword, start = "COMMENT", 0
    for match in _KEYWORD.finditer(text):
        yield keyword, start, match.start()
        keyword, start = match[1], match.end()
    yield keyword, start, len(text)


@dataclass
class _Reader:
    frame: Frame
    channels: list[str] = field(default_factory=list)
    measures: dict[str, float] = field(default_factory=dict)
    top_level: str | None = None
    remarks: dict[str, None] = field(default_factory=dict)
    # Components are counted through the file, pen-up ones too; a segment counts within its set.
    components: int = 0
    set_start: int = 0
    boxes: list[tuple[int, int]] = field(default_factory=list)
    segments: list[tuple[int, int]] = field(default_factory=list)
    strokes: list[tuple[int, Rows]] = field(default_factory=list)
    pressed: list[Rows] = field(default_factory=list)
    sample_count: int = 0
    clock_s: float = 0.0
    is_down: bool = False

    def take(self, keyword: str, arguments: str) -> None:
        if keyword in ("PEN_DOWN", "PEN_UP"):
            self._add_component(keyword, parse_numbers(arguments))
            return
        words = arguments.split(maxsplit=_MAX_CHANNELS)
        if keyword == "COORD":
            self.channels = words
        elif keyword == "HIERARCHY" and words:
            self.top_level = words[0]
        elif keyword == "SEGMENT" and words:
            self._add_segment(words[0], "".join(words[1:2]))
        elif keyword == "START_SET":
            self.set_start = self.components
        elif keyword == "START_BOX":
            self.boxes.append((self.components, self.components))
        elif keyword == "INCLUDE":
            self.remarks["did not open the header that .INCLUDE names"] = None
        elif keyword == "DT" and words:
            self.clock_s += parse_number(words[0], ".DT") / 1000
            self.is_down = False
        elif keyword in _MEASURES and words and words[0].strip("?"):
            value = parse_number(words[0], f".{keyword}")
            if 0 < value < math.inf:
                self.measures[keyword] = value

    def _add_segment(self, level: str, delineation: str) -> None:
        self.top_level = self.top_level or level
        if level == self.top_level:
            named = [self.set_start + int(n) for n in _COMPONENT_NUMBER.findall(delineation[:9999])]
            named = named or [self.components]
            self.segments.append((min(named), max(named)))

    def _add_component(self, keyword: str, numbers: Rows) -> None:
        if not len(numbers):
            return
        if not self.channels:
            self.channels = ["X", "Y"]
            self.remarks["has no .COORD; took the numbers for pairs of X and Y"] = None
        if not {"X", "Y"} <= set(self.channels):
            raise InkError(".COORD needs X and Y")
        count, spare = divmod(len(numbers), len(self.channels))
        if spare:
            raise InkError(f".{keyword} is cut short: a point has {len(self.channels)} numbers")
        rate_hz = self.measures.get("POINTS_PER_SECOND", 1 / DEFAULT_SAMPLE_INTERVAL_S)
        was_down, self.is_down = self.is_down, keyword == "PEN_DOWN"
        if self.is_down:
            if was_down:
                self.clock_s += DEFAULT_STROKE_GAP_S
            columns = dict(zip(self.channels, numbers.reshape(count, -1).T, strict=True))
            self._add_stroke(columns, self.clock_s + np.arange(count) / rate_hz)
        self.clock_s += count / rate_hz
        self.components += 1

    def _add_stroke(self, columns: dict[str, Rows], counted_s: Rows) -> None:
        self.sample_count += len(counted_s)
        check_counts(self.sample_count)
        samples = np.zeros((len(counted_s), SAMPLE_COLUMNS))
        samples[:, X] = columns["X"] * self._unit_mm("X")
        samples[:, Y] = columns["Y"] * -self._unit_mm("Y")
        samples[:, T] = columns["T"] / 1000 if "T" in columns else counted_s.round(6)
        samples[:, PRESSURE] = columns.get("P", DEFAULT_PRESSURE)
        if "P" in columns:
            self.pressed.append(samples)
        if "THETA" in columns and "PHI" in columns:
            samples[:, TILT_X:] = tilts_deg(90 - columns["THETA"], columns["PHI"])
        self.strokes.append((self.components, samples))

    def _unit_mm(self, axis: str) -> float:
        if self.frame.unit_mm is not None:
            return self.frame.unit_mm
        for known in (axis, "X", "Y"):
            for unit, length_mm in (("MM", 1.0), ("INCH", MM_PER["in"])):
                if points := self.measures.get(f"{known}_POINTS_PER_{unit}"):
                    return length_mm / points
        self.remarks[f"took one unit for {ASSUMED_UNIT_MM:g} mm; --unit changes that"] = None
        return ASSUMED_UNIT_MM

    def document(self) -> Document:
        remarks = list(self.remarks)
        if not self.strokes:
            return Document([Sheet([])], remarks)
        remarks += [Y_UP_REMARK, *scale_pressures(self.pressed)]

        heights = np.concatenate([samples[:, Y] for _, samples in self.strokes])
        bottom_mm, size_mm = -heights.min() - heights.max(), None
        if "X_DIM" in self.measures and "Y_DIM" in self.measures:
            width_mm, bottom_mm = (self.measures[f"{a}_DIM"] * self._unit_mm(a) for a in "XY")
            size_mm = (width_mm, bottom_mm)
        sheets: dict[int, Sheet] = {}
        pages = np.searchsorted(self._page_starts(), [n for n, _ in self.strokes], "right")
        for page, (_, samples) in zip(pages.tolist(), self.strokes, strict=True):
            samples[:, Y] += bottom_mm
            sheets.setdefault(page, Sheet([], [], size_mm)).ink.append(Stroke(samples))
        return Document(list(sheets.values()), remarks)

    def _page_starts(self) -> list[int]:
        """Each box is written on the same patch of tablet. Without boxes, each top segment is."""
        starts, reached = [], -1
        for first, last in sorted(self.boxes or self.segments):
            if first > reached:
                starts.append(first)
            reached = max(reached, last)
        return starts
