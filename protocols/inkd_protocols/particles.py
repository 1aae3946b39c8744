"""The layout of a `particles` frame, which docs/particles.md describes, and its decoder."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkd_protocols.encoding import readable
from inkd_protocols.messages import Message

FRAMES_PER_S = 60
FORMED, MOVING, DYING = range(3)
MAX_COLORS = 8
LAYOUT = np.dtype(
    [("x", "<u2"), ("y", "<u2"), *((name, "u1") for name in ("size", "opacity", "heading", "look"))]
)


class Particles(NamedTuple):
    """Arrays with one entry for each particle."""

    position_mm: NDArray[np.float64]  # x, y
    diameter_mm: NDArray[np.float64]
    opacity: NDArray[np.float64]  # 0..1
    heading: NDArray[np.float64]  # x, y of about unit length: along its strand, outwards
    color: NDArray[np.uint8]  # an index into the frame's `colors`
    brightness: NDArray[np.float64]  # 0 for the ink's own colour, to 1
    stage: NDArray[np.uint8]  # FORMED, MOVING or DYING


@readable()
def unpack_particles(frame: Message) -> Particles:
    packed = np.frombuffer(frame["data"], LAYOUT)
    heading, look = packed["heading"], packed["look"]
    return Particles(
        position_mm=frame["origin"] + frame["unit"] * np.stack([packed["x"], packed["y"]], 1),
        diameter_mm=(packed["size"] / 64) ** 2,
        opacity=packed["opacity"] / 255,
        heading=np.stack([heading & 15, heading >> 4], 1) / 7 - 1,
        color=look & 7,
        brightness=(look >> 3 & 7) / 7,
        stage=look >> 6,
    )


def thinned(frame: Message, most_bytes: int) -> Message:
    """Particles are in no order of place or age, so the first of them are a fair sample."""
    count = min(frame["count"], most_bytes // LAYOUT.itemsize)
    return {**frame, "count": count, "data": frame["data"][: count * LAYOUT.itemsize]}
