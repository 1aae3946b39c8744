"""Sends a Universal Robots arm one goal at a time, and believes only its measured joints."""

import asyncio
import math
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from inkd_drivers.robots.robot import Position, Progress, RobotFault, T, Trajectory, X, Z
from inkd_drivers.robots.ros import codec, goals
from inkd_drivers.robots.ros.link import Link
from inkd_drivers.robots.ros.settings import RosSettings
from inkd_protocols.errors import InkError
from inkd_protocols.ink import Rows

_TICK_S, _CLOCK_TICK_S = 0.005, 0.05
_STILL_RAD = 2e-4  # about 0.1 mm at the tip, which leaves room for noise
_STILL_STATES = 2
_BY_HAND_MM = 3.0
_CANCEL_AGAIN_S = 0.1


@dataclass
class _Running:
    goal: goals.Goal
    # rosbridge may keep the goals of all its clients in one table.
    id: str = field(default_factory=lambda: f"inkd-{secrets.token_hex(8)}")
    line: int = 0
    is_cancelled: bool = False
    has_ended: bool = False


class Ros:
    def __init__(self, url: str, name: str, settings: RosSettings) -> None:
        """`name` is the URL without its secrets."""
        self._url, self._name, self._settings, self._arm = url, name, settings, settings.arm
        self._link: Link | None = None
        self._tasks: list[asyncio.Task[None]] = []
        self._fault: RobotFault | None = None
        self._running: _Running | None = None
        self._measured: Rows | None = None
        self._anchor = np.zeros(6)  # where the joints were when they last moved
        self._position: Position | None = None
        self._halts = self._still_states = 0
        self._done_s = self._clock_s = self._heard_at_s = self._moved_at_s = 0.0

    @property
    def progress(self) -> Progress:
        end_s = float(self._running.goal.rows[-1, T]) if self._running else self._done_s
        return Progress(self._position, self._done_s, end_s - self._done_s)

    async def connect(self) -> None:
        self._fault = self._running = self._measured = self._position = None
        self._still_states = 0
        try:
            self._link = link = await Link.to(self._url, self._settings.timeout_s)
        except RobotFault as fault:
            raise self._trouble(str(fault)) from None
        try:
            self._heard_at_s = self._clock_s
            self._tasks = [asyncio.create_task(job) for job in (self._listen(link), self._tick())]
            await self._say(codec.subscription(self._settings))
            await self._until(lambda: self._measured is not None)
            # Such as a goal that outlived the last link.
            if not await self._soon(self._is_still):
                raise self._fault or self._trouble("the arm is moving; wait until it stands still")
        except BaseException:
            await self.close()
            raise

    async def watch(self) -> None:
        while True:
            self._raise_any_fault()
            await asyncio.sleep(_CLOCK_TICK_S)

    def check(self, trajectory: Trajectory) -> None:
        goals.check(trajectory, self._settings, self._measured)

    async def send(self, trajectory: Trajectory) -> None:
        """A new goal would replace the running one, so this first waits for that to end."""
        halts = self._halts
        await self.finish()
        if halts == self._halts:
            await self._start(goals.goal_from(self._joints, trajectory, self._settings))

    async def finish(self) -> None:
        halts = self._halts
        await self._until(lambda: not self._running or halts != self._halts)

    async def halt(self, lift_z_mm: float) -> bool:
        self._halts += 1
        with suppress(InkError):
            if await self._stop():
                return await self._lift(lift_z_mm)
        return False

    async def home(self) -> None:
        """Its encoders are absolute, so there is nothing to find."""
        self._raise_any_fault()

    async def place(self, position: Position) -> None:
        """The arm measures its own pose, so the user's word can only confirm that."""
        if (gap_mm := math.dist(position, self._tip)) > _BY_HAND_MM:
            raise self._trouble(f"by its joints the tip is {gap_mm:.0f} mm from there; calibrate")

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        link, self._link = self._link, None
        if link:
            await link.close()

    @property
    def _joints(self) -> Rows:
        if self._measured is None:
            raise self._trouble("it is not connected")
        return self._measured

    @property
    def _tip(self) -> Rows:
        return self._arm.poses(self._joints[None])[0, :3]

    def _trouble(self, what: str) -> RobotFault:
        return RobotFault(f"{self._name}: {what}")

    def _is_still(self) -> bool:
        return self._still_states >= _STILL_STATES

    async def _stop(self) -> bool:
        """True once the arm is known to stand still, with no goal that could move it."""
        if running := self._running:
            running.is_cancelled = True
            # rosbridge drops a cancel that overtakes its goal's own thread, and says nothing.
            for _ in range(math.ceil(self._settings.timeout_s / _CANCEL_AGAIN_S)):
                if not running.has_ended:
                    await self._say(codec.cancelling(running.id, self._settings))
                    await self._soon(lambda: running.has_ended, _CANCEL_AGAIN_S)
        self._still_states = 0
        if not await self._soon(self._is_still):
            return False
        if running and not running.has_ended and not self._is_at_end(running):
            return False
        self._running = None
        return True

    async def _lift(self, lift_z_mm: float) -> bool:
        if self._tip[2] >= lift_z_mm - goals.SAME_PLACE_MM / 10:
            return True
        goal = goals.lift_from(self._joints, lift_z_mm, self._done_s, self._settings)
        await self._start(goal)
        lift, within_s = self._running, self._settings.timeout_s + float(goal.times_s[-1])
        if await self._soon(lambda: self._running is not lift, within_s):
            return True
        # Else it would run when the pendant next lets it, with nobody expecting that.
        self._fail("the arm did not lift; look at the pendant")
        await self._stop()
        return False

    async def _start(self, goal: goals.Goal) -> None:
        self._running = running = _Running(goal)
        self._done_s, self._moved_at_s = float(goal.rows[0, T]), self._clock_s
        await self._say(codec.sending(running.id, goal, self._settings))

    async def _say(self, text: str) -> None:
        if not self._link:
            raise self._trouble("it is not connected")
        try:
            async with asyncio.timeout(self._settings.timeout_s):
                await self._link.send(text)
        except (RobotFault, TimeoutError) as error:
            self._fail(str(error) or "rosbridge takes no more messages; restart it")
            self._raise_any_fault()

    async def _until(self, condition: Callable[[], bool]) -> None:
        self._raise_any_fault()
        while not condition():
            await asyncio.sleep(_TICK_S)
            self._raise_any_fault()

    async def _soon(self, condition: Callable[[], bool], within_s: float | None = None) -> bool:
        """Waits through faults, but not through the end of the link, and not for long."""
        deadline_s = self._clock_s + (within_s or self._settings.timeout_s)
        while not condition():
            if self._clock_s >= deadline_s or not self._link or any(t.done() for t in self._tasks):
                return False
            await asyncio.sleep(_TICK_S)
        return True

    def _raise_any_fault(self) -> None:
        if self._clock_s - self._heard_at_s > self._settings.timeout_s:
            self._fail(
                f"no joint states in {self._settings.timeout_s:g} s; check that the arm's driver "
                "runs, and the settings joint_states and joint_prefix"
            )
        if self._fault:
            raise self._fault

    def _fail(self, what: str) -> None:
        self._fault = self._fault or self._trouble(what)

    async def _tick(self) -> None:
        """This clock stands still while our own loop is held up, which is no fault of the arm's."""
        while True:
            await asyncio.sleep(_CLOCK_TICK_S)
            self._clock_s += _CLOCK_TICK_S

    async def _listen(self, link: Link) -> None:
        while True:
            try:
                message = codec.decoded(await link.receive(), self._settings)
            except codec.Garbled:
                self._fail("a garbled message; check that the address is rosbridge's")
                continue
            except RobotFault as fault:
                self._fail(str(fault))
                return
            match message:
                case codec.Measured(angles):
                    self._measure(angles)
                case codec.Complaint(text):
                    self._fail(f"rosbridge says {text}")
                case codec.Outcome(goal_id, trouble) if (
                    running := self._running
                ) and goal_id == running.id:
                    running.has_ended, self._still_states = True, 0
                    if trouble and not running.is_cancelled:
                        running.is_cancelled = True
                        self._fail(trouble)

    def _measure(self, angles: Rows) -> None:
        self._measured, self._heard_at_s = angles, self._clock_s
        x, y, z = self._tip.tolist()
        self._position = x, y, z
        self._still_states += 1
        if np.abs(angles - self._anchor).max() > _STILL_RAD:
            self._anchor, self._moved_at_s, self._still_states = angles, self._heard_at_s, 0
        if self._running:
            self._follow(self._running)

    def _follow(self, running: _Running) -> None:
        if reached := running.goal.reached(self._tip, running.line):
            running.line, self._done_s = reached[0], max(reached[1], self._done_s)
        if running.is_cancelled:
            return
        # The usual goal tolerance is 0.1 rad, so success alone proves little.
        if running.has_ended and self._is_still() and self._is_at_end(running):
            self._running, self._done_s = None, float(running.goal.rows[-1, T])
        elif self._heard_at_s - self._moved_at_s > self._settings.timeout_s + running.goal.still_s:
            self._fail(
                "the goal got no answer; restart rosbridge"
                if self._is_at_end(running)
                else "the arm stands still, short of its goal; look on the pendant for a "
                "protective stop, a paused program or the speed slider"
            )

    def _is_at_end(self, running: _Running) -> bool:
        return math.dist(self._tip, running.goal.rows[-1, X : Z + 1]) <= goals.SAME_PLACE_MM
