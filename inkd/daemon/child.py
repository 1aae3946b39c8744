"""How every child process begins: `python -m inkd.daemon.child NICENESS MODULE [ARGUMENT]...`.

It gives way to ink before it imports much, since a thread keeps the priority it was born with.
"""

import atexit
import contextlib
import gc
import os
import runpy
import sys
from collections.abc import Callable, Mapping
from typing import Any

import msgpack


def become(niceness: str, module: str, *arguments: str) -> None:
    if hasattr(os, "nice"):
        os.nice(int(niceness))
    atexit.register(gc.freeze)  # the last collection takes 0.25 s once numba is loaded
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def answer_requests(answer: Callable[[Any], Mapping[str, object]]) -> None:
    """The child's side of a `Conversation`, until the daemon ends it."""
    with contextlib.suppress(BrokenPipeError), open(0, "rb", buffering=0) as requests:
        for request in msgpack.Unpacker(requests):
            sys.stdout.buffer.write(msgpack.packb(answer(request)))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads spin, on the pen's core
    become(*sys.argv[1:])
