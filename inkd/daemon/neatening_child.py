"""The process that neatens strokes: msgpack requests on stdin, revisions on stdout."""

import contextlib
import gc
import os
import sys
from typing import Any

import msgpack
import numpy as np

from inkd.pipeline.live_pen import published_points
from inkd.pipeline.neaten_ink import neaten_ink
from inkd.pipeline.neatener import Neatener, Revision
from inkd.pipeline.settings import Settings
from inkd.pipeline.synthetic import write_text
from inkd_protocols.ink import SAMPLE_COLUMNS, Ink, Stroke

# Enough to let wet ink go first on a busy core.
NICENESS = 5
_READ_BYTES = 1 << 16


def serve() -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    # Compiles or loads every kernel before the first real stroke.
    neaten_ink(_warm_up_ink(), Settings())
    gc.freeze()
    _send(["ready"])

    neatener, requests = Neatener(Settings()), msgpack.Unpacker()
    while chunk := os.read(sys.stdin.fileno(), _READ_BYTES):
        requests.feed(chunk)
        revisions: list[Revision] = []
        for request in requests:
            revisions += _carry_out(neatener, request)
        # Drafts only after all that was waiting, since the next stroke outdates them.
        revisions += neatener.drafts()
        _send([(r.stroke_id, published_points(r.samples), r.final) for r in revisions])


def _warm_up_ink() -> Ink:
    """A drawing, then words with a pause after every stroke."""
    rule = np.array([[0.0, 0, 0, 0, 0, 0], [200, 0, 0, 0, 0, 0]])
    slowed = [Stroke(stroke.samples * (1, 1, 100, 1, 1, 1)) for stroke in write_text("it is " * 8)]
    return [Stroke(rule), *slowed]


def _carry_out(neatener: Neatener, request: list[Any]) -> list[Revision]:
    match request:
        case ["add", pen, stroke_id, packed]:
            samples = np.frombuffer(packed).reshape(-1, SAMPLE_COLUMNS).copy()
            return neatener.add(pen, stroke_id, samples)
        case ["settle", pen]:
            return neatener.settle(pen)
        case ["release", pen]:
            return neatener.release(pen)
        case ["forget", stroke_ids]:
            return neatener.forget(stroke_ids)
        case ["start_over"]:
            return neatener.start_over()
        case ["configure", settings]:
            return neatener.configure(Settings(**settings))
    raise ValueError(f"unknown request {request[0]!r}")


def _send(answers: list[Any]) -> None:
    sys.stdout.buffer.write(b"".join(map(msgpack.packb, answers)))
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    with contextlib.suppress(BrokenPipeError):
        serve()
