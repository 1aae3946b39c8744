"""One character or word written again: a picture of it, or its pen paths. See docs/vary.md."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from PIL import Image
from scipy import ndimage

from inkd.generate.vary.field import Field, Lines, bounded, box_of, drifted, steadying
from inkd.generate.vary.pyramid import COARSEST_PX, Pyramid, learned, lines_of
from inkd.generate.vary.warp import topology, warped
from inkd.glyphs.form import INK_PX, PEN_PX, SIZE_PX, Coverage, drawn, penned
from inkd.glyphs.grouping import length_of
from inkd.glyphs.prepare import glyph_of
from inkd_protocols.ink import Rows

FULL_AMOUNT = 8.0  # times what is left of a field once it is steadied
_BATCHES, _BATCH = 12, 4  # of tries
_LAST_SHARE = 0.1  # of the amount, which tries fall to in their second half
_LONGEST_WORD = 12  # in the sizes of its letters
_WORD_SHARE = 0.6  # of the amount: with more, letters stray from their line
_CHECKED_PX = 512  # a larger picture's pieces and loops are counted at this size
_THIN_PX = 2.0
_PENS_PX = (PEN_PX, 4.0)  # a character is checked with these too


def varied_paths(
    paths: Sequence[Rows], amount: float, rng: np.random.Generator, pyramid: Pyramid = learned
) -> list[Rows]:
    """Each x and y, moved. The whole keeps its centre and its longer side."""
    points, cuts = np.concatenate(paths), np.cumsum([len(path) for path in paths[:-1]], dtype=int)
    centre, sides = box_of(points)
    if not amount or sides.max() < 1e-9:
        return list(paths)
    size = sides.max()
    if sum(map(length_of, paths)) > 1.8 * size:  # a word goes by its height, but not a lone bar
        size = np.clip(1.5 * sides[1], size / _LONGEST_WORD, size)
    scale = INK_PX / size
    paper: Rows = (
        np.ceil((sides * scale + 8) / COARSEST_PX).clip(SIZE_PX // COARSEST_PX) * COARSEST_PX
    )
    is_word = paper.max() > SIZE_PX
    amount *= _WORD_SHARE if is_word else 1
    placed = (points - centre) * scale + paper / 2

    def thin(points: Rows) -> Coverage:
        return penned(np.split(points, cuts), _THIN_PX, (int(paper[0]), int(paper[1])))

    def counts(points: Rows) -> Iterator[tuple[int, int]]:
        yield topology(thin(points))
        for pen_px in () if is_word else _PENS_PX:
            yield topology(drawn(np.split(points, cuts), pen_px))

    def moved_by(field: Field) -> Rows:
        moved = drifted(placed, field)
        middle, spans = box_of(moved)
        return (moved - middle) * float(sides.max() * scale / spans.max()) + paper / 2

    lines = ndimage.gaussian_filter(thin(placed) / np.float32(255), 0.7)
    field = _keeping(
        list(counts(placed)), lambda each: counts(moved_by(each)), lines, amount, rng, pyramid
    )
    return np.split((moved_by(field) - paper / 2) / scale + centre, cuts)


def varied_picture(
    coverage: Coverage, amount: float, rng: np.random.Generator, pyramid: Pyramid = learned
) -> Coverage:
    """The same size. The ink keeps its centre and its longer side, as far as the paper allows."""
    if not amount:
        return coverage.copy()
    glyph = glyph_of(coverage)
    factor = math.ceil(max(coverage.shape) / _CHECKED_PX)
    # Widened first, or a hairline would fall to pieces.
    small = np.array(Image.fromarray(ndimage.maximum_filter(coverage, factor)).reduce(factor))
    inked = np.argwhere(glyph > 127)[:, ::-1] + 0.5
    rim = inked[~ndimage.binary_erosion(glyph > 127)[glyph > 127]]
    field = _keeping(
        [topology(small)],
        lambda each: iter([topology(warped(small, rim, each))]),
        lines_of(glyph),
        amount,
        rng,
        pyramid,
    )
    return warped(coverage, rim, field)


def _keeping(
    before: list[tuple[int, int]],
    after: Callable[[Field], Iterator[tuple[int, int]]],
    lines: Lines,
    amount: float,
    rng: np.random.Generator,
    pyramid: Pyramid,
) -> Field:
    """The first field after which the counts are as before, or else the one that came nearest.

    No field folds, but a gap can shrink to less than a pixel, or than the pen's width.
    """
    misses, steadied = [], steadying(lines)
    for share in np.linspace(2 - _LAST_SHARE, _LAST_SHARE, _BATCHES).clip(max=1):
        for each in steadied(pyramid(lines, _BATCH, rng)):
            field = bounded(each, lines) * (FULL_AMOUNT * amount * share)
            for number, (old, new) in enumerate(zip(before, after(field), strict=True)):
                if old != new:
                    misses.append(((-number, math.dist(old, new)), field))
                    break
            else:
                return np.asarray(field)
    return np.asarray(min(misses, key=lambda each: each[0])[1])
