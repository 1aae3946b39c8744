"""Pairs to learn from: each style's glyphs, and their own centre lines."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage
from torch.nn import functional

from inkd.generate.restyle import USUAL_LENGTH_PX, Style
from inkd.generate.restyle.lines import Lines, Proportions, proportions_of, reshaped
from inkd.glyphs.form import INK_PX, SIZE_PX, Glyph
from inkd.glyphs.skeleton import skeleton
from inkd.glyphs.skeleton.specks import despeckled
from inkd.glyphs.stroke_data import StrokeData
from inkd.training.augment import field
from inkd.training.backbone import view_grid
from inkd.training.job import Job
from inkd.training.penmanship import handwritten
from inkd.training.restyle import sources
from inkd.training.splits import split_of

_MOST_COPIES = 12
_UNBLOTTED_SHARE = 0.75
_TRIMMED_PX = 3
_TREMOR_KNOTS, _TREMOR_PX = 14, 0.8
_PENNED = 1500
_AROUND = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)


class Pairs(NamedTuple):
    lines: NDArray[np.bool_]  # glyph, way of finding them, y, x
    depths: NDArray[np.float16]  # how far inside the ink each pixel is; negative on paper
    weights: NDArray[np.float32]


class Material(NamedTuple):
    styles: list[Style]
    pairs: list[Pairs]
    inputs: list[list[Glyph]]  # groups of glyphs to restyle, with no right answer


def gathered(job: Job) -> Material:
    rng = np.random.default_rng(job.seed)
    if sources.has_masters(job.data):
        found = sources.shipped_sources(job)
        found |= {label: _unblotted(found[label]) for label in sources.MASTERS.values()}
    else:
        found = sources.own_sources(job)
    pairs = [_paired(glyphs + _copies(glyphs, rng)) for glyphs in found.values()]
    styles = [_measured(*source, each) for source, each in zip(found.items(), pairs, strict=True)]
    inputs = [[glyph for glyphs in found.values() for glyph in glyphs]]
    if job.stroke_data:
        inputs.append(_penned(StrokeData(job.stroke_data), rng))
    return Material(styles, pairs, inputs)


def _unblotted(glyphs: list[Glyph]) -> list[Glyph]:
    """Without those where the stone has flaked or the ink has run."""
    blots = [_depth(glyph).max() / despeckled(glyph)[1] for glyph in glyphs]
    return [glyphs[n] for n in np.argsort(blots)[: round(_UNBLOTTED_SHARE * len(glyphs))]]


def _copies(glyphs: list[Glyph], rng: np.random.Generator) -> list[Glyph]:
    """Smaller and slightly skewed, for a style that has few."""
    count = min(sources.GLYPHS_A_STYLE - len(glyphs), _MOST_COPIES * len(glyphs))
    return [
        reshaped(
            glyphs[number % len(glyphs)],
            np.eye(2) + rng.normal(0, 0.05, (2, 2)),
            INK_PX * rng.uniform(0.7, 1),
        )
        for number in range(count)
    ]


def _paired(glyphs: list[Glyph]) -> Pairs:
    lines, depths, weights = [], [], []
    for glyph in glyphs:
        is_speck = despeckled(glyph)[0][1:-1, 1:-1] != (glyph > 127)
        clean = np.where(is_speck, (glyph < 128) * np.uint8(255), glyph)
        true, thinned = skeleton(clean, "network"), skeleton(clean, "template")
        lines.append([thinned, true, _trimmed(true)])
        depths.append(_depth(clean))
        weights.append(np.log((np.count_nonzero(clean > 127) + 1) / (thinned.sum() + 1)))
    halved = np.array(depths, np.float16)
    ways = np.concatenate([lines, _shaky(halved)[:, None]], axis=1)
    return Pairs(ways, halved, np.array(weights, np.float32))


def _shaky(depths: NDArray[np.float16]) -> Lines:
    """Centre lines with a tremor, from which the generator learns to steady them."""
    torch.manual_seed(0)
    tremor = field(len(depths), 2, _TREMOR_KNOTS, SIZE_PX).permute(0, 2, 3, 1)
    grids = view_grid(SIZE_PX) + tremor * (2 * _TREMOR_PX / SIZE_PX)
    bent = functional.grid_sample(
        torch.from_numpy(depths)[:, None].float(), grids, "bilinear", "border", align_corners=False
    )
    return np.array(
        [skeleton((each[0] > -0.3) * np.uint8(255), "template") for each in bent.numpy()]
    )


def _edge_px(depths: NDArray[np.float16]) -> float:
    """The width of the ramp from paper to ink."""
    tones = (depths[:100].astype(np.float32) + 0.5).clip(0, 1)
    steps = sum(np.count_nonzero(np.diff(tones > 0.5, axis=axis)) for axis in (1, 2))
    return float(np.clip(6 * (tones * (1 - tones)).sum() / (steps * np.pi / 4 + 1), 0.7, 1.4))


def _trimmed(lines: Lines) -> Lines:
    """Without the little hooks where a brush lands and leaves, which a pen does not make."""
    for _ in range(_TRIMMED_PX):
        ends = lines & (ndimage.convolve(lines.view(np.uint8), _AROUND) == 1)
        lines = lines & ~(ends & (ndimage.convolve(ends.view(np.uint8), _AROUND) == 0))
    return lines


def _depth(glyph: Glyph) -> NDArray[np.float64]:
    ink = glyph > 127
    inside, outside = (ndimage.distance_transform_edt(each) for each in (ink, ~ink))
    depth: NDArray[np.float64] = np.where(ink, inside - 1, 1 - outside) + glyph / 255 - 0.5
    return depth


def _measured(label: sources.Label, glyphs: list[Glyph], pairs: Pairs) -> Style:
    proportions = np.median([proportions_of(glyph) for glyph in glyphs], axis=0)
    lengths = np.log((pairs.lines[: len(glyphs), 0].sum(axis=(1, 2)) + 1) / USUAL_LENGTH_PX)
    weights, spread = pairs.weights[: len(glyphs)], lengths - lengths.mean()
    thinning = float(np.clip(spread @ weights / (spread @ spread + 0.1), -0.7, 0))
    weight = float(np.median(weights - thinning * lengths))
    return Style(
        *label,
        Proportions(*proportions.tolist()),
        weight,
        thinning,
        _edge_px(pairs.depths[: len(glyphs)]),
    )


def _penned(data: StrokeData, rng: np.random.Generator) -> list[Glyph]:
    characters = [each for each in data.characters if split_of(each) == "train"]
    chosen = rng.permutation(characters or data.characters)[:_PENNED]
    return [handwritten(data.medians(each), rng.uniform(0, 0.3), rng) for each in chosen]
