"""A font as a source of characters."""

import functools
import io
import itertools
import logging
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkd.glyphs.form import Coverage, Glyph, framed
from inkd_protocols.errors import InkError

FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc", ".woff")

EM_PX = 192  # above the glyph's size, so that even a small character is not enlarged
_IDEOGRAPHS = (range(0x3400, 0x4DC0), range(0x4E00, 0xA000), range(0x20000, 0x32400))
_MOST_VARIANTS = 12  # more characters than this with one picture share a placeholder


class Font:
    """The first face in a font file."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        try:
            # Given a name that does not exist, Pillow would open a system font instead.
            data = io.BytesIO(self.path.read_bytes())
            self._face = ImageFont.truetype(data, EM_PX, layout_engine=ImageFont.Layout.BASIC)
        except OSError as error:
            reason = error.strerror or error
            raise InkError(f"{path} cannot be read as a font: {reason}") from None

    @functools.cached_property
    def characters(self) -> list[str]:
        """The Chinese characters that it draws, by code point: no blank and no placeholder."""
        outlines = self._outlines()
        codes = [code for block in _IDEOGRAPHS for code in block if outlines.get(code)]
        uses = Counter(map(outlines.get, codes))
        return [chr(code) for code in codes if uses[outlines[code]] <= _MOST_VARIANTS]

    def glyph(self, character: str) -> Glyph:
        if character not in self._drawable:
            raise InkError(f"{self.path} does not have {character}")
        try:
            left, top, right, bottom = self._face.getbbox(character)
            paper = Image.new("L", (int(right - left), int(bottom - top)))
            ImageDraw.Draw(paper).text((-left, -top), character, 255, self._face)
            return framed(np.asarray(paper))
        except (OSError, InkError) as error:
            raise InkError(f"{self.path} cannot draw {character}: {error}") from None

    def square(self, character: str) -> Coverage:
        """At its own size and place, which a glyph does not keep: 口 is smaller than 國."""
        paper = Image.new("L", (2 * EM_PX, 2 * EM_PX))
        # The ideographic square reaches 0.12 em below the baseline.
        ImageDraw.Draw(paper).text((EM_PX, 1.38 * EM_PX), character, 255, self._face, "ms")
        return np.array(paper)

    @functools.cached_property
    def _drawable(self) -> frozenset[str]:
        return frozenset(self.characters)

    def _outlines(self) -> dict[int, bytes]:
        """Each code point's outline as stored, which is far quicker to compare than to draw."""
        from fontTools.ttLib import TTFont

        logging.getLogger("fontTools").setLevel(logging.ERROR)  # it warns of odd dates
        try:
            with self.path.open("rb") as file:
                font = TTFont(file, fontNumber=0, lazy=True)
                stored = _quadratic(font) if "glyf" in font else _cubic(font)
                names = font.getBestCmap() or {}
                missing = stored[font.getGlyphOrder()[0]]
                return {
                    code: stored[name] for code, name in names.items() if stored[name] != missing
                }
        except Exception as error:  # fontTools raises anything at a damaged table
            raise InkError(f"{self.path} cannot be read as a font: {error}") from None


def fonts_in(paths: Iterable[Path | str]) -> list[Font]:
    """The fonts that are named, and those anywhere under the folders that are named."""
    files: list[Path] = []
    for path in map(Path, paths):
        inside = (each for each in sorted(path.rglob("*")) if each.suffix.lower() in FONT_SUFFIXES)
        files += inside if path.is_dir() else [path]
    return [Font(file) for file in files]


def _quadratic(font: Any) -> dict[str, bytes]:
    # Making up a name for each glyph from its code point would take longer than all the rest.
    font.setGlyphOrder(list(map(str, range(font["maxp"].numGlyphs))))
    data, starts = font.reader["glyf"], font["loca"].locations
    stored = (data[start:end] for start, end in itertools.pairwise(starts))
    # An outline begins with its number of contours, and then its box.
    drawn = (each if any(each[:2]) and each[2:6] != each[6:10] else b"" for each in stored)
    return dict(zip(font.getGlyphOrder(), drawn, strict=False))


def _cubic(font: Any) -> dict[str, bytes]:
    from fontTools.pens.boundsPen import ControlBoundsPen

    programs = font["CFF " if "CFF " in font else "CFF2"].cff.topDictIndex[0].CharStrings
    stored = {name: programs[name].bytecode for name in font.getGlyphOrder()}
    # A blank is at most a width and an end mark. So short a program may also call a subroutine.
    shapes = font.getGlyphSet()
    for name in [name for name, program in stored.items() if len(program) < 8]:
        pen = ControlBoundsPen(shapes, ignoreSinglePoints=True)
        shapes[name].draw(pen)
        if pen.bounds is None:
            stored[name] = b""
    return stored
