"""The pen-down traces of an InkML file, in its order."""

import sys
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from inkd.formats.document import HIGHLIGHTER_ALPHA, Document, Frame, Look, Sheet
from inkd.formats.ink_csv import DEFAULT_PRESSURE, DEFAULT_SAMPLE_INTERVAL_S, DEFAULT_STROKE_GAP_S
from inkd.formats.inkml.context import Context, Definitions, id_of
from inkd.formats.inkml.trace import parse_trace
from inkd.formats.number_text import parse_number
from inkd.formats.reading import check_counts, scale_pressures
from inkd.formats.safe_xml import local_name, parse_xml
from inkd.formats.units import guess_unit
from inkd_protocols.ink import (
    MAX_COORDINATE_MM,
    PRESSURE,
    SAMPLE_COLUMNS,
    TILT_X,
    TILT_Y,
    InkError,
    Rows,
    Stroke,
    T,
    X,
    Y,
)

_COLUMNS = {"X": X, "Y": Y, "T": T, "F": PRESSURE, "OTx": TILT_X, "OTy": TILT_Y}


class _Trace(NamedTuple):
    texts: list[str]  # its own, and those of the traces that continue it
    context: Context
    offset_ms: str | None


def decode(data: bytes, frame: Frame) -> Document:
    root = parse_xml(data, "ink")
    for element in root.iter():
        element.tag = sys.intern(local_name(element.tag))
    traces = _joined(_placed(root))
    check_counts(sum(text.count(",") + 1 for t in traces for text in t.texts), len(traces))

    sheet, remarks = Sheet([]), []
    unmeasured, unranged = [], []
    free_s = 0.0
    for number, trace in enumerate(traces):
        try:
            rows, look, given = _stroke(trace, frame, free_s)
        except InkError as error:
            raise InkError(f"trace {number}: {error}") from None
        free_s = rows.item(-1, T) + DEFAULT_STROKE_GAP_S
        sheet.ink.append(Stroke(rows))
        sheet.looks.append(look)
        channels = trace.context.channels
        if not (frame.unit_mm or (channels["X"].scale and channels["Y"].scale)):
            unmeasured.append(rows)
        if "F" in given and not channels["F"].scale:
            unranged.append(rows)

    if unmeasured:
        name, unit_mm = guess_unit(unmeasured)
        for rows in unmeasured:
            rows[:, :2] *= unit_mm
        remarks.append(f"took {name} for the unit, by the size of the writing; --unit sets another")
    remarks += scale_pressures(unranged)
    if not frame.unit_mm and _is_stretched_by_office(root, traces):
        remarks.append(
            "its unequal x and y resolutions are applied; "
            "for its size and shape on the Office page, try --unit 0.01mm"
        )
    if any(mapping.get("type", "identity") != "identity" for mapping in root.iter("mapping")):
        remarks.append("its mappings and canvas transforms are not applied")
    return Document([sheet], remarks)


def _is_stretched_by_office(root: Element, traces: list[_Trace]) -> bool:
    """Office may declare the digitizer's resolutions, while its own boxes fit the bare numbers."""
    layouts = (trace.context.channels for trace in traces)
    is_unequal = any(channels["X"].scale != channels["Y"].scale for channels in layouts)
    return is_unequal and root.find(".//context[@rotatedBoundingBox]") is not None


def _placed(root: Element) -> Iterator[tuple[Element, Context]]:
    definitions = Definitions(root)
    # These are drawn only once something views them.
    unseen = {
        id_of(element): element
        for part in root.iterfind("definitions")
        for element in part
        if element.tag in ("trace", "traceGroup")
    }
    # Not by recursion: views may lead on to views without end.
    stack = [(iter(root), Context())]
    while stack:
        children, context = stack[-1]
        element = next(children, None)
        if element is None:
            stack.pop()
        elif element.tag == "trace":
            yield element, definitions.applied(element, context)
        elif element.tag == "traceGroup":
            stack.append((iter(element), definitions.applied(element, context)))
        elif element.tag == "traceView":
            viewed = unseen.pop(element.get("traceDataRef", "").removeprefix("#"), None)
            stack.append((iter(element if viewed is None else [viewed]), context))
        elif element.tag == "context":
            stack[-1] = children, definitions.applied(element, context)
        elif element.tag == "traceFormat":
            stack[-1] = children, definitions.with_format(context, element, None)


def _joined(placed: Iterator[tuple[Element, Context]]) -> list[_Trace]:
    traces: list[_Trace] = []
    by_id: dict[str | None, _Trace] = {}
    for element, context in placed:
        text = (element.text or "").strip().removesuffix(",")
        if not text or element.get("type") == "penUp":
            continue
        trace = by_id.get(element.get("priorRef", "").removeprefix("#"))
        if trace is None:
            traces.append(trace := _Trace([], context, element.get("timeOffset")))
        trace.texts.append(text)
        if element.get("continuation") in ("begin", "middle"):
            by_id[id_of(element)] = trace
    return traces


def _stroke(trace: _Trace, frame: Frame, free_s: float) -> tuple[Rows, Look, dict[str, Rows]]:
    """Without times of its own, it starts no earlier than `free_s`."""
    channels, brush = trace.context
    required = max(channels["X"].column, channels["Y"].column) + 1
    values = parse_trace(",".join(trace.texts), required, len(channels))
    has_units = channels["X"].scale and channels["Y"].scale
    given = {}
    for name, (column, scale, sign) in channels.items():
        if name in ("X", "Y"):
            scale = frame.unit_mm or (scale if has_units else 1.0)
        elif name != "F" and scale is None:
            continue
        if column < values.shape[1]:
            given[name] = values[:, column] * (sign * (scale or 1.0))

    rows = np.zeros((len(values), SAMPLE_COLUMNS))
    rows[:, PRESSURE] = DEFAULT_PRESSURE
    for name in given.keys() & _COLUMNS.keys():
        rows[:, _COLUMNS[name]] = given[name]
    if "F" in given:
        rows[:, PRESSURE] = given["F"].clip(0, 1 if channels["F"].scale else None)
    offset_s = parse_number(trace.offset_ms or "0", "timeOffset") / 1000
    if "T" in given:
        rows[:, T] += offset_s
    else:
        times_s = max(offset_s, free_s) + np.arange(len(rows)) * DEFAULT_SAMPLE_INTERVAL_S
        rows[:, T] = times_s.round(3)

    widths_mm = None if brush.width_mm is None else np.full(len(rows), brush.width_mm)
    if "W" in given:
        widths_mm = np.fmin(np.fmax(given["W"], 0.0), MAX_COORDINATE_MM)
    color = brush.color
    if brush.is_highlighter and color.endswith("ff"):
        color = color[:7] + HIGHLIGHTER_ALPHA
    return rows, Look(color, widths_mm, not brush.is_highlighter), given
