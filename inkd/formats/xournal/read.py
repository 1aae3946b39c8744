"""The strokes of each page. All else stays in the file's own XML, for writing it again."""

import math
import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from inkd.brush.width import HEAVIEST_MM, LIGHTEST_MM
from inkd.formats.document import BLACK, Document, Frame, Look, Sheet
from inkd.formats.ink_csv import DEFAULT_PRESSURE, DEFAULT_SAMPLE_INTERVAL_S, DEFAULT_STROKE_GAP_S
from inkd.formats.number_text import parse_number, parse_numbers
from inkd.formats.ranges import check_sample_count
from inkd.formats.safe_xml import parse_xml
from inkd.formats.units import MM_PER
from inkd.formats.unpack import ZIP_MAGIC, unzip
from inkd.formats.xournal.shapes import is_ruled
from inkd_protocols.ink import (
    MAX_COORDINATE_MM,
    PRESSURE,
    SAMPLE_COLUMNS,
    InkError,
    Rows,
    Stroke,
    T,
)

MM_PER_PT = MM_PER["pt"]
CONTENT = "content.xml"
MAX_PAGES = 10_000

_HIGHLIGHTER_ALPHA = "7f"
_NAMED_COLORS = {
    "black": "#000000ff",
    "blue": "#3333ccff",
    "red": "#ff0000ff",
    "green": "#008000ff",
    "gray": "#808080ff",
    "lightblue": "#00c0ffff",
    "lightgreen": "#00ff00ff",
    "magenta": "#ff00ffff",
    "orange": "#ff8000ff",
    "yellow": "#ffff00ff",
    "white": "#ffffffff",
}
_HEX_COLOR = re.compile("#[0-9a-f]{8}")


class Original(NamedTuple):
    xml: bytes
    members: dict[str, bytes]  # of the zip archive, if it was one
    paths_mm: list[Rows]  # of each stroke as it was read


def decode(data: bytes, frame: Frame) -> Document:
    members = unzip(data) if data.startswith(ZIP_MAGIC) else {}
    if members and CONTENT not in members:
        raise InkError(f"is a zip archive with no {CONTENT}")
    original = Original(members.get(CONTENT, data), members, [])
    root = parse_xml(original.xml, "xournal")
    pages = root.findall("page")
    if len(pages) > MAX_PAGES:
        raise InkError(f"is over the limit of {MAX_PAGES:,} pages; split it")
    document = Document([], original=original, attachments=[] if members else _attachments(root))
    samples = 0
    for number, page in enumerate(pages, start=1):
        try:
            sheet, samples = _sheet(page, original.paths_mm, samples)
        except InkError as error:
            raise InkError(f"page {number}: {error}") from None
        document.sheets.append(sheet)
    if frame.unit_mm:
        document.remarks.append("a Xournal document is in points; --unit is ignored")
    if root.find("page/background[@filename]") is not None or any(
        element.tag != "stroke" for element in root.iterfind("page/layer/*")
    ):
        document.left_out = "its text, images and backgrounds"
    return document


def strokes_on(page: Element) -> list[Element]:
    return [stroke for stroke in page.iterfind("layer/stroke") if (stroke.text or "").strip()]


def _attachments(root: Element) -> list[str]:
    names = (e.get("filename", "") for e in root.iterfind("page/background[@domain='attach']"))
    # A name with a folder in it could lead anywhere.
    return [name for name in dict.fromkeys(names) if re.fullmatch(r"[^/\\]+", name)]


def _sheet(page: Element, paths_mm: list[Rows], samples: int) -> tuple[Sheet, int]:
    """`samples` counts those of the whole file, which also makes its clock: Xournal has none."""
    width, height = (parse_number(page.get(name, ""), name) for name in ("width", "height"))
    sheet = Sheet([], [], (width * MM_PER_PT, height * MM_PER_PT))
    if not all(0 < size * MM_PER_PT < MAX_COORDINATE_MM for size in (width, height)):
        raise InkError(f"a page cannot be {width:g} by {height:g} points")
    elements = strokes_on(page)
    for element in elements:
        path_mm = _numbers_mm(element.text or "")
        if len(path_mm) % 2:
            raise InkError(f"stroke {len(sheet.ink)} has an x with no y")
        path_mm = path_mm.reshape(-1, 2)
        check_sample_count(samples + len(path_mm))
        rows = np.zeros((len(path_mm), SAMPLE_COLUMNS))
        rows[:, :2] = path_mm
        steps = np.arange(samples, samples := samples + len(rows))
        times_s = steps * DEFAULT_SAMPLE_INTERVAL_S + len(paths_mm) * DEFAULT_STROKE_GAP_S
        rows[:, T] = times_s.round(3)
        look, rows[:, PRESSURE] = _look_and_pressure(element, path_mm)
        sheet.ink.append(Stroke(rows))
        sheet.looks.append(look)
        paths_mm.append(path_mm)
    _pin_under_whiteout(sheet, [e.get("tool") == "eraser" for e in elements])
    return sheet, samples


def _numbers_mm(text: str) -> Rows:
    # Some versions wrote the decimal mark of the user's language.
    return parse_numbers(text.replace(",", ".")) * MM_PER_PT


def _look_and_pressure(element: Element, path_mm: Rows) -> tuple[Look, Rows | float]:
    # The pen's own width comes first, then, with pressure, one for each segment.
    given_mm = _numbers_mm(f"{element.get('width', '')} {element.get('pressures', '')}")
    if not (len(given_mm) and 0 <= (pen_mm := given_mm.item(0)) < MAX_COORDINATE_MM):
        raise InkError("a stroke has no usable width")
    widths_mm = np.full(len(path_mm), pen_mm)
    pressure: Rows | float = DEFAULT_PRESSURE
    if count := len(segments_mm := given_mm[1 : len(path_mm) + 1]):
        widths_mm[:count], widths_mm[count:] = segments_mm, segments_mm[-1]
        # fmax and fmin pass over the NaN that some versions wrote.
        widths_mm = np.fmin(np.fmax(widths_mm, 0.0), MAX_COORDINATE_MM)
        # inkd's own brush has a width even at no pressure.
        floor_mm = LIGHTEST_MM if math.isclose(pen_mm, HEAVIEST_MM, abs_tol=1e-4) else 0.0
        pressure = np.minimum(np.maximum(widths_mm - floor_mm, 0) / (pen_mm - floor_mm or 1), 1)

    tool, name = element.get("tool", "pen"), element.get("color", "").lower()
    color = name if _HEX_COLOR.fullmatch(name) else _NAMED_COLORS.get(name, BLACK)
    if tool == "highlighter":
        color = color[:7] + _HIGHLIGHTER_ALPHA
    is_plain = tool == "pen" and "fill" not in element.attrib and "style" not in element.attrib
    return Look(color, widths_mm, is_plain and (count > 0 or not is_ruled(path_mm))), pressure


def _pin_under_whiteout(sheet: Sheet, is_whiteout: list[bool]) -> None:
    """Ink that was painted over would show again if it moved."""
    if not any(is_whiteout):
        return
    lows = np.array([stroke.samples[:, :2].min(axis=0) for stroke in sheet.ink])
    highs = np.array([stroke.samples[:, :2].max(axis=0) for stroke in sheet.ink])
    is_covered = np.zeros(len(sheet.ink), np.bool_)
    for at in np.flatnonzero(is_whiteout).tolist():
        reach_mm = np.max(sheet.looks[at].widths_mm) / 2
        meets = (lows[:at] <= highs[at] + reach_mm) & (highs[:at] >= lows[at] - reach_mm)
        is_covered[:at] |= meets[:, 0] & meets[:, 1]
    for at in np.flatnonzero(is_covered).tolist():
        sheet.looks[at] = sheet.looks[at]._replace(is_writing=False)
