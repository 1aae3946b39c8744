"""Make Me a Hanzi: each character's strokes in standard order, as outlines and centre lines.

Coordinates are x and y in a box of side BOX, y down. In a picture, the centre of the first pixel
is (0.5, 0.5).
"""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image, ImageDraw

from inkd.glyphs.form import SIZE_PX, Coverage
from inkd_protocols.errors import InkError
from inkd_protocols.ink import Rows

BOX = 1024
_TOP = 900  # the data's y at the top of the box; theirs points up
_OVERSAMPLING = 4
_ALONG = np.linspace(0, 1, 7)[1:, None]
_CUBIC = np.array([1, 3, 3, 1]) * _ALONG ** np.arange(4) * (1 - _ALONG) ** np.arange(3, -1, -1)
# Lines, quadratics and cubics, as the weights of their control points at each step along them.
_CURVES = {
    "L": np.array([[0.0, 1.0]]),
    "Q": np.hstack([(1 - _ALONG) ** 2, 2 * _ALONG * (1 - _ALONG), _ALONG**2]),
    "C": _CUBIC,
}


class _Named(msgspec.Struct):
    character: str


class _Entry(msgspec.Struct):
    strokes: list[str]
    medians: list[list[tuple[float, float]]]


class StrokeData:
    """A hanzi-writer-data folder, or Make Me a Hanzi's graphics.txt or the folder that has it."""

    def __init__(self, path: Path) -> None:
        self._path = path / "graphics.txt" if (path / "graphics.txt").exists() else path
        self._entries: dict[str, Path | bytes] = {}
        try:
            if self._path.is_dir():
                self._entries = {file.stem: file for file in self._path.glob("?.json")}
            else:
                with self._path.open("rb") as lines:
                    for line in filter(bytes.strip, lines):
                        self._entries[msgspec.json.decode(line, type=_Named).character] = line
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise InkError(f"{path} cannot be read as Make Me a Hanzi data: {error}") from None
        if not self._entries:
            raise InkError(f"{path} holds no Make Me a Hanzi data")
        self.characters = sorted(self._entries)

    def medians(self, character: str) -> list[Rows]:
        """Each stroke's centre line, from where the brush lands to where it leaves."""
        medians = [np.array(median) for median in self._entry(character).medians]
        try:
            return [_y_down(median) for median in medians]
        except ValueError:
            raise InkError(f"{self._path} has a broken median for {character}") from None

    def outlines(self, character: str) -> list[Rows]:
        """Each stroke's polygon."""
        paths = self._entry(character).strokes
        try:
            with np.errstate(all="ignore"):
                return [_y_down(_polygon(path)) for path in paths]
        except (KeyError, ValueError, IndexError):
            raise InkError(f"{self._path} has a broken outline for {character}") from None

    def picture(self, character: str, size_px: int = SIZE_PX) -> tuple[Coverage, list[Rows]]:
        """The whole box at that size, and the medians in its pixels."""
        scale = size_px / BOX
        coverage = filled([outline * scale for outline in self.outlines(character)], size_px)
        return coverage, [median * scale for median in self.medians(character)]

    def _entry(self, character: str) -> _Entry:
        if character not in self._entries:
            raise InkError(f"{self._path} does not have the character {character!r}")
        source = self._entries[character]
        try:
            data = source.read_bytes() if isinstance(source, Path) else source
            entry = msgspec.json.decode(data, type=_Entry)
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise InkError(f"{self._path} has a broken entry for {character}: {error}") from None
        if not (entry.medians and all(entry.medians) and len(entry.strokes) == len(entry.medians)):
            raise InkError(f"{self._path} lacks strokes or medians for {character}")
        return entry


def filled(polygons: Sequence[Rows], size_px: int) -> Coverage:
    paper = Image.new("L", (size_px * _OVERSAMPLING,) * 2)
    pen = ImageDraw.Draw(paper)
    for polygon in polygons:
        pen.polygon((polygon * _OVERSAMPLING).ravel().tolist(), 255)
    return np.array(paper.reduce(_OVERSAMPLING))


def _y_down(points: Rows) -> Rows:
    if not (np.abs(points) <= 4 * BOX).all():
        raise ValueError("a point is far outside the box")
    return points * [1.0, -1.0] + [0.0, _TOP]


def _polygon(path: str) -> Rows:
    """The data uses only absolute M, L, Q, C and Z; a general SVG parser is many times slower."""
    (_, start), *commands = re.findall(r"([A-Za-z])([^A-Za-z]*)", path.replace(",", " "))
    pieces = [np.array(start.split(), float).reshape(1, 2)]
    for command, numbers in commands:
        if command != "Z":
            controls = np.array([*pieces[-1][-1], *numbers.split()], float).reshape(-1, 2)
            pieces.append(_CURVES[command] @ controls)
    if len(pieces) < 2:
        raise ValueError("one point is no outline")
    return np.concatenate(pieces)
