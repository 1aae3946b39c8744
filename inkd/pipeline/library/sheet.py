"""A picture of search results: each query, and beside it its matches."""

import io
import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from inkd.formats.registry import write_output
from inkd.glyphs.form import SIZE_PX, Glyph
from inkd.pipeline.library.searching import Found, Match
from inkd.store.library import Library
from inkd_protocols.errors import InkError

MAX_MATCHES = 3000

_COLUMNS = 10
_GAP_PX, _LINE_PX, _TEXT_PX = 14, 17, 13
_WIDTH_PX, _HEIGHT_PX = SIZE_PX + _GAP_PX, SIZE_PX + 3 * _LINE_PX + _GAP_PX
_QUERY_INK, _INK, _TEXT, _RULE = "#b3261e", "#141414", "#444444", "#dddddd"
# Pillow looks for these among the system's fonts. Its own has no Chinese.
_FONTS = ("NotoSansCJK-Regular.ttc", "wqy-microhei.ttc", "ukai.ttc", "Songti.ttc", "msyh.ttc")


def write_sheet(results: Sequence[tuple[Glyph, Found]], library: Library, path: Path) -> None:
    counts = [len(found.matches) for _, found in results]
    if sum(counts) > MAX_MATCHES:
        raise InkError(f"{path}: a sheet holds {MAX_MATCHES:,} matches; ask for fewer with --top")
    rows = [max(math.ceil(count / _COLUMNS), 1) for count in counts]
    size = (1 + min(max(counts), _COLUMNS)) * _WIDTH_PX + 2 * _GAP_PX, sum(rows) * _HEIGHT_PX
    sheet, top = _Sheet(size), 0
    for (query, found), height in zip(results, rows, strict=True):
        verdict = ["seems not to be", "in the library"] if found.held is False else []
        sheet.tile(query, (_GAP_PX, top), _QUERY_INK, [f"query {found.character or ''}", *verdict])
        glyphs = library.glyphs([match.id for match in found.matches])
        for rank, match in enumerate(match for match in found.matches if match.id in glyphs):
            row, column = divmod(rank, _COLUMNS)
            corner = (1 + column) * _WIDTH_PX + 2 * _GAP_PX, top + row * _HEIGHT_PX
            sheet.tile(glyphs[match.id], corner, _INK, _caption(match))
        top += height * _HEIGHT_PX
        sheet.pen.line((0, top - 1, size[0], top - 1), _RULE)
    data = io.BytesIO()
    sheet.image.save(data, "PNG")
    write_output(data.getvalue(), path)


def _caption(match: Match) -> list[str]:
    return [
        " ".join(filter(None, (f"{match.score:.2f}", match.character, match.script))),
        " ".join(filter(None, (match.calligrapher, match.work))),
        " ".join(Path(match.file).name.split()),
    ]


class _Sheet:
    def __init__(self, size: tuple[int, int]) -> None:
        self.image = Image.new("RGB", size, "white")
        self.pen = ImageDraw.Draw(self.image)
        self._chinese = chinese_font()
        self._font = self._chinese or ImageFont.load_default(_TEXT_PX)

    def tile(self, glyph: Glyph, corner: tuple[int, int], ink: str, lines: Sequence[str]) -> None:
        left, top = corner[0], corner[1] + _GAP_PX // 2
        self.image.paste(ink, (left, top), Image.fromarray(glyph))
        for number, line in enumerate(lines):
            text = (line if self._chinese else line.encode("ascii", "ignore").decode())[:40]
            while self._font.getlength(text) > SIZE_PX:
                middle = len(text) // 2  # files differ at the ends of their names
                text = f"{text[: middle - 1]}…{text[middle + 1 :]}"
            self.pen.text((left, top + SIZE_PX + number * _LINE_PX), text, _TEXT, self._font)


def chinese_font() -> ImageFont.FreeTypeFont | None:
    for name in _FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, _TEXT_PX, layout_engine=ImageFont.Layout.BASIC)
    return None
