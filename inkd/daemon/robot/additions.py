"""Adds a character to the sheet that is in use: after the pen's backlog, and clear of all ink."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

import numpy as np

from inkd.daemon.robot import operator_job
from inkd.daemon.robot.follower import Follower
from inkd.daemon.robot.jobs import job_of
from inkd.daemon.robot.recording import RecordingOperator
from inkd.motion.free_room import FreeRoom
from inkd.motion.layout import Layout
from inkd_protocols.encoding import unpack_rows
from inkd_protocols.ink import WIDTH, InkError
from inkd_protocols.messages import Message

POLL_S = 0.1


class Additions:
    def __init__(self, operator: RecordingOperator, follower: Follower) -> None:
        self._operator, self._follower = operator, follower
        self._is_waiting = self._is_wiped = False

    def wipe(self) -> None:
        """Whoever asked has left the exhibit."""
        self._is_wiped = True

    async def add(self, request: Message, layout: Layout) -> None:
        """Returns once it has passed the checks and is next."""
        if self._is_waiting or self._follower.job:
            raise InkError("the robot already has a job")
        self._is_waiting, self._is_wiped = True, False
        try:
            draw = await self._in_its_turn(request, layout)
            self._follower.add_job(request["name"], draw, takes_sheet=False)
        finally:
            self._is_waiting = False

    async def _in_its_turn(self, request: Message, layout: Layout) -> Callable[[], Awaitable[None]]:
        operator, follower = self._operator, self._follower
        interruptions, draw, planned_at_s = follower.interruptions, None, 0.0
        while True:
            operator.require("armed", "drawing")
            if follower.interruptions != interruptions or self._is_wiped:
                raise InkError("the robot was stopped or paused, or the visit ended, meanwhile")
            if operator.state == "drawing" or (follower.backlog and follower.backlog.waiting):
                await asyncio.sleep(POLL_S)
            elif draw and operator.sent_s == planned_at_s:  # so its place is still free
                return draw
            else:
                planned_at_s, draw = operator.sent_s, await self._planned(request, layout)

    async def _planned(self, request: Message, layout: Layout) -> Callable[[], Awaitable[None]]:
        operator, setup = self._operator, self._operator.setup
        layout = replace(layout, scale=None, align=None)
        rows = unpack_rows(request["points"]).astype(np.float64)
        turned, radii = rows[:, :2] @ layout.turn, rows[:, WIDTH:] / 2
        low, high = (turned - radii).min(axis=0), (turned + radii).max(axis=0)
        side_mm = (high - low).max()
        middle = operator.room.place(side_mm, setup, layout)
        needs_paper = middle is None and not operator.room.is_blank
        if middle is None:
            middle = FreeRoom().place(side_mm, setup, layout)
        if middle is not None:  # or the paper is so small that the character shrinks to fit
            rows[:, :2] += (middle - (low + high) / 2) @ layout.turn.T
        job = await asyncio.to_thread(job_of, rows, request, operator, setup, layout)

        async def draw() -> None:
            if needs_paper:
                await operator.wait_for_paper()
                self._follower.new_sheet()
            self._follower.added.note(job.sheets[0].trajectory, setup)
            # With no bookmark, which would replace that of a plot that was broken off.
            await operator_job.draw(operator, job, keep=False)

        return draw
