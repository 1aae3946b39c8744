"""The text of a trace as rows of channel values."""

import re

import numpy as np

from inkd.formats.number_text import check_value_count, parse_numbers
from inkd_protocols.ink import InkError, Rows

# A sign or a prefix ends the value before it, so spaces are optional.
_VALUE = re.compile(
    r"""(?:([!'"])\s*)?([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|#[\dA-Fa-f]{1,16}|\S)"""
)
_WORDS = {"T": 1.0, "F": 0.0}
_MAX_POINT_CHARACTERS = 10_000


def parse_trace(text: str, required: int, channels: int) -> Rows:
    """Values past the `required` ones may be left out, and then stay as they were.

    Data sets have points with more or fewer values than they declare, so that is let pass.
    """
    check_value_count((text.count(",") + 1) * channels)
    trace = _Channels(channels)
    # Office has prefixes in its first three points only, and the rest can be summed all at once.
    last_mark = max(map(text.rfind, "'\"!*?TF#"))
    if last_mark < 0:
        if (table := _table(text, required)) is not None:
            return table[:, :channels]
    elif (end := text.find(",", last_mark)) > 0:
        table = _table(text[end + 1 :], channels)
        if table is not None:
            start = trace.step_through(text[:end], required)
            return np.concatenate([start, trace.run_on(table[:, :channels])])
    return trace.step_through(text, required)


def _table(text: str, least_width: int) -> Rows | None:
    """None unless the points are plain numbers, as many in each."""
    # With NaN in the place of each comma, rows of unequal length cannot pass.
    spaced = f"{text},".replace(",", " nan ").replace("-", " -").replace("e -", "e-")
    try:
        rows = parse_numbers(spaced).reshape(text.count(",") + 1, -1)
    except ValueError:
        return None
    return rows[:, :-1] if rows.shape[1] > least_width and np.isnan(rows[:, -1]).all() else None


class _Channels:
    """Each channel's last value, and its last first and second differences."""

    def __init__(self, count: int) -> None:
        self._values, self._speeds, self._changes = [0.0] * count, [0.0] * count, [0.0] * count
        self._orders = ["!"] * count  # a prefix holds for its channel until the next one

    def step_through(self, text: str, required: int) -> Rows:
        values, speeds, changes, orders = self._values, self._speeds, self._changes, self._orders
        rows: list[float] = []
        for number, point in enumerate(text.split(",")):
            tokens = _VALUE.findall(point) if len(point) < _MAX_POINT_CHARACTERS else []
            if len(tokens) < required:
                raise InkError(f"point {number} is {point.strip()[:40]!r}: too few values")
            for at, (prefix, word) in enumerate(tokens[: len(values)]):
                order = orders[at] = prefix or orders[at]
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
        return np.array(rows).reshape(-1, len(values))

    def run_on(self, table: Rows) -> Rows:
        for at, order in enumerate(self._orders):
            if order == '"':
                table[:, at] = self._speeds[at] + table[:, at].cumsum()
            if order != "!":
                table[:, at] = self._values[at] + table[:, at].cumsum()
        return table


def _uncommon(word: str, point: str) -> float:
    if len(word) > 1:
        return float(int(word[1:], 16))
    if word not in _WORDS:
        raise InkError(f"{point.strip()[:40]!r} is not a point")
    return _WORDS[word]
