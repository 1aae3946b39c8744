"""Keeps what touches touching and what is apart apart, so that loops and junctions survive.

Wherever two branches of the raw ink lie near each other, the gap across them may change only
within limits. Along each other they may slide freely.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkd.beautify.curve import FAIRED
from inkd.beautify.field import NEIGHBOURS
from inkd.kernel import Integers, kernel
from inkd_protocols.ink import Rows

# Lines this close touch, at this size unit. Larger writing has a somewhat broader pen.
PEN_MM, PEN_UNIT_MM, PEN_GROWTH = 0.35, 2.5, 0.4
# In pen widths: gaps that are free, that surely touch, and that any touching ink may open to.
FREE_GAP, SHUT_GAP, HAIR_GAP = 2.7, 0.6, 0.3
# Of what a gap has over a pen width, the share that it may lose at most, and that it may gain.
NARROWING, WIDENING = 0.3, 0.4
# A line that heads at another this steeply crosses it, or comes nearer to it elsewhere.
STEEP_COSINE = 0.6
SMALL_LOOP_POINTS = 20

_ROUNDS = 6
# How much of a point's correction its first and second neighbours share, so that no kink is left.
_SHARES = (1.0, 0.46, 0.04)
_CHUNK = 8
_CONTACTS_PER_POINT = 4


class Contact(NamedTuple):
    point: int
    other: int  # the start of the nearest segment of the other branch
    along: float  # how far along that segment
    across: complex  # the direction from there to the point
    least_mm: float  # that the moves may open the gap by
    most_mm: float


@kernel
def hold_contacts(points: Rows, ends: Integers, moves: Rows, settled: int, unit_mm: float) -> None:
    """Corrects `moves`, except those of the first `settled` points."""
    spans, first = np.empty((len(points), 2), np.int64), 0  # the ends of each point's stroke
    for end in ends:
        for point in range(first, end):
            spans[point, 0], spans[point, 1] = first, end - 1
        first = end
    pen_mm = PEN_MM * (unit_mm / PEN_UNIT_MM) ** PEN_GROWTH
    contacts = _find_contacts(points, spans, settled, pen_mm)
    for _ in range(_ROUNDS):
        for point, other, along, across, least_mm, most_mm in contacts:
            opening_mm = _dot(_relative(moves, 0, point, other, along), across)
            excess_mm = opening_mm - min(max(opening_mm, least_mm), most_mm)
            if abs(excess_mm) < 0.01 * pen_mm:
                continue
            step = excess_mm * across
            if other >= settled:
                step *= 0.5
                _nudge(moves, spans, other, (1 - along) * step)
                _nudge(moves, spans, other + 1, along * step)
            _nudge(moves, spans, point, -step)


@kernel
def _nudge(moves: Rows, spans: Integers, point: int, step: complex) -> None:
    reach = len(_SHARES) - 1
    for near in range(max(point - reach, spans[point, 0]), min(point + reach, spans[point, 1]) + 1):
        moves[near, 0] += _SHARES[abs(near - point)] * step.real
        moves[near, 1] += _SHARES[abs(near - point)] * step.imag


@kernel
def _find_contacts(points: Rows, spans: Integers, settled: int, pen_mm: float) -> list[Contact]:
    count, near_mm = len(points), FREE_GAP * pen_mm
    raw = np.empty(count, np.complex128)
    for point in range(count):
        raw[point] = _pair(points, point, 0) - _pair(points, point, FAIRED)
    boxes = _chunk_boxes(raw, near_mm)
    contacts = [Contact(0, 0, 0.0, 0j, 0.0, 0.0) for _ in range(0)]  # tells numba the type
    for point in range(settled, count):
        x, y, most = raw[point].real, raw[point].imag, _CONTACTS_PER_POINT * (point + _CHUNK)
        last_chunk = min((point + NEIGHBOURS) // _CHUNK, len(boxes))
        for chunk in range(max(point - NEIGHBOURS, 0) // _CHUNK, last_chunk):
            outside = max(boxes[chunk, 0] - x, boxes[chunk, 1] - y)
            if max(outside, x - boxes[chunk, 2], y - boxes[chunk, 3]) > 0:
                continue
            for other in range(chunk * _CHUNK, min((chunk + 1) * _CHUNK, count)):
                if other == spans[other, 1] or point - 1 <= other <= point:
                    continue
                segment, offset = raw[other + 1] - raw[other], raw[point] - raw[other]
                along = _dot(offset, segment) / (_dot(segment, segment) + 1e-12)
                # Each branch counts once, where it comes nearest.
                if along > 1 and other + 1 < spans[other, 1]:
                    continue
                is_behind = along < 0 and other > spans[other, 0]
                if is_behind and _dot(offset, raw[other] - raw[other - 1]) < 0:
                    continue
                along = min(max(along, 0.0), 1.0)
                offset -= along * segment
                if _dot(offset, offset) > near_mm**2 or len(contacts) >= most:
                    continue
                gap_mm = math.sqrt(_dot(offset, offset))
                across = offset if gap_mm > 1e-6 else 1j * segment + 1e-9
                across *= 1 / math.sqrt(_dot(across, across))
                if _is_passing(points, spans, point, other, across):
                    continue
                least_mm, most_mm = _allowed_opening(gap_mm, pen_mm)
                used_mm = _dot(_relative(points, FAIRED, point, other, along), across)
                contacts.append(
                    Contact(point, other, along, across, least_mm - used_mm, most_mm - used_mm)
                )
    return contacts


@kernel
def _is_passing(points: Rows, spans: Integers, point: int, other: int, across: complex) -> bool:
    """Whether the pen runs on through another branch here. A crossing is free to slide."""
    first, last = spans[point, 0], spans[point, 1]
    return bool(
        first < point < last
        and (abs(point - other) > SMALL_LOOP_POINTS or first != spans[other, 0])
        and abs(_dot(_pair(points, point, 2), across)) > STEEP_COSINE
        and _dot(_pair(points, point - 1, 2), _pair(points, point + 1, 2)) > 0
    )


@kernel
def _allowed_opening(gap_mm: float, pen_mm: float) -> tuple[float, float]:
    if gap_mm < SHUT_GAP * pen_mm:
        widest_mm = max(gap_mm, HAIR_GAP * pen_mm)
        return -widest_mm - gap_mm, widest_mm - gap_mm
    clear_mm = max(gap_mm - pen_mm, 0.0)
    play_mm = NARROWING * clear_mm**2 / ((FREE_GAP - 1) * pen_mm)
    return -play_mm, play_mm + WIDENING * clear_mm


@kernel
def _chunk_boxes(raw: NDArray[np.complex128], margin_mm: float) -> Rows:
    """Left, top, right and bottom of each few segments."""
    boxes = np.empty(((len(raw) - 1) // _CHUNK + 1, 4))
    for chunk in range(len(boxes)):
        own = raw[chunk * _CHUNK : (chunk + 1) * _CHUNK + 1]
        boxes[chunk, 0], boxes[chunk, 1] = own.real.min() - margin_mm, own.imag.min() - margin_mm
        boxes[chunk, 2], boxes[chunk, 3] = own.real.max() + margin_mm, own.imag.max() + margin_mm
    return boxes


@kernel
def _relative(rows: Rows, column: int, point: int, other: int, along: float) -> complex:
    opposite = (1 - along) * _pair(rows, other, column) + along * _pair(rows, other + 1, column)
    return _pair(rows, point, column) - opposite


@kernel
def _pair(rows: Rows, row: int, column: int) -> complex:
    return complex(rows[row, column], rows[row, column + 1])


@kernel
def _dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag
