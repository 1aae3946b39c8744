"""Cutting a cleaned page into characters, in reading order."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from inkd.glyphs.form import Coverage
from inkd.glyphs.masks import Blots, grown, outline_px, weighted_quantile

Floats = NDArray[np.float64]

_MOST_TILT_DEG = 8
_WHOLE_SHARE = 0.8  # a blot with this much of itself in one cell is not cut


class Piece(NamedTuple):
    coverage: Coverage  # with no ink of its neighbours
    left: int
    top: int


def pieces_of(coverage: Coverage) -> list[Piece]:
    """Down each column from the right, or along each row from the top if it is plainly rows."""
    ink = coverage > 127
    blots = Blots(ink)
    ys, xs = np.nonzero(ink)
    places = _upright(xs, ys)
    # A long crack or rule must not set the scale.
    weights = np.minimum(blots.areas, np.quantile(blots.areas, 0.9))
    sizes = [weighted_quantile(side, weights, 0.75) for side in (*blots.sizes.T, blots.lengths)]
    least = [max(0.85 * side, 0.6 * sizes[2], 4) for side in sizes[:2]]
    profiles = [np.bincount(place).astype(float) for place in places]
    pitches = [_pitch([profile], px) for profile, px in zip(profiles, least, strict=True)]

    across = int(_is_rows(places, profiles, pitches))
    lines = _slots(profiles[across], pitches[across])[places[across]]
    members = _groups(lines)[:: 1 if across else -1]
    along = places[1 - across]
    line_profiles = [np.bincount(along[member]).astype(float) for member in members]
    breadths = [np.ptp(np.quantile(places[across][member], [0.01, 0.99])) + 1 for member in members]
    breadth = weighted_quantile(np.array(breadths), np.array(list(map(len, members))), 0.5)
    pitch = _pitch(line_profiles, max(least[1 - across], 0.7 * breadth))
    cells, count = np.zeros(len(xs), int), 0
    for member, profile, own in zip(members, line_profiles, breadths, strict=True):
        is_colophon = 0.2 * breadth < own < 0.5 * breadth
        slots = _slots(profile, pitch * own / breadth if is_colophon else pitch)
        cells[member] = count + slots[along[member]]
        count += slots.max() + 1

    groups = _groups(_with_blots_whole(cells, blots.members))
    return _without_scraps([_piece(coverage, xs[group], ys[group]) for group in groups])


def whole_characters(coverage: Coverage) -> int:
    """How many it seems to hold. What is simple enough to be one is not cut into its parts."""
    ink = coverage > 127
    short, long = sorted(np.ptp(np.flatnonzero(ink.any(axis=axis))) + 1 for axis in (0, 1))
    # The length of the strokes, in sides of a square as large as their box.
    intricacy = outline_px(np.pad(ink, 1)) / 2.5 / math.sqrt(short * long)
    return len(pieces_of(coverage)) if intricacy > (3.8 if long > 1.75 * short else 5.6) else 1


def _upright(xs: NDArray[np.intp], ys: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """The x and y on the page, turned so that the gaps between lines are clearest."""

    def turned(degrees: float, step: int) -> list[NDArray[np.intp]]:
        points = (xs[::step] + 1j * ys[::step]) * np.exp(1j * math.radians(degrees))
        return [(part - part.min()).round().astype(int) for part in (points.real, points.imag)]

    def clearness(degrees: float) -> float:
        profiles = (
            np.bincount(place).astype(float) for place in turned(degrees, len(xs) // 30_000 + 1)
        )
        return sum(
            float((ndimage.gaussian_filter1d(each, 2, mode="constant") ** 2).sum())
            for each in profiles
        )

    tilts = sorted(np.arange(-_MOST_TILT_DEG, _MOST_TILT_DEG + 0.1, 0.5).tolist(), key=abs)
    return turned(max(tilts, key=clearness), 1)


def _pitch(profiles: list[Floats], least_px: float) -> float:
    """The first strong period of the ink along some lines, or their length if there is none."""
    lines = [np.trim_zeros(profile) for profile in profiles]
    length = max(map(len, lines))
    echo = np.zeros(length)
    for line in lines:
        # The root, so that gaps count for more than long strokes do.
        wave = np.sqrt(ndimage.gaussian_filter1d(line, least_px / 10))
        power = np.abs(np.fft.rfft(wave - wave.mean(), 2 * length)) ** 2
        echo += np.fft.irfft(power)[:length]
    lags = np.flatnonzero((echo[1:-1] > echo[:-2]) & (echo[1:-1] >= echo[2:])) + 1
    lags = lags[(lags >= least_px) & (lags < 5 * least_px) & (echo[lags] > 0)]
    if length < 1.8 * least_px:
        return float(length)
    if not lags.size:
        return 1.5 * least_px
    return float(lags[echo[lags] >= 0.5 * echo[lags].max()][0])


def _slots(profile: Floats, pitch_px: float) -> NDArray[np.intp]:
    """Each place's slot, of those that cross the least ink and are nearest to a pitch long."""
    step = max(int(pitch_px / 40), 1)
    pitch = pitch_px / step
    pad = math.ceil(pitch)
    bins = np.pad(np.bincount(np.arange(len(profile)) // step, profile), pad)
    crossing = np.minimum(bins, np.roll(bins, 1)) / bins[bins > 0].mean()
    crossing = 1.2 * crossing + 0.3 * ndimage.gaussian_filter1d(crossing, pitch / 12)
    lengths = np.arange(max(int(0.4 * pitch), 1), int(1.9 * pitch) + 2)
    misfit = 0.25 + np.where(lengths > pitch, 6, 2.5) * np.log(lengths / pitch) ** 2
    costs, starts = np.zeros(len(bins)), np.arange(len(bins)) - 1
    for end in range(pad + 1, len(bins)):
        reach = np.searchsorted(lengths, end, "right")
        totals = costs[end - lengths[:reach]] + misfit[:reach] + crossing[end]
        best = int(totals.argmin())
        if bins[end - 1] == 0 and costs[end - 1] <= totals[best]:
            costs[end] = costs[end - 1]  # blank paper is free
        else:
            costs[end], starts[end] = totals[best], end - lengths[best]
    is_cut, end = np.zeros(len(bins), bool), len(bins) - 1
    while end > 0:
        is_cut[end], end = True, starts[end]
    slots: NDArray[np.intp] = is_cut.cumsum()[pad + np.arange(len(profile)) // step]
    return slots


def _is_rows(places: list[NDArray[np.intp]], profiles: list[Floats], pitches: list[float]) -> bool:
    slots = [_slots(profile, pitch) for profile, pitch in zip(profiles, pitches, strict=True)]
    columns, rows = (_groups(slot[place]) for slot, place in zip(slots, places, strict=True))
    if len(rows) == 1 or len(columns) == 1:
        return len(rows) == 1
    # How much ink lies where one line meets the next.
    crossed = [
        float(profile[1:][np.diff(slot) > 0].mean() / profile[profile > 0].mean())
        for profile, slot in zip(profiles, slots, strict=True)
    ]
    if abs(crossed[0] - crossed[1]) > 0.15:
        return crossed[0] > crossed[1]
    # On a grid, the last line may stop short.
    if len(profiles[1]) - places[1][columns[0]].max() > 0.8 * pitches[1]:
        return False
    before, last = (len(profiles[0]) - places[0][row].max() for row in rows[-2:])
    height, last_height = (float(np.ptp(places[1][row])) for row in rows[-2:])
    if before < 0.5 * pitches[0] and last > 0.8 * pitches[0] and last_height > 0.7 * height:
        return True
    gap = pitches[1] - height
    return pitches[1] > 1.3 * pitches[0] and gap > 0.4 * max(height, pitches[0])


def _groups(numbers: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """Where each number occurs, from the lowest number up."""
    order = np.argsort(numbers, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)


def _with_blots_whole(cells: NDArray[np.intp], blots: NDArray[np.intp]) -> NDArray[np.intp]:
    """A tail that reaches into the next cell stays with its character."""
    span = cells.max() + 1
    pairs, counts = np.unique(blots.astype(int) * span + cells, return_counts=True)
    areas = np.bincount(blots)
    owned = pairs[counts >= _WHOLE_SHARE * areas[pairs // span]]
    owners = np.full(len(areas), -1)
    owners[owned // span] = owned % span
    return np.where(owners[blots] >= 0, owners[blots], cells)


def _piece(coverage: Coverage, xs: NDArray[np.intp], ys: NDArray[np.intp]) -> Piece:
    """A cell's ink, without small marks that lie apart from it: a gloss, or a watermark."""
    left, top = int(xs.min()), int(ys.min())
    crop = coverage[top : ys.max() + 1, left : xs.max() + 1]
    own = np.zeros(crop.shape, bool)
    own[ys - top, xs - left] = True
    blots = Blots(own)
    lows, highs = blots.boxes[:, :2], blots.boxes[:, 2:]
    is_kept = blots.areas >= min(0.06 * len(xs), blots.areas.max())
    reach = np.where(blots.areas > 0.015 * len(xs), 0.2, 0.05)
    for _ in range(2):
        low, high = lows[is_kept].min(axis=0), highs[is_kept].max(axis=0)
        is_kept = np.maximum(low - highs, lows - high).max(axis=1) < reach * (high - low).max()
    (x0, y0), (x1, y1) = lows[is_kept].min(axis=0).tolist(), highs[is_kept].max(axis=0).tolist()
    return Piece((crop * grown(blots.mask_of(is_kept), 3))[y0:y1, x0:x1], left + x0, top + y0)


def _without_scraps(pieces: list[Piece]) -> list[Piece]:
    """A 一 has little ink, but is as long as the rest. No character is an upright sliver."""
    areas = np.array([np.count_nonzero(piece.coverage > 127) for piece in pieces])
    heights, widths = np.array([piece.coverage.shape for piece in pieces]).T
    lengths = np.maximum(heights, widths)
    area, length = (weighted_quantile(values, areas, 0.5) for values in (areas, lengths))
    is_kept = (areas > 0.08 * area) & (lengths > 0.4 * length) & (heights < 6 * widths)
    return list(itertools.compress(pieces, is_kept)) or pieces
