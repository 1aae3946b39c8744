"""The strokes of each page. All else stays in the file's own XML, for writing it again."""

import math
import re
from itertools import islice
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from inkd.brush.presets import PEN
from inkd.formats.document import BLACK, HIGHLIGHTER_ALPHA, Document, Frame, Look, Sheet
from inkd.formats.ink_csv import DEFAULT_PRESSURE
from inkd.formats.number_text import parse_number, parse_numbers
from inkd.formats.reading import check_counts, untimed_ink
from inkd.formats.safe_xml import parse_xml
from inkd.formats.units import MM_PER
from inkd.formats.unpack import ZIP_MAGIC, unzip
from inkd.formats.xournal.shapes import is_ruled
from inkd_protocols.ink import MAX_COORDINATE_MM, InkError, Rows

MM_PER_PT = MM_PER["pt"]
CONTENT = "content.xml"
MAX_PAGES = 10_000
TRUE_WIDTHS = "Brushwork at true width"  # a layer's name

_WHITEOUT_CELLS = 1024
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
    paths: list[Rows]  # x, y and pressure of each stroke, as it was read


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
    paths, samples = original.paths, 0
    for number, page in enumerate(pages, start=1):
        try:
            document.sheets.append(sheet := Sheet([], [], _size_mm(page)))
            true_to_width = set(page.iterfind(f"layer[@name='{TRUE_WIDTHS}']/stroke"))
            for element in strokes_on(page):
                path, look = _path_and_look(element)
                samples += len(path)
                paths.append(path)
                sheet.looks.append(look._replace(has_true_widths=element in true_to_width))
                check_counts(samples, len(paths))
        except InkError as error:
            raise InkError(f"page {number}: {error}") from None
    strokes = iter(untimed_ink(paths))
    for sheet, page in zip(document.sheets, pages, strict=True):
        sheet.ink = list(islice(strokes, len(sheet.looks)))
        _pin_under_whiteout(sheet, [e.get("tool") == "eraser" for e in strokes_on(page)])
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


def _size_mm(page: Element) -> tuple[float, float]:
    width, height = (parse_number(page.get(name, ""), name) for name in ("width", "height"))
    return width * MM_PER_PT, height * MM_PER_PT


def _path_and_look(element: Element) -> tuple[Rows, Look]:
    numbers_mm = _numbers_mm(element.text or "")
    if len(numbers_mm) % 2:
        raise InkError("a stroke has an x with no y")
    path = np.empty((len(numbers_mm) // 2, 3))
    path[:, :2] = numbers_mm.reshape(-1, 2)
    look, path[:, 2] = _look_and_pressure(element, path[:, :2])
    return path, look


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
        floor_mm = PEN.thinnest_mm if math.isclose(pen_mm, PEN.widest_mm, abs_tol=1e-4) else 0.0
        pressure = np.minimum(np.maximum(widths_mm - floor_mm, 0) / (pen_mm - floor_mm or 1), 1)

    tool, name = element.get("tool", "pen"), element.get("color", "").lower()
    color = name if _HEX_COLOR.fullmatch(name) else _NAMED_COLORS.get(name, BLACK)
    if tool == "highlighter":
        color = color[:7] + HIGHLIGHTER_ALPHA
    is_plain = tool == "pen" and "fill" not in element.attrib and "style" not in element.attrib
    return Look(color, widths_mm, is_plain and (count > 0 or not is_ruled(path_mm))), pressure


def _pin_under_whiteout(sheet: Sheet, is_whiteout: list[bool]) -> None:
    """Ink that was painted over would show again if it moved."""
    if not any(is_whiteout):
        return
    lows = np.array([stroke.samples[:, :2].min(axis=0) for stroke in sheet.ink])
    highs = np.array([stroke.samples[:, :2].max(axis=0) for stroke in sheet.ink])
    for at in np.flatnonzero(is_whiteout).tolist():
        reach_mm = 0.0 if (widths_mm := sheet.looks[at].widths_mm) is None else widths_mm.max() / 2
        lows[at], highs[at] = lows[at] - reach_mm, highs[at] + reach_mm
    # A grid, since trying each stroke against each whiteout would take their product in time.
    covered = np.zeros((_WHITEOUT_CELLS, _WHITEOUT_CELLS), np.bool_)
    cells = np.nan_to_num(np.hstack([lows, highs]) / max(sheet.size_mm or ()) * _WHITEOUT_CELLS)
    boxes = cells.clip(0, _WHITEOUT_CELLS - 1).astype(int).tolist()
    for at, (left, top, right, bottom) in reversed(list(enumerate(boxes))):
        beneath = covered[top : bottom + 1, left : right + 1]
        if is_whiteout[at]:
            beneath[:] = True
        elif beneath.any():
            sheet.looks[at] = sheet.looks[at]._replace(is_writing=False)
