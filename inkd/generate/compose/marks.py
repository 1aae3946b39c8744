"""Chinese punctuation, as brush strokes in a character's square, for rows and for columns.

It is drawn here because stroke data has none, and a font's is placed for rows.
"""

import numpy as np

from inkd.generate.compose.hershey import curve_through
from inkd_protocols.ink import Rows

# ruff: noqa: RUF001

_Paths = list[Rows]


def _paths(*strokes: tuple[float, ...]) -> _Paths:
    """From x, y and radius, over and over, in a square of 100."""
    return [np.reshape(stroke, (-1, 3)).astype(float) for stroke in strokes]


def _ring(x: float, y: float, radius: float, pen: float) -> _Paths:
    turns = np.linspace(0, 2 * np.pi, 13)
    return [np.c_[x - radius * np.sin(turns), y - radius * np.cos(turns), np.full(13, pen)]]


def _dot(x: float, y: float) -> _Paths:
    return _paths((x - 1.5, y - 1.5, 2.8, x + 0.8, y + 1, 4.4))


def _comma(x: float, y: float) -> _Paths:
    return _paths((x - 1, y - 1, 3.6, x + 1.5, y + 3, 4, x, y + 10, 2.2, x - 6, y + 16, 0.8))


def _moved(paths: _Paths, right: float, down: float) -> _Paths:
    return [path + np.array([right, down, 0]) for path in paths]


def _half_turned(paths: _Paths) -> _Paths:
    return [path * (-1, -1, 1) + (100, 100, 0) for path in paths]


def _closing(paths: _Paths) -> _Paths:
    """Still written from the top."""
    return [path[::-1] for path in _half_turned(paths)]


_ANGLE = _paths((82, 12, 1.2, 60, 50, 2.6, 82, 88, 1.2))
_ANGLE = [np.insert(_ANGLE[0], [1, 2], [(62, 47, 2.5), (62, 53, 2.5)], axis=0)]
_CORNER = _paths((88, 10, 1.8, 60, 10, 2.4, 60, 62, 1.6))
_OPENING = {
    "（）": _paths((82, 8, 1, 68, 28, 2.2, 64, 50, 2.8, 68, 72, 2.2, 82, 92, 1)),
    "〈〉": _ANGLE,
    "《》": _moved(_ANGLE, -14, 0) + _moved(_ANGLE, 4, 0),
    "「」": _CORNER,
    "『』": _moved(_CORNER, -6, -2) + _paths((82, 18, 1.3, 64, 18, 1.5, 64, 60, 1.3)),
    "【】": _paths((84, 10, 1.5, 64, 10, 3.5, 64, 90, 3.5, 84, 90, 1.5)),
    "〔〕": _paths(
        (82, 8, 1.4, 66, 20, 2.2), (66, 20, 2.2, 66, 80, 2.2), (66, 80, 2.2, 82, 92, 1.4)
    ),
}
_QUOTE = _half_turned(_comma(22, 72))
# These lie along the line, and turn with it.
_TURNING = {
    **{pair[0]: paths for pair, paths in _OPENING.items()},
    **{pair[1]: _closing(paths) for pair, paths in _OPENING.items()},
    "“": _moved(_QUOTE, -17, 0) + _QUOTE,
    "”": _comma(22, 12) + _comma(39, 12),
    "‘": _QUOTE,
    "’": _comma(22, 12),
    "—": _paths((2, 50, 2, 98, 50, 2)),
    "…": _dot(14, 50) + _dot(50, 50) + _dot(86, 50),
    "～": _paths((14, 54, 1.2, 31, 44, 2.2, 50, 50, 2.6, 69, 56, 2.2, 86, 46, 1.2)),
}
# These stay upright: each as in a row, and how far it moves in a column.
_LOW, _TALL = (48, -56), (44, -4)
_UPRIGHT = {
    "，": (_comma(26, 72), _LOW),
    "。": (_ring(26, 78, 9, 1.9), _LOW),
    "、": (_paths((17, 69, 1.2, 25, 76, 3.2, 31, 85, 4)), _LOW),
    "：": (_dot(28, 44) + _dot(28, 76), (44, -24)),
    "；": (_dot(28, 42) + _comma(28, 70), (44, -24)),
    "！": (_paths((28, 16, 3.8, 28, 28, 3.6, 28, 62, 1.2)) + _dot(28, 80), _TALL),
    "？": (
        _paths((15, 30, 2, 19, 19, 2, 31, 15, 2, 42, 25, 3.2, 36, 40, 3, 28, 51, 2, 28, 62, 1.4))
        + _dot(28, 80),
        _TALL,
    ),
    "·": (_dot(50, 50), (0, 0)),
    "〇": (_ring(50, 50, 31, 2.8), (0, 0)),
}
_CORNERED = dict(zip("“”‘’", "『』「」", strict=True))  # a column has no curly quotes

MARKS = frozenset(_TURNING) | frozenset(_UPRIGHT)
OPENING = frozenset("“‘").union(pair[0] for pair in _OPENING)  # never end a line
CLOSING = MARKS - OPENING - {"〇"}  # never start one
ALSO_LATIN = frozenset("“”‘’—…·")
FULL_WIDTH = dict(zip(",.:;!?()", "，。：；！？（）", strict=True))
ALIASES = {"．": "。", "｡": "。", "・": "·", "‧": "·", "〜": "～", "―": "—", "⋯": "…", "○": "〇"}


def mark(character: str, in_column: bool) -> list[Rows]:
    """Rows of x, y and radius, in a square of side 1."""
    if character in _UPRIGHT:
        paths, shift = _UPRIGHT[character]
        paths = _moved(paths, *shift) if in_column else paths
    elif in_column:
        paths = _moved(turned(_TURNING[_CORNERED.get(character, character)]), 100, 0)
    else:
        paths = _TURNING[character]
    return [curve_through(path, 1.5) / 100 for path in paths]


def turned(paths: list[Rows]) -> list[Rows]:
    """A quarter turn clockwise, about the origin."""
    return [path[:, [1, 0, 2]] * (-1, 1, 1) for path in paths]
