"""What the viewer makes of each message."""

import pytest

from tests.daemon.viewer.script import (
    erase,
    hello,
    ink,
    line,
    stroke,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")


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
