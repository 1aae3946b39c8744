"""Batches of crops, which take a quarter of the time of whole glyphs."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from inkd.generate.restyle import NOISE_CELL_PX, NOISE_CHANNELS
from inkd.generate.restyle.lines import lines_of_glyph
from inkd.glyphs.form import SIZE_PX
from inkd.training.loop import DEVICE
from inkd.training.restyle.material import Material

CROP_PX = 64
_WHOLE_EVERY = 4  # steps; from crops alone it would never learn what lies far from an edge


class Asked(NamedTuple):
    """The generator's arguments."""

    pictures: Tensor
    styles: Tensor
    weights: Tensor
    noise: Tensor

    def first(self, count: int) -> "Asked":
        return Asked(*(each[:count] for each in self))


class Batches:
    def __init__(self, material: Material, seed: int) -> None:
        self._material, self._rng = material, np.random.default_rng(seed)
        self._side = SIZE_PX

    def start(self, step: int) -> None:
        self._side = SIZE_PX if step % _WHOLE_EVERY == 0 else CROP_PX

    def paired(self, crops: int) -> tuple[Asked, Tensor]:
        """Real glyphs' centre lines, and their depths."""
        rows = []
        for style in self._styles(crops):
            pairs, window = self._material.pairs[style], self._window()
            glyph, way = self._rng.integers(pairs.lines.shape[:2])
            lines, depth = pairs.lines[glyph, way][window], pairs.depths[glyph][window]
            rows.append((lines[None], style, pairs.weights[glyph], depth[None]))
        lines, styles, weights, depths = (_tensor(column) for column in zip(*rows, strict=True))
        return Asked(lines, styles.long(), weights, noise_for(lines)), depths

    def crossed(self, crops: int) -> Asked:
        """Any character's centre lines, as `inkd restyle` would ask for them."""
        rows = []
        for number in self._styles(crops):
            style, inputs = self._material.styles[number], self._material.inputs
            glyphs = inputs[self._rng.integers(len(inputs))]
            lines = lines_of_glyph(glyphs[self._rng.integers(len(glyphs))], style.proportions)
            rows.append((lines[self._window()][None], number, style.weight_for(lines)))
        pictures, styles, weights = (_tensor(column) for column in zip(*rows, strict=True))
        return Asked(pictures, styles.long(), weights, noise_for(pictures))

    def _styles(self, crops: int) -> list[int]:
        count = crops * CROP_PX**2 // self._side**2
        return np.resize(self._rng.permutation(len(self._material.styles)), count).tolist()

    def _window(self) -> tuple[slice, slice]:
        top, left = self._rng.integers(SIZE_PX - self._side + 1, size=2)
        return slice(top, top + self._side), slice(left, left + self._side)


def noise_for(pictures: Tensor) -> Tensor:
    cells = pictures.shape[-1] // NOISE_CELL_PX
    return torch.randn(len(pictures), NOISE_CHANNELS, cells, cells, device=pictures.device)


def joined(*batches: Asked) -> Asked:
    return Asked(*map(torch.cat, zip(*batches, strict=True)))


def _tensor(column: tuple[object, ...]) -> Tensor:
    return torch.from_numpy(np.array(column, np.float32)).to(DEVICE)
