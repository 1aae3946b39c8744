"""`inkd plot --robot`, from the confirmation to the last sheet."""

import asyncio
import contextlib
import sys
from typing import Any

from inkd.cli.robots import terminal
from inkd.cli.robots.controls import OwnPort, Request, daemon_holding
from inkd.cli.robots.plot_daemon import ThroughDaemon
from inkd.cli.robots.terminal import Cancelled, say
from inkd.daemon.robot import operator_job
from inkd.daemon.robot.operator import Operator
from inkd.pipeline.plotting_preview import spoken
from inkd.store.calibration import bookmark_of, calibration_of, check_may_home
from inkd_drivers.robots.opening import robot_from, shown
from inkd_protocols.errors import InkError

_SHOW_S = 0.2
_BAR = 20


def carry_out(request: Request, is_confirmed: bool, is_dry: bool) -> None:
    job, setup = request.job, request.job.setup
    robot = robot_from(request.spec, setup.driver)
    operator_job.check_job(job, robot)
    if request.origin == "home":
        check_may_home(setup.kind)
    if daemon := daemon_holding(request.spec):
        say("Through the running inkd, with its robot settings.")
    controls = ThroughDaemon(daemon, request) if daemon else OwnPort(Operator(robot, setup))
    if request.resume:
        sheet, done_s = controls.start_of(request)
        say(f"Resuming at {done_s / job.duration_s:.0%}. Sheet {sheet + 1} must be in place.")
    is_real = setup.kind != "sim"
    if is_real and not calibration_of(setup.kind):
        corner = ", ".join(f"{mm:g}" for mm in setup.touched_mm[0])
        say(f"Not calibrated: the paper's bottom left corner is taken to be at ({corner}) mm.")
    must_ask = is_real and not is_confirmed
    if is_dry or (must_ask and not terminal.is_attended()):
        say("A dry run: nothing was moved." + " Add --yes to draw." * (not is_dry))
        return
    before = bookmark_of(setup.kind)
    try:
        asyncio.run(_Plot(controls, request).run(must_ask))
    except InkError as error:
        if bookmark_of(setup.kind) not in (None, None if request.resume else before):
            raise InkError(f"{error}\nTo go on, give the same command with --resume.") from None
        raise


class _Plot:
    def __init__(self, controls: OwnPort | ThroughDaemon, request: Request) -> None:
        self._controls, self._request = controls, request
        self._pausing: asyncio.Task[None] | None = None

    async def run(self, must_ask: bool) -> None:
        def pause() -> None:
            self._pausing = asyncio.create_task(self._try("pause"))

        async with self._controls.held():
            await terminal.until_signalled(self._steps(must_ask), pause)

    async def _steps(self, must_ask: bool) -> None:
        if must_ask and not await terminal.agrees(f"Move {shown(self._request.spec)} now?"):
            say("A dry run: nothing was moved.")
            return
        await self._controls.take()
        if (await self._controls.status())["state"] == "needs_origin":
            await self._find_origin()
        with terminal.single_keys() if terminal.is_attended() else contextlib.nullcontext():
            await self._draw()
        say("Done.")

    async def _find_origin(self) -> None:
        kind, origin = self._request.job.setup.kind, self._request.origin
        lost = "after a reset or a new connection, the robot does not know where it is"
        if origin is None and not terminal.is_attended():
            raise InkError(f"{lost}: give --origin home, or --origin here")
        if origin is None:
            say(f"{lost.capitalize()}.")
            calibration = calibration_of(kind)
            may_home = kind != "ebb" and (not calibration or calibration.is_from_home)
            origin = "home" if may_home and await terminal.agrees("Home it?") else None
        if origin == "home":
            await self._controls.act("home")
            return
        await self._controls.place(is_there=origin == "here")
        if origin is None:
            await terminal.ask("Take your hands away, and press Enter to start.")

    async def _draw(self) -> None:
        drawing = asyncio.create_task(self._controls.draw(self._request))
        tasks = [drawing, asyncio.create_task(self._show())]
        if terminal.is_attended():
            say("Space pauses and goes on. Ctrl-C stops.")
            tasks.append(asyncio.create_task(self._listen()))
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            await (drawing if drawing in ended else ended.pop())
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            say(newline=False)

    async def _show(self) -> None:
        said = None
        while True:
            status = await self._controls.status()
            if (waiting := _waiting_for(status)) and waiting != said:
                terminal.drop_typed()
                say(waiting)
            elif status["job"] and not waiting and sys.stderr.isatty():
                say(_progress(status["job"]), newline=False)
            said = waiting
            await asyncio.sleep(_SHOW_S)

    async def _listen(self) -> None:
        while True:
            key, state = await terminal.key(), (await self._controls.status())["state"]
            if key == "q":
                raise Cancelled("stopped")
            if (key, state) in ((" ", "paused"), ("enter", "waiting_for_paper")):
                await self._try("resume")
            elif key == " ":
                await self._try("pause")

    async def _try(self, action: str) -> None:
        with contextlib.suppress(InkError):  # the job's own end says what is wrong
            await self._controls.act(action)


def _waiting_for(status: dict[str, Any]) -> str | None:
    is_attended, job = terminal.is_attended(), status["job"]
    if status["state"] == "paused":
        return f"Paused. To go on, {'press Space' if is_attended else 'run `inkd robot resume`'}."
    if status["state"] == "waiting_for_paper" and job:
        cue = "press Enter" if is_attended else "run `inkd robot resume`"
        return f"Put sheet {job['sheet']} of {job['sheets']} in place, then {cue}."
    return None


def _progress(job: dict[str, Any]) -> str:
    share = min(job["done_s"] / max(job["duration_s"], 0.1), 1)
    sheet = f"  sheet {job['sheet']} of {job['sheets']}" * (job["sheets"] > 1)
    left = spoken(max(job["duration_s"] - job["done_s"], 0))
    return f"[{'#' * round(_BAR * share):-<{_BAR}}] {share:4.0%}  {left} left{sheet} "
