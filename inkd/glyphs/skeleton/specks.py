"""The ink that a skeleton answers for: all but specks and pinholes."""

import numpy as np
from numpy.typing import NDArray

from inkd.glyphs.form import Coverage
from inkd.kernel import kernel

Bits = NDArray[np.uint8]  # 1 is ink. Its outermost pixels are paper, so kernels check no bounds.

SPECK_AREA = 0.3  # in squared stroke widths
_SPECK_SIDE = 1 / 36  # of the picture's, at most: bold writing has real holes under that area


def bordered(coverage: Coverage) -> Bits:
    ink = np.zeros((coverage.shape[0] + 2, coverage.shape[1] + 2), np.uint8)
    np.right_shift(coverage, 7, out=ink[1:-1, 1:-1])
    return ink


@kernel
def stroke_width(ink: Bits) -> float:
    """Twice the area over the perimeter, in pixels."""
    flat = ink.ravel()
    here, left, above = flat[ink.shape[1] :], flat[ink.shape[1] - 1 :], flat
    area = steps = 0
    for at in range(len(here)):
        area += here[at]
        steps += (here[at] ^ left[at]) + (here[at] ^ above[at])
    return 2 * area / max(steps * np.pi / 4, 1)  # a staircase is longer than its slope


def despeckled(coverage: Coverage) -> tuple[Bits, float]:
    """The ink, and the width of its strokes."""
    ink = bordered(coverage)
    flip_small(ink, min(SPECK_AREA * stroke_width(ink) ** 2, (_SPECK_SIDE * max(ink.shape)) ** 2))
    return ink, stroke_width(ink)


def flip_small(ink: Bits, area_px: float, likely_ink: Bits | None = None) -> None:
    """Erases pieces and fills holes up to that area, unless `likely_ink` bears them out."""
    _flip_small(ink, area_px, np.empty(0, np.uint8) if likely_ink is None else likely_ink.ravel())


@kernel
def _flip_small(ink: Bits, area_px: float, likely: Bits) -> None:
    flat = ink.ravel()
    starts = _runs(flat)
    regions = _regions(ink.shape[1], starts)
    areas, doubts = np.zeros(len(regions), np.int32), np.zeros(len(regions), np.int32)
    for run, region in enumerate(regions):
        areas[region] += starts[run + 1] - starts[run]
    if len(likely):
        for run, region in enumerate(regions):
            for at in range(starts[run], starts[run + 1]):
                doubts[region] += flat[at] != likely[at]
    for run, region in enumerate(regions):
        doubted = not len(likely) or 2 * doubts[region] > areas[region]
        if region > 0 and areas[region] <= area_px and doubted:  # region 0 is the paper outside
            # It takes the tone of what surrounds it, which may itself have just been flipped.
            flat[starts[run] : starts[run + 1]] = flat[starts[region] - 1]


@kernel
def _runs(flat: Bits) -> NDArray[np.int32]:
    """Where each run of one tone starts, and then the end. Paper's runs go on from row to row."""
    starts = np.empty(len(flat) + 1, np.int32)
    starts[0], count = 0, 1
    whole = (len(flat) - 1) // 8 * 8  # eight at a time, as most have no change
    befores, afters = flat[:whole].view(np.uint64), flat[1 : whole + 1].view(np.uint64)
    for word in range(len(befores) + 1):
        if word == len(befores) or befores[word] != afters[word]:
            for at in range(8 * word + 1, min(8 * word + 9, len(flat))):
                starts[np.uint32(count)] = at
                count += flat[np.uint32(at)] ^ flat[np.uint32(at - 1)]
    starts[count] = len(flat)
    return starts[: count + 1]


@kernel
def _regions(width: int, starts: NDArray[np.int32]) -> NDArray[np.int32]:
    """The first run of each run's region. Ink joins at corners, and paper does not."""
    parents = np.arange(len(starts) - 1, dtype=np.int32)
    first = 0
    for run in range(1, len(parents)):
        tone = run % 2
        low, high = starts[run] - width - tone, starts[run + 1] - width + tone
        while starts[first + 1] <= starts[run] - width - 1:
            first += 1
        for above in range(first + (first + tone) % 2, run, 2):
            if starts[above] >= high:
                break
            if starts[above + 1] > low:
                one, other = _root(parents, above), _root(parents, run)
                parents[max(one, other)] = min(one, other)
    for run in range(len(parents)):
        parents[run] = parents[parents[run]]
    return parents


@kernel
def _root(parents: NDArray[np.int32], run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run
