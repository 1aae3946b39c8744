"""SVC: a count, then rows of x, y, time, button and perhaps azimuth, altitude and pressure."""

import io
import itertools
import re

import numpy as np
from numpy.typing import NDArray

from inkd.formats.document import Document, Frame, Sheet
from inkd.formats.ink_csv import DEFAULT_PRESSURE
from inkd.formats.reading import Y_UP_REMARK, check_counts, scale_pressures, tilts_deg
from inkd_protocols.ink import PRESSURE, SAMPLE_COLUMNS, TILT_X, InkError, Rows, Stroke, T, X, Y

TABLET_UNIT_MM = 0.01
_BUTTON, _AZIMUTH, _ALTITUDE, _LEVEL = range(3, 7)
_WIDTHS = (4, 7)
_LONGEST_ROW_BYTES = 500
_COUNT = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,12})[ \t]*(?:[\r\n]|\Z)\s*")


def decode(data: bytes, frame: Frame) -> Document:
    rows = _rows(data)
    if not len(rows):
        return Document([Sheet([])])
    remarks = [Y_UP_REMARK]
    # A tablet counts in whole units and milliseconds. Tools that convert them leave fractions.
    unit_mm = frame.unit_mm
    if unit_mm is None:
        unit_mm = 1.0 if (rows[:, :2] % 1).any() else TABLET_UNIT_MM
        remarks.append(f"took one unit for {unit_mm:g} mm; --unit changes that")
    ticks_per_s = 1 if (rows[:, T] % 1).any() else 1000

    samples = np.zeros((len(rows), SAMPLE_COLUMNS))
    samples[:, X] = rows[:, X] * unit_mm
    samples[:, Y] = (rows[:, Y].max() + rows[:, Y].min() - rows[:, Y]) * unit_mm
    samples[:, T] = (rows[:, T] - rows[0, T]) / ticks_per_s
    samples[:, PRESSURE] = DEFAULT_PRESSURE
    if rows[:, _LEVEL:].any():
        samples[:, PRESSURE] = rows[:, _LEVEL]
        remarks += scale_pressures([samples])
    if rows[:, _ALTITUDE:_LEVEL].any():
        steps_per_degree = 10 if rows[:, _ALTITUDE].max() > 90 else 1
        samples[:, TILT_X:] = tilts_deg(*rows[:, _AZIMUTH:_LEVEL].T / steps_per_degree)

    is_landing = is_zero = rows[:, _BUTTON] == 0
    if not _marks_landings(rows, is_zero):
        samples, is_landing = samples[~is_zero], np.append(True, is_zero[:-1])[~is_zero]
    check_counts(strokes=int(is_landing.sum()))
    runs = np.split(samples, np.flatnonzero(is_landing))
    return Document([Sheet([Stroke(run) for run in runs if len(run)])], remarks)


def _marks_landings(rows: Rows, is_zero: NDArray[np.bool_]) -> bool:
    """SVC2004 gives button 0 to a stroke's first point, other programs to a pen in the air."""
    if rows[:, _LEVEL:].any():
        return bool(2 * np.count_nonzero(rows[is_zero, _LEVEL]) > is_zero.sum())
    return bool(is_zero[0] and 2 * (is_zero[1:] & is_zero[:-1]).sum() < is_zero.sum())


def _rows(data: bytes) -> Rows:
    if not (count := _COUNT.match(data)):
        raise InkError("is not SVC, which is plain text whose first line is the number of points")
    expected = int(count[1])
    check_counts(samples=max(expected, data.count(b"\n") // 2))
    rows = np.zeros((0, _WIDTHS[0]))
    if count.end() < len(data):
        rows = _table(data, count.end(), expected)
    if len(rows) < expected:
        raise InkError(f"is cut short: it has {len(rows):,} of its {expected:,} points")
    if len(rows) > expected:
        raise InkError(f"has more than the {expected:,} points that its first line gives")
    is_sound = np.isfinite(rows).all(axis=1) & np.isin(rows[:, _BUTTON], (0, 1))
    if not is_sound.all():
        raise InkError(f"point {is_sound.argmin() + 1} needs finite numbers and a button of 0 or 1")
    return rows


def _table(data: bytes, start: int, expected: int) -> Rows:
    file = io.BytesIO(data)
    file.seek(start)
    text = io.TextIOWrapper(file, "latin-1")
    # In pieces, so that one endless line is never held whole.
    lines = filter(str.strip, iter(lambda: text.readline(_LONGEST_ROW_BYTES), ""))
    try:
        rows = np.loadtxt(itertools.islice(lines, expected + 1), comments=None, ndmin=2)
    except ValueError as error:
        raise InkError(f"is damaged or cut short: {str(error).partition(';')[0][:120]}") from None
    if rows.shape[1] not in _WIDTHS:
        raise InkError(f"has {rows.shape[1]} numbers in a row, but SVC has 4 or 7")
    return rows
