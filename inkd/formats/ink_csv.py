"""Ink CSV: one row per pen-down sample, in writing order."""

from itertools import pairwise

import numpy as np
import orjson
from numpy.typing import NDArray

from inkd.brush.gauge import full_width_mm, gauge
from inkd.formats.csv_table import Table, read_table
from inkd.formats.document import Document, Frame, Sheet, WriteOptions
from inkd.formats.ranges import COLUMN_NAMES, first_fault
from inkd.formats.units import MM_PER
from inkd_protocols.ink import PRESSURE, SAMPLE_COLUMNS, Ink, InkError, Rows, Stroke, T

DEFAULT_SAMPLE_INTERVAL_S = 0.008
DEFAULT_STROKE_GAP_S = 0.15
DEFAULT_PRESSURE = 0.5

_FINEST_STEP_MS = 0.2


def decode(data: bytes, frame: Frame) -> Document:
    table = read_table(data)
    unit = "px" if table.origin == "wacom" else "mm"
    if table.origin == "wacom" and "t" in table.numbers:
        table.numbers["t"] = _wacom_times_s(table.numbers["stroke"], table.numbers["t"])
    ink = _strokes(table, frame.unit_mm or MM_PER[unit])
    if frame.unit_mm and (full_mm := full_width_mm(ink)):
        gauge(ink, [frame.unit_mm * full_mm * stroke.samples[:, PRESSURE] for stroke in ink])
    document = Document([Sheet(ink)])
    if table.origin != "inkd" and table.lines:
        if not frame.unit_mm:
            width, height = (np.ptp(table.numbers[axis]) * MM_PER[unit] for axis in "xy")
            document.remarks.append(
                f"took {unit} for the unit, which makes the ink {width:.0f} by {height:.0f} mm; "
                "--unit sets another"
            )
        if not frame.flip_y:
            doubt = ", though every y is negative" if table.numbers["y"].max() < 0 else ""
            document.remarks.append(f"took y to point down{doubt}; --flip-y turns the ink over")
    return document


def _wacom_times_s(stroke_ids: Rows, stamps: Rows) -> Rows:
    """A stroke starts at a time in milliseconds, to which some exports add seconds."""
    if len(stamps) < 2 or np.median(np.diff(stamps)) >= _FINEST_STEP_MS:
        return stamps / 1000
    is_landing = np.diff(stroke_ids, prepend=np.nan) != 0
    starts: Rows = stamps[is_landing][is_landing.cumsum() - 1]
    return starts / 1000 + (stamps - starts)


def _strokes(table: Table, unit_mm: float) -> Ink:
    if not table.lines:
        return []
    stroke_ids = table.numbers["stroke"]
    if not (is_finite := np.isfinite(stroke_ids)).all():
        raise InkError(f"line {table.lines[int(is_finite.argmin())]}: stroke is not a number")
    erasing = _erasing(table)
    is_landing = (stroke_ids[1:] != stroke_ids[:-1]) | (erasing[1:] != erasing[:-1])

    samples = np.zeros((len(stroke_ids), SAMPLE_COLUMNS))
    steps_s = np.where(is_landing, DEFAULT_STROKE_GAP_S, DEFAULT_SAMPLE_INTERVAL_S)
    samples[1:, T] = steps_s.cumsum().round(3)
    samples[:, PRESSURE] = DEFAULT_PRESSURE
    for column, name in enumerate(COLUMN_NAMES):
        if name in table.numbers:
            samples[:, column] = table.numbers[name]
    samples[:, :2] *= unit_mm
    if fault := first_fault(samples):
        row, cause = fault
        raise InkError(f"line {table.lines[row]}: {cause}")

    bounds = [0, *(np.flatnonzero(is_landing) + 1).tolist(), len(samples)]
    return [
        Stroke(samples[start:end], "eraser" if erasing[start] else "pen")
        for start, end in pairwise(bounds)
    ]


def _erasing(table: Table) -> NDArray[np.bool_]:
    if not table.tools:
        return np.zeros(len(table.lines), np.bool_)
    tools = {cell: cell.strip().lower() or "pen" for cell in dict.fromkeys(table.tools)}
    for cell, tool in tools.items():
        if tool not in ("pen", "eraser"):
            line = table.lines[table.tools.index(cell)]
            raise InkError(f"line {line}: tool is {cell[:40]!r}, but must be pen or eraser")
    return np.array([tools[cell] == "eraser" for cell in table.tools])


def encode(document: Document, options: WriteOptions) -> bytes:
    ink, full = document.sheets[0].ink, options.full
    columns = SAMPLE_COLUMNS if full else PRESSURE + 1
    header = ["stroke", *COLUMN_NAMES[:columns], *(["tool"] if full else [])]
    parts = [",".join(header).encode() + b"\n"]
    for number, stroke in enumerate(stroke for stroke in ink if full or stroke.tool == "pen"):
        before = b"%d," % number
        after = f",{stroke.tool}\n".encode() if full else b"\n"
        # orjson prints the shortest digits that read back exactly, far faster than repr.
        samples = np.ascontiguousarray(stroke.samples[:, :columns], np.float64)
        rows = orjson.dumps(samples, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2]
        parts += (before, rows.replace(b"],[", after + before), after)
    return b"".join(parts)


def encode_with_tabs(document: Document, options: WriteOptions) -> bytes:
    return encode(document, options).replace(b",", b"\t")
