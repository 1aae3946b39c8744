"""Plays ink through a pen, at the pace of its own clock."""

import asyncio

import numpy as np

from inkd.daemon.commander import SAMPLES_PER_TURN
from inkd.pipeline.live_pen import LivePen
from inkd.pipeline.refiner import PAUSE_S
from inkd_protocols.ink import Ink, T

# A coffee break in a recording, or a jump of its clock, is not sat through.
LONGEST_WAIT_S = 5.0


async def play(ink: Ink, pen: LivePen, speed: float) -> None:
    """A `speed` of 0 is unpaced. Pace changes when revisions come, never what they are."""
    loop = asyncio.get_running_loop()
    slowness = 1 / speed if speed else 0.0
    due_at, lifted_s = loop.time(), None
    for stroke in ink:
        times_s = np.maximum.accumulate(stroke.samples[:, T])
        gap_s = 0.0 if lifted_s is None else max(float(times_s[0]) - lifted_s, 0.0)
        if gap_s >= PAUSE_S:
            await asyncio.sleep(due_at + PAUSE_S * slowness - loop.time())
            pen.idle(gap_s)
        waits_s = np.minimum(np.append(gap_s, np.diff(times_s)), LONGEST_WAIT_S)
        due = due_at + slowness * waits_s.cumsum()
        played = 0
        while played < len(due):
            await asyncio.sleep(due[played] - loop.time())
            overdue = int(due.searchsorted(loop.time(), "right")) - played
            count = min(max(overdue, 1), SAMPLES_PER_TURN)
            pen.touch(stroke.samples[played : played + count].tolist(), stroke.tool)
            played += count
        pen.lift()
        due_at, lifted_s = float(due[-1]), float(times_s[-1])
