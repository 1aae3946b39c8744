"""Both arms on their fakes, under the real operator."""

import asyncio
import time
from dataclasses import replace

import numpy as np
import pytest

from inkd.daemon.robot.operator import Interrupted
from inkd_drivers.robots.robot import DOWN, T, X, Z
from tests.programs import eventually
from tests.robots.arms import approach, armed, draw, off_mm, rows_through, setup_for, sheet_for
from tests.robots.fakes.dobot import FakeDobot
from tests.robots.fakes.ros import FakeRos

FAKES = {"dobot": FakeDobot, "ros": FakeRos}
# Kind, fault, the words that explain it, and whether the brush can still be lifted.
TOLD = [
    ("dobot", "alarm", "alarm 0x21: the path is out of reach", True),
    ("dobot", "lost_steps", "the rear arm lost steps", True),
    ("dobot", "garbled", "garbled reply", True),
    ("dobot", "reset", "reset; home it", True),
    ("dobot", "unplugged", "unplugged", False),
    ("ros", "aborted", "path tolerance violation", True),
    ("ros", "garbled", "garbled message", True),
]
SILENT = [
    ("dobot", "missing", "no reply", True),
    ("dobot", "jammed", "short of its target", True),
    ("ros", "missing", "no answer", True),
    ("ros", "false_success", "short of its goal", True),
    ("ros", "protective_stop", "protective stop", False),
    ("ros", "reset", "no joint states", False),
]


@pytest.mark.parametrize("kind", FAKES)
async def test_the_arm_goes_where_the_plan_does(kind):
    sheet = sheet_for(setup := setup_for(kind))
    with FAKES[kind]() as fake:
        async with armed(fake.spec, setup) as operator:
            await approach(operator, sheet)
            fake.path = [fake.position]
            await draw(operator, sheet)
            assert operator.robot.progress[1:] == (operator.sent_s, 0)
            assert operator.robot.progress.position == pytest.approx(fake.position, abs=0.01)
    assert off_mm(fake.path, sheet.trajectory) < 0.1
    assert off_mm(sheet.trajectory[:, X : Z + 1], rows_through(*fake.path)) < 0.1


async def ends_safely(kind, fault, words, lifts, **settings):
    setup = setup_for(kind, **settings)
    sheet = sheet_for(setup)
    with FAKES[kind](fault, speed_up=20) as fake:
        async with armed(fake.spec, setup) as operator:
            await approach(operator, sheet)
            start_s = operator.sent_s
            with pytest.raises(Interrupted, match=words):
                await draw(operator, sheet)
            assert operator.state == "disarmed"
            assert ("lift it by hand" not in operator.reason) == lifts
            assert operator.robot.progress.done_s <= start_s + sheet.pieces[0].trajectory[-1, T]
            if fault in ("reset", "lost_steps") and kind == "dobot":
                assert operator.robot.progress.position is None
        if fault != "unplugged":  # then the arm runs its queue out, wherever that ends
            assert not fake.is_moving
            assert (fake.position[2] >= setup.lift_mm - 0.1) == lifts


@pytest.mark.parametrize("kind, fault, words, lifts", TOLD)
async def test_a_fault_ends_stopped_lifted_disarmed_and_explained(kind, fault, words, lifts):
    await ends_safely(kind, fault, words, lifts)


async def test_so_does_a_fault_that_only_waiting_can_find():
    sheet_for(setup_for("ros"))  # compiled before any clock runs
    async with asyncio.TaskGroup() as side_by_side:
        for case in SILENT:
            side_by_side.create_task(ends_safely(*case, timeout_s=1.0))


async def test_a_hold_up_of_our_own_loop_is_no_fault():
    with FakeDobot() as dobot, FakeRos() as ros:
        async with (
            armed(dobot.spec, setup_for("dobot", timeout_s=1.0)) as one,
            armed(ros.spec, setup_for("ros", timeout_s=1.0)) as other,
        ):
            time.sleep(1.1)
            await asyncio.sleep(0.2)
            assert (one.state, other.state) == ("armed", "armed")


async def test_ur_client_library_217_a_lost_link_leaves_the_arm_lifted_and_at_rest():
    sheet = sheet_for(setup := setup_for("ros"))
    with FakeRos("lost") as fake:
        async with armed(fake.spec, setup) as operator:
            await approach(operator, sheet)
            with pytest.raises(Interrupted, match="link to rosbridge was lost"):
                await draw(operator, sheet)
            assert operator.state == "disarmed"
        await eventually(lambda: not fake.is_moving)
    assert fake.position == pytest.approx(sheet.pieces[0].trajectory[-1, X : Z + 1], abs=0.01)
    assert fake.position[2] >= setup.lift_mm - 0.01


@pytest.mark.parametrize("kind", FAKES)
async def test_a_pause_lifts_straight_up_and_confirms_no_more_than_was_drawn(kind):
    setup = setup_for(kind)
    sheet = sheet_for(replace(setup, limits=replace(setup.limits, speed_mm_s=1)))
    stroke = sheet.pieces[0].trajectory
    with FAKES[kind]() as fake:
        async with armed(fake.spec, setup) as operator:
            await approach(operator, sheet)
            start_s, fake.speed_up = operator.sent_s, 5
            fake.cancels_to_drop = 1  # as rosbridge does to one that comes too soon
            drawing = asyncio.create_task(draw(operator, sheet))
            touch_s = stroke[stroke[:, DOWN].argmax(), T]
            await eventually(lambda: operator.robot.progress.done_s > start_s + touch_s + 1)
            await operator.pause()
            with pytest.raises(Interrupted):
                await drawing
            assert operator.state == "paused"
            assert not fake.is_moving
            position, done_s, queued_s = operator.robot.progress
            assert queued_s == 0
            assert position[2] == pytest.approx(setup.lift_mm, abs=0.5)
            reached = np.linalg.norm(stroke[:, X:Z] - fake.position[:2], axis=1)
            assert reached.min() < 0.1
            assert -0.03 < stroke[reached.argmin(), T] - (done_s - start_s) < 0.3

            await operator.resume()
            fake.speed_up = 50
            await approach(operator, sheet)
            assert fake.position == pytest.approx(stroke[0, X : Z + 1], abs=0.5)
