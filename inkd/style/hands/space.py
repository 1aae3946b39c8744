"""The space in which glyphs of one hand lie together, and the masters who come enrolled in it.

Its arrays are the outputs of weights/hands.onnx. See docs/models/hands.md.
"""

import functools
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkd.glyphs.form import Glyph
from inkd.glyphs.model import WEIGHTS, Model
from inkd.style import network
from inkd.style.hands import texture
from inkd_protocols.errors import InkError
from inkd_protocols.ink import Rows

Arrays = Mapping[str, NDArray[Any]]

SHIPPED = WEIGHTS / "hands.onnx"

_WILDEST = 3.0  # standard deviations of a feature


class Space:
    def __init__(self, arrays: Arrays, features: Sequence[str], fingerprint: str = "") -> None:
        self.arrays, self.features, self.fingerprint = arrays, features, fingerprint

    def points(self, measures: Rows) -> Rows:
        """Of length 1, from rows of `measures_of`."""
        offsets = standardised(measures, self.arrays["middles"], self.arrays["spreads"])
        points = offsets.astype(np.float32) @ self.arrays["axes"]
        units: Rows = points / np.linalg.norm(points, axis=1, keepdims=True)
        return units

    def part(self, name: str) -> Arrays:
        """The arrays that are called `name.something`."""
        start = f"{name}."
        return {k.removeprefix(start): v for k, v in self.arrays.items() if k.startswith(start)}


def measures_of(glyph: Glyph, embedding: NDArray[np.float32], features: Rows) -> Rows:
    return np.concatenate([texture.of_glyph(glyph), embedding, features])


def standardised(measures: Rows, middles: Rows, spreads: Rows) -> Rows:
    """What could not be measured counts as usual."""
    offsets: Rows = np.nan_to_num((measures - middles) / spreads).clip(-_WILDEST, _WILDEST)
    return offsets


def thinned(rows: Rows, most: int) -> Rows:
    """From all through an enrolment, which may span several works."""
    kept: Rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)]
    return kept.astype(float)


@functools.cache
def load(path: Path) -> tuple[Space, dict[str, str]]:
    """The space, and the pinyin of each master's name."""
    model = Model(path)
    facts = json.loads(model.facts["hands"])
    if facts["style"] != network.fingerprint():
        raise InkError(f"{path} was made for another style model: run inkd train hands")
    arrays = {
        name: values.astype(np.float32) if values.dtype == np.float16 else values
        for name, values in zip(facts["arrays"], model(), strict=True)
    }
    return Space(arrays, facts["features"], model.fingerprint), facts["masters"]
