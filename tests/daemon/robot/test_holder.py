"""All that the robot's process does, without the process."""

import asyncio
import contextlib
import itertools

import numpy as np
import pytest

from inkd.daemon.robot.holder import Holder
from inkd_protocols.encoding import pack_rows
from tests.programs import eventually
from tests.robots.fakes.grbl import FakeGrbl


def across(start_mm, end_mm, y_mm):
    rows = np.tile([0.0, y_mm, 0, 0.5, 10, 0, 1], (100, 1))
    rows[:, 0], rows[:, 2] = np.linspace(start_mm, end_mm, 100), np.arange(100) / 100
    return rows


def job_of(rows):
    return {"name": "job", "points": pack_rows(rows), "counts": [len(rows)]}


class Daemon:
    """Its side of the pipes."""

    def __init__(self):
        self.requests, self._answers, self._numbers = asyncio.Queue(), {}, itertools.count()
        self.status = {}

    def hear(self, message):
        if "status" in message:
            self.status, self._arming = message["status"], message["arming"]
        else:
            self._answers.pop(message["number"]).set_result(message)

    def tell(self, kind, **fields):
        usual = {"type": kind, "follow": True, "page_mm": (297, 210)}
        self.requests.put_nowait({**usual, "number": (number := next(self._numbers)), **fields})
        return self._answers.setdefault(number, asyncio.Future())

    async def ask(self, kind, **fields):
        answer = await self.tell(kind, **fields)
        assert "error" not in answer
        return answer

    def write(self, name, rows, kind="stroke", page="first", **fields):
        ink = {"type": kind, "stroke": name, "page": page, "points": pack_rows(rows), "final": True}
        self.requests.put_nowait({**ink, "arming": self._arming, **fields})

    async def until(self, state, **fields):
        await eventually(lambda: {"state": state, **fields}.items() <= self.status.items())

    async def paper(self, until=lambda marks, arm: True):
        """Rows of x, y, width and join; and the arm's x, y and height."""
        while True:
            paper = await self.ask("paper", after="")
            if until(marks := np.reshape(paper["marks"], (-1, 4)), paper["arm"]):
                return marks, paper["arm"]
            await asyncio.sleep(0.02)


@contextlib.asynccontextmanager
async def armed(spec="sim", follow="strokes", **table):
    daemon, start = Daemon(), {"spec": spec, "follow": follow, "layout": {}, "restart": False}
    holder = Holder({**start, "table": table}, daemon.hear)
    serving = asyncio.create_task(holder.serve(daemon.requests))
    try:
        async with asyncio.timeout(60):
            await daemon.ask("arm")
            yield daemon
    finally:
        daemon.requests.put_nowait(None)
        await serving


@pytest.mark.parametrize("follow", ["strokes", "wet"])
async def test_a_pause_lifts_and_the_stroke_goes_on_with_no_gap(follow):
    async with armed(follow=follow, speed_up=2) as daemon:
        daemon.write("a", across(10, 110, 200))
        await daemon.paper(lambda marks, _: (marks[:, 0] > 25).any())
        await daemon.ask("pause")
        marks, (paused_mm, _, height_mm) = await daemon.paper()
        assert height_mm > 2
        await daemon.ask("resume")
        await daemon.until("armed", backlog=0)
        whole = (await daemon.paper())[0][:, 0]
    assert whole.max() > 109 and np.diff(np.sort(whole)).max() < 0.5
    assert (whole[len(marks) :] > paused_mm - 6).all()


async def test_a_mouse_that_is_held_still_lifts_the_brush_and_is_waited_for():
    rows = across(10, 30, 200)
    async with armed(follow="wet", speed_up=5) as daemon:
        daemon.write("a", rows[:50], "ink", start=0)
        await daemon.paper(lambda marks, arm: (marks[:, 0] > 19).any() and arm[2] > 2)
        await asyncio.sleep(2.2)
        daemon.write("a", rows)
        await daemon.until("armed", backlog=0)
        assert (await daemon.paper())[0][:, 0].max() > 29


async def test_a_mirror_that_starts_in_the_well_clears_its_rim():
    with FakeGrbl() as grbl:
        async with armed(grbl.spec, "wet", paper="a5", well_mm=[260, 100, 5]) as daemon:
            await daemon.ask("origin", position=[260, 100, 5])
            daemon.write("a", across(280, 285, 100))
            await eventually(lambda: min(z for *_, z in list(grbl.path)) < -5)
            await daemon.until("armed", backlog=0)
    x, _, z = np.add(grbl.path, (260, 100, 5)).T
    assert z[(x > 210) & (x < 259.5)].min() > 39.9


async def test_arming_straight_after_a_stop_does_not_resume_the_job():
    async with armed() as daemon:
        await daemon.ask("plot", **job_of(across(10, 280, 200)))
        await daemon.paper(lambda marks, _: len(marks))
        await asyncio.gather(daemon.tell("stop"), daemon.tell("arm"))
        await daemon.until("armed", job=None, last_job={"name": "job", "error": "stopped"})
        await daemon.ask("plot", **job_of(across(10, 20, 200)))


async def test_the_pen_goes_on_beside_an_added_character_but_not_over_it():
    async with armed(speed_up=50) as daemon:
        await daemon.ask("add", **job_of(across(0, 40, 0)))
        await daemon.until("armed", last_job={"name": "job", "error": None})
        added = (await daemon.paper())[0]
        daemon.write("beside", across(10, 50, 20))
        await daemon.paper(lambda marks, _: (marks[:, 1] < 21).any())
        daemon.write("over", across(10, 50, added[0, 1]))
        await daemon.until("waiting_for_paper", backlog=1)


async def test_an_exhibits_wipe_changes_the_built_in_arms_paper():
    async with armed(speed_up=50) as daemon:
        daemon.write("a", across(10, 50, 20))
        await daemon.paper(lambda marks, arm: (marks[:, 0] > 49).any() and arm[2] > 2)
        await daemon.ask("wipe")
        daemon.write("b", across(10, 50, 40), page="the next visitor's")
        marks, _ = await daemon.paper(lambda marks, _: len(marks))
    assert marks[:, 1] == pytest.approx(40, abs=0.1)
