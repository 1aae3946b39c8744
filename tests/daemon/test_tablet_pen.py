"""A tablet at a station: modes, grabs, buttons, and its echo through the browser pad."""

import asyncio
import json
import subprocess
import time
import tracemalloc

import numpy as np
import pytest

from inkd.daemon.commander import Commander
from inkd.daemon.tablet_pen import drive
from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.tablet import LOWER_BUTTON, UPPER_BUTTON, PadKeys, TabletInfo
from inkd_protocols.client import connect
from tests.daemon.viewer_tab import until
from tests.drivers.serial.simulated import Isdv4, Pen, scribble
from tests.listening import next_of
from tests.machine import Machine
from tests.pens import INFO, SIZE_MM, Hand, ends
from tests.programs import INKD
from tests.stations import Bench

SERIAL = TabletInfo("Serial Pen", "isdv4", size_mm=SIZE_MM)


class HeldTablet:
    """A `Tablet` whose frames come from the test's hand."""

    def __init__(self, info, is_busy):
        self.info, self._is_busy = info, is_busy
        self.is_grabbed = False

    async def read(self, on_event):
        self.hand = Hand(on_event, time.monotonic())
        await asyncio.Event().wait()

    def grab(self, is_grabbed):
        if is_grabbed and self._is_busy:
            raise TabletError("another program has grabbed it")
        self.is_grabbed = is_grabbed


@pytest.fixture
def bench():
    return Bench()


@pytest.fixture
async def plug(bench):
    tasks = []

    async def plug(info=INFO, is_busy=False, **settings):
        tablet = HeldTablet(info, is_busy)
        tablet.task = asyncio.create_task(drive(tablet, bench.context(**settings)))
        tasks.append(tablet.task)
        for _ in range(2):
            await asyncio.sleep(0)
        return tablet

    yield plug
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)


async def test_a_click_frees_the_pen_and_only_a_long_press_takes_it_back(bench, plug):
    tablet = await plug()
    assert tablet.is_grabbed
    tablet.hand.click(UPPER_BUTTON)
    assert (bench.station.mode, tablet.is_grabbed) == ("pointer", False)

    bench.drain()
    tablet.hand.line(50)
    tablet.hand.click(UPPER_BUTTON)
    tablet.hand.feed(PadKeys(0b10000))
    tablet.hand.feed(PadKeys(0))
    assert (bench.drain(), tablet.is_grabbed) == ([], False)

    tablet.hand.click(UPPER_BUTTON, held_s=0.6)
    tablet.hand.line(60)
    assert (ends(bench.station), tablet.is_grabbed) == ([(10, 30, 60)], True)


async def test_a_pen_with_one_button_switches_the_mode_with_it(plug):
    tablet = await plug(TabletInfo("Laptop Pen", "evdev", has_upper_button=False))
    tablet.hand.click(LOWER_BUTTON)
    assert not tablet.is_grabbed


@pytest.mark.parametrize(("before", "after"), [("writing", "pointer"), ("pointer", "writing")])
async def test_the_grab_waits_for_a_contact_to_end(bench, plug, before, after):
    bench.station.set_mode(before)
    tablet = await plug()
    tablet.hand.move(10, 20, 50, 0.5)
    bench.station.set_mode(after)
    tablet.hand.move(21, 30, 50, 0.5)
    assert tablet.is_grabbed == (before == "writing")
    tablet.hand.at(30, 50)
    assert tablet.is_grabbed == (after == "writing")
    assert ends(bench.station) == ([(10, 20, 50)] if before == "writing" else [])


async def test_pausing_and_stopping_give_the_pen_back(bench, plug):
    tablet = await plug(upper_button="pause")
    tablet.hand.click(UPPER_BUTTON)
    assert (bench.station.paused, tablet.is_grabbed) == (True, False)
    tablet.hand.click(UPPER_BUTTON, held_s=0.6)
    assert (bench.station.paused, tablet.is_grabbed) == (False, True)
    tablet.hand.move(20, 30, 30, 0.5)
    tablet.task.cancel()
    await asyncio.wait([tablet.task])
    assert (ends(bench.station), tablet.is_grabbed) == ([(20, 30, 30)], False)


async def test_a_grab_that_fails_is_reported(bench, plug):
    await plug(is_busy=True)
    [tablet] = bench.station.tablets.values()
    assert "another program" in tablet.status()["problem"]


async def test_the_pads_keys_do_what_they_are_bound_to(bench, plug):
    hand, station = (await plug()).hand, bench.station

    def press(number):
        hand.feed(PadKeys(1 << number))
        hand.feed(PadKeys(0))
        return station.notebook.number, len(ends(station))

    hand.line(50)
    undo, redo, previous_page, next_page, new_page, color = range(6)
    assert [press(key) for key in (undo, redo, next_page)] == [(1, 0), (1, 1), (1, 1)]
    turns = (new_page, new_page, previous_page, previous_page, previous_page, next_page)
    assert [press(key)[0] for key in turns] == [2, 3, 2, 1, 1, 2]
    press(color)
    hand.line(50)
    assert station.notebook.current.snapshot()[0].heading["color"] == "#c62828ff"


async def test_two_tablets_never_mix_their_strokes(bench, plug):
    first, second = (await plug()).hand, (await plug()).hand
    for x_mm in range(10, 31):
        first.at(x_mm, 50, 0.5)
        second.at(x_mm + 1, 51, 0.5)
    first.leave()
    second.leave()
    assert ends(bench.station) == [(10, 30, 50), (11, 31, 51)]


@pytest.mark.parametrize("browser_is", ["first", "second", "late"])
@pytest.mark.parametrize(
    ("info", "mode", "pointer", "heights_mm"),
    [
        pytest.param(SERIAL, "writing", True, {50}, id="cannot be grabbed"),
        pytest.param(INFO, "pointer", True, set(), id="pointer mode"),
        pytest.param(INFO, "writing", True, {50, 90}, id="grabbed, so it is a real mouse"),
        pytest.param(SERIAL, "writing", False, {50, 90}, id="another client"),
    ],
)
async def test_the_pads_echo_is_dropped(bench, plug, info, mode, pointer, heights_mm, browser_is):
    bench.station.set_mode(mode)
    hand, browser = (await plug(info)).hand, Commander("pad", bench.station, bench.outbox)

    async def point(up=False):
        command = {"type": "pen", "points": [[9, 90, 0, 0.5, 0, 0]], "up": up, "pointer": pointer}
        await browser.obey(json.dumps(command))

    if browser_is == "first":
        await point()
    hand.move(10, 30, 50, 0.5)
    if browser_is != "late":
        await point()
    hand.leave()
    await point(up=True)
    assert {y_mm for _, _, y_mm in ends(bench.station)} == heights_mm
    browser.close()


async def test_a_pen_that_falls_silent_lifts_and_leaves_and_then_no_timer_runs(bench, plug):
    hand = (await plug()).hand
    hand.move(10, 30, 50, 0.5)
    hand.at(30, 50)
    await until(lambda: any(message.get("near") is False for message in bench.drain()))
    assert ends(bench.station) == [(10, 30, 50)]
    assert ("settle", next(iter(bench.station.pens))) in bench.requests
    assert all(timer.cancelled() for timer in asyncio.get_running_loop()._scheduled)


async def test_an_hour_of_hover_stores_nothing(bench, plug):
    hand = (await plug()).hand
    hand.step_s = 0.9
    tracemalloc.start()
    for step in range(4000):
        hand.at(50 + step % 2, 50)
    held_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held_bytes < 20_000
    assert (bench.station.notebook.current.strokes, bench.requests) == ({}, [])


async def test_a_step_of_the_wall_clock_changes_no_order_and_no_timeout(bench, plug, monkeypatch):
    hand = (await plug()).hand
    for y_mm, step_s in [(50, 86400), (60, -86400), (70, 0)]:
        hand.move(10, 20, y_mm, 0.5)
        bench.unix_time_s += step_s
        monkeypatch.setattr(time, "time", lambda: bench.unix_time_s)
        await asyncio.sleep(0.01)
        hand.move(21, 30, y_mm, 0.5)
        hand.at(30, y_mm)
    await until(lambda: len(ends(bench.station)) == 3)
    strokes = bench.station.notebook.current.snapshot()
    assert ends(bench.station) == [(10, 30, y_mm) for y_mm in (50, 60, 70)]
    assert [stroke.order for stroke in strokes] == [0, 1, 2]
    assert strokes[2].heading["started"] < strokes[1].heading["started"]


async def test_a_daemon_inks_by_its_settings_names_an_unknown_tablet_and_keeps_the_open_stroke(
    start_daemon, tmp_path
):
    (tmp_path / "pens.toml").write_text("rotation = 90\n[tablets.isdv4]\nrotation = 180\n")
    [unknown] = Machine().plug("Odd\x1b[2J", vendor=0x056A)
    with Isdv4() as tablet:
        arguments = "--source=auto", f"--source=isdv4:{tablet.path}", "--mode=pointer"
        daemon = await asyncio.to_thread(
            start_daemon, *arguments, "--config", tmp_path / "pens.toml"
        )
        status = await daemon.until(lambda status: status["sources"][0]["state"] == "unknown")
        doctor = subprocess.run([INKD, "doctor", "--port", str(daemon.port)], capture_output=True)
        async with connect(daemon.url, raw=True) as client:
            assert (await next_of(client, "hello"))["mode"] == "pointer"
            await client.command("mode", mode="writing")
            loop = scribble(tablet.top_pressure)[:25]
            tablet.play(loop)
            first = await next_of(client, "stroke")
            tablet.play([Pen(0, 0), Pen(0, 0, 500), Pen(100, 0, 500)])
            await next_of(client, "ink")
            daemon.process.terminate()
            while (last := await next_of(client, "stroke"))["stroke"] == first["stroke"]:
                pass

    # The tablet, upside down, fills the page's height, and the loop stays round.
    in_units = ((297 / 2, 210 / 2) - first["raw"][:, :2]) * 18630 / 210 + (24780 / 2, 18630 / 2)
    np.testing.assert_allclose(in_units, [pen[:2] for pen in loop[2:22]], atol=0.1)
    assert last["points"][0, :2] == pytest.approx([288.2, 210], abs=0.1)
    assert daemon.stop() == 0
    assert "press M in the viewer" in daemon.log

    advice = f"inkd record hid:{unknown} -o"
    assert advice in status["sources"][0]["tablets"][0]["problem"]
    assert daemon.log.count(advice) == 1
    assert "\x1b" not in daemon.log
    assert doctor.returncode == 1
    assert advice.encode() in doctor.stdout and b"inkd is running" in doctor.stdout
