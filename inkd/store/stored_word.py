"""A word as it is stored: its shape, with no time, pressure, tilt or place on the page."""

import hashlib
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkd_protocols.ink import Rows

UM_PER_MM = 1000
_NUMBER = np.dtype("<i4")


class StoredWord(NamedTuple):
    unit_mm: float
    # The number of strokes, each one's number of points, then x and y in µm from the first point.
    shape: bytes
    # Of strokes that could yet be erased.
    stroke_ids: Sequence[str] = ()

    @property
    def digest(self) -> bytes:
        return hashlib.blake2b(self.shape, digest_size=16).digest()

    @property
    def paths_um(self) -> list[NDArray[np.int32]]:
        numbers = np.frombuffer(self.shape, _NUMBER)
        counts, points = np.split(numbers[1:], numbers[:1])
        return np.split(points.reshape(-1, 2), counts.cumsum()[:-1])

    def is_sound(self, digest: bytes) -> bool:
        """SQLite does not notice damage within a value."""
        return (
            isinstance(self.shape, bytes)
            and self.digest == digest
            and isinstance(self.unit_mm, float)
            and 0.01 < self.unit_mm < math.inf
        )


def path_um(samples: Rows) -> NDArray[np.int32]:
    return np.rint(samples[:, :2] * UM_PER_MM).astype(_NUMBER)


def pack_shape(strokes: Sequence[Rows]) -> bytes:
    points = path_um(np.concatenate(strokes))
    counts = np.array([len(strokes), *map(len, strokes)], _NUMBER)
    return np.append(counts, points - points[0]).tobytes()
