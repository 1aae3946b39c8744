"""Links, joining, and what the viewer makes of each message."""

import asyncio

import pytest

from inkd_protocols.client import connect
from tests.daemon.viewer.script import (
    IDS,
    erase,
    hello,
    ink,
    line,
    samples,
    stroke,
)
from tests.sharing import SHARED, tokens

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_each_link_gives_its_own_viewer(tab, start_daemon):
    name = "</title><img src=x onerror=alert(1)>"
    daemon = start_daemon(*SHARED, "--writer", name)
    watch, control = tokens()
    referers = []
    tab.page.on("request", lambda request: referers.append(request.headers.get("referer", "")))
    await tab.page.goto(daemon.url)
    await tab.until_notice("This page is private")

    await tab.open(f"{daemon.url}/?token={control}")
    assert tab.page.url == f"{daemon.url}/"
    await tab.open(tab.page.url)
    await tab.draw_line(60)
    await tab.until_ink(70, 60)
    assert await tab.page.title() == f"{name} · inkd"
    assert await tab.page.locator("img").count() == 0

    await tab.open(f"{daemon.url}/?token={watch}")
    await tab.until_ink(70, 60)
    tab.sent.clear()
    await tab.draw_line(100)
    await tab.page.keyboard.press("Control+z")
    shown = tab.page.locator(".group > :visible")
    assert await shown.evaluate_all(IDS) == ["raw", "page-number", "help", "fold"]
    assert tab.sent == []

    tokens("--renew")
    await tab.until_notice("has been replaced")
    await tab.until_blank(70, 60)
    assert not any("token" in referer for referer in referers)
    tab.errors[:] = [error for error in tab.errors if "401" not in error]


async def test_a_late_joiner_gets_the_page_and_follows_the_daemons_state(tab, start_daemon):
    daemon = start_daemon("--source", "none")
    async with connect(daemon.url) as client:
        await client.write(samples(100))
        await tab.open(daemon.url)
        await tab.until_ink(70, 100)

        await client.command("set", settings={"neatness": 0.15})
        await client.command("pause")
        await tab.until_notice("Paused")
        assert await tab.page.input_value("#neatness") == "0.15"
        await client.command("resume")
        await tab.until_notice("")


async def test_the_viewer_comes_back_after_the_daemon_restarts(tab, start_daemon):
    daemon = start_daemon("--source", "none")
    await tab.open(daemon.url)
    await tab.draw_line(60)
    await tab.until_ink(70, 60)

    await asyncio.to_thread(daemon.stop)
    await tab.until_notice("No connection")
    assert await tab.page.locator("#undo").is_disabled()
    start_daemon("--source", "none", "--port", daemon.port)
    await tab.until_notice("")

    await tab.draw_line(100)
    await tab.until_ink(70, 100)
    await tab.until_ink(70, 60)
    tab.errors[:] = [e for e in tab.errors if not ("WebSocket connection" in e or "net::ERR_" in e)]


async def test_the_highest_revision_wins_across_strokes_and_erases(tab, script):
    await script.send(
        *[stroke("late", line(60), revision=2), stroke("late", line(70), revision=1)],
        *[erase("erased", 3), stroke("erased", line(80), revision=2), ink("erased", line(80))],
        *[stroke("kept", line(90), revision=5), erase("kept", 4), ink("kept", line(100))],
        *[erase("undone", 2), stroke("undone", line(110), revision=3, novelty=[1])],
        *[ink("wet", line(120)), erase("wet", 1)],
        *[stroke("elsewhere", line(130), page="q"), ink("there", line(130), page="q")],
        *[erase("kept", 9, page="q"), {"type": "novelty", "page": "p"}],
    )
    await tab.next_frame()

    assert [y for y in range(60, 140, 10) if await tab.has_ink(70, y)] == [60, 90, 110]


async def test_a_snapshot_replaces_the_page(tab, script):
    await script.send(stroke("a", line(60)), stroke("b", line(70)), ink("c", line(80)))
    await tab.until_ink(70, 80)

    await script.send(hello(), stroke("b", line(70)), {"type": "synced", "count": 1})
    await tab.next_frame()

    assert [y for y in (60, 70, 80) if await tab.has_ink(70, y)] == [70]


async def test_wet_ink_has_its_tail_replaced_and_is_not_joined_across_a_gap(tab, script):
    await script.send(ink("a", line(60, 50, 70), tail=[[70, 80, 1, 0.5, 0, 0, 1]]))
    await tab.until_ink(70, 75)

    await script.send(ink("a", line(60, 80, 90), start=9), ink("a", line(60, 110, 120), start=30))
    await tab.until_blank(70, 75)

    assert [x for x in (60, 75, 100, 115) if await tab.has_ink(x, 60)] == [60, 75, 115]


async def test_a_hovering_pen_shows_a_cursor(tab, script):
    hover = {"type": "hover", "pen": "a", "x": 100, "y": 100, "tool": "pen"}
    await script.send(hover | {"near": True})
    assert (await tab.darkness(97, 97, 6, 6)).max() > 0.2
    await script.send(hover | {"near": False})
    assert (await tab.darkness(97, 97, 6, 6)).max() == 0


async def test_an_error_is_shown_as_plain_text(tab, script):
    await script.refuse("<b>bold</b>")

    assert await tab.page.inner_text("#notice small") == "<b>bold</b>"
