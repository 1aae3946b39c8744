"""SVG's lengths, viewports and shapes, as points."""

import math
import re
from xml.etree.ElementTree import Element

import numpy as np
from fontTools.svgLib.path import parse_path
from svgelements import Ellipse, Length, Matrix, Rect, Viewbox

from inkd.formats.curves import cubic_controls, flatten
from inkd.formats.reading import check_counts
from inkd.formats.units import MM_PER
from inkd_protocols.ink import InkError, Rows

MM_PER_PIXEL = MM_PER["px"]
MAX_PATH_CHARACTERS = 16_000_000
MAX_VALUE_CHARACTERS = 2_000
PAPER_UNITS = ("mm", "cm", "in", "pt", "pc")
_SCREEN_UNITS = {"": 1, "px": 1, "em": 16, "rem": 16, "ex": 8}
_NOT_PATH_DATA = re.compile(r"[^-+.,0-9\sMmZzLlHhVvCcSsQqTtAaEe]")
# fontTools would read 007 as three numbers. In an arc, zeros may be flags.
_ARC_OR_PADDING = re.compile(r"([Aa][-+.,0-9\sEe]*)|0(?<![0-9.]0)0*(?=[0-9])")

Size = tuple[float, float]
Point = tuple[float, float]


def bounded(value: str) -> str:
    if len(value) > MAX_VALUE_CHARACTERS:
        raise InkError(f"has a value over the limit of {MAX_VALUE_CHARACTERS:,} characters")
    return value


def unit_of(length: str) -> str:
    return str(Length(bounded(length)).units).lower()


def user_units(length: str, whole: float) -> float:
    """`whole` is what a percentage is of."""
    amount, unit = float(Length(bounded(length)).amount), unit_of(length)
    if unit in PAPER_UNITS:
        return amount * MM_PER[unit] / MM_PER_PIXEL
    return amount * _SCREEN_UNITS.get(unit, whole / 100)


def view_box(element: Element) -> Viewbox | None:
    box = Viewbox(bounded(element.get("viewBox", "")))
    return box if box.height and box.width > 0 and box.height > 0 else None


def fit(element: Element, box: Viewbox, size: Size) -> Matrix:
    """From a view box to a viewport of this size."""
    aspect = element.get("preserveAspectRatio")
    return Matrix(
        Viewbox.viewbox_transform(0, 0, *size, box.x, box.y, box.width, box.height, aspect)
    )


def path_data(element: Element, tag: str, viewport: Size) -> str:
    if tag == "path":
        return element.get("d", "")
    if tag in ("polyline", "polygon"):
        points = element.get("points", "").strip()
        return points and f"M{points}{'Z' if tag == 'polygon' else ''}"

    def lengths(*names: str) -> list[float]:
        """Of attributes that are across and down in turn."""
        return [user_units(element.get(name, "0"), viewport[i % 2]) for i, name in enumerate(names)]

    if tag == "line":
        return "M{} {} {} {}".format(*lengths("x1", "y1", "x2", "y2"))
    if tag == "rect":
        *box, rx, ry = lengths("x", "y", "width", "height", "rx", "ry")
        return str(Rect(*box, rx or ry, ry or rx).d())
    *centre, rx, ry = lengths("cx", "cy", "rx", "ry")
    if tag == "circle":
        rx = ry = user_units(element.get("r", "0"), diagonal(viewport))
    return str(Ellipse(*centre, rx, ry).d())


def diagonal(viewport: Size) -> float:
    return math.hypot(*viewport) / math.sqrt(2)


def subpaths_mm(data: str, matrix: Matrix) -> list[Rows]:
    if len(data) > MAX_PATH_CHARACTERS:
        raise InkError(f"has a path over the limit of {MAX_PATH_CHARACTERS:,} characters")
    if stray := _NOT_PATH_DATA.search(data):
        raise ValueError(f"{stray[0]!r} is no part of a path")
    check_counts(strokes=data.count("M") + data.count("m"))
    pen = _Pen()
    parse_path(_ARC_OR_PADDING.sub(_unpadded, data), pen)
    linear = np.array([[matrix.a, matrix.b], [matrix.c, matrix.d]])
    shift = (matrix.e, matrix.f)
    paths, sample_count = [], 0
    for points, curved, controls in pen.subpaths:
        # A lone move draws nothing.
        if len(points) > 2:
            path = np.array(points).reshape(-1, 2) @ linear + shift
            if curved:
                path = flatten(path, curved, np.array(controls).reshape(-1, 2, 2) @ linear + shift)
            paths.append(path)
            sample_count += len(path)
            check_counts(sample_count)
    return paths


def _unpadded(match: re.Match[str]) -> str:
    arcs = match[1] or ""
    # fontTools' time grows with the square of an unbroken run.
    bounded(max(arcs.replace(",", " ").split(" "), key=len))
    return arcs


class _Pen:
    """Takes fontTools' drawing calls, in which arcs have become cubics. Coordinates lie flat."""

    def __init__(self) -> None:
        self.subpaths: list[tuple[list[float], list[int], list[float]]] = []

    def moveTo(self, point: Point) -> None:
        self._points = [*point]
        self._curved: list[int] = []
        self._controls: list[float] = []
        self.subpaths.append((self._points, self._curved, self._controls))

    def lineTo(self, point: Point) -> None:
        self._points += point

    def curveTo(self, first: Point, second: Point, end: Point) -> None:
        self._curved.append(len(self._points) // 2)
        self._controls += first + second
        self._points += end

    def qCurveTo(self, control: Point, end: Point) -> None:
        a, b = cubic_controls(complex(*self._points[-2:]), complex(*control), complex(*end))
        self.curveTo((a.real, a.imag), (b.real, b.imag), end)

    def closePath(self) -> None:
        # A move and a close are a dot. For anything longer the parser has drawn the way back.
        if len(self._points) == 2:
            self._points *= 2

    def endPath(self) -> None:
        pass
