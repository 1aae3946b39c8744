"""Both plotters on their fakes, under the real operator and a real job."""

import asyncio
from contextlib import asynccontextmanager

import numpy as np
import pytest

from inkd.daemon.robot import operator_job
from inkd.daemon.robot.operator import Interrupted, Operator
from inkd.motion.job import plan
from inkd.motion.layout import Layout
from inkd.motion.setup import Setup
from inkd_drivers.robots.opening import robot_from
from inkd_drivers.robots.robot import DOWN, T, X, Z
from tests.ink_makers import circle, stroke_of
from tests.programs import PATIENCE_S, eventually
from tests.robots.arms import off_mm, rows_through
from tests.robots.fakes.ebb import FakeEbb
from tests.robots.fakes.grbl import FakeGrbl

TOUCH_MM = 0.01
FAKES = {"grbl": FakeGrbl, "ebb": FakeEbb}
# Kind, fault, the words that explain it, whether it can lift, and whether the position is kept.
FAULTS = [
    ("grbl", "error", "error:2", True, True),
    ("grbl", "garbled", "garbled reply", True, True),
    ("grbl", "reset", "was reset; its position is lost", True, False),
    ("grbl", "alarm", "ALARM:1: a limit switch was hit", False, False),
    ("grbl", "unplug", "unplugged", False, False),
    ("ebb", "error", "!5 Err", True, True),
    ("ebb", "garbled", "garbled or lost", True, True),
    ("ebb", "reset", "was reset|never came", True, False),
    ("ebb", "unplug", "unplugged", False, False),
    ("ebb", "missing", "never came", True, True),
]


def job_for(kind, **settings):
    setup = Setup.of(kind, {"timeout_s": PATIENCE_S, "paper": "60x45", **settings})
    ink = [stroke_of(circle(centre, 8)) for centre in (10 + 10j, 30 + 10j)]
    return plan(ink, setup, Layout(scale=1))


@asynccontextmanager
async def armed(fake, setup):
    operator = Operator(robot_from(fake.spec, setup.driver), setup)
    try:
        await operator.arm()
        assert operator.state == "needs_origin"
        await operator.place((0.0, 0.0, setup.lift_mm))
        fake.path = [fake.position]
        yield operator
    finally:
        await operator.close()


def true_path(fake, setup):
    return np.add(fake.path, (0, 0, setup.lift_mm if fake.kind == "grbl" else 0))


async def ends_safely(kind, fault, words, lifts, keeps_position, **settings):
    job = job_for(kind, **settings)
    setup, first = job.setup, job.sheets[0].pieces[0].trajectory
    with FAKES[kind](speed_up=10) as fake:
        async with armed(fake, setup) as operator:
            await operator_job.run(operator, first[:1])
            start_s = operator.sent_s
            fake.inject(fault, after_moves=30)
            with pytest.raises(Interrupted, match=words):
                await operator_job.draw(operator, job, keep=False)
            assert operator.state == "disarmed"
            assert ("lift it by hand" not in operator.reason) == lifts
            position, done_s, _ = operator.robot.progress
            assert (position is not None) == keeps_position
            assert done_s <= start_s + first[-1, T] + 1e-6
            await eventually(lambda: not fake.is_moving)
    path = true_path(fake, setup)
    assert path[:, 2].min() < TOUCH_MM
    assert (path[-1, 2] >= setup.lift_mm - 0.01) == lifts
    assert position is None or position == pytest.approx(path[-1], abs=0.06)
    assert not {"$X", "$H"} & set(fake.commands)


async def test_each_fault_ends_stopped_lifted_disarmed_and_explained():
    for kind in FAKES:
        job_for(kind)  # compiled before any clock runs
    async with asyncio.TaskGroup() as side_by_side:
        for case in FAULTS:
            side_by_side.create_task(ends_safely(*case, timeout_s=2.0))


async def test_sandypi_27_a_lost_ok_does_not_stall_the_stream_in_silence():
    await ends_safely("grbl", "missing", "an `ok` never came", True, True)


@pytest.mark.parametrize("kind", FAKES)
async def test_saxi_28_a_pause_by_command_or_button_lifts_and_the_job_goes_on_whole(kind):
    job = job_for(kind)
    rows = job.sheets[0].trajectory
    with FAKES[kind](speed_up=10) as fake:
        async with armed(fake, job.setup) as operator:
            drawing = asyncio.create_task(operator_job.draw(operator, job, keep=False))
            for is_by_button in False, True:
                await eventually(lambda: true_path(fake, job.setup)[-1, 2] < TOUCH_MM)
                if is_by_button:
                    fake.press_button()
                    await eventually(lambda: operator.state == "paused")
                await operator.pause()  # which waits for the halt
                assert not fake.is_moving
                assert true_path(fake, job.setup)[-1, 2] > job.setup.lift_mm - 0.01
                await operator.resume()
            await drawing
    path, flat = true_path(fake, job.setup), (1, 1, 0)
    inked = rows[rows[:, DOWN] > 0, X : Z + 1] * flat
    assert off_mm(inked, rows_through(*path * flat)) < 0.1
    assert off_mm(path[path[:, 2] < TOUCH_MM] * flat, rows * (1, *flat, 1, 1, 1)) < 0.1


async def test_the_hold_button_moves_nothing_at_rest_and_later_faults_are_still_heard():
    setup = Setup.of("grbl")
    with FakeGrbl() as fake:
        async with armed(fake, setup) as operator:
            await operator.place((0.0, 0.0, 0.0))  # touching, as at the origin
            fake.press_button()
            await eventually(lambda: operator.state == "paused")
            await operator.resume()
            assert (operator.state, fake.moves) == ("armed", 0)
            fake.unplug()
            await eventually(lambda: "unplugged" in operator.reason)
