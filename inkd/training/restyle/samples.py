"""A sheet that shows how training is going."""

from pathlib import Path

import numpy as np
import torch

from inkd.generate.restyle.lines import lines_of_glyph
from inkd.pipeline.generated import write_generated_png
from inkd.training.loop import DEVICE
from inkd.training.restyle.batches import noise_for
from inkd.training.restyle.losses import inked
from inkd.training.restyle.material import Material
from inkd.training.restyle.networks import Generator

_INPUTS, _REAL = 5, 2
_GREY = 0.5


@torch.no_grad()
def write_samples(generator: Generator, material: Material, path: Path) -> None:
    """The inputs along the top, and then a row for each style, ending with real glyphs in grey."""
    rng = np.random.default_rng(0)
    inputs = [material.inputs[-1][n] for n in rng.integers(len(material.inputs[-1]), size=_INPUTS)]
    rows = [np.hstack(inputs + [0 * inputs[0]] * _REAL) / 255]
    for number, (style, pairs) in enumerate(zip(material.styles, material.pairs, strict=True)):
        lines = [lines_of_glyph(glyph, style.proportions) for glyph in inputs]
        pictures = torch.from_numpy(np.stack(lines)[:, None]).float().to(DEVICE)
        weights = torch.tensor([style.weight_for(each) for each in lines], device=DEVICE)
        styles = torch.full((_INPUTS,), number, device=DEVICE)
        made = inked(generator(pictures, styles, weights, noise_for(pictures)))[:, 0].cpu().numpy()
        real = _GREY * (pairs.depths[rng.integers(len(pairs.depths), size=_REAL)] + 0.5).clip(0, 1)
        rows.append(np.hstack([*made, *real]))
    write_generated_png((255 * np.vstack(rows)).round().astype(np.uint8), path, "training samples")
