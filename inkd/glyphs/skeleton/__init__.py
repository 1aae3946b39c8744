"""The centre lines of ink, by three methods. See docs/methods/skeletons.md."""

from importlib import import_module

import numpy as np
from numpy.typing import NDArray

from inkd.glyphs.form import Coverage
from inkd_protocols.errors import InkError

METHODS = ("template", "segments", "network")
DEFAULT = "network"


def skeleton(coverage: Coverage, method: str = DEFAULT) -> NDArray[np.bool_]:
    """8-connected lines one pixel wide, with the pieces and holes of the ink, less its specks."""
    if method not in METHODS:
        raise InkError(f"{method!r} is not a skeleton method: choose from {', '.join(METHODS)}")
    # Late, so that a command can list the methods without waiting for numba.
    lines: NDArray[np.bool_] = import_module(f"{__name__}.{method}").centre_lines(coverage)
    return lines
