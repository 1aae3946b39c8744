"""The one way that numba is used.

numba's cache misses an edit to a callee or constant in another file, so kernels that call each
other share a module, and take what they need from elsewhere as arguments.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def kernel(function: Function) -> Function:
    options = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy"}
    return cast(Function, numba.njit(**options)(function))
