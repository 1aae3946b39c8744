"""Reads one page of a work and fits it to the screen's."""

import os
from typing import Any

import numpy as np

from inkd.daemon.child import answer_requests
from inkd.formats.registry import read_document
from inkd_protocols.ink import Ink, InkError

MARGIN = 0.1  # of the page's shorter side
MAX_SAMPLES = 200_000


def _fitted(ink: Ink, page_mm: tuple[float, float]) -> list[bytes]:
    rows = np.concatenate([stroke.samples for stroke in ink])
    low, high = rows[:, :2].min(axis=0), rows[:, :2].max(axis=0)
    room_mm = np.array(page_mm) - 2 * MARGIN * min(page_mm)
    fullness = ((high - low) / room_mm).max() or 1.0
    rows[:, :2] = (rows[:, :2] - (low + high) / 2) / fullness + np.array(page_mm) / 2
    ends = np.cumsum([len(stroke.samples) for stroke in ink])
    return [part.tobytes() for part in np.split(rows, ends[:-1])]


def _read(path: str, number: int, page_mm: tuple[float, float]) -> tuple[list[bytes], bool]:
    """Also whether another page follows."""
    written = ([s for s in sheet.ink if s.tool == "pen"] for sheet in read_document(path).sheets)
    pages = [ink for ink in written if ink]
    if not pages:
        raise InkError(f"{path}: holds no ink")
    if any(sum(len(stroke.samples) for stroke in ink) > MAX_SAMPLES for ink in pages):
        raise InkError(f"{path}: has a page of over {MAX_SAMPLES:,} samples")
    # The file may have lost pages since it was last read.
    return _fitted(pages[number % len(pages)], page_mm), number + 1 < len(pages)


def _answer(request: list[Any]) -> dict[str, object]:
    path, number, page_mm = request
    try:
        strokes, has_more = _read(os.fsdecode(path), number, page_mm)
    except InkError as error:
        return {"refusal": str(error).encode(errors="replace")}
    return {"strokes": strokes, "has_more": has_more}


if __name__ == "__main__":
    answer_requests(_answer)
