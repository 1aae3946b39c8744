"""The steps of `inkd robot calibrate`. Nothing is stored until the last one is confirmed."""

import asyncio
from collections.abc import Mapping
from typing import Any

from inkd.cli.robots.controls import daemon_holding, operating
from inkd.cli.robots.jog import KEYS, Jog, touching
from inkd.cli.robots.terminal import (
    Cancelled,
    agrees,
    ask,
    is_attended,
    number,
    say,
    until_signalled,
)
from inkd.daemon.robot import operator_job
from inkd.daemon.robot.operator import Operator
from inkd.motion.job import Job
from inkd.motion.setup import Setup
from inkd.pipeline import plotting_figures as figures
from inkd.store.calibration import Calibration, calibration_of, calibration_path, keep_calibration
from inkd_drivers.robots.opening import kind_of, robot_from, shown
from inkd_drivers.robots.robot import Position, X, Z
from inkd_protocols.errors import InkError

_POINTS = (
    "the paper's bottom left corner",
    "its bottom edge, far to the right",
    "the paper near its top left corner",
    "the paper near its top right corner, as a check",
)


def calibrate(spec: str, table: Mapping[str, Any]) -> None:
    setup = Setup.of(kind_of(spec), table)
    calibration_of(setup.kind)  # one that cannot be replaced is refused before all the work
    if not is_attended():
        raise InkError("calibration asks questions, so it needs a terminal")
    daemon, operator = daemon_holding(spec), Operator(robot_from(spec, setup.driver), setup)

    async def walk_through() -> None:
        say("You need scrap paper, taped down, and a ruler. Ctrl-C stops and lifts at any time,")
        say("but it is no emergency stop: keep the power switch within reach.")
        if not await agrees(f"{shown(spec)} will move. Go on?"):
            raise Cancelled("nothing was moved")
        if daemon:
            say("The running inkd is disarmed, and lends its port.")
            await asyncio.to_thread(daemon.command, "robot", action="disarm")
        await _Steps(operator, table).run()

    async def main() -> None:
        async with operating(operator, may_pause=False):
            await until_signalled(walk_through(), None)

    asyncio.run(main())


class _Steps:
    def __init__(self, operator: Operator, table: Mapping[str, Any]) -> None:
        self._operator, self._table, self._kind = operator, table, operator.setup.kind
        self._found: dict[str, Any] = {}
        self._is_from_home = True

    async def run(self) -> None:
        operator = self._operator
        await operator.arm()
        await self._find_position()
        await self._touch_paper()
        if not operator.setup.is_servo:
            await self._measure_ladder()
            await self._measure_trail()
            await self._find_well()
        await self._draw_figure()
        keep_calibration(self._kind, Calibration(self._found, self._is_from_home))
        say(f"Stored in {calibration_path()}. A running inkd uses it from its next arming.")

    def _adopt(self, **found: Any) -> None:
        self._operator.setup = Setup.of(self._kind, self._table, self._found | found)
        self._found |= found

    async def _find_position(self) -> None:
        operator = self._operator
        if operator.state != "needs_origin":
            return
        if self._kind == "dobot":
            await ask("The arm must home, and will swing round. Clear its reach, and press Enter.")
        elif self._kind == "ebb" or not await agrees("Has it homing switches? If so, home it now?"):
            self._is_from_home = False
            await operator.place((0.0, 0.0, 0.0))
            return
        await operator.home()

    async def _touch_paper(self) -> None:
        setup, jog = self._operator.setup, Jog(self._operator, is_from_home=self._is_from_home)
        say(f"\nThe paper. Left, right, top and bottom are as its reader sees them.\n{KEYS}")
        while True:
            points: list[Position] = []
            for what in _POINTS[: 3 if setup.is_servo else 4]:
                x, y, z = await jog.to(f"Bring the tip {touching(setup)} {what}")
                if not (points or self._is_from_home):
                    x = y = z = 0.0
                    await jog.place((x, y, z))
                points.append((x, y, setup.touched_mm[0][2] if setup.is_servo else z))
                await jog.lift()
            try:
                self._adopt(touched_mm=points)
                break
            except InkError as error:
                say(f"That cannot be used: {str(error).removeprefix('robot settings: ')}.")
        await ask("Next it goes back to the corner. Press Enter.")
        x, y, _ = points[0]
        await jog.travel((x, y, max(z for _, _, z in points) + setup.lift_mm))
        self._adopt()

    async def _measure_ladder(self) -> None:
        say("\nThe brush. It draws five lines, each deeper than the last.")
        question = "How far may the tip be pressed, in mm? Keep under a third of the hairs."
        self._adopt(depth_mm=await number(question, 0.5, 50, self._operator.setup.depth_mm))
        job, depths_mm = figures.ladder(self._operator.setup)
        await ask("Ink the brush, take your hands away, and press Enter.")
        await self._draw(job)
        say("Measure each line's width at its middle, from the left. Type 0 if it left no mark.")
        while True:
            rungs = [
                (depth_mm, await number(f"Width of line {count}, in mm:", 0, 200))
                for count, depth_mm in enumerate(depths_mm, 1)
            ]
            try:
                self._adopt(ladder_mm=rungs)
                return
            except InkError:
                say("Deeper lines must be wider. Measure them again, or press Ctrl-C.")

    async def _measure_trail(self) -> None:
        operator, setup = self._operator, self._operator.setup
        drag = figures.drag(setup)
        await ask("\nThe trail. It drags the brush, and stays down while you measure. Press Enter.")
        await operator_job.run(operator, drag)
        question = "How far behind the handle's axis is the middle of the hairs' touch, in mm?"
        trail_mm = await number(question, 0, round(2 * setup.ladder.deepest_mm - 0.05, 1), 0.0)
        await ask("Take your hands away, and press Enter.")
        await operator_job.go_to(operator, setup.above(*drag[-1, X:Z].tolist()))
        await operator.finish()
        self._adopt(trail_per_depth=round(trail_mm / float(setup.ladder.deepest_mm), 3))

    async def _find_well(self) -> None:
        say()
        while await agrees("Is there an ink well for it to dip into, beside the paper?"):
            setup, jog = self._operator.setup, Jog(self._operator, is_from_home=True)
            say(KEYS)
            well = await jog.to("Go over the rim, and dip the hairs into the ink")
            wipe = await jog.to("Raise the brush, and lay its hairs against the rim")
            clear = await jog.to("Raise it until the tip clears the rim by a few mm")
            rise_mm = clear[2] - setup.above(*clear[:2], 0)[2]
            rise_mm = max(rise_mm, setup.lift_mm)
            await jog.travel(setup.above(*setup.touched_mm[0][:2], rise_mm))
            found = {"well_mm": well, "wipe_mm": wipe, "rise_mm": rise_mm}
            self._adopt()
            try:
                trial = figures.letter_f(Setup.of(self._kind, self._table, self._found | found))
                operator_job.check_job(trial, self._operator.robot)
                self._adopt(**found)
                return
            except InkError as error:
                say(f"That cannot be used: {str(error).removeprefix('robot settings: ')}.")

    async def _draw_figure(self) -> None:
        await ask("\nThe test: an F over a line. Take your hands away, and press Enter.")
        await self._draw(figures.letter_f(self._operator.setup))
        if not await agrees("Is it an upright F, with its arms to the right?"):
            raise Cancelled(
                "nothing was stored. A mirrored F means that one motor turns the wrong way; "
                "a turned one, that the points were touched in another order"
            )
        if not await agrees(f"Is the line beneath it about {figures.RULE_MM:g} mm long?"):
            raise Cancelled("nothing was stored. Correct the machine's steps per millimetre")

    async def _draw(self, job: Job) -> None:
        operator_job.check_job(job, self._operator.robot)
        say("Drawing. Ctrl-C stops.")
        await operator_job.draw(self._operator, job, keep=False)
