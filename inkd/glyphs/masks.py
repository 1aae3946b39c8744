"""Measures and square-window morphology that preparing an image and cutting a page share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Mask = NDArray[np.bool_]
Window = float | NDArray[Any] | tuple[float, float]  # a side, or a height and a width


def grown(values: NDArray[Any], window: Window) -> NDArray[Any]:
    return _swept(values, window, np.maximum)


def shrunk(values: NDArray[Any], window: Window) -> NDArray[Any]:
    return _swept(values, window, np.minimum)


def opened(values: NDArray[Any], window: Window) -> NDArray[Any]:
    """What the window fits into."""
    return grown(shrunk(values, window), window)


def outline_px(mask: Mask) -> int:
    """The length of its outline in steps along the axes, without the picture's own edge."""
    return int(
        np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1])
    )


def rim_of(values: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def stroke_px(mask: Mask) -> float:
    """The width of the stroke in which a typical pixel lies, so that specks count for little."""
    depths = ndimage.distance_transform_cdt(np.pad(mask, 1), "taxicab")[1:-1, 1:-1][mask]
    if not depths.size:
        return 1.0
    # Across a stroke, depths are spread evenly up to half of its width. Deeper is a blot.
    return max(3.6 * (float(np.minimum(depths, 2.5 * np.median(depths)).mean()) - 0.5), 1.0)


def weighted_quantile(values: NDArray[Any], weights: NDArray[Any], share: float) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))


class Blots:
    """The connected parts of a mask. Each array has one entry a part."""

    def __init__(self, mask: Mask) -> None:
        self._labels, self.count = ndimage.label(mask, np.ones((3, 3)))
        self._mask = mask
        self.members = self._labels[mask] - 1
        self.areas = np.bincount(self.members, minlength=self.count)
        spans = ndimage.find_objects(self._labels)
        corners = [(x.start, y.start, x.stop, y.stop) for y, x in spans]
        self.boxes = np.array(corners, int).reshape(-1, 4)  # left, top, right, bottom
        self.sizes = self.boxes[:, 2:] - self.boxes[:, :2]
        self.lengths = self.sizes.max(axis=1)
        self.at_edge = (self.boxes == [0, 0, *mask.shape[::-1]]).any(axis=1)

    def shares_in(self, other: Mask) -> NDArray[np.float64]:
        return np.bincount(self.members, other[self._mask], self.count) / self.areas

    def mask_of(self, chosen: Mask) -> Mask:
        mask = np.zeros_like(self._mask)
        mask[self._mask] = chosen[self.members]
        return mask


def _swept(values: NDArray[Any], window: Window, pick: np.ufunc) -> NDArray[Any]:
    """By doubling the span, which on bytes is many times quicker than scipy's filters."""
    for side in np.broadcast_to(window, 2):
        reach = min(int(side) // 2, len(values))
        values = np.concatenate([values[:1].repeat(reach, 0), values, values[-1:].repeat(reach, 0)])
        span = 1
        while span <= 2 * reach:
            shift = min(span, 2 * reach + 1 - span)
            values, span = pick(values[:-shift], values[shift:]), span + shift
        values = values.T
    return values
