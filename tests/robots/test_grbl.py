import asyncio

import numpy as np
import pytest

from inkd_drivers.robots.grbl.codec import Dialogue
from inkd_drivers.robots.grbl.driver import Grbl
from inkd_drivers.robots.grbl.machine import Machine
from inkd_drivers.robots.grbl.settings import GrblSettings
from inkd_drivers.robots.robot import RobotFault, T, X, Z
from inkd_protocols.errors import InkError
from tests.programs import eventually
from tests.robots.fakes.grbl import BANNER, FakeGrbl
from tests.robots.plotting import LIFT_MM, apart_mm, connected, draw, loops, through


def grbl(fake, at=(0.0, 0.0, LIFT_MM), **settings):
    return connected(Grbl(fake.port, GrblSettings(**settings)), at)


def drawn(fake):
    return np.add(fake.path, (0, 0, LIFT_MM))


@pytest.mark.parametrize(
    "left_behind",
    [
        {},
        {"settings": {10: 2, 13: 1}, "work_offset": (40, -30, -7), "startup": "G20G91"},
        {"settings": {10: 3}, "work_offset": (5, 5, 5)},
    ],
)
async def test_it_draws_the_plan_whatever_other_programs_left(left_behind):
    plan = loops()
    with FakeGrbl(**left_behind) as fake:
        async with grbl(fake) as robot:
            assert len(fake.path) == 1
            await draw(robot, plan)
            assert robot.progress == (tuple(plan[-1, X : Z + 1]), plan[-1, T], 0)
    assert apart_mm(drawn(fake), plan) < 0.06
    assert {line for line in fake.commands if "$" in line} == {"$I", "$$"}


async def test_fluidnc_needs_no_reset_on_opening_and_may_report_inches_and_no_limits():
    with FakeGrbl() as fake:
        fake.reports_inches = True
        fake.resets_on_open, fake.settings, fake.options = False, {10: 1}, "PHS"
        fake.banner = "[MSG:INFO: FluidNC v3.7.8]\r\nGrbl 3.7 [FluidNC v3.7.8 (wifi) '$' for help]"
        async with grbl(fake) as robot:
            await draw(robot, loops(1))
    assert apart_mm(drawn(fake), loops(1)) < 0.06


async def test_the_position_is_unknown_after_each_opening():
    with FakeGrbl() as fake:
        async with grbl(fake) as robot:
            await robot.connect()
            assert robot.progress.position is None
            with pytest.raises(RobotFault, match="position is unknown"):
                await robot.send(loops())
            assert not await robot.halt(LIFT_MM)
    assert len(fake.path) == 1


@pytest.mark.parametrize(("corner", "home"), [(3, (0, 0, 10)), (0, (499, 499, 10))])
async def test_a_locked_controller_is_homed_when_asked_and_never_unlocked(corner, home):
    with FakeGrbl(settings={23: corner}, is_locked=True, startup="G20") as fake:
        async with grbl(fake, at=None) as robot:
            with pytest.raises(RobotFault, match="locked by an alarm; home it"):
                await robot.place((0, 0, 0))
            assert fake.commands == ["$I", "$$"]
            await robot.home()
            assert robot.progress.position == pytest.approx(home)
            await draw(robot, through((0, *home), (5, 250, 250, 5)))
            assert np.add(fake.position, home) == pytest.approx((250, 250, 5))
            with pytest.raises(InkError, match=r"travel \(\$131=500\) from -?0.0 to 499.0"):
                await robot.send(through((5, 250, 250, 5), (10, 250, -2, 5)))


@pytest.mark.parametrize(
    ("settings", "start", "why"),
    [
        ({110: 500}, 0, r"allows 8.3 \(\$110\)"),
        ({131: 20}, 0, r"in y, more than the controller's travel \(\$131=20\)"),
        ({}, 1, "starts 1.0 mm from the handle"),
    ],
)
async def test_what_the_controller_cannot_do_is_refused_before_any_move(settings, start, why):
    with FakeGrbl(settings=settings) as fake:
        async with grbl(fake, at=(start, 0, LIFT_MM)) as robot:
            with pytest.raises(InkError, match=why):
                await robot.send(loops())
    assert fake.moves == 0


async def test_a_servo_pen_is_raised_first_and_changes_at_the_strokes_ends():
    plan = loops(1)
    with FakeGrbl() as fake:
        async with grbl(fake, pen="servo", pen_up="M3 S30", pen_down="M3 S90") as robot:
            await draw(robot, plan)
    speeds, places = zip(*fake.pen_changes, strict=True)
    assert speeds == (30, 90, 30)
    assert np.array(places)[:, :2] == pytest.approx(plan[[0, 2, -1], X:Z], abs=0.001)
    assert not any("Z" in line for line in fake.commands)


async def test_a_servo_pen_is_refused_in_laser_mode():
    with FakeGrbl(settings={32: 1}) as fake, pytest.raises(RobotFault, match="laser mode"):
        await Grbl(fake.port, GrblSettings(pen="servo", pen_up="M3 S30")).connect()
    assert not fake.pen_changes


def test_no_reply_gives_a_place_that_is_not_finite_or_stops_the_stream():
    dialogue = Dialogue()
    with pytest.raises(RobotFault, match="garbled"):
        dialogue.hear(f"<Idle|MPos:{'9' * 400},0,0>")
    for line in "[OPT:V,15,0]", "$130=0", f"$131={'9' * 400}", "<Idle|WPos:1.000,2.000,3.000>":
        dialogue.hear(line)
    assert dialogue.fits("G90")
    assert not dialogue.reports  # until its work offset is known
    assert Machine(dialogue.settings, 3).homed_at((5, 5, 5), 10) == (0, 0, 10)


async def test_a_stop_holds_resets_and_lifts_and_keeps_the_confirmed_place():
    plan = loops(speed_mm_s=10)
    with FakeGrbl(speed_up=5) as fake:
        async with grbl(fake) as robot:
            sending = asyncio.create_task(draw(robot, plan))
            await eventually(lambda: robot.progress.done_s > 1)
            assert await robot.halt(LIFT_MM)
            with pytest.raises(RobotFault, match="stopped"):
                await sending
            position, done_s, queued_s = robot.progress
            assert position == pytest.approx(drawn(fake)[-1], abs=0.05)
            assert (position[2], queued_s) == (LIFT_MM, 0)
            planned = [np.interp(done_s, plan[:, T], plan[:, axis]) for axis in range(X, Z)]
            assert position[:2] == pytest.approx(planned, abs=0.1)
            await draw(robot, through((0, *position), (1, 0, 0, LIFT_MM)))
    assert fake.position == pytest.approx((0, 0, 0))


async def test_live_pieces_are_confirmed_without_a_finish():
    plan = through((0, 0, 0, 3), (0.1, 5, 0, 3), (0.2, 0, 0, 3), (0.3, 0, 0, 3))
    with FakeGrbl() as fake:
        async with grbl(fake) as robot:
            for row in range(3):
                await robot.send(plan[row : row + 2])
            await eventually(lambda: robot.progress == ((0, 0, 3), 0.3, 0))


async def test_an_error_holds_before_anyone_asks():
    with FakeGrbl(speed_up=1) as fake:
        async with grbl(fake) as robot:
            fake.inject("error", after_moves=3)
            with pytest.raises(RobotFault, match=r"answered G53G1X.* with error:2"):
                await draw(robot, loops())
            await eventually(lambda: not fake.is_moving)
            assert fake.moves <= 8 + 15


async def test_a_reset_at_rest_is_noticed():
    with FakeGrbl() as fake:
        async with grbl(fake) as robot:
            fake.power_cycle()
            with pytest.raises(RobotFault, match="was reset"):
                await robot.watch()
            assert robot.progress.position is None


async def test_a_controller_that_falls_silent_is_still_told_to_stop():
    with FakeGrbl(speed_up=1) as fake:
        async with grbl(fake, timeout_s=0.6) as robot:
            await robot.send(through((0, 0, 0, 3), (400, 400, 0, 3)))
            fake.is_silent = True
            with pytest.raises(RobotFault, match="does not answer"):
                await robot.watch()
            await eventually(lambda: not fake.is_moving)
            assert not await robot.halt(LIFT_MM)
            assert robot.progress.position is None


async def test_fluidncs_alarm_for_being_unhomed_ends_with_homing():
    with FakeGrbl(is_locked=True) as fake:
        fake.banner += "\r\nALARM:14"
        async with grbl(fake, at=None) as robot:
            await robot.home()
            fake.banner = BANNER
            await robot.send(through((0, 0, 0, 10), (1, 0, 0, 1), (400, 400, 0, 1)))
            await eventually(lambda: robot.progress.done_s > 1)
            assert await robot.halt(LIFT_MM)
            assert robot.progress.position[2] == LIFT_MM


async def test_a_port_that_is_not_grbl_is_explained():
    with FakeGrbl() as fake:
        fake.is_silent = True
        with pytest.raises(RobotFault, match=r"no GRBL 1\.1 answers at 115200 baud"):
            await Grbl(fake.port, GrblSettings(timeout_s=0.05)).connect()


@pytest.mark.parametrize("command", ["M3 S90 (hi!)", "$X", "M5\n", "G0 X900", "M3 S\u0663", ""])
def test_a_pen_command_can_hold_nothing_else(command):
    with pytest.raises(InkError, match="pen_down must be a command"):
        GrblSettings(pen_down=command)
