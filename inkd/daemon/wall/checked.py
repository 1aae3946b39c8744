"""Reads a broker's payloads, which anyone may have published, into messages fit for a browser."""

import contextlib
import re
from typing import Any

import numpy as np

from inkd_protocols.encoding import load_map, packed_rows, readable, unpack_rows
from inkd_protocols.ink import MAX_COORDINATE_MM, POINT_COLUMNS, WIDTH, InkError, T
from inkd_protocols.messages import Message

KINDS = ("hello", "synced", "ink", "stroke", "erase", "status")
MAX_ID_LENGTH = 128
# Twice the longest stroke that a station makes.
MAX_ROWS = 16_384
MAX_BRUSHES = 256

_LARGEST_OF_BRUSH = {"bleed": 1.0, "dryness": 1.0, "edge": 1.0, "widest_mm": 50.0}
_COLOR = re.compile(r"#[0-9a-fA-F]{8}")
_LARGEST = np.full(POINT_COLUMNS, 2 * MAX_COORDINATE_MM, np.float32)
_LARGEST[T], _LARGEST[WIDTH] = 1e12, 1000


def read_message(kind: str, payload: bytes) -> Message | None:
    """Only the fields that the wall uses. None if any of them is missing or out of range."""
    with contextlib.suppress(InkError), readable():
        fields = load_map(payload)
        envelope = {"type": kind, "run": _id(fields["run"]), "seq": _count(fields["seq"])}
        return envelope | _body(kind, fields)
    return None


def _body(kind: str, fields: dict[str, Any]) -> dict[str, Any]:
    match kind:
        case "hello":
            page = fields["page"]
            size = {side: _side_mm(page[side]) for side in ("width", "height")}
            brushes = _brushes(fields.get("brushes", {}))
            return {"page": {"id": _id(page["id"]), **size}, "brushes": brushes}
        case "synced":
            return {"count": _count(fields["count"])}
        case "ink":
            start, points = _count(fields["start"]), _rows(fields["points"])
            _require(start <= MAX_ROWS)
            rows = {"points": points, "tail": _rows(fields.get("tail", b""))}
            return {**_heading(fields), "start": start, **rows}
        case "stroke":
            _require(bool(points := _rows(fields["points"])))
            counts = {name: _count(fields[name]) for name in ("order", "revision")}
            return {
                **_heading(fields),
                **counts,
                "final": fields["final"] is True,
                "points": points,
            }
        case "erase":
            strokes = [
                {"stroke": _id(erased["stroke"]), "revision": _count(erased["revision"])}
                for erased in fields["strokes"]
            ]
            return {"page": _id(fields["page"]), "strokes": strokes}
    if fields["online"] is not True:
        return {"online": False}
    counts = {name: _count(fields[name]) for name in ("last_seq", "changes") if name in fields}
    return {"online": True, "page": _id(fields["page"]), "paused": fields.get("paused"), **counts}


def _heading(fields: dict[str, Any]) -> dict[str, Any]:
    _require(_COLOR.fullmatch(fields["color"]) is not None)
    ids = {name: _id(fields[name]) for name in ("stroke", "page")}
    return {**ids, "color": fields["color"], "brush": _id(fields.get("brush", "pen"))}


def _brushes(brushes: Any) -> dict[str, dict[str, float]]:
    _require(isinstance(brushes, dict) and len(brushes) <= MAX_BRUSHES)
    return {
        _id(name): {
            key: min(max(0.0, float(brush[key])), most)
            for key, most in _LARGEST_OF_BRUSH.items()
            if key in brush
        }
        for name, brush in brushes.items()
    }


def _rows(rows: Any) -> bytes:
    unpacked = unpack_rows(rows := packed_rows(rows))
    _require(len(unpacked) <= MAX_ROWS and bool((abs(unpacked) <= _LARGEST).all()))
    return bytes(rows)


def _id(value: Any) -> str:
    _require(isinstance(value, str) and 0 < len(value) <= MAX_ID_LENGTH)
    return str(value)


def _count(value: Any) -> int:
    _require(type(value) is int and 0 <= value < 2**53)
    return int(value)


def _side_mm(value: Any) -> float:
    _require(1 <= value <= MAX_COORDINATE_MM)
    return float(value)


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError
