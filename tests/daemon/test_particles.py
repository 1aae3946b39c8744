"""Particle frames from a real daemon, and their place in an outbox."""

import asyncio
import os
import signal

import numpy as np
import pytest

from inkd.daemon.hub import Hub, Stamper
from inkd.daemon.outbox import Outbox
from inkd.daemon.particles.stream import next_share, particle_budget
from inkd.daemon.sender import LEAST_WINDOW_BYTES
from inkd_protocols.client import connect
from inkd_protocols.messages import TOPICS
from inkd_protocols.particles import FRAMES_PER_S, MAX_COLORS, unpack_particles
from tests.children import children_of
from tests.daemon.viewer_tab import until
from tests.listening import line, next_of, of_type, read_until
from tests.stations import Bench


def particle_processes(daemon):
    return children_of(daemon, "particles.child")


def heights_mm(frame):
    return unpack_particles(frame).position_mm[:, 1]


async def flowing(client, y_mm, samples=20):
    """Writes a line, and gives the first frame that shows it."""
    await client.write(line(y_mm, samples))
    while not (np.abs(heights_mm(frame := await next_of(client, "particles")) - y_mm) < 20).any():
        pass
    return frame


async def expect_stillness_after(client, kind, **fields):
    frames = of_type(await read_until(client, kind, **fields), "particles")
    if not frames or frames[-1]["count"]:
        assert (await next_of(client, "particles"))["count"] == 0


async def test_frames_flow_while_ink_is_wet_and_someone_listens(start_daemon):
    daemon = start_daemon("--source", "none", "--particle-rate", "0.25")
    async with connect(daemon.url) as unaware:
        await unaware.write(line())
        async with connect(daemon.url, topics=TOPICS, encoding="json") as client:
            await client.command("sync")
            assert not particle_processes(daemon)

            async with connect(daemon.url, topics=["particles"]) as newcomer:
                first = await flowing(client, 50, samples=200)
                # Until a link has shown its speed, a frame is cut to the least window.
                assert (await next_of(newcomer, "particles"))["count"] == LEAST_WINDOW_BYTES // 8
            frames = of_type(await read_until(client, "particles", count=0), "particles")
            assert first["colors"] == ["#1c2333ff"]
            assert max(frame["count"] for frame in [first, *frames]) <= particle_budget(0.25e6)
            assert (np.diff([frame["frame"] for frame in [first, *frames]]) > 0).all()

            await flowing(client, 50)
            await flowing(client, 150)
            await client.command("undo")
            await next_of(client, "erase")
            await client.write(line(50))
            assert (heights_mm(await next_of(client, "particles")) < 100).all()

            await flowing(client, 150)
            await client.command("new_page")
            await expect_stillness_after(client, "hello")
            assert (heights_mm(await flowing(client, 50)) < 100).all()

            # Strokes do not wait for a frozen child, and nor does the pause's empty frame.
            [child] = particle_processes(daemon)
            os.kill(child, signal.SIGSTOP)
            await client.write(line(100))
            assert client.page.strokes[-1]["points"][0, 1] == 100
            await client.command("pause")
            await expect_stillness_after(client, "status", paused=True)
            await client.command("resume")

            os.kill(child, signal.SIGKILL)
            await client.write(line(100))
            await until(lambda: "particles process ended" in daemon.log)
            await flowing(client, 150)
        await until(lambda: not particle_processes(daemon))
        await unaware.command("undo")
        assert not of_type(await read_until(unaware, "erase"), "particles")


async def test_the_broker_gets_frames_only_if_asked(start_daemon, broker):
    subscriber = await broker.subscribe()
    for station, options in (("plain", []), ("lively", ["--mqtt-particles"])):
        daemon = start_daemon(
            *("--source", "none", "--station", station, "--mqtt", broker.url, *options)
        )
        await next_of(subscriber, "synced", station=station)
        async with connect(daemon.url) as client:
            await client.write(line())
        if not options:
            await next_of(subscriber, "stroke", station=station)
            await asyncio.sleep(0.1)
            assert not particle_processes(daemon)
            daemon.stop()
    frames = of_type(await read_until(subscriber, "particles", count=0), "particles")
    assert {frame["mqtt_delivery"]["topic"] for frame in frames} == {"inkd/lively/particles"}
    assert np.median(heights_mm(frames[0])) == pytest.approx(20, abs=5)


@pytest.mark.parametrize("bytes_s", [0.1e6, 2e6, 100e6])
def test_the_largest_frames_keep_to_the_rate(bytes_s):
    count, long = particle_budget(bytes_s), -1.2345678901234567e-05
    frame = {
        "type": "particles",
        "frame": 10**10,
        "count": count,
        "origin": [-100001.0] * 2,
        "unit": long,
        "colors": ["#1c2333ff"] * MAX_COLORS,
        "data": bytes(8 * count),
    }
    size = len(Stamper(Hub("s" * 64, "r" * 16, lambda: None), "json").encode(frame))
    assert 0.9 * bytes_s < size * FRAMES_PER_S < bytes_s


def test_slow_frames_thin_the_flow_and_quick_ones_restore_it():
    share = 1.0
    for took_s, settled in ((1 / 30, 0.25), (5, 0.1), (0.001, 1)):
        for _ in range(200):
            share = next_share(share, took_s)
        assert share == pytest.approx(settled, abs=0.01)


def test_only_the_newest_frame_waits_and_it_follows_strokes():
    outbox = Outbox(TOPICS, Bench().station.snapshot, lambda: None)
    list(iter(outbox.take_dry, None))
    for number in range(3):
        outbox.put({"type": "particles", "frame": number, "count": 1})
    outbox.put({"type": "stroke", "stroke": "a"})
    assert outbox.take_frame() is None
    assert outbox.take_dry()["type"] == "stroke"
    assert [frame["frame"] for frame in iter(outbox.take_frame, None)] == [2]
