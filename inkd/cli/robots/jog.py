"""Moving a robot by the arrow keys, and finding its origin."""

import math
from dataclasses import replace

import numpy as np

from inkd.cli.robots import terminal
from inkd.daemon.robot.operator import Operator
from inkd.motion import moves
from inkd.motion.paper import level_at
from inkd.motion.setup import Setup
from inkd_drivers.robots.robot import Position, X, Z
from inkd_protocols.errors import InkError

KEYS = "Arrows move in x and y; u and d go up and down; 1, 2 and 3 choose 0.1, 1 and 10 mm."
_WAYS = {
    "right": (1, 0, 0),
    "left": (-1, 0, 0),
    "up": (0, 1, 0),
    "down": (0, -1, 0),
    "u": (0, 0, 1),
    "page up": (0, 0, 1),
    "d": (0, 0, -1),
    "page down": (0, 0, -1),
}
_STEPS_MM = {"1": 0.1, "2": 1.0, "3": 10.0}
_LONGEST_DROP_MM = 2.0  # one key cannot drive the handle far into the table
_SPEED_MM_S, _Z_SPEED_MM_S = 25.0, 5.0
_BY_HAND_MM = 0.5


class Jog:
    """No paper is known yet, so the person's eyes are the depth floor, and moves are slow."""

    def __init__(self, operator: Operator, *, is_from_home: bool) -> None:
        self._operator, self._step_mm = operator, 1.0
        setup, limits = operator.setup, operator.setup.limits
        left, bottom, right, top = setup.bed_mm
        # Placed by eye, the robot may be anywhere on its bed.
        anywhere = left - right, bottom - top, right - left, top - bottom
        slow = replace(
            limits,
            speed_mm_s=min(limits.speed_mm_s, _SPEED_MM_S),
            z_speed_mm_s=min(limits.z_speed_mm_s, _Z_SPEED_MM_S),
        )
        bed_mm = setup.bed_mm if is_from_home else anywhere
        self._loose = replace(setup, bed_mm=bed_mm, limits=slow, well_mm=None, wipe_mm=None)
        self._highest_z_mm: float | None = None

    async def to(self, what: str) -> Position:
        terminal.say(f"{what}, then press Enter.")
        with terminal.single_keys():
            while True:
                terminal.drop_typed()
                x, y, z = self._position
                line = f"  x {x:z.1f}  y {y:z.1f}  z {z:z.1f}  step {self._step_mm:g} mm > "
                terminal.say(line, newline=False)
                if (key := await terminal.key()) == "enter":
                    break
                self._step_mm = _STEPS_MM.get(key, self._step_mm)
                if key in _WAYS:
                    await self._step(np.multiply(_WAYS[key], self._step_mm))
        terminal.say(line.removesuffix(" > "))
        return self._position

    async def lift(self) -> None:
        await self._step(np.array([0, 0, self._loose.lift_mm]))

    async def travel(self, place: Position) -> None:
        x, y, z = self._position
        high_mm = max(z, place[2])
        await self._through([(x, y, high_mm), (*place[:2], high_mm), place])

    async def place(self, position: Position) -> None:
        await self._operator.place(position)
        self._highest_z_mm = None

    @property
    def _position(self) -> Position:
        self._operator.require("armed")
        position = self._operator.robot.progress.position
        assert position is not None
        return float(position[0]), float(position[1]), float(position[2])

    async def _step(self, step_mm: np.ndarray) -> None:
        step_mm[2] = 0 if self._loose.is_servo else max(step_mm[2], -_LONGEST_DROP_MM)
        await self._catch_up()
        await self._through([self._operator.last_row[X : Z + 1] + step_mm])

    async def _catch_up(self) -> None:
        """An arm that was guided by hand knows where it is."""
        if math.dist(self._position, self._operator.last_row[X : Z + 1]) > _BY_HAND_MM:
            await self._operator.place(self._position)

    async def _through(self, places: list[moves.Place]) -> None:
        operator = self._operator
        await self._catch_up()
        operator.setup = self._setup_here()
        try:
            move = moves.through([operator.last_row[X : Z + 1], *places], operator.setup)
            operator.robot.check(move)
        except InkError as error:
            terminal.say(f"Refused: {error}")
            return
        if len(move) > 1:
            await operator.send(move)
            await operator.finish()

    def _setup_here(self) -> Setup:
        """A stop lifts a little, but never above where it has been, which may be a switch."""
        z = self._position[2]
        self._highest_z_mm = z if self._highest_z_mm is None else max(z, self._highest_z_mm)
        level_mm = min(z, self._highest_z_mm - self._loose.lift_mm)
        return replace(
            self._loose,
            touched_mm=level_at(0, 0, level_mm),
            depth_mm=2 * _LONGEST_DROP_MM,
            ceiling_mm=2000,
        )


async def touch_origin(operator: Operator) -> None:
    """For a robot that cannot tell where it is."""
    setup, jog = operator.setup, Jog(operator, is_from_home=False)
    await jog.place((0.0, 0.0, 0.0))
    terminal.say(KEYS)
    await jog.to(f"Bring the tip {touching(setup)} the paper's bottom left corner")
    await operator.place(setup.touched_mm[0])
    operator.setup = setup


def touching(setup: Setup) -> str:
    return "over" if setup.is_servo else "to just touch"
