"""Decides what an armed robot does next: a job, the pen's backlog, or a wait for paper."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

from inkd.daemon.robot.backlog import Backlog, Waiting
from inkd.daemon.robot.drawing import Mirroring, draw_final
from inkd.daemon.robot.operator import Interrupted, Operator
from inkd.daemon.robot.operator_job import go_to
from inkd.motion.free_room import FreeRoom
from inkd.motion.line import XYZ
from inkd.motion.live import LivePage
from inkd_protocols.errors import InkError
from inkd_protocols.messages import Message

_A_JOB = "a job"  # on the sheet, in place of a page's id

log = logging.getLogger(__name__)


class Follower:
    """The only task that draws. The operator's `on_change` must call `note_state`."""

    def __init__(self, operator: Operator, on_job_end: Callable[[], None]) -> None:
        self.backlog: Backlog | None = None  # None unless it is armed to follow
        self.page: LivePage | None = None
        self.job: tuple[str, Callable[[], Awaitable[None]]] | None = None
        self.last_job: dict[str, Any] | None = None
        self.interruptions = 0
        self.added = FreeRoom()  # what the pen must not be drawn over
        self._operator, self._on_job_end = operator, on_job_end
        self._on_sheet: str | None = None
        self._is_drawing_job = self._job_takes_sheet = False
        self._stirred, self._job_ended = asyncio.Event(), asyncio.Event()

    def note_state(self) -> None:
        if self._operator.state in ("paused", "disarmed"):
            self.interruptions += 1
        if self._operator.state == "disarmed":
            self.backlog = self.page = None
            self.new_sheet()
            if not self._is_drawing_job:
                self._end_job(self._operator.reason)
        self._stirred.set()

    def note(self, message: Message) -> None:
        if self.backlog:
            self.backlog.note(message, time.monotonic())
            self._stirred.set()

    def new_sheet(self) -> None:
        self._on_sheet, self.added = None, FreeRoom()
        if self.backlog:
            self.backlog.new_sheet()

    def add_job(
        self, name: str, draw: Callable[[], Awaitable[None]], *, takes_sheet: bool = True
    ) -> None:
        if self.job:
            raise InkError("the robot already has a job")
        self.job, self.last_job, self._job_takes_sheet = (name, draw), None, takes_sheet
        self._stirred.set()

    async def until_no_job(self) -> None:
        while self.job:
            self._job_ended.clear()
            await self._job_ended.wait()

    async def run(self) -> None:
        operator = self._operator
        while await self._stirred.wait():
            self._stirred.clear()
            try:
                while operator.state == "armed" and await self._step():
                    pass
            except Interrupted:
                pass
            except Exception as error:
                if not isinstance(error, InkError):
                    log.exception("Following the pen failed")
                await operator.stop(str(error) or repr(error))

    async def _step(self) -> bool:
        """False if there is nothing to do."""
        backlog, page, operator = self.backlog, self.page, self._operator
        setup = operator.setup
        stroke = next(iter(backlog.waiting.values()), None) if backlog else None
        if self.job and not (stroke and stroke.is_taken):
            await self._draw_job(self.job[1])
        elif not (backlog and page and stroke and (backlog.is_wet or stroke.is_final)):
            return False
        elif self._on_sheet not in (None, stroke.page) or self._meets_added(page, stroke):
            await operator.wait_for_paper()
            self.new_sheet()
        elif backlog.is_wet and setup.well_mm and setup.is_off_paper(operator.last_row[XYZ]):
            # The mirror's hops know nothing of the well, in which a stop may have left the brush.
            await go_to(operator, setup.parked)
            await operator.finish()
        elif backlog.is_wet:
            self._on_sheet, before = stroke.page, self.interruptions
            mirroring = Mirroring(operator, page, backlog, stroke.page)
            await mirroring.run(lambda: self.interruptions != before)
        elif (wait_s := backlog.quiet_at - time.monotonic()) > 0:
            await asyncio.sleep(wait_s)
        else:
            self._on_sheet = stroke.page
            backlog.take(stroke)
            await draw_final(operator, page, stroke)
            backlog.remove(stroke.stroke)
        return True

    def _meets_added(self, page: LivePage, stroke: Waiting) -> bool:
        return self.added.is_taken(page.placement.of_points(stroke.rows[:, :2]))

    async def _draw_job(self, draw: Callable[[], Awaitable[None]]) -> None:
        self._is_drawing_job = True
        if self._job_takes_sheet:
            self._on_sheet = _A_JOB
        try:
            await draw()
        except Exception as error:
            self._end_job(str(error) or repr(error))
            raise
        else:
            self._end_job(None)
        finally:
            self._is_drawing_job = False

    def _end_job(self, error: str | None) -> None:
        if self.job:
            self.last_job = {"name": self.job[0], "error": error}
            self.job = None
            self._job_ended.set()
            self._on_job_end()
