"""Rnote's JSON, from version 0.5.10 on. The registry has unpacked it."""

import cmath
import math
import re
from collections import Counter, defaultdict
from itertools import islice, zip_longest
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Raw, Struct

from inkd.formats.curves import cubic_controls, flatten
from inkd.formats.document import Document, Frame, Look, Sheet
from inkd.formats.ink_csv import DEFAULT_PRESSURE
from inkd.formats.reading import check_counts, left_out, untimed_ink
from inkd.formats.units import MM_PER
from inkd_protocols.ink import MAX_COORDINATE_MM, InkError, Rows

MAX_STROKE_BYTES = 16_000_000
_PRESSURE_POWERS = {"const": 0, "linear": 1, "sqrt": 1 / 2, "cbrt": 1 / 3, "pow2": 2, "pow3": 3}
_PAGED_LAYOUTS = ("fixed_size", "continuous_vertical", "endless_vertical")
_BARB_ANGLE = 13 / 16 * math.pi
_BOX = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
_TURN = np.linspace(0, math.tau, 257)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
_VERSION = re.compile(rb'\s*\{\s*"version"\s*:\s*"(\d{1,4})\.(\d{1,4})\.(\d{1,4})')

Point = tuple[float, float]
Positive = Annotated[float, Meta(ge=1, le=1e6)]


class _Element(Struct, gc=False):
    pos: Point
    pressure: float


class _Segment(Struct, gc=False):
    end: _Element
    cp: Point | None = None
    cp1: Point | None = None
    cp2: Point | None = None


class _Path(Struct):
    start: _Element
    segments: list[dict[str, _Segment]]


class _Style(Struct):
    stroke_width: Annotated[float, Meta(ge=0, le=1e4)]
    stroke_color: dict[str, float] | None = None
    pressure_curve: str = "const"


class _Transform(Struct):
    affine: list[float]


class _Shape(Struct):
    """Each kind has some of these."""

    start: Point | None = None
    end: Point | None = None
    tip: Point | None = None
    cp: Point | None = None
    cp1: Point | None = None
    cp2: Point | None = None
    path: list[Point] = []
    radii: Point | None = None
    cuboid: dict[str, Point] = {}
    transform: _Transform | None = None
    affine: list[float] = []


class _Stroke(Struct):
    style: dict[str, _Style]
    path: _Path | None = None
    shape: dict[str, _Shape] = {}


class _Item(Struct, gc=False):
    """Left undecoded, so that only one stroke at a time is held as objects."""

    brushstroke: Raw = Raw()
    shapestroke: Raw = Raw()
    textstroke: Raw = Raw()


class _ItemSlot(Struct, gc=False):
    value: _Item | None


class _Turn(Struct, gc=False):
    t: int
    layer: Raw = Raw()


class _TurnSlot(Struct, gc=False):
    value: _Turn | None


class _Format(Struct):
    width: Positive
    height: Positive
    dpi: Positive


class _Paper(Struct):
    format: _Format | None = None
    layout: str = ""
    config: "_Paper | None" = None  # holds the other two from 0.13 on


class _Snapshot(Struct):
    stroke_components: list[_ItemSlot]
    chrono_components: list[_TurnSlot]
    document: _Paper | None = None


class _Content(Struct):
    engine_snapshot: _Snapshot | None = None
    # Before 0.6.
    store_snapshot: _Snapshot | None = None
    document: _Paper | None = None


class _File(Struct):
    data: _Content


def decode(data: bytes, frame: Frame) -> Document:
    if data.startswith(b"RNOTE"):
        raise InkError("is in Rnote's binary format, which inkd cannot read; export it as .xopp")
    if (version := _VERSION.match(data)) and tuple(map(int, version.groups())) < (0, 5, 10):
        raise InkError("is from Rnote 0.5.9 or older; open and save it in a newer Rnote")
    check_counts(strokes=data.count(b'"value"') // 2)
    try:
        return _document(msgspec.json.decode(data, type=_File).data, frame)
    except InkError:
        raise
    except (
        msgspec.DecodeError,
        RecursionError,
        ValueError,
        LookupError,
        TypeError,
        OverflowError,
    ) as error:
        raise InkError(f"is damaged, cut short or not an Rnote file: {str(error)[:160]}") from None


def _document(content: _Content, frame: Frame) -> Document:
    snapshot = content.engine_snapshot or content.store_snapshot
    paper = snapshot and (snapshot.document or content.document)
    paper = paper and (paper.config or paper)
    if not (snapshot and paper and paper.format):
        raise ValueError("it has no strokes or no page format")
    unit_mm = frame.unit_mm or MM_PER["in"] / paper.format.dpi
    size_mm = None
    if paper.layout in _PAGED_LAYOUTS:
        size_mm = (paper.format.width * unit_mm, paper.format.height * unit_mm)

    pages: defaultdict[int, list[tuple[Rows, Look]]] = defaultdict(list)
    omitted: Counter[str] = Counter()
    sample_count = 0
    for item, turn in _in_order(snapshot):
        if not (raw := item.brushstroke or item.shapestroke):
            omitted["text boxes" if item.textstroke else "images"] += 1
            continue
        if len(raw) > MAX_STROKE_BYTES:
            raise InkError(f"has a stroke over the limit of {MAX_STROKE_BYTES // 10**6} MB")
        stroke = msgspec.json.decode(raw, type=_Stroke)
        (style,) = stroke.style.values()
        if style.stroke_color is None:
            omitted["shapes with no outline"] += 1
            continue
        path = _pen_path(stroke.path, unit_mm) if stroke.path else _shape(stroke, style, unit_mm)
        sample_count += len(path)
        check_counts(sample_count)
        power = _PRESSURE_POWERS.get(style.pressure_curve, 0) if stroke.path else 0
        look = Look(
            "#" + bytes(round(255 * min(max(style.stroke_color[c], 0), 1)) for c in "rgba").hex(),
            style.stroke_width * unit_mm * path[:, 2] ** power,
            stroke.path is not None and bytes(turn.layer).lower() != b'"highlighter"',
        )
        page = 0
        if size_mm and abs(middle_mm := path[:, 1].mean()) < 100 * MAX_COORDINATE_MM:
            page = max(int(middle_mm // size_mm[1]), 0)
            path[:, 1] -= page * size_mm[1]
        pages[page].append((path, look))
    omitted["blank pages"] = max(pages, default=-1) + 1 - len(pages)
    in_order = [drawn for _, drawn in sorted(pages.items())]
    ink = iter(untimed_ink([path for drawn in in_order for path, _ in drawn]))
    sheets = [
        Sheet(list(islice(ink, len(drawn))), [look for _, look in drawn], size_mm)
        for drawn in in_order
    ]
    return Document(sheets or [Sheet([], [], size_mm)], left_out(omitted))


def _in_order(snapshot: _Snapshot) -> list[tuple[_Item, _Turn]]:
    """Slots are reused, so their order is not that of writing."""
    turns = [slot.value for slot in snapshot.chrono_components]
    slots = zip_longest((slot.value for slot in snapshot.stroke_components), turns)
    used = [(item, turn or _Turn(0)) for item, turn in slots if item]
    return sorted(used, key=lambda pair: pair[1].t)


def _pen_path(path: _Path, unit_mm: float) -> Rows:
    segments = [segment for by_kind in path.segments for segment in by_kind.values()]
    elements = [path.start, *(segment.end for segment in segments)]
    nodes = np.array([(*element.pos, element.pressure) for element in elements])
    nodes[:, :2] *= unit_mm
    nodes[:, 2] = nodes[:, 2].clip(0, 1)
    controls = {}
    for number, segment in enumerate(segments, 1):
        if segment.cp:
            points = elements[number - 1].pos, segment.cp, segment.end.pos
            controls[number] = cubic_controls(*(complex(*point) for point in points))
        elif segment.cp1 and segment.cp2:
            controls[number] = complex(*segment.cp1), complex(*segment.cp2)
    pairs = np.array(list(controls.values()), complex).view(float).reshape(-1, 2, 2)
    return flatten(nodes, list(controls), pairs * unit_mm)


def _shape(stroke: _Stroke, style: _Style, unit_mm: float) -> Rows:
    ((kind, shape),) = stroke.shape.items()
    if kind in ("rect", "ellipse"):
        points = _CIRCLE * shape.radii if shape.radii else _BOX * shape.cuboid["half_extents"]
        # Column by column: three rows, or two from 0.15 on.
        affine = np.reshape((shape.transform or shape).affine, (3, -1))[:, :2]
        points = points @ affine[:2] + affine[2]
    elif shape.start and shape.end:
        start, end = (_Element(point, DEFAULT_PRESSURE) for point in (shape.start, shape.end))
        segment = _Segment(end, shape.cp, shape.cp1, shape.cp2)
        return _pen_path(_Path(start, [{kind: segment}]), unit_mm)
    elif shape.start and shape.tip:
        tail, tip = complex(*shape.start), complex(*shape.tip)
        length, heading = 10 + 1.8 * style.stroke_width, cmath.phase(tip - tail)
        left, right = (tip + cmath.rect(length, heading + side * _BARB_ANGLE) for side in (1, -1))
        points = np.array([tail, tip, left, tip, right]).view(float).reshape(-1, 2)
    elif shape.start and kind in ("polyline", "polygon"):
        points = np.array([shape.start, *shape.path, *[shape.start] * (kind == "polygon")])
    else:
        raise ValueError(f"a shape {kind!r} lacks its points")
    return np.column_stack([points * unit_mm, np.full(len(points), DEFAULT_PRESSURE)])
