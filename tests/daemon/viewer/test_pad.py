"""Writing with a mouse, a finger and a stylus."""

import asyncio
import time

import numpy as np
import pytest

from inkd_protocols.client import connect
from inkd_protocols.ink import PRESSURE, TILT_X, TILT_Y, T, X, Y
from tests.daemon.viewer.script import (
    endings,
    rows_sent,
    stop_the_clock,
)
from tests.daemon.viewer_tab import until
from tests.drivers.serial.simulated import Isdv4, Pen

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_stylus_is_heard_and_the_palm_before_it_is_taken_back(tab, start_daemon):
    daemon = start_daemon("--source", "none")
    await tab.open(daemon.url)

    await tab.touch("touchStart", (150, 150))
    for x_mm in (160, 170, 180):
        await tab.touch("touchMove", (x_mm, 150))
    await tab.until_ink(155, 150)
    await tab.draw_line(60, "pen", force=0.9, tiltX=20, tiltY=-10)
    await tab.touch("touchEnd")
    await tab.draw_line(80, "pen", force=0.1)

    await tab.until_blank(155, 150)
    await tab.until_ink(90, 80)
    heavy, light = [(await tab.darkness(60, y_mm - 3, 20, 6)).sum() for y_mm in (60, 80)]
    assert heavy > 1.5 * light
    async with connect(daemon.url, raw=True) as client:
        await client.command("sync")
        first, _ = client.page.strokes
    assert first["raw"][0, [X, Y, PRESSURE, TILT_X, TILT_Y]] == pytest.approx(
        [50, 60, 0.9, 20, -10], abs=0.05
    )


async def test_no_sample_is_lost_between_frames(tab, script):
    await tab.pointer("down", 50, 60, "pen")
    await asyncio.gather(*(tab.pointer("drag", x_mm, 60, "pen") for x_mm in range(51, 90)))
    await tab.pointer("up", 89, 60, "pen")
    await until(lambda: endings(tab))

    rows = rows_sent(tab, "stylus")
    assert rows[:, X] == pytest.approx(range(50, 90), abs=0.05)
    assert (np.diff(rows[:, T]) >= 0).all()
    assert set(rows[:, PRESSURE]) == {0.5}


async def test_one_finger_writes_but_not_a_second_or_a_palm(tab, script):
    await tab.touch("touchStart", (200, 150), radius_px=70)
    await tab.touch("touchEnd")
    await tab.touch("touchStart", (50, 60))
    await tab.touch("touchStart", (50, 60), (50, 150))
    await tab.touch("touchMove", (90, 60), (90, 150))
    await tab.touch("touchCancel")
    await tab.touch("touchStart", (100, 60))
    await tab.touch("touchMove", (120, 150), radius_px=70)
    await tab.touch("touchEnd")
    await until(lambda: len(endings(tab)) == 2)

    assert endings(tab) == [("finger", "up"), ("finger", "cancel")]
    assert rows_sent(tab, "finger")[:, Y] == pytest.approx([60, 60, 60], abs=0.05)


async def test_a_finger_waits_until_the_stylus_has_gone(tab, script):
    now_s = time.time()
    await tab.pointer("hover", 100, 100, "pen", timestamp=now_s)
    for y_mm, delay_s in [(60, 0.5), (80, 10)]:
        await tab.touch("touchStart", (50, y_mm), timestamp=now_s + delay_s)
        await tab.touch("touchEnd", timestamp=now_s + delay_s)
    await until(lambda: endings(tab))

    assert rows_sent(tab, "finger")[:, Y] == pytest.approx([80], abs=0.05)


async def test_a_palm_that_bounces_just_before_the_stylus_is_taken_back(tab, script):
    await tab.pointer("hover", 100, 100, "pen", timestamp=time.time() - 10)
    await stop_the_clock(tab)

    await tab.touch("touchStart", (150, 150))
    await tab.touch("touchEnd")
    await tab.draw_line(60, "pen")
    await until(lambda: len(endings(tab)) == 2)

    assert endings(tab) == [("finger", "cancel"), ("stylus", "up")]


async def test_the_other_end_of_a_stylus_erases(tab, script):
    # Input injection has no eraser end. A hover makes a real pointer for a made-up event to use.
    await tab.page.evaluate("addEventListener('pointermove', (e) => (window.id = e.pointerId))")
    await tab.pointer("hover", 100, 100, "pen")
    press = {"pointerType": "pen", "pointerId": await tab.page.evaluate("id"), "buttons": 32}
    await tab.page.dispatch_event("#paper", "pointerdown", press)

    assert (await until(lambda: tab.sent))[0]["tool"] == "eraser"


async def test_a_tablet_that_is_also_the_pointer_inks_once_or_only_clicks(tab, start_daemon):
    async def write_through_both(y, y_mm):
        tablet.play([Pen(4000, y), Pen(4000, y, 900), Pen(5000, y, 900)])
        await tab.draw_line(y_mm, "pen")
        tablet.play([Pen(5000, y), Pen(0, 0, near=False)])

    with Isdv4() as tablet:
        daemon = await asyncio.to_thread(start_daemon, "--source", f"isdv4:{tablet.path}")
        await tab.open(daemon.url)
        async with connect(daemon.url) as client:
            await write_through_both(9315, 60)
            await tab.until_ink(58, 105)
            await tab.page.click("#mode >> text=Point")
            await tab.until_notice("Pointer mode")
            await write_through_both(2000, 80)
            await tab.page.keyboard.press("m")
            await tab.until_notice("")
            await client.command("sync")
            assert [stroke["pen"] for stroke in client.page.strokes] == ["tablet1"]
