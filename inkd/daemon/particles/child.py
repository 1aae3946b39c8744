"""The process that moves particles. It answers each request on stdin with one frame on stdout."""

import functools
import os
import sys
from typing import Any

import numpy as np

from inkd.brush.particles import ParticleSystem
from inkd.daemon.child import answer_requests
from inkd_protocols.encoding import unpack_rows
from inkd_protocols.ink import POINT_COLUMNS
from inkd_protocols.messages import Message


def _serve(budget: int) -> None:
    # Compiles every kernel, so that the first frame's time is not taken for a slow machine's.
    system = ParticleSystem(budget)
    system.pour("", np.zeros((1, POINT_COLUMNS)), "")
    system.step()
    system.clear()
    if sys.platform == "linux":
        # A niced process still keeps a core for its time slice. An idle one gives way to wet ink.
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    answer_requests(functools.partial(_next_frame, system))


def _next_frame(system: ParticleSystem, request: list[Any]) -> Message:
    clears, erased, pours, steps, system.emitter.share = request
    if clears:
        system.clear()
    if erased:
        system.remove(erased)
    for stroke, (color, wetness, points) in pours.items():
        system.pour(stroke, unpack_rows(points), color, wetness)
    for _ in range(steps):
        system.step()
    return system.frame()


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
