"""Feeds an EBB short slices, each once it has room, so that a stop is never far behind."""

import asyncio

from inkd_drivers.robots.ebb import codec
from inkd_drivers.robots.ebb.codec import BUSY, BUTTON, QUEUE_FULL, STOP, Carriage, Dialogue
from inkd_drivers.robots.ebb.settings import EbbSettings
from inkd_drivers.robots.robot import ButtonPressed, Position, Progress, RobotFault, Trajectory
from inkd_drivers.robots.serial_link import Link
from inkd_drivers.robots.timeline import Timeline, position_in

_BAUD = 115200  # USB ignores it
_OLDEST = (2, 7, 0)  # before it, S2 does not switch the servo's power on
_PACE_S = 0.003
_LIFT_MS = 200
_SAME_PLACE_MM = 0.05
_MARK = 73  # kept in the board's layer variable, which a reset clears
_LEAST_SUPPLY = 250  # of 1023: about 7.7 V
_SILENT = "the EBB does not answer; check its cable"
_FIND_ORIGIN = "put the carriage at the origin again"


class Ebb:
    def __init__(self, path: str, settings: EbbSettings) -> None:
        self._settings = settings
        self._dialogue = Dialogue()
        self._link = Link(path, _BAUD, STOP, self._dialogue.hear, self._poll)
        self._carriage = Carriage(settings, (0.0, 0.0, 0.0))
        self._timeline = Timeline((0.0, 0.0, settings.highest_z_mm), axes=2)
        self._is_placed = self._is_button_down = False

    @property
    def progress(self) -> Progress:
        if self._is_placed and self._link.is_up:
            return self._timeline.progress
        return Progress(None, self._timeline.done_s, 0.0)

    async def connect(self) -> None:
        self._is_placed = False
        async with self._link.opening():
            # The first byte ends any command that was left half sent.
            version = await self._start_over(b"\r", "no EBB answers; check the port")
            if version < _OLDEST:
                raise self._link.error(
                    f"its firmware is {'.'.join(map(str, version))}; update it to 2.7.0 or later"
                )
            # Other programs turn OK off, or choose firmware 3's other style of reply.
            plain_replies = b"CU,1,1\r" + (b"CU,10,0\r" if version >= (3,) else b"")
            await self._start_over(STOP + plain_replies, _SILENT)
            await self._ask(f"SL,{_MARK}")
            self._link.recovered()
            await self._lift(self._settings.highest_z_mm)
            await self._ask("EM,0,0")  # so that the carriage can be pushed to the origin

    async def watch(self) -> None:
        await self._link.watch()

    def check(self, trajectory: Trajectory) -> None:
        codec.check(trajectory, self._settings)

    async def send(self, trajectory: Trajectory) -> None:
        async with self._link.turn():
            if not self._is_placed:
                raise self._link.error("the position is unknown; put the carriage at the origin")
            self.check(trajectory)
            gap_mm = self._timeline.gap_mm(position_in(trajectory[0]), self._timeline.end)
            if gap_mm > 2 * _SAME_PLACE_MM:
                raise self._link.error(f"the move starts {gap_mm:.1f} mm from the pen")
            for piece in codec.slices_of(trajectory):
                await self._until_clear(QUEUE_FULL)
                self._timeline.add(piece.move)
                # A height takes the queue's one place, so its move waits in the parser, for one
                # slice at most. Sent later, the move would find the motors stopped.
                await self._ask(*self._carriage.commands(piece))

    async def finish(self) -> None:
        async with self._link.turn():
            await self._until_clear(BUSY)

    async def halt(self, lift_z_mm: float) -> bool:
        try:
            async with self._link.stopping():
                await self._start_over(b"", _SILENT)
                await self._ask("QS", "QL")
                self._is_placed = self._is_placed and not self._was_reset and self._confirm()
                self._timeline.drop_queue()
                self._carriage.steps = self._steps
                await self._ask(f"SL,{_MARK}")
                self._link.recovered()
                await self._lift(max(lift_z_mm, self._timeline.position[2]))
                if not self._is_placed:
                    await self._ask("EM,0,0")
        except RobotFault:
            self._is_placed = False
            return False
        return True

    async def home(self) -> None:
        raise self._link.error("an EBB has no switches to home to; put the carriage at the origin")

    async def place(self, position: Position) -> None:
        """The height is the servo's own, whatever `position` says."""
        async with self._link.turn():
            await self._until_clear(BUSY)
            if not await self._has_power():
                raise self._link.error("the motors have no power; plug in the power supply")
            self._is_placed = False
            await self._ask("EM,1,1")
            await self._until_clear(BUSY)
            await self._ask("CS")
            origin = position[0], position[1], self._timeline.position[2]
            self._carriage = Carriage(self._settings, origin)
            self._timeline = Timeline(origin, 2, self._timeline.done_s)
            self._is_placed = True

    async def close(self) -> None:
        await self._link.close()

    @property
    def _was_reset(self) -> bool:
        return self._dialogue.numbers("QL") != [_MARK]

    @property
    def _steps(self) -> codec.Steps:
        first, second = self._dialogue.numbers("QS")
        return first, second

    def _confirm(self) -> bool:
        return self._timeline.confirm(self._carriage.position_at(self._steps), _SAME_PLACE_MM)

    async def _start_over(self, first: bytes, otherwise: str) -> tuple[int, ...]:
        await self._link.write(first + self._dialogue.start_over())
        await self._link.expect(lambda: self._dialogue.version, self._settings.timeout_s, otherwise)
        assert self._dialogue.version
        return self._dialogue.version

    async def _ask(self, *commands: str) -> None:
        await self._link.write(self._dialogue.say(*commands))
        await self._link.expect(
            lambda: not self._dialogue.awaited,
            self._settings.timeout_s,
            f"a reply to {commands[-1]} never came; check the cable",
        )

    async def _poll(self) -> None:
        async with self._link.turn():
            await self._status()
            # The board runs on USB alone, and would go on counting steps that no motor takes.
            if self._is_placed and not await self._has_power():
                self._is_placed = False
                raise await self._link.fail(f"the motors lost their power; {_FIND_ORIGIN}")

    async def _has_power(self) -> bool:
        await self._ask("QC")
        return self._dialogue.numbers("QC")[1] >= _LEAST_SUPPLY

    async def _status(self, heeds_button: bool = True) -> int:
        await self._ask("QG", "QS", "QL")
        if self._was_reset:
            self._is_placed = False
            raise await self._link.fail(f"the EBB was reset; {_FIND_ORIGIN}")
        [status] = self._dialogue.numbers("QG")
        self._timeline.complete(but_last=2 if status & QUEUE_FULL else 1 if status & BUSY else 0)
        is_short = not status & BUSY and self._steps != self._carriage.steps
        if self._is_placed and (is_short or not self._confirm()):
            self._is_placed = False
            raise await self._link.fail(f"the motors are not where they were sent; {_FIND_ORIGIN}")
        was_down, self._is_button_down = self._is_button_down, bool(status & BUTTON)
        if heeds_button and self._is_button_down and not was_down:
            raise await self._link.fail("its pause button was pressed", ButtonPressed)
        return status

    async def _until_clear(self, bits: int, heeds_button: bool = True) -> None:
        for _ in range(round((self._settings.timeout_s + _LIFT_MS / 1000) / _PACE_S)):
            if not await self._status(heeds_button) & bits:
                return
            await asyncio.sleep(_PACE_S)
        raise await self._link.fail("the EBB stays busy; switch it off and on again")

    async def _lift(self, z_mm: float) -> None:
        z_mm = min(z_mm, self._settings.highest_z_mm)
        await self._ask(self._carriage.height(z_mm, _LIFT_MS))
        await self._until_clear(BUSY, heeds_button=False)  # no press may keep the pen down
        x, y, _ = self._timeline.position
        self._timeline.position = x, y, z_mm
