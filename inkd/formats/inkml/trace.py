"""The text of a trace as rows of channel values."""

import re

import numpy as np

from inkd.formats.number_text import MAX_STROKE_VALUES, check_value_count, parse_numbers
from inkd_protocols.ink import InkError, Rows

# A sign or a prefix ends the value before it, so spaces are optional.
_VALUE = re.compile(
    r"""(?:([!'"])\s*)?([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|#[\dA-Fa-f]{1,16}|\S)"""
)
_WORDS = {"T": 1.0, "F": 0.0}
_MAX_POINT_CHARACTERS = 10_000


def parse_trace(text: str, required: int, channels: int) -> Rows:
    """Values past the `required` ones may be left out, and then stay as they were.

    Data sets have points with more or fewer values than they declare, so two are enough.
    """
    text = text.strip().removesuffix(",")
    count = text.count(",") + 1
    check_value_count(count * channels)
    if not any(mark in text for mark in "'\"!*?TF#"):
        try:
            # With NaN in the place of each comma, rows of unequal length cannot pass.
            values = parse_numbers(text.replace(",", " nan ") + " nan")
            rows = values.reshape(count, -1)
            if rows.shape[1] > required and np.isnan(rows[:, -1]).all():
                return rows[:, : min(rows.shape[1] - 1, channels)]
        except ValueError:
            pass  # such as 1-2, which is two values
    return _decode_differences(text.split(",", MAX_STROKE_VALUES), required, channels)


def _decode_differences(points: list[str], required: int, channels: int) -> Rows:
    values, speeds, changes = [0.0] * channels, [0.0] * channels, [0.0] * channels
    orders = ["!"] * channels  # a prefix holds for its channel until the next one
    rows: list[float] = []
    for number, point in enumerate(points):
        tokens = _VALUE.findall(point) if len(point) < _MAX_POINT_CHARACTERS else []
        if len(tokens) < required:
            raise InkError(f"point {number} is {point.strip()[:40]!r}, but needs {required} values")
        for at, (prefix, word) in enumerate(tokens[:channels]):
            if prefix:
                orders[at] = prefix
            order = orders[at]
            try:
                given = float(word)
            except ValueError:
                if word == "?":
                    continue
                same = {"!": values, "'": speeds, '"': changes}[order][at]
                given = same if word == "*" else _uncommon(word, point)
            if order == '"':
                changes[at] = given
                speeds[at] += given
                values[at] += speeds[at]
            elif order == "'":
                speeds[at] = given
                values[at] += given
            else:
                speeds[at] = given - values[at] if number else 0.0
                values[at] = given
        rows += values
    return np.array(rows).reshape(-1, channels)


def _uncommon(word: str, point: str) -> float:
    if len(word) > 1:
        return float(int(word[1:], 16))
    if word not in _WORDS:
        raise InkError(f"{point.strip()[:40]!r} is not a point")
    return _WORDS[word]
