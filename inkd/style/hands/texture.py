"""How the outlines of a glyph's strokes run, whatever character they make.

These are the textures of writer identification: Bulacu and Schomaker's hinge, Brink's width by
direction, and run lengths across the paper between strokes.
"""

import numpy as np
from numpy.typing import NDArray

from inkd.glyphs.form import SIZE_PX, Glyph
from inkd.style.hands.histograms import direction_bins, joint, level_bins
from inkd_protocols.ink import Rows

Places = NDArray[np.complex128]  # x + iy
Steps = NDArray[np.intp]

_SIDE_PX = SIZE_PX + 2
_BLUR_PX = 0.8  # so that a scan's sharpness counts for little
_BLUR = np.exp(-0.5 * ((np.arange(_SIDE_PX)[:, None] - np.arange(1, SIZE_PX + 1)) / _BLUR_PX) ** 2)
_BLUR = (_BLUR / _BLUR[SIZE_PX // 2].sum()).astype(np.float32)
_AMPLE_OUTLINE_PX, _FADING_PX, _SIMPLEST = 900, 750, 0.7
_MOST_PLACES = 1500
_TURNS = np.array([-2.4, -1.5, -0.8, -0.35, -0.1, 0.1, 0.35, 0.8, 1.5, 2.4])
_WIDTHS_PX = np.array([2, 3.5, 5, 7, 9, 12, 16, 24])
_GAPS_PX = np.array([2, 5, 9, 15, 25, 40])
_SWELLS = np.array([-0.7, -0.25, -0.08, 0.08, 0.25, 0.7])


def of_glyph(glyph: Glyph) -> Rows:
    # Hairlines would vanish in the blur, were it cut at half of full ink.
    tones = _BLUR @ glyph.astype(np.float32) @ _BLUR.T
    tones = tones / max(tones.max(), 1) - 0.5
    places, following = _outline(tones)
    ahead = {1: following}
    for leg in (2, 4, 8, 16, 32):
        ahead[leg] = ahead[leg // 2][ahead[leg // 2]]
    starts = np.arange(0, len(places), 1 + len(places) // _MOST_PLACES)

    def turns(leg: int, firsts: Steps) -> tuple[Rows, Rows]:
        first, hinge, last = (
            places[at] for at in (firsts, ahead[leg][firsts], ahead[2 * leg][firsts])
        )
        return direction_bins(np.angle(hinge - first), 16), np.angle(
            (last - hinge) * np.conj(hinge - first)
        )

    parts = []
    for leg in (2, 4, 8, 16):
        directions, turn = turns(leg, starts)
        parts.append(joint(directions, level_bins(turn * (2 if leg == 2 else 1), _TURNS)))
        parts.append(
            joint(level_bins(turn, _TURNS), level_bins(turns(leg, ahead[leg][starts])[1], _TURNS))
        )

    middles, along = places[ahead[2]], np.angle(places[ahead[4]] - places)
    inward = np.exp(1j * (along + np.pi / 2))
    widths = _run(tones, middles, inward, np.arange(1, 25, 1.5))
    gaps = _run(-tones, middles[starts], -inward[starts], np.arange(1, 42, 3.0))
    swells = np.log(widths[ahead[8][starts]] / widths[starts])
    directions, wide = direction_bins(along[starts], 16), level_bins(widths[starts], _WIDTHS_PX)
    apart = level_bins(gaps, _GAPS_PX)
    parts += [
        joint(directions, wide),
        joint(directions, apart),
        joint(directions, level_bins(swells, _SWELLS)),
        joint(wide, apart),
        joint(wide, level_bins(turns(4, starts)[1], _TURNS)),
    ]
    return np.concatenate(parts)


def simplicity(glyph: Glyph) -> float:
    """The share of its hand's likeness that a character loses by having few strokes, as 人 has."""
    ink = glyph > 127
    outline_px = np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])
    return float(np.clip((_AMPLE_OUTLINE_PX - outline_px) / _FADING_PX, 0, _SIMPLEST))


def _outline(tones: NDArray[np.float32]) -> tuple[Places, Steps]:
    """Where the tone crosses 0 between two pixels, and the next such place, clockwise round ink."""
    flat = np.pad(tones[1:-1, 1:-1], 1, constant_values=-0.5).ravel()
    inked = np.flatnonzero(flat > 0)
    # A pixel's top, right, bottom and left: the neighbour beyond each, and the corner it starts at.
    beyond = np.array([-_SIDE_PX, 1, _SIDE_PX, -1])
    corners = np.array([0, 1, _SIDE_PX + 1, _SIDE_PX, 0])
    rows, sides = np.nonzero(flat[inked[:, None] + beyond] <= 0)
    pixels = inked[rows]
    share = flat[pixels] / (flat[pixels] - flat[pixels + beyond[sides]])
    places = (
        pixels % _SIDE_PX + 1j * (pixels // _SIDE_PX) + share * np.array([-1j, 1, 1j, -1])[sides]
    )
    starting_at = np.zeros(flat.size, np.intp)
    starting_at[pixels + corners[sides]] = np.arange(len(pixels))
    return places, starting_at[pixels + corners[sides + 1]]


def _run(tones: NDArray[np.float32], starts: Places, headings: Places, stops_px: Rows) -> Rows:
    """How far the tone stays above 0 from each start, up to the last stop."""
    xs, ys = (
        (start[:, None] + heading[:, None] * stops_px + 0.5).astype(np.intp).clip(0, _SIDE_PX - 1)
        for start, heading in ((starts.real, headings.real), (starts.imag, headings.imag))
    )
    inside = (tones.ravel()[ys * _SIDE_PX + xs] + 0.5).clip(0, 1)
    passed = np.minimum.accumulate(inside, axis=1).sum(axis=1)
    lengths: Rows = stops_px[0] + passed * (stops_px[1] - stops_px[0])
    return lengths
