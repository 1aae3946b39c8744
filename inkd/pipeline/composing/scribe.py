"""The strokes of each piece of a text, as rows of x, y and radius in character heights."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy import ndimage

from inkd.generate.compose import hershey
from inkd.generate.compose.layout import Piece, is_ideograph
from inkd.generate.compose.marks import mark, turned
from inkd.generate.vary import varied_paths
from inkd.glyphs.font import EM_PX
from inkd.glyphs.form import INK_PX, SIZE_PX
from inkd.glyphs.stroke_data import BOX, StrokeData, filled
from inkd.glyphs.strokes import traced
from inkd.glyphs.strokes.fitting import fitted_to
from inkd.glyphs.strokes.paths import spaced
from inkd.pipeline.lettering import Lettering, spelled
from inkd.pipeline.restyling import restyled, restyler_of
from inkd_protocols.ink import InkError, Rows

_BASELINE = 0.8  # of Latin, from the top of a row
_CAPITAL = 0.62  # the height of a figure
_LATIN_SHARE, _MARK_SHARE = 0.6, 0.3  # of the variation; they spoil sooner than a character
_STEP = 0.008  # along a stroke; finer ones only make each copy slower to vary
_UNEVEN = 0.04  # the spread of size and of weight between copies, at full variation

Progress = Callable[[list[str]], Iterable[str]]


class Scribe:
    def __init__(
        self,
        wanted: Mapping[str, int],  # what is not Latin or a mark, each with a line to name, or 0
        font: str | None,
        stroke_data: str | None,
        style: str | None,
        seed: int,
        progress: Progress,
    ) -> None:
        if style is not None:
            restyler_of().style(style)  # refuses an unknown one
        chinese = [each for each in wanted if is_ideograph(each)]
        lettering = Lettering(chinese, font, stroke_data) if chinese or font else None
        self.source = lettering.name if lettering and chinese else None
        self.remarks = ["a font or a style changes only Chinese characters"] * bool(
            (font or style) and not chinese
        )
        lacking = [
            c for c in wanted if not is_ideograph(c) or (lettering and c in lettering.missing)
        ]
        if lacking:
            named = (spelled(c) + f" on line {wanted[c]}" * bool(wanted[c]) for c in lacking)
            where = f"{self.source} or " * bool(self.source)
            raise InkError(f"cannot write {', '.join(named)}: not in {where}the Latin script")
        self._forms: dict[str, list[Rows]] = {}
        if lettering:
            orders = lettering.source if isinstance(lettering.source, StrokeData) else None
            if font and stroke_data:
                orders = StrokeData(Path(stroke_data))
            for each in progress(chinese):
                try:
                    paths = _form(each, lettering, orders, style, seed)
                except InkError as error:
                    raise InkError(f"cannot write {spelled(each)}: {error}") from None
                self._forms[each] = [spaced(path, _STEP) for path in paths]

    def written(
        self, piece: Piece, *, in_column: bool, amount: float, seed: Sequence[int]
    ) -> list[Rows]:
        """From the top left corner of its place in the line."""
        if piece.kind == "chinese":
            return _in_square(_varied(self._forms[piece.text], amount, seed))
        if piece.kind == "mark":
            return _in_square(_varied(mark(piece.text, in_column), amount * _MARK_SHARE, seed))
        paths = _varied(hershey.written(piece.text), amount * _LATIN_SHARE, seed)
        if piece.kind == "upright":
            low, high = _box(paths)
            return _in_square(_moved(paths, np.array([1 - low[0] - high[0], 1 + _CAPITAL]) / 2))
        if in_column:
            return _moved(turned(paths), np.array([(1 - _CAPITAL) / 2 + 0.08, 0]))
        return _moved(paths, np.array([0, _BASELINE]))


def _form(
    character: str, lettering: Lettering, orders: StrokeData | None, style: str | None, seed: int
) -> list[Rows]:
    if isinstance(lettering.source, StrokeData) and style is None:
        return _as_given(character, lettering.source)
    medians = orders.medians(character) if orders and character in orders.characters else None
    drawn = lettering.character(character)
    assert drawn.coverage is not None
    low, high = np.reshape(drawn.box, (2, 2))
    picture, corner, scale = drawn.coverage, low, 1.0
    if style is not None:
        picture, scale = restyled(drawn, style, seed), (high - low).max() / INK_PX
        corner = (low + high - SIZE_PX * scale) / 2
    return [
        np.column_stack([stroke.path * scale + corner, stroke.widths * scale / 2]) / EM_PX
        for stroke in traced(picture, medians=medians)
    ]


def _as_given(character: str, data: StrokeData) -> list[Rows]:
    """The data's own strokes, each swollen to fill its outline."""
    paths, scale = [], SIZE_PX / BOX
    for outline, median in zip(data.outlines(character), data.medians(character), strict=True):
        stroke, line = filled([outline * scale], SIZE_PX), spaced(median * scale, 1.5)
        if stroke.max() < 128:
            raise InkError("one of its strokes has no outline")
        depths = ndimage.distance_transform_edt(stroke > 127)
        radii = ndimage.map_coordinates(depths, line.T[::-1] - 0.5, order=1)
        paths += fitted_to(stroke, [np.column_stack([line, radii.clip(1)])])
    return [path / SIZE_PX for path in paths]


def _varied(paths: list[Rows], amount: float, seed: Sequence[int]) -> list[Rows]:
    moved = varied_paths([path[:, :2] for path in paths], amount, np.random.default_rng(seed))
    size, weight = 1 + _UNEVEN * amount * np.random.default_rng([*seed, 1]).normal(size=2)
    low, high = _box(paths)
    size = size ** (1 / max(high[0] - low[0], 1))  # a long word keeps to its place
    centre = (low + high) / 2
    return [
        np.column_stack([(new - centre) * size + centre, path[:, 2] * weight])
        for new, path in zip(moved, paths, strict=True)
    ]


def _in_square(paths: list[Rows]) -> list[Rows]:
    """Shrunk and moved no more than it takes to keep clear of its neighbours and the margin."""
    low, high = _box(paths)
    shrink = min(1 / (high - low).max(), 1)
    half = (high - low) * shrink / 2
    centre = np.minimum(np.maximum((low + high) / 2, half), 1 - half)
    return _moved([path * shrink for path in paths], centre - (low + high) / 2 * shrink)


def _box(paths: list[Rows]) -> tuple[Rows, Rows]:
    discs = np.concatenate(paths)
    return (discs[:, :2] - discs[:, 2:]).min(axis=0), (discs[:, :2] + discs[:, 2:]).max(axis=0)


def _moved(paths: list[Rows], shift: Rows) -> list[Rows]:
    return [path + np.r_[shift, 0] for path in paths]
