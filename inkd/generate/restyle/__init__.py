"""Centre lines, written with the brush of a style. See docs/restyle.md."""

import functools
import math

import msgspec
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inkd.generate.restyle.lines import Lines, Proportions
from inkd.glyphs.form import INK_PX, SIZE_PX, Glyph
from inkd.glyphs.model import Model
from inkd.known import check_known
from inkd_protocols.errors import InkError

NOISE_CHANNELS, NOISE_CELL_PX = 4, 16
USUAL_LENGTH_PX = 500  # of all a character's centre lines
_SHORTEST_PX = 250  # simpler characters than this get no fatter
_MOST_INK = 6200  # pixels; with more, strokes run together
_LEAST_PX = 64  # a dot is not enlarged past this
_PAPER = -3.0
_CALM, _FINE_PX = 0.5, 5.0
_FINEST_WEIGHT = 0.7
_THREAD = 0.26  # of a blurred line, whose ridge is 0.28 high if it is diagonal
_TAP = 0.08  # blurred, two pixels alone are fainter than this, and the end of a line is darker
_REACH = 0.44  # of the spacing of the lines about it: how far ink may spread from a line

Floats = NDArray[np.float32]


class Style(msgspec.Struct, frozen=True):
    name: str
    chinese: str
    script: str
    source: str
    proportions: Proportions
    weight: float  # the logarithm of the strokes' width in pixels, at USUAL_LENGTH_PX
    thinning: float  # how that changes with the logarithm of the length
    edge_px: float  # from paper to full ink

    def weight_for(self, lines: Lines) -> float:
        """A crowded character is written more finely."""
        length = max(int(np.count_nonzero(lines)), _SHORTEST_PX)
        usual = self.weight + self.thinning * math.log(length / USUAL_LENGTH_PX)
        return min(usual, math.log(_MOST_INK / length))


class Restyler:
    def __init__(self, model: Model) -> None:
        self._model = model
        try:
            styles = msgspec.json.decode(model.facts["styles"], type=list[Style])
        except (KeyError, msgspec.DecodeError):
            raise InkError("that model was not made by inkd train restyle") from None
        self.styles = {style.name: style for style in styles}

    def style(self, name: str) -> Style:
        check_known(name, self.styles, "style")
        return self.styles[name]

    def brushed(self, lines: Lines, style: Style, seed: int) -> Glyph:
        lines = _dabbed(lines)
        cells = SIZE_PX // NOISE_CELL_PX
        noise = np.random.default_rng(seed).standard_normal((1, NOISE_CHANNELS, cells, cells))
        weight = style.weight_for(lines)
        # At full strength, noise blots a heavy line and breaks a fine one.
        calm = _CALM * min(math.exp(weight) / _FINE_PX, 1)
        (depth,) = self._model(
            pictures=lines[None, None].astype(np.float32),
            styles=np.array([list(self.styles).index(style.name)], np.int64),
            weights=np.array([max(weight, _FINEST_WEIGHT)], np.float32),
            noise=(calm * noise).astype(np.float32),
        )
        return _inked(_legible(depth[0, 0], lines), style.edge_px)


def _dabbed(lines: Lines) -> Lines:
    """A tap of the pen becomes a short slanting stroke, or the generator takes it for a speck."""
    taps = np.argwhere(lines & (_blurred(lines, 2) < _TAP))
    dabs = (taps[:, None] + np.arange(-2, 3)[:, None]).clip(0, SIZE_PX - 1)
    lines = lines.copy()
    lines[dabs[..., 0], dabs[..., 1]] = True
    return lines


def _legible(depth: Floats, lines: Lines) -> Floats:
    """Heavy strokes give way where they crowd, and a thread of ink is left along every line."""
    spacing = 1 / (_blurred(lines, 7) + 1e-3)
    # From the nearest line, whose ridge this blur makes 0.2 high.
    distance = np.sqrt(np.maximum(-8 * np.log(_blurred(lines, 2) / 0.2 + 1e-6), 0))
    depth = np.minimum(depth, np.maximum(_REACH * spacing, 2) - distance)
    thread = 5 * (_blurred(lines, 1) - _THREAD)
    legible: Floats = np.where(thread > -1, np.maximum(depth, thread), depth)
    return legible


def _blurred(lines: Lines, radius_px: int) -> Floats:
    return _blur(radius_px) @ lines.astype(np.float32) @ _blur(radius_px)


@functools.cache
def _blur(radius_px: int) -> Floats:
    """A Gaussian as a matrix, which spares importing scipy."""
    radii = (np.arange(SIZE_PX) - np.arange(SIZE_PX)[:, None]) / radius_px
    bell = np.exp(-(radii**2) / 2) * (abs(radii) < 4)
    return np.asarray(bell / (radius_px * math.sqrt(math.tau)), np.float32)


def _inked(depth: Floats, edge_px: float) -> Glyph:
    """Framed before it is cut, and cut by its slope, so that every edge is crisp and smooth."""
    if (box := Image.fromarray(depth > 0).getbbox()) is None:
        raise InkError("the model drew nothing for it")
    left, top, right, bottom = box
    x, y = (left + right) / 2 + SIZE_PX, (top + bottom) / 2 + SIZE_PX
    reach = max(right - left, bottom - top, _LEAST_PX) * SIZE_PX / INK_PX / 2
    paper = Image.new("F", (3 * SIZE_PX,) * 2, _PAPER)
    paper.paste(Image.fromarray(depth), (SIZE_PX, SIZE_PX))
    view = x - reach, y - reach, x + reach, y + reach
    depth = np.asarray(paper.resize((SIZE_PX, SIZE_PX), Image.Resampling.BICUBIC, view))
    down, across = np.gradient(depth)
    tones = depth / (edge_px * np.sqrt(down**2 + across**2) + 1e-3) + 0.5
    glyph: Glyph = (255 * tones.clip(0, 1) + 0.5).astype(np.uint8)
    return glyph
