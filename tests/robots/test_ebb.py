import asyncio

import numpy as np
import pytest

from inkd_drivers.robots.ebb import codec
from inkd_drivers.robots.ebb.driver import Ebb
from inkd_drivers.robots.ebb.settings import EbbSettings
from inkd_drivers.robots.robot import RobotFault, T, X, Z
from inkd_protocols.errors import InkError
from tests.programs import eventually
from tests.robots.fakes.ebb import FakeEbb
from tests.robots.plotting import LIFT_MM, apart_mm, connected, draw, loops, through


def ebb(fake, at=(0.0, 0.0, LIFT_MM)):
    return connected(Ebb(fake.port, EbbSettings()), at)


@pytest.mark.parametrize("board", [{}, {"version": "3.0.2", "says_ok": False}])
async def test_it_draws_the_plan_with_depth(board):
    plan = loops(1)
    with FakeEbb(speed_up=10, **board) as fake:
        async with ebb(fake) as robot:
            await draw(robot, plan)
            position, done_s, queued_s = robot.progress
    assert (*position, done_s, queued_s) == pytest.approx((*plan[-1, X : Z + 1], plan[-1, T], 0))
    assert apart_mm(fake.path, plan, axes=2) < 0.07
    assert np.min(fake.path, axis=0)[2] == pytest.approx(-1.5, abs=0.02)


async def test_moves_are_paced_so_that_none_blocks_a_stop():
    with FakeEbb(speed_up=1) as fake:  # which fails the test if its queue overflows
        async with ebb(fake) as robot:
            await draw(robot, through((0, 0, 0, 6), (0.2, 9, 0, 6), (0.3, 9, 4, 3)))
    assert fake.position == pytest.approx((9, 4, 3), abs=0.001)


async def test_saxi_107_a_pen_left_down_draws_no_stray_line():
    with FakeEbb() as fake:
        assert fake.position[2] < 0
        async with ebb(fake, at=None) as robot:
            assert robot.progress.position is None
            assert not fake.holds_motors
            await robot.place((0, 0, 0))
            await draw(robot, through((0, *robot.progress.position), (0.2, 9, 9, LIFT_MM)))
    assert all(z > 2.9 for x, _, z in fake.path if x)


async def test_saxi_28_a_pause_lifts_the_pen_and_keeps_the_place():
    with FakeEbb(speed_up=4) as fake:
        async with ebb(fake) as robot:
            sending = asyncio.create_task(draw(robot, loops(speed_mm_s=10)))
            await eventually(lambda: robot.progress.done_s > 1)
            sending.cancel()
            assert await robot.halt(LIFT_MM)
            position = robot.progress.position
            assert position == pytest.approx(fake.position, abs=0.05)
            assert position[2] == LIFT_MM
            await draw(robot, through((0, *position), (0.3, 0, 0, LIFT_MM)))
    assert fake.position[:2] == pytest.approx((0, 0), abs=1e-6)


async def test_a_finger_left_on_the_button_does_not_keep_the_pen_down_and_lost_power_is_noticed():
    with FakeEbb() as fake:
        async with ebb(fake) as robot:
            await draw(robot, loops()[:20])
            fake.is_button_held = True
            with pytest.raises(RobotFault, match="pause button"):
                await robot.watch()
            assert await robot.halt(LIFT_MM)
            assert robot.progress.position == pytest.approx(fake.position, abs=0.05)
            fake.has_power = False  # and the finger is no second press
            with pytest.raises(RobotFault, match="lost their power"):
                await robot.watch()
            assert robot.progress.position is None
    assert fake.position[2] > 2.9


@pytest.mark.parametrize(
    ("board", "why"),
    [({"version": "2.6.5"}, "update it to 2.7.0"), ({"has_power": False}, "have no power")],
)
async def test_a_board_that_cannot_plot_is_explained(board, why):
    with FakeEbb(**board) as fake, pytest.raises(RobotFault, match=why):
        async with ebb(fake):
            pass


@pytest.mark.parametrize(
    ("end", "why"), [((200, 200, 0), "drives a motor at 400 mm/s"), ((0, 0, 7), "servo reaches")]
)
def test_what_the_board_cannot_do_is_refused(end, why):
    with pytest.raises(InkError, match=why):
        codec.check(through((0, 0, 0, 0), (1, *end)), EbbSettings())


def test_a_count_too_long_for_the_board_is_garbled():
    dialogue = codec.Dialogue()
    dialogue.hear("EBBv13_and_above EB Firmware Version 2.8.1")
    dialogue.say("QS")
    with pytest.raises(RobotFault, match="garbled"):
        dialogue.hear("9" * 400 + ",0")


def test_tight_fast_curves_get_shorter_slices():
    plan = loops(radius_mm=2, step_mm=0.05)[2:-1]
    slices = list(codec.slices_of(plan))
    assert apart_mm([slices[0].move.start, *(each.move.end for each in slices)], plan) < 0.07
    assert sum(each.duration_ms for each in slices) >= 1000 * np.ptp(plan[:, T])
