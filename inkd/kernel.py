"""The one way that numba is used.

numba's cache misses an edit to a callee or constant in another file, so kernels that call each
other share a module, and take what they need from elsewhere as arguments.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import is_jitted
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_BLAS = "scipy.linalg.cython_blas"
_ONCE = "as it does the first time that a feature is used"
_EACH_TIME = "as it must each time until NUMBA_CACHE_DIR names a folder that can be written"


def kernel(function: Function) -> Function:
    options = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        compiled = numba.njit(**options)(function)
    if is_jitted(compiled):
        compiled.compile = partial(_despite_the_cache, compiled, compiled.compile)
    return cast(Function, compiled)


def _despite_the_cache(compiled: Any, compile_for: Callable[[Any], Any], signature: Any) -> Any:
    try:
        return compile_for(signature)
    except (EOFError, UnpicklingError):  # numba does not sync its files, so a power cut clips them
        compiled.recompile()  # which empties its cache
    except OSError:
        pass  # as on a full disk: it is compiled by now, and only not saved
    return compile_for(signature)


class _Notice(event.Listener):  # type: ignore[misc]
    """Tells a terminal once why nothing seems to happen. Loading from the cache is no event."""

    is_given = False

    def on_start(self, compiling: Any) -> None:
        compiled = compiling.data["dispatcher"]
        if not self.is_given and compiled.py_func.__module__.startswith("inkd."):
            self.is_given = True
            when = _ONCE if compiled.stats.cache_path else _EACH_TIME
            if sys.stderr and sys.stderr.isatty():
                print(f"inkd: compiling for some seconds, {when}", file=sys.stderr)

    def on_end(self, compiling: Any) -> None:
        pass


def _without_looking_for_blas() -> None:
    """numba imports all of scipy.linalg only to learn how to convolve, which no kernel does."""
    if _BLAS not in sys.modules:
        sys.modules[_BLAS] = None  # type: ignore[assignment]  # which makes its import fail
        with suppress(ImportError):  # if a later numba moves this, only the time is lost
            import numba.np.arraymath  # noqa: F401
        del sys.modules[_BLAS]


event.register("numba:compile", _Notice())
_without_looking_for_blas()
