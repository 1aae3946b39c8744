"""Streams to GRBL 1.1 or FluidNC by counting characters."""

import asyncio
from contextlib import suppress
from functools import partial

from inkd_drivers.robots.grbl.codec import (
    AT_REST,
    HOLD,
    HOME,
    LOCKED,
    REPORT,
    RESET,
    WAIT,
    Dialogue,
)
from inkd_drivers.robots.grbl.gcode import MODES, Writer, knots_of
from inkd_drivers.robots.grbl.machine import Machine
from inkd_drivers.robots.grbl.settings import GrblSettings
from inkd_drivers.robots.robot import Position, Progress, RobotFault, Trajectory
from inkd_drivers.robots.serial_link import POLL_S, Link
from inkd_drivers.robots.timeline import Move, Timeline, moves_between, plotter_rows, position_in

_HOMING_S = 180.0
_BOOT_TIMEOUTS = 3  # FluidNC joins its network before it answers
_SILENT = "the controller does not answer; check its cable and power"
_ASTRAY = "the controller is not where it was sent; home it, or touch the origin again"


class Grbl:
    def __init__(self, path: str, settings: GrblSettings) -> None:
        self._settings = settings
        self._link = Link(path, settings.baud, HOLD, self._hear, self._poll)
        self._start_afresh()

    @property
    def progress(self) -> Progress:
        return self._timeline.progress if self._is_placed else Progress(None, self._done_s, 0.0)

    async def connect(self) -> None:
        self._start_afresh()
        async with self._link.opening():
            await self._link.expect(
                lambda: self._dialogue.reports,
                _BOOT_TIMEOUTS * self._settings.timeout_s,
                f"no GRBL 1.1 answers at {self._settings.baud} baud; check the port and the power",
            )
            # Not every board resets when its port is opened, and overrides outlive a program.
            await self._reset()
            await self._ask("$I")
            await self._ask("$$")
            if why := self._machine.why_unfit(self._settings):
                raise self._link.error(why)
            if self._dialogue.state == "Idle":
                await self._prepare()

    async def watch(self) -> None:
        await self._link.watch()

    def check(self, trajectory: Trajectory) -> None:
        self._machine.check(plotter_rows(trajectory), self._offset, self.progress.position)

    async def send(self, trajectory: Trajectory) -> None:
        async with self._link.turn():
            if not self._is_placed:
                raise self._link.error("the position is unknown; home it, or touch the origin")
            self.check(trajectory)
            gap_mm = self._timeline.gap_mm(position_in(trajectory[0]), self._timeline.end)
            if gap_mm > 2 * self._machine.resolution_mm:
                raise self._link.error(f"the move starts {gap_mm:.1f} mm from the handle")
            knots = knots_of(trajectory)
            for move, lines in zip(moves_between(knots), self._writer.lines(knots), strict=True):
                await self._stream(lines, move)
            # The planner still has its fill, and a lost `ok` shows here, not at the job's end.
            await self._ask()

    async def finish(self) -> None:
        async with self._link.turn():
            await self._finish()

    async def halt(self, lift_z_mm: float) -> bool:
        try:
            async with self._link.stopping():
                await self._reset()
                return self._dialogue.state == "Idle" and await self._lift(lift_z_mm)
        except RobotFault:
            self._dialogue.is_position_kept = False
            return False

    async def home(self) -> None:
        async with self._link.turn():
            if self._dialogue.state != "Alarm":
                await self._prepare()
            self._dialogue.is_position_kept = False
            await self._stream([HOME])
            await self._link.expect(
                lambda: not self._dialogue.unanswered, _HOMING_S, "homing did not end"
            )
            await self._prepare()
            self._place(self._machine.homed_at(self._dialogue.position, self._settings.home_z_mm))

    async def place(self, position: Position) -> None:
        async with self._link.turn():
            await self._report()
            if self._dialogue.state == "Alarm":
                raise self._link.error(LOCKED)
            await self._prepare()
            if not self._is_placed:
                self._machine.forget_home()
            self._place(position)

    async def close(self) -> None:
        await self._link.close()

    @property
    def _is_placed(self) -> bool:
        return self._link.is_up and self._dialogue.is_position_kept

    @property
    def _done_s(self) -> float:
        return self._timeline.done_s

    def _start_afresh(self) -> None:
        self._dialogue = Dialogue()
        self._machine = Machine(self._dialogue.settings, self._settings.axes)
        self._timeline = Timeline((0.0, 0.0, 0.0), self._settings.axes)
        self._writer = Writer(self._settings)
        self._offset: Position = (0.0, 0.0, 0.0)  # from ours to the machine's coordinates
        self._was_placed = False
        self._reports_seen = self._silent_polls = 0

    def _place(self, position: Position) -> None:
        self._offset = _minus(self._dialogue.position, position)
        self._timeline = Timeline(position, self._settings.axes, self._done_s)
        self._writer = Writer(self._settings, self._offset)
        self._dialogue.is_position_kept = self._was_placed = True

    def _hear(self, line: str) -> None:
        reports = self._dialogue.reports
        try:
            self._dialogue.hear(line)
        finally:
            if self._is_placed and self._dialogue.reports > reports:
                self._confirm()

    def _confirm(self) -> None:
        dialogue, timeline = self._dialogue, self._timeline
        if not timeline.confirm(self._reported, self._machine.resolution_mm):
            dialogue.is_position_kept = False
            raise RobotFault(_ASTRAY)
        # One idle report can come between a line's answer and the start of its motion.
        if dialogue.idle_reports >= 2 and not dialogue.unanswered and self._is_at_end:
            timeline.complete()

    @property
    def _reported(self) -> Position:
        return _minus(self._dialogue.position, self._offset)

    @property
    def _is_at_end(self) -> bool:
        gap_mm = self._timeline.gap_mm(self._reported, self._timeline.end)
        return gap_mm <= self._machine.resolution_mm

    async def _poll(self) -> None:
        """Polls are counted instead of seconds, so that a busy host does not blame the machine."""
        dialogue, timeout_s = self._dialogue, self._settings.timeout_s
        await self._link.interject(REPORT)
        is_silent = dialogue.reports == self._reports_seen and not dialogue.is_homing
        self._reports_seen = dialogue.reports
        self._silent_polls = self._silent_polls + 1 if is_silent else 0
        if self._silent_polls * POLL_S > timeout_s:
            raise RobotFault(_SILENT)
        if dialogue.unanswered and dialogue.idle_reports * POLL_S > dialogue.patience_s(timeout_s):
            raise RobotFault("an `ok` never came, so a line may be lost; check the cable")

    async def _stream(self, lines: list[str], move: Move | None = None) -> None:
        for line in lines:
            await self._link.until(partial(self._dialogue.fits, line))
            if move:
                self._timeline.add(move)
                move = None
            await self._link.write(self._dialogue.say(line))
        if move:
            self._timeline.add(move)

    async def _ask(self, *lines: str) -> None:
        await self._stream(list(lines))
        await self._link.until(lambda: not self._dialogue.unanswered)

    async def _report(self) -> None:
        reports = self._dialogue.reports
        await self._link.write(REPORT)
        await self._link.expect(
            lambda: self._dialogue.reports > reports, self._settings.timeout_s, _SILENT
        )

    async def _finish(self) -> None:
        await self._ask(WAIT)
        await self._report()
        if self._is_placed and not self._is_at_end:
            self._dialogue.is_position_kept = False
            raise await self._link.fail(_ASTRAY)
        self._timeline.complete()

    async def _prepare(self) -> None:
        """Startup lines run after a reset and after homing, and may set any mode."""
        await self._stream([MODES])
        if self._settings.pen == "servo":
            await self._stream(self._writer.lift(0.0))
        await self._finish()

    async def _reset(self) -> None:
        """Only a reset drops the queue, and only a reset at rest keeps the position."""
        dialogue, link = self._dialogue, self._link
        with suppress(TimeoutError):
            async with asyncio.timeout(self._settings.timeout_s + self._machine.braking_s):
                await self._hold()
        if dialogue.state not in AT_REST:
            dialogue.is_position_kept = False
        if not dialogue.is_position_kept:
            x, y, _ = self._timeline.position
            self._timeline.position = x, y, self._timeline.lowest_z_mm
        self._timeline.drop_queue()
        dialogue.is_reset_awaited = True
        await link.write(RESET)
        await link.expect(lambda: not dialogue.is_reset_awaited, self._settings.timeout_s, _SILENT)
        await self._report()
        self._silent_polls = 0
        link.recovered()

    async def _hold(self) -> None:
        dialogue = self._dialogue

        def has_answered(reports: int) -> bool:
            return dialogue.reports > reports or dialogue.is_blocked

        while not dialogue.is_homing and not dialogue.is_blocked:
            reports = dialogue.reports
            await self._link.write(HOLD + REPORT)
            await self._link.until(partial(has_answered, reports))
            if dialogue.state in AT_REST:
                return
            await asyncio.sleep(POLL_S / 5)

    async def _lift(self, lift_z_mm: float) -> bool:
        await self._prepare()
        x, y, z = start = self._timeline.position
        lift = Move(start, (x, y, max(z, lift_z_mm)), self._done_s, self._done_s)
        if self._settings.pen == "servo" or (self._was_placed and z >= lift_z_mm):
            await self._stream([], lift)
        elif self._is_placed:
            z = max(z, min(lift_z_mm, self._machine.top(self._offset)))
            await self._stream(self._writer.lift(z), lift._replace(end=(x, y, z)))
        elif self._was_placed:
            await self._stream(self._writer.lift_by(lift_z_mm - z), lift)
        else:
            return False
        await self._finish()
        return True


def _minus(first: Position, second: Position) -> Position:
    return first[0] - second[0], first[1] - second[1], first[2] - second[2]
