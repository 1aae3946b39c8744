"""The one state machine between a robot and all that would move it.

    disarmed --arm--> needs_origin --home, place--> armed <--> drawing <--> waiting_for_paper
                                                      '--- paused ---'

`stop` and any fault halt, lift and disarm, from every state. The machine's own button pauses.
"""

import asyncio
import contextlib
import logging
import math
from collections.abc import Callable, Coroutine
from typing import Any, Literal

import numpy as np

from inkd.motion import safety
from inkd.motion.setup import Setup
from inkd_drivers.robots.robot import COLUMNS, ButtonPressed, Position, Robot, T, Trajectory, X, Z
from inkd_protocols.errors import InkError

State = Literal["disarmed", "needs_origin", "armed", "drawing", "paused", "waiting_for_paper"]

_LIFTED_MM = 0.1  # a controller reports whole steps
_DISARMED, _CLOSED = "disarmed on request", "closed"
_WHY_NOT: dict[State, str] = {
    "disarmed": "the robot is disarmed",
    "needs_origin": "the robot does not know where it is: home it, or touch the origin",
    "armed": "the robot is neither paused nor drawing",
    "drawing": "the robot is drawing",
    "paused": "the robot is paused",
    "waiting_for_paper": "the robot is waiting for paper",
}

log = logging.getLogger(__name__)


class Interrupted(InkError):
    """A move was cut short by a pause, a stop or a fault. The robot has already been halted."""


class Operator:
    """One task at a time may move the robot. Any task may pause or stop it."""

    def __init__(
        self, robot: Robot, setup: Setup, on_change: Callable[[], None] = lambda: None
    ) -> None:
        self.robot, self.setup = robot, setup
        self.state: State = "disarmed"
        self.reason = ""  # why it last disarmed
        self.job: dict[str, Any] | None = None  # how far the running job is, for `status`
        self.sent_s = 0.0  # one clock runs through all that is sent, so no progress is stale
        self.stops = 0  # and pauses, in any state
        self._on_change = on_change
        self._changed = asyncio.Event()
        self._last_sent: Trajectory | None = None
        self._watching: asyncio.Task[None] | None = None
        self._moving: asyncio.Task[None] | None = None
        self._halting: asyncio.Task[None] | None = None
        self._linking = asyncio.Lock()
        self._is_open = self._is_sound = self._has_sent = False

    @property
    def last_row(self) -> Trajectory:
        """Where the next move must start: the end of what was sent, or the place of rest."""
        if self._last_sent is None:
            if (position := self.robot.progress.position) is None:
                raise InkError(_WHY_NOT["needs_origin"])
            self._last_sent = np.zeros((1, COLUMNS))
            self._last_sent[0, X : Z + 1] = position
        return self._last_sent[-1, :]

    def status(self) -> dict[str, Any]:
        position, _, queued_s = self.robot.progress
        return {
            "state": self.state,
            "reason": self.reason,
            "position": position and [round(mm, 3) for mm in position],
            "queued_s": round(queued_s, 3),
            "job": self.job,
        }

    async def arm(self) -> None:
        """Opens the link, and opens it anew after a fault. Nothing moves."""
        stops = self.stops
        async with self._linking:
            await self._halted()
            if self.state != "disarmed":
                return
            self._last_sent = None
            if not self._is_sound:
                await self._unlink()
                self._is_open = True
                try:
                    await self.robot.connect()
                except InkError as error:
                    await self._unlink()
                    self._enter("disarmed", str(error))
                    raise
                self._is_sound = True
                self._watching = asyncio.create_task(self._watch())
            if stops != self.stops:
                raise Interrupted(self.reason)
            self._enter("armed" if self.robot.progress.position else "needs_origin", "")

    async def stop(self, reason: str = "stopped") -> None:
        """The link stays open, and the position known, unless the reason lets go of it."""
        self._interrupt("disarmed", reason)
        await self._halted()
        if reason in (_DISARMED, _CLOSED):
            async with self._linking:
                if self.state == "disarmed":
                    await self._unlink()

    async def disarm(self) -> None:
        await self.stop(_DISARMED)

    async def pause(self) -> None:
        """Lifts, and drops what was queued."""
        if self.state not in ("paused", "waiting_for_paper"):
            self.require("armed", "drawing")
            self._interrupt("paused", "")
        await self._halted()

    async def resume(self) -> None:
        """Also says that the paper has been changed."""
        await self._halted()
        self.require("paused", "waiting_for_paper")
        self._settle()

    async def close(self) -> None:
        await self.stop(_CLOSED)

    async def home(self) -> None:
        self.require("needs_origin", "armed")
        self._has_sent = False
        await self._move(self.robot.home)
        self._settle()

    async def place(self, position: Position) -> None:
        """Takes the user's word on where the handle is."""
        self.require("needs_origin", "armed")
        await self._move(lambda: self.robot.place(position))
        self._settle()

    async def send(self, trajectory: Trajectory, *, ends_at_rest: bool = True) -> None:
        """Returns when it is queued. A refused one disarms, as the brush may be down."""
        self.require("armed", "drawing")

        async def checked() -> None:
            setup, rest = self.setup, self.last_row[None]
            before = rest if self._last_sent is None else self._last_sent
            safety.check(
                trajectory, setup.workspace, setup.limits, before, ends_at_rest=ends_at_rest
            )
            self.robot.check(trajectory)
            rows = np.array(trajectory)
            rows[:, T] += self.sent_s - rows[0, T]
            self.sent_s, self._has_sent = float(rows[-1, T]), True
            self._last_sent = np.array(trajectory[-1 if ends_at_rest else -2 :])
            await self.robot.send(rows)

        await self._move(checked)

    async def finish(self) -> None:
        """Waits until all that was sent is drawn."""
        self.require("armed", "drawing")
        await self._move(self.robot.finish)
        self._enter("armed", "")

    async def wait_for_paper(self) -> None:
        self.require("armed")
        self._enter("waiting_for_paper", "")
        await self.until_resumed()

    async def until_resumed(self) -> None:
        """Raises Interrupted if it is disarmed instead."""
        while self.state in ("paused", "waiting_for_paper"):
            await self._changed.wait()
        if self.state != "armed":
            await self._halted()
            raise Interrupted(self.reason)

    def require(self, *states: State) -> None:
        if self.state not in states:
            raise Interrupted(_WHY_NOT[self.state] + (f" ({self.reason})" if self.reason else ""))

    async def _move(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        if self._moving:
            raise InkError(_WHY_NOT["drawing"])
        self._moving = moving = asyncio.create_task(work())
        self._enter("drawing", "")
        try:
            await asyncio.wait([moving])
        except asyncio.CancelledError:
            if self._moving is moving:
                self._interrupt("disarmed", "stopped")
            raise
        error = None if moving.cancelled() else moving.exception()
        if self._moving is moving:
            self._moving = None
            if error is None:
                return
            self._fail(error)
        await self._halted()
        raise Interrupted(self.reason or _WHY_NOT["paused"])

    def _settle(self) -> None:
        self._last_sent = None
        self._enter("armed" if self.robot.progress.position else "needs_origin", "")

    async def _watch(self) -> None:
        while self._is_sound:
            try:
                await self.robot.watch()
            except Exception as error:
                self._fail(error)
            await self._halted()

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, ButtonPressed) and self._is_sound:
            if self._halting and not self._halting.done():
                return
            if self.state not in ("disarmed", "needs_origin"):
                state = self.state if self.state == "waiting_for_paper" else "paused"
                self._interrupt(state, "", is_held=True)
                return
        if not isinstance(error, InkError):
            log.error("The robot's driver failed", exc_info=error)
        if self._is_sound:  # the first fault is the cause, and the rest follow from it
            self._is_sound = False
            self._interrupt("disarmed", str(error) or repr(error))

    def _interrupt(self, state: State, reason: str, *, is_held: bool = False) -> None:
        """The state changes at once. The halt is a task of its own, which nothing cancels."""
        self.stops += 1
        moving, self._moving = self._moving, None
        if moving:
            moving.cancel()
        position = self.robot.progress.position
        lift_z_mm = self.setup.lift_z_mm(position)
        is_down = self._has_sent and position is not None and position[2] < lift_z_mm - _LIFTED_MM
        self._last_sent, self._has_sent = None, False
        if self.state == "drawing" or is_down:
            self._halting = asyncio.create_task(self._halt(moving, lift_z_mm))
        elif is_held:  # only a halt lets it go on, and this one need not lift
            self._halting = asyncio.create_task(self._halt(moving, -math.inf))
        elif self.state == "disarmed" and reason in (_CLOSED, "stopped") and self.reason:
            return  # the cause still stands
        self._enter(state, reason)

    async def _halt(self, moving: asyncio.Task[None] | None, lift_z_mm: float) -> None:
        if moving:
            await asyncio.wait([moving])
        try:
            has_lifted = await self.robot.halt(lift_z_mm)
            self._last_sent = None
            if has_lifted:
                return
            trouble = self.reason or "the robot did not stop as asked"
        except Exception as error:
            trouble = self.reason or str(error)
        self._is_sound = False
        self._enter("disarmed", f"{trouble}; the brush may still be down: lift it by hand")

    async def _halted(self) -> None:
        if self._halting:
            await asyncio.wait([self._halting])

    async def _unlink(self) -> None:
        self._is_sound, self._last_sent = False, None
        if self._watching:
            self._watching.cancel()
            await asyncio.wait([self._watching])
        if self._is_open:
            self._is_open = False
            with contextlib.suppress(InkError):
                await self.robot.close()

    def _enter(self, state: State, reason: str) -> None:
        if (state, reason) != (self.state, self.reason):
            self.state, self.reason = state, reason
            self._changed.set()
            self._changed.clear()
            self._on_change()
