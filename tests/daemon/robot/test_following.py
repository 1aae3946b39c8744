"""The real daemon, with the built-in arm and with a fake GRBL."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest

from inkd.pipeline.synthetic.page import write_text
from inkd_protocols.client import connect
from inkd_protocols.commands import CommandError
from tests.children import children_of
from tests.following import (
    lines_on,
    paper_of,
    robot_is,
    robot_settings,
    strokes_on,
    until_drawn,
)
from tests.listening import final_page, line
from tests.programs import eventually
from tests.robots.fakes.grbl import FakeGrbl

AS_WRITTEN = ("--source", "none", "--neatness", "0", "--level", "0")


async def test_it_draws_fresh_strokes_once_and_jobs_and_waits_for_paper(start_daemon, tmp_path):
    daemon = start_daemon(*AS_WRITTEN, "--robot", "sim", *robot_settings(tmp_path))
    await robot_is(daemon, "disarmed", fault=False)
    async with connect(daemon.url) as client:
        await client.write(line(20))
        await client.command("undo")
        await client.command("robot", action="arm")
        for kind in "redo", "sync", "polish":
            await client.command(kind)
        await client.write(line(30, t_s=1))
        await until_drawn(daemon, 30)
        marks = len(paper_of(daemon)[0])
        for kind in "undo", "redo", "polish":
            await client.command(kind)

        await client.command("robot", action="pause")
        await client.write(line(40, t_s=2))
        await client.write(line(50, t_s=3))
        await robot_is(daemon, "paused", backlog=2)
        await client.command("undo")
        await robot_is(daemon, "paused", backlog=1)
        await client.command("robot", action="resume")
        await until_drawn(daemon, 30, 40)
        assert len(paper_of(daemon)[0]) == pytest.approx(2 * marks, rel=0.1)

        await client.command("new_page")
        await client.write(line(60, t_s=4))
        await robot_is(daemon, "waiting_for_paper", backlog=1)
        assert lines_on(daemon) == [30, 40]
        await client.command("robot", action="resume")
        await until_drawn(daemon, 60)

        job = [np.column_stack([line(70, 40_000), np.ones(40_000)])]  # more than one command holds
        with pytest.raises(CommandError, match="nothing was drawn"):
            await client.plot(job, layout={"paper": "900x900"})
        await client.plot(job, name="long")
        await robot_is(daemon, "armed", last_job={"name": "long", "error": None})
        assert lines_on(daemon) == [60, 70]

        await client.command("robot", action="stop")
        with pytest.raises(CommandError, match="disarmed"):
            await client.plot([job[0][:9]])
        await final_page(client, 1)
    assert "numba" not in Path(f"/proc/{daemon.process.pid}/maps").read_text()


async def test_a_word_that_is_levelled_half_drawn_stays_in_one_piece(start_daemon, tmp_path):
    text = "we think that it is time to put this little light in the attic with the rest of them"
    ink = write_text(text, seed=1, sloppiness=2, page_width_mm=170)
    half = len(write_text("we think that it is time", seed=1)) - 2  # without its bar and its dot
    settings = robot_settings(tmp_path, "speed_up = 200")
    daemon = start_daemon("--source", "none", "--robot", "sim", *settings)
    await robot_is(daemon, "disarmed")

    async def centres_once_drawn(strokes, count):
        await client.command("robot", action="pause")
        for stroke in strokes:
            await client.write(stroke.samples)
        page = await final_page(client, count)
        await client.command("robot", action="resume")
        await eventually(lambda: len(strokes_on(daemon)) == count)
        await robot_is(daemon, "armed", backlog=0)
        return centres(stroke["points"] for stroke in page)

    def centres(strokes):
        return np.array([(s[:, :2].min(axis=0) + s[:, :2].max(axis=0)) / 2 for s in strokes])

    async with connect(daemon.url) as client:
        await client.command("robot", action="arm")
        before = await centres_once_drawn(ink[:half], half)
        after = await centres_once_drawn(ink[half:], len(ink))
    off_mm = centres(strokes_on(daemon)) - after
    assert off_mm[:half] == pytest.approx(before - after[:half], abs=0.3)
    assert np.hypot(*off_mm[half - 1]) > 1.5  # the gap that the levelled rest would have left
    assert np.hypot(*(off_mm[half : half + 2] - off_mm[half - 1]).T).max() < 1.5
    assert np.hypot(*off_mm[-10:].T).max() < 0.3  # the last line is as level as on the page


async def test_a_killed_child_or_daemon_leaves_it_stopped_and_disarmed(start_daemon):
    long_line = line(190, count=400)
    long_line[:, 0] = np.linspace(10, 280, 400)

    async def draw_until_down(daemon):
        async with connect(daemon.url) as client:
            await client.command("robot", action="arm")
            await robot_is(daemon, "needs_origin")
            await client.command("robot", action="origin", position=[0, 0, 3])
            rest_mm = grbl.position[2]
            await client.write(long_line)
        await eventually(lambda: grbl.position[2] < rest_mm - 3.2)
        return rest_mm

    with FakeGrbl(speed_up=1) as grbl:
        daemon = start_daemon(*AS_WRITTEN, "--robot", grbl.spec)
        assert "starts disarmed" in (await robot_is(daemon, "disarmed"))["reason"]
        assert not grbl.commands
        rest_mm = await draw_until_down(daemon)
        await robot_is(daemon, "drawing")
        os.kill(*children_of(daemon, "inkd.daemon.robot.child"), signal.SIGKILL)
        robot = await robot_is(daemon, "disarmed", fault=True, backlog=0)
        assert "process ended" in robot["reason"] and "has been lifted" in robot["reason"]
        assert not grbl.is_moving and rest_mm - 0.01 <= grbl.position[2] < rest_mm + 3

        rest_mm, start_mm = await draw_until_down(daemon), grbl.position[0]
        daemon.process.kill()
        daemon.process.wait()
        await eventually(lambda: grbl.position[2] > rest_mm - 0.1 and not grbl.is_moving)
        assert grbl.position[0] < start_mm + 250
