"""Walks an SVG's elements in the order that they are painted."""

import math
from collections import Counter
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
from svgelements import Matrix

from inkd.formats.document import BLACK, Document, Frame, Look, Sheet
from inkd.formats.reading import check_counts, left_out, untimed_ink
from inkd.formats.safe_xml import local_name, parse_xml
from inkd.formats.svg_reader import geometry
from inkd.formats.svg_reader.geometry import MM_PER_PIXEL, Size, user_units
from inkd.formats.svg_reader.style import INHERITED, Style, Styles, rgba, share
from inkd_protocols.ink import InkError, Rows

MAX_COPIED_ELEMENTS = 100_000
EDGE_WIDTH_MM = 0.1
_CHARACTERS_PER_ELEMENT = 200  # a longer element counts as several
_BROWSER_VIEWPORT = (300.0, 150.0)
_NAMESPACE = "{http://www.w3.org/2000/svg}"
_SHAPES = frozenset(("path", "polyline", "polygon", "line", "rect", "circle", "ellipse"))
_NOT_INK = {"text": "texts", "flowRoot": "texts", "image": "images", "foreignObject": "web content"}
_DRAWN = _SHAPES | {"svg", "g", "a", "switch", "use", *_NOT_INK}


class _Context(NamedTuple):
    to_mm: Matrix
    viewport: Size
    style: Style
    opacity: float


def decode(data: bytes, frame: Frame) -> Document:
    root = parse_xml(data, "svg")
    try:
        return _Walk(root).document(frame)
    except InkError:
        raise
    except RecursionError:
        raise InkError("has a <use> that refers to itself, or nests too deeply") from None
    except (ValueError, ArithmeticError, LookupError, TypeError) as error:
        raise InkError(f"has a damaged path, transform or length: {str(error)[:120]}") from None


class _Walk:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._styles = Styles(root)
        self._by_id = {f"#{e.get('id')}": e for e in reversed(list(root.iter())) if e.get("id")}
        self._paths: list[Rows] = []
        self._looks: list[Look] = []
        self._sample_count = 0
        self._filled_count = 0
        self._omitted = Counter({"CSS rules": self._styles.skipped_rules})

    def document(self, frame: Frame) -> Document:
        self._check_copies()
        context, size_mm, remarks = _page(self._root, frame)
        self._visit(self._root, context)
        if self._filled_count:
            remarks.append(
                f"filled shapes ({self._filled_count:,}) have no centre line: their edges were "
                "read, and are not neatened. inkd writes lines that read back with --centre-lines"
            )
        sheet = Sheet(untimed_ink(self._paths), self._looks, size_mm)
        return Document([sheet], remarks + left_out(self._omitted))

    def _target(self, use: Element) -> Element | None:
        link = use.get("href") or use.get("{http://www.w3.org/1999/xlink}href", "")
        return self._by_id.get(link)

    def _check_copies(self) -> None:
        """Counts what <use> would draw, without drawing it."""

        @cache
        def weight(element: Element) -> int:
            total = 1 + sum(map(len, element.attrib.values())) // _CHARACTERS_PER_ELEMENT
            return total + sum(map(weight, element)) + copied(element)

        def copied(element: Element) -> int:
            target = self._target(element) if local_name(element.tag) == "use" else None
            return 0 if target is None else weight(target)

        if sum(map(copied, self._root.iter())) > MAX_COPIED_ELEMENTS:
            raise InkError(f"is over the limit of {MAX_COPIED_ELEMENTS:,} elements copied by <use>")

    def _visit(self, element: Element, outer: _Context, use: Element | None = None) -> None:
        tag = element.tag.removeprefix(_NAMESPACE)
        if tag not in _DRAWN and (tag != "symbol" or use is None):
            return
        own = self._styles.of(element, tag)
        to_mm = outer.to_mm
        if "transform" in own:
            to_mm = Matrix(own["transform"]) * to_mm
        style = outer.style | {name: own[name] for name in INHERITED & own.keys()}
        context = _Context(to_mm, outer.viewport, style, outer.opacity * share(own.get("opacity")))
        if own.get("display") == "none":
            self._omitted["hidden elements"] += 1
            return
        for effect in ("clip-path", "mask"):
            self._omitted["clipping and masks"] += own.get(effect, "none") != "none"
        if tag in _SHAPES:
            self._draw(element, tag, context, own.get("vector-effect") == "non-scaling-stroke")
        elif tag in _NOT_INK:
            self._omitted[_NOT_INK[tag]] += 1
        elif tag == "use":
            if (target := self._target(element)) is None:
                self._omitted["links to other files or to nothing"] += 1
            else:
                self._visit(target, _moved(element, context), element)
        else:
            if tag in ("svg", "symbol") and element is not self._root:
                context = _inner_viewport(element, use, context)
            children = list(element)
            if tag == "switch":
                children = [
                    child
                    for child in children
                    if local_name(child.tag) in _DRAWN and not child.get("requiredExtensions")
                ][:1]
            for child in children:
                self._visit(child, context)

    def _draw(self, element: Element, tag: str, context: _Context, is_unscaled: bool) -> None:
        style = context.style
        width = user_units(style.get("stroke-width", "1"), geometry.diagonal(context.viewport))
        color = _paint("stroke", "none", context) if width > 0 else None
        fill = None if color else _paint("fill", "black", context)
        if style.get("visibility") in ("hidden", "collapse") or not (color or fill):
            self._omitted["hidden elements"] += 1
            return
        if fill and tag == "rect":
            self._omitted["filled rectangles"] += 1
            return
        data = geometry.path_data(element, tag, context.viewport)
        paths = geometry.subpaths_mm(data, context.to_mm)
        # Scripts for plotters often set no paint at all. A line that stays open is then a stroke.
        is_bare = fill and "fill" not in style and not any((p[0] == p[-1]).all() for p in paths)
        self._filled_count += bool(fill and paths and not is_bare)
        scale = MM_PER_PIXEL if is_unscaled else math.sqrt(abs(context.to_mm.determinant))
        width_mm = width * scale if color else EDGE_WIDTH_MM
        is_writing = bool(color or is_bare) and tag in ("path", "polyline")
        for path in paths:
            widths_mm = None if is_bare else np.full(len(path), width_mm)
            self._looks.append(
                Look(
                    color or fill or BLACK,
                    widths_mm,
                    is_writing,
                    is_polyline=True,
                    has_true_widths=True,
                )
            )
            self._sample_count += len(path)
        self._paths += paths
        check_counts(self._sample_count, len(self._paths))


def _paint(name: str, default: str, context: _Context) -> str | None:
    paint = context.style.get(name, default)
    if paint.lower() == "currentcolor":
        paint = context.style.get("color", "black")
    return rgba(paint, context.opacity * share(context.style.get(f"{name}-opacity")))


def _page(root: Element, frame: Frame) -> tuple[_Context, Size | None, list[str]]:
    box = geometry.view_box(root)
    sides = [root.get(name, "auto") for name in ("width", "height")]
    # A percentage is of a window, which a file does not have.
    width, height = (max(user_units(side, 0), 0) for side in sides)
    if box and (frame.unit_mm or not (width or height)):
        width, height = box.width, box.height
    elif box:
        width = width or height * box.width / box.height
        height = height or width * box.height / box.width
    unit_mm = frame.unit_mm or MM_PER_PIXEL
    remarks = []
    is_to_scale = box and any(geometry.unit_of(side) in geometry.PAPER_UNITS for side in sides)
    if not (frame.unit_mm or is_to_scale):
        remarks.append("took 96 pixels for an inch; --unit changes that")
    to_mm = Matrix.scale(unit_mm)
    viewport = (width, height) if width and height else _BROWSER_VIEWPORT
    if box:
        to_mm, viewport = geometry.fit(root, box, viewport) * to_mm, (box.width, box.height)
    size_mm = None
    if width and height:
        # Without a view box the sides keep their own units, whatever the drawing's is.
        side_units_mm = (
            MM_PER_PIXEL if not box and geometry.unit_of(side) in geometry.PAPER_UNITS else unit_mm
            for side in sides
        )
        size_mm = (round(width * next(side_units_mm), 6), round(height * next(side_units_mm), 6))
    return _Context(to_mm, viewport, {}, 1.0), size_mm, remarks


def _moved(element: Element, context: _Context) -> _Context:
    x, y = map(user_units, (element.get("x", "0"), element.get("y", "0")), context.viewport)
    return context._replace(to_mm=Matrix.translate(x, y) * context.to_mm)


def _inner_viewport(element: Element, use: Element | None, context: _Context) -> _Context:
    given = element.attrib | ({} if use is None else use.attrib)
    sides = (given.get(name, "100%").replace("auto", "100%") for name in ("width", "height"))
    width, height = map(user_units, sides, context.viewport)
    context = _moved(element, context)._replace(viewport=(width, height))
    if box := geometry.view_box(element):
        to_mm = geometry.fit(element, box, (width, height)) * context.to_mm
        return context._replace(to_mm=to_mm, viewport=(box.width, box.height))
    return context
