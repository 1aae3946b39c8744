"""A command's hold on a robot whose port it opens itself, unless the daemon has it."""

import asyncio
import contextlib
import os
import signal
from collections.abc import AsyncIterator
from typing import Any, NamedTuple

from inkd.cli.own_daemon import DaemonLink, own_daemon
from inkd.cli.robots import terminal
from inkd.cli.robots.jog import touch_origin
from inkd.daemon.robot import operator_job
from inkd.daemon.robot.operator import Operator
from inkd.motion.job import Job
from inkd.pipeline.plotting import Work
from inkd.store.movers import as_mover
from inkd_drivers.robots.opening import shown
from inkd_protocols.errors import InkError


class Request(NamedTuple):
    spec: str
    name: str
    work: Work
    job: Job
    outline: bool
    resume: bool
    origin: str | None


def daemon_holding(spec: str) -> DaemonLink | None:
    """Our own daemon, if this is its robot, under any of the port's names."""
    if not ((daemon := own_daemon()) and (held := daemon.status().get("robot"))):
        return None
    ours, theirs = (each.partition(":") for each in (shown(spec), held["spec"]))
    is_same = ours[0] == theirs[0] and os.path.realpath(ours[2]) == os.path.realpath(theirs[2])
    return daemon if is_same else None


@contextlib.asynccontextmanager
async def operating(operator: Operator, *, may_pause: bool) -> AsyncIterator[None]:
    """`inkd robot` can reach it meanwhile. However it ends, the robot is stopped and lifted."""
    loop, tasks = asyncio.get_running_loop(), set()

    async def obey(action: str) -> None:
        with contextlib.suppress(InkError):
            await getattr(operator, action)()

    def on_signal(action: str) -> None:
        if may_pause and operator.job:
            tasks.add(asyncio.create_task(obey(action)))
        elif action == "pause":  # a jog or an outline has nothing to go on from
            tasks.add(asyncio.create_task(obey("stop")))

    loop.add_signal_handler(signal.SIGUSR1, on_signal, "pause")
    loop.add_signal_handler(signal.SIGUSR2, on_signal, "resume")
    with as_mover():
        try:
            yield
        except terminal.Cancelled as cancelled:
            await operator.stop(str(cancelled))
            raise terminal.Cancelled(operator.reason or str(cancelled)) from None
        finally:
            await operator.close()


class OwnPort:
    def __init__(self, operator: Operator) -> None:
        self._operator = operator

    def held(self) -> contextlib.AbstractAsyncContextManager[None]:
        return operating(self._operator, may_pause=True)

    async def status(self) -> dict[str, Any]:
        return self._operator.status()

    async def act(self, action: str) -> None:
        await getattr(self._operator, action)()

    def start_of(self, request: Request) -> tuple[int, float]:
        """The sheet and the second at which a broken plot goes on."""
        bookmark = operator_job.bookmark_in(request.job)
        return bookmark.sheet, operator_job.done_s(request.job, bookmark)

    async def take(self) -> None:
        await self._operator.arm()

    async def place(self, *, is_there: bool) -> None:
        operator = self._operator
        await (operator.place(operator.setup.touched_mm[0]) if is_there else touch_origin(operator))

    async def draw(self, request: Request) -> None:
        operator, job = self._operator, request.job
        start = operator_job.bookmark_in(job) if request.resume else None
        operator_job.check_job(job, operator.robot)  # again, now that its own limits are known
        if request.outline:
            await operator_job.run(operator, job.outline(start.sheet if start else 0))
        else:
            await operator_job.draw(operator, job, start)
