"""A picture of a verdict: the work beside the hand, the score, and what differs most."""

import io
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from inkd.formats.registry import write_output
from inkd.glyphs.form import Glyph
from inkd.pipeline.authorship import Hands
from inkd.pipeline.authorship_hand import Verdict
from inkd.pipeline.authorship_samples import Work
from inkd.pipeline.library.sheet import chinese_font
from inkd.style import wording
from inkd.style.hands.differences import Difference

_WIDTH_PX, _TALLEST_PX, _MARGIN_PX, _TILE_PX, _TILES = 960, 1600, 24, 112, 8
_SCALE_PX = (500, 920)
_SCORES, _DEVIATIONS = (-3, 2), (-5, 5)  # the ends of the scales
_QUESTIONED, _INK, _TEXT, _RULE, _BAND = "#b3261e", "#141414", "#555555", "#bbbbbb", "#cfe3d4"
_CAVEAT = "This is evidence. It is not an appraisal, and it is not safe as a login."


def write_sheet(hands: Hands, name: str, work: Work, verdict: Verdict, path: Path) -> None:
    sheet = _Sheet()
    label = sheet.legible(hands.hand(name).label) or "this hand"
    sheet.line(verdict.about(label), _INK, 24)
    count = len(work.glyphs)
    sheet.row("Questioned" + f", {_TILES} of {count}" * (count > _TILES), work.glyphs, _QUESTIONED)
    if examples := hands.examples(name, _TILES):
        sheet.row("Enrolled", examples, _INK)
    marks = {0.0: "threshold", 1.0: "typical"}
    sheet.scale(_SCORES, (0, _SCORES[1]), verdict.score, marks)
    sheet.caption(f"Score {verdict.score:+.2f}", f"compared by {verdict.compared_by}")
    if verdict.compared_by == "dynamics":
        for reason in verdict.reasons:
            sheet.line(reason, _INK)
        sheet.top += _MARGIN_PX // 2
    if verdict.differences:
        sheet.line("What differs most. Two thirds of the hand's characters lie in the green.")
        sheet.top += _MARGIN_PX // 2
    for difference in verdict.differences:
        sheet.difference(difference)
    for remark in (*verdict.remarks, _CAVEAT):
        sheet.line(sheet.legible(remark))
    data = io.BytesIO()
    sheet.image.crop((0, 0, _WIDTH_PX, sheet.top + _MARGIN_PX)).save(data, "PNG")
    write_output(data.getvalue(), path)


class _Sheet:
    """Drawn from the top down."""

    def __init__(self) -> None:
        self.image, self.top = Image.new("RGB", (_WIDTH_PX, _TALLEST_PX), "white"), _MARGIN_PX
        self._pen, self._chinese = ImageDraw.Draw(self.image), chinese_font()

    def legible(self, text: str) -> str:
        return text if self._chinese else text.encode("ascii", "ignore").decode().strip()

    def line(self, text: str, colour: str = _TEXT, size_px: int = 15) -> None:
        self._text((_MARGIN_PX, self.top), text, colour, size_px)
        self.top += round(1.5 * size_px)

    def caption(self, title: str, detail: str) -> None:
        self.line(title[:1].upper() + title[1:], _INK, 17)
        self.line(detail, _TEXT, 14)
        self.top += _MARGIN_PX // 2

    def row(self, title: str, glyphs: Sequence[Glyph], ink: str) -> None:
        self.line(title)
        for number, glyph in enumerate(glyphs[:_TILES]):
            tile = Image.fromarray(glyph).resize((_TILE_PX, _TILE_PX), Image.Resampling.LANCZOS)
            self.image.paste(ink, (_MARGIN_PX + number * (_TILE_PX + 2), self.top), tile)
        self.top += _TILE_PX + _MARGIN_PX // 2

    def difference(self, difference: Difference) -> None:
        unit = wording.unit(difference.feature)
        self.scale(
            _DEVIATIONS, (-1, 1), difference.deviations, {0: f"{difference.usual:.3g}{unit}"}
        )
        value = f"{wording.label(difference.feature)}: {difference.value:.3g}{unit}"
        self.caption(difference.words, value)

    def scale(
        self, ends: tuple[int, int], band: tuple[int, int], value: float, marks: dict[float, str]
    ) -> None:
        def x_of(place: float) -> float:
            share = min(max((place - ends[0]) / (ends[1] - ends[0]), 0), 1)
            return _SCALE_PX[0] + share * (_SCALE_PX[1] - _SCALE_PX[0])

        y = self.top + 14
        self._pen.rectangle((x_of(band[0]), y - 9, x_of(band[1]), y + 9), _BAND)
        self._pen.line((_SCALE_PX[0], y, _SCALE_PX[1], y), _RULE)
        for place, text in marks.items():
            self._pen.line((x_of(place), y - 9, x_of(place), y + 9), _INK)
            self._text((x_of(place), y + 12), text, _TEXT, 13, "ma")
        self._pen.circle((x_of(value), y), 6, _QUESTIONED)

    def _text(
        self, place: tuple[float, float], text: str, colour: str, size_px: int, anchor: str = "la"
    ) -> None:
        font = (
            self._chinese.font_variant(size=size_px)
            if self._chinese
            else ImageFont.load_default(size_px)
        )
        self._pen.text(place, text, colour, font, anchor)
