"""The values that a sample, a page and a width may have, in any file."""

import numpy as np

from inkd.formats.document import Document, Sheet
from inkd_protocols.ink import (
    MAX_COORDINATE_MM,
    MAX_TIME_S,
    SAMPLE_COLUMNS,
    Ink,
    InkError,
    Rows,
    Stroke,
)

MAX_SAMPLES = 10_000_000

_LEAST_SIDE_MM = 0.001
_POSITION = (-MAX_COORDINATE_MM, MAX_COORDINATE_MM, "in millimetres")
_TILT = (-90.0, 90.0, "in degrees")
# In the order of a sample's columns.
_RANGES = {
    "x": _POSITION,
    "y": _POSITION,
    "t": (-MAX_TIME_S, MAX_TIME_S, "in seconds"),
    "pressure": (0.0, 1.0, "as a share of the pen's maximum"),
    "tilt_x": _TILT,
    "tilt_y": _TILT,
}
COLUMN_NAMES = tuple(_RANGES)


def first_fault(samples: Rows) -> tuple[int, str] | None:
    """The first row with a value that is NaN or out of range, and what to tell the user."""
    lows, highs, units = zip(*_RANGES.values(), strict=True)
    in_range = (samples >= lows) & (samples <= highs)
    if in_range.all():
        return None
    row, column = divmod(int(in_range.argmin()), SAMPLE_COLUMNS)
    return row, (
        f"{COLUMN_NAMES[column]} is {samples[row, column]:.15g}, but must be from "
        f"{lows[column]:g} to {highs[column]:g}, {units[column]}"
    )


def check_ink(ink: Ink) -> None:
    """Refuses ink that could not be read back."""
    for number, stroke in enumerate(ink):
        if not isinstance(stroke, Stroke):
            raise InkError("ink is a list of strokes, such as inkd.read(path) returns")
        if stroke.samples.shape[1:] != (SAMPLE_COLUMNS,) or not len(stroke.samples):
            raise InkError(f"stroke {number} needs one or more rows of {', '.join(COLUMN_NAMES)}")
    if ink and (fault := first_fault(np.concatenate([stroke.samples for stroke in ink]))):
        row, cause = fault
        ends = np.cumsum([len(stroke.samples) for stroke in ink])
        raise InkError(f"stroke {np.searchsorted(ends, row, 'right')}: {cause}")


def _check_paper_and_widths(sheet: Sheet) -> None:
    most = f"{MAX_COORDINATE_MM:,.0f} mm"
    if not all(_LEAST_SIDE_MM <= side_mm <= MAX_COORDINATE_MM for side_mm in sheet.size_mm or ()):
        raise InkError(f"has a page of no size, or of over {most}")
    widths_mm = [look.widths_mm for look in sheet.looks if look.widths_mm is not None]
    if widths_mm and not np.concatenate(widths_mm).max() <= MAX_COORDINATE_MM:
        raise InkError(f"has a line whose width is not a number up to {most}")


def check_document(document: Document) -> None:
    for number, sheet in enumerate(document.sheets, start=1):
        try:
            check_ink(sheet.ink)
            _check_paper_and_widths(sheet)
        except InkError as error:
            page = f"page {number}, " if len(document.sheets) > 1 else ""
            raise InkError(f"{page}{error}") from None


def check_sample_count(count: int) -> None:
    """For a reader, before it makes that many."""
    if count > MAX_SAMPLES:
        raise InkError(f"is over the limit of {MAX_SAMPLES:,} points; split it")
