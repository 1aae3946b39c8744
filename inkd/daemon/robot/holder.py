"""Obeys the daemon's requests for the robot, and reports its status."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from typing import Any

from inkd.daemon.robot.additions import Additions
from inkd.daemon.robot.backlog import Backlog
from inkd.daemon.robot.follower import Follower
from inkd.daemon.robot.jobs import planned_job
from inkd.daemon.robot.recording import RecordingOperator
from inkd.motion.free_room import FreeRoom
from inkd.motion.layout import Layout
from inkd.motion.live import LivePage
from inkd.motion.setup import Setup
from inkd.motion.tables import from_table
from inkd.pipeline.plotting import setup_of
from inkd.store.calibration import check_may_home
from inkd_drivers.robots.opening import kind_of, robot_from
from inkd_protocols.errors import InkError
from inkd_protocols.messages import Message

REPORT_S = 0.1
_STARTED = "inkd has started, and a robot starts disarmed"
_ASKED_FOR = ("", _STARTED, "stopped", "stopped over MQTT", "disarmed on request", "closed")

log = logging.getLogger(__name__)


class Holder:
    def __init__(self, start: Message, write: Callable[[Message], None]) -> None:
        self._start, self._spec, self._write = start, start["spec"], write
        self._setup = setup = Setup.of(kind_of(self._spec))
        self._operator = RecordingOperator(robot_from(self._spec, setup.driver), setup, self._note)
        self._changed = asyncio.Event()
        self._follower = Follower(self._operator, self._changed.set)
        self._additions = Additions(self._operator, self._follower)
        self._state = self._operator.state
        self._reported: Message = {}
        self._has_settings = False
        self._armings = 0  # ink that was on its way to an earlier one is dropped

    async def serve(self, requests: "asyncio.Queue[Message | None]") -> None:
        operator = self._operator
        try:
            self._read_settings()
            if self._start["restart"]:
                await operator.stop("the robot's process ended unexpectedly" + await self._lift())
            else:
                await operator.stop(_STARTED)
        except InkError as error:
            await operator.stop(str(error))
        async with asyncio.TaskGroup() as group:
            tasks = {group.create_task(self._follower.run()), group.create_task(self._report())}
            try:
                while request := await requests.get():
                    # Tasks start in order, and none waits for another: least of all a stop.
                    tasks.add(task := group.create_task(self._answer(request)))
                    task.add_done_callback(tasks.discard)
            finally:
                was_armed = operator.state != "disarmed"
                await operator.close()
            if was_armed:
                log.info("inkd has ended, so the robot was stopped and disarmed")
            self._send_status()
            for task in tasks:
                task.cancel()

    def _read_settings(self) -> None:
        """At each arming, so that a new calibration needs no restart."""
        operator, setup = self._operator, setup_of(self._setup.kind, self._start["table"])
        from_table(Layout, self._start["layout"], "layout")
        if not self._has_settings:
            operator.robot, self._has_settings = robot_from(self._spec, setup.driver), True
        elif setup.driver != self._setup.driver:
            raise InkError("the driver's settings have changed: restart inkd")
        operator.setup = self._setup = setup

    async def _lift(self) -> str:
        """After the last process died with the robot in motion. Says how that went."""
        if not self._start["lifts"]:
            return ""
        robot, setup, depth_mm = self._operator.robot, self._setup, self._start["depth_mm"]
        with contextlib.suppress(InkError):
            await robot.connect()
            watching = asyncio.create_task(robot.watch())
            try:
                if setup.kind == "grbl" and depth_mm is not None:
                    # It has lost its position, and is taken to be as deep as it can be.
                    await robot.place(setup.above(*setup.touched_mm[0][:2], -depth_mm))
                if await robot.halt(setup.lift_z_mm(robot.progress.position)):
                    return "; the brush has been lifted"
            finally:
                watching.cancel()
                await asyncio.gather(watching, return_exceptions=True)
                await robot.close()
        return "; the brush may still be down: lift it by hand"

    async def _answer(self, request: Message) -> None:
        answer: dict[str, Any]
        try:
            answer = await self._obey(request) or {}
        except Exception as error:
            if not isinstance(error, InkError):
                log.exception("The robot could not %s", request["type"])
            answer = {"error": str(error) or repr(error)}
            if "number" not in request:  # ink, which has no one to be refused to
                await self._operator.stop(answer["error"])
        self._changed.set()
        if "number" in request:
            self._send_status()
            self._write({**answer, "number": request["number"]})

    async def _obey(self, request: Message) -> dict[str, Any] | None:
        operator = self._operator
        match request["type"]:
            case "ink" | "stroke" | "erase" if request["arming"] == self._armings:
                self._follower.note(request)
            case "page" if self._follower.backlog:
                self._follower.page = self._live_page(request["size_mm"])
            case "arm":
                await self._arm(request["follow"], request["page_mm"])
            case "stop":
                await operator.stop(request.get("reason", "stopped"))
            case "disarm":
                await operator.disarm()
            case "pause":
                await operator.pause()
            case "resume":
                await operator.resume()
            case "home":
                check_may_home(self._setup.kind)
                await operator.home()
            case "origin":
                await operator.place(tuple(request["position"]))
            case "plot":
                await self._plot(request)
            case "add":
                layout = from_table(Layout, self._start["layout"], "layout")
                await self._additions.add(request, layout)
            case "wipe":
                self._additions.wipe()
                operator.new_sheet()
                if self._setup.kind == "sim":  # whose paper needs nobody to change it
                    operator.room = FreeRoom()
                    self._follower.new_sheet()
            case "paper":
                return operator.paper(request["after"])
        return None

    async def _arm(self, follows: bool, page_mm: list[float] | None) -> None:
        operator, follower = self._operator, self._follower
        if operator.state != "disarmed":
            return
        stops = operator.stops
        await follower.until_no_job()  # or one that was stopped would take this for a resume
        if operator.stops != stops:
            raise InkError("the robot was stopped meanwhile")
        self._read_settings()
        page = self._live_page(page_mm) if follows and page_mm else None
        await operator.arm()
        if follows and operator.state != "disarmed" and not follower.backlog:
            follower.backlog, follower.page = Backlog(self._start["follow"] == "wet"), page
            self._armings += 1
            operator.new_sheet()

    def _live_page(self, size_mm: list[float]) -> LivePage:
        layout = from_table(Layout, self._start["layout"], "layout")
        return LivePage((size_mm[0], size_mm[1]), self._setup, layout)

    async def _plot(self, request: Message) -> None:
        operator, before = self._operator, self._follower.interruptions
        operator.require("armed", "drawing")
        draw = await asyncio.to_thread(planned_job, request, operator, self._setup)
        if self._follower.interruptions != before:
            raise InkError("the robot was stopped or paused while the job was being planned")
        self._follower.add_job(request["name"], draw)

    def _note(self) -> None:
        before, self._state = self._state, self._operator.state
        if self._state != "drawing":
            self._operator.depth_mm = None
        if self._state in ("paused", "disarmed"):
            self._operator.drop_unreached()
        elif before == "waiting_for_paper":
            self._operator.new_sheet()
            self._operator.room = FreeRoom()  # only now is the paper known to have been changed
        self._follower.note_state()
        # At once: if this process dies, the daemon must know whether the brush may be down.
        self._send_status()
        self._changed.set()

    async def _report(self) -> None:
        while True:
            self._changed.clear()
            self._send_status()
            await asyncio.sleep(REPORT_S)
            if self._state != "drawing":
                await self._changed.wait()

    def _send_status(self) -> None:
        operator, backlog = self._operator, self._follower.backlog
        status = {
            "state": operator.state,
            "reason": operator.reason,
            "fault": operator.reason not in _ASKED_FOR,
            "follow": self._start["follow"] if backlog else None,
            "backlog": len(backlog.waiting) if backlog else 0,
            "job": operator.job,
            "last_job": self._follower.last_job,
        }
        report = {"status": status, "arming": self._armings, "depth_mm": operator.depth_mm}
        if report != self._reported:
            self._reported = report
            self._write(report)
