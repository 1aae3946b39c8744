import asyncio
import contextlib
import re

import numpy as np
import pytest

from inkd.daemon.robot import operator_job
from inkd.daemon.robot.operator import Interrupted, Operator
from inkd.motion import moves
from inkd.motion.job import plan
from inkd.motion.layout import Layout
from inkd.motion.setup import Setup
from inkd.store.calibration import Bookmark, bookmark_of
from inkd_drivers.robots.opening import robot_from
from inkd_protocols.errors import InkError
from tests.ink_makers import stroke_of
from tests.motion.strokes import WELL, stroke_through
from tests.programs import eventually
from tests.robots.fakes.grbl import FakeGrbl

SETUP = Setup.of("grbl")
X_MM = np.linspace(20, 270, 400)
WAVE = [stroke_of(X_MM + 1j * (180 + 5 * np.sin(X_MM / 5)))]


@contextlib.asynccontextmanager
async def placed(grbl):
    operator = Operator(robot_from(grbl.spec, SETUP.driver), SETUP)
    try:
        await operator.arm()
        assert operator.state == "needs_origin"
        await operator.place((0, 0, 0))
        yield operator
    finally:
        await operator.close()


async def paused_in_mid_stroke(grbl, operator):
    drawing = asyncio.create_task(operator_job.draw(operator, plan(WAVE, SETUP)))
    await eventually(lambda: grbl.position[2] < -0.5 and grbl.position[0] > 40)
    await operator.pause()
    return drawing


async def test_pause_does_not_leave_the_pen_down():
    """nornagon/saxi issue 28."""
    with FakeGrbl(speed_up=5) as grbl:
        async with placed(grbl) as operator:
            drawing = await paused_in_mid_stroke(grbl, operator)
            assert grbl.position[2] == pytest.approx(SETUP.lift_mm, abs=0.01)
            assert operator.state == "paused" and grbl.position[0] < 260
            await operator.stop()
            with pytest.raises(Interrupted, match="stopped"):
                await drawing


async def test_no_overtravel_after_resume():
    """evil-mad/axidraw issue 149."""
    with FakeGrbl(speed_up=5) as grbl:
        async with placed(grbl) as operator:
            drawing = await paused_in_mid_stroke(grbl, operator)
            paused_x, since, grbl.speed_up = grbl.position[0], len(grbl.path), 100
            await operator.resume()
            await drawing
    x, y, z = np.array(grbl.path[since:]).T
    assert paused_x - 8 < x[z < -0.5].min() < paused_x and 268 < x.max() < 273
    assert abs(y - (30 - 5 * np.sin(x / 5)))[z < 0].max() < 0.3
    assert grbl.position == pytest.approx((0, 0, SETUP.lift_mm), abs=0.01)


@pytest.mark.parametrize("fault", ["error", "alarm", "unplug"])
async def test_a_fault_disarms_explains_and_keeps_the_place(fault):
    with FakeGrbl() as grbl:
        async with placed(grbl) as operator:
            job = plan(WAVE, SETUP)
            grbl.inject(fault, after_moves=120)
            with pytest.raises(Interrupted, match=grbl.port):
                await operator_job.draw(operator, job)
            assert operator.state == "disarmed"
            assert grbl.position[2] > 0 or "may still be down" in operator.reason
            assert 0 <= operator_job.bookmark_in(job).done_s < 0.8 * job.duration_s
            with pytest.raises(InkError, match="another one"):
                operator_job.bookmark_in(plan(WAVE, SETUP, Layout(scale=0.5)))
            if fault != "unplug":
                await operator.arm()
                assert operator.state == "needs_origin"


async def test_a_resumed_job_dips_before_it_goes_on():
    setup = Setup.of("grbl", WELL)
    job = plan([stroke_through((20, 50), (120, 50))], setup)
    with FakeGrbl(speed_up=100) as grbl:
        async with placed(grbl) as operator:
            await operator_job.draw(operator, job, Bookmark("", 0, job.duration_s - 1))
    path = np.array(grbl.path)
    inked = np.flatnonzero(path[:, 2] < -0.5)
    assert path[inked, 0].min() > 50
    assert np.abs(path[: inked[0]] - WELL["well_mm"]).max(axis=1).min() < 0.1


async def test_a_stock_controller_is_refused_with_settings_that_cure_it():
    stock = dict.fromkeys((110, 111, 112), 500) | dict.fromkeys((120, 121, 122), 10)

    async def arm(settings, setup):
        with FakeGrbl(settings=settings) as grbl:
            operator = Operator(robot_from(grbl.spec, setup.driver), setup)
            try:
                await operator.arm()
            finally:
                await operator.close()

    with pytest.raises(InkError, match=r"\$110=3000 \$111=3000 \$112=1500 \$120=500") as refusal:
        await arm(stock, SETUP)
    said = str(refusal.value)
    await arm(stock | {int(n): int(v) for n, v in re.findall(r"\$(\d+)=(\d+)", said)}, SETUP)
    slower = {name: float(value) for name, value in re.findall(r"(\w+) = ([\d.]+)", said)}
    await arm(stock, Setup.of("grbl", slower))


async def test_it_waits_for_each_sheet():
    setup = Setup.of("sim", {"speed_up": 1000})
    job, states = plan(WAVE, setup) + plan(WAVE, setup), []
    operator = Operator(
        robot_from("sim", setup.driver), setup, lambda: states.append(operator.state)
    )
    await operator.arm()
    drawing = asyncio.create_task(operator_job.draw(operator, job))
    await eventually(lambda: operator.state == "waiting_for_paper")
    assert operator.job["sheet"] == 2 and not operator.robot.progress.queued_s
    await operator.resume()
    await drawing
    await operator.close()
    assert states.count("waiting_for_paper") == 1 and bookmark_of("sim") is None


async def test_nothing_is_sent_unarmed_or_past_the_gate():
    move = moves.through([(0, 0, 0), (0, 0, 3)], SETUP)
    with FakeGrbl() as grbl:
        with pytest.raises(Interrupted, match="disarmed"):
            await Operator(robot_from(grbl.spec, SETUP.driver), SETUP).send(move)
        async with placed(grbl) as operator:
            move[:, 3] *= -2
            with pytest.raises(Interrupted, match="the move goes"):
                await operator.send(move)
            assert operator.state == "disarmed"
        assert min(z for *_, z in grbl.path) == 0
