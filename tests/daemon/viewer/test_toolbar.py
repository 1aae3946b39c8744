"""The toolbar, its keys and its languages."""

import pytest
from playwright.async_api import expect

from inkd_protocols.ink import PRESSURE
from tests.daemon.viewer.script import (
    rows_sent,
)
from tests.daemon.viewer_tab import BLUE, until

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_mouse_writes_and_the_toolbar_edits(tab, start_daemon):
    daemon = start_daemon("--source", "none")
    await tab.open(daemon.url)

    await tab.pointer("down", 50, 60)
    for x_mm in range(55, 95, 5):
        await tab.pointer("drag", x_mm, 60)
    await tab.until_ink(60, 60)
    await tab.pointer("up", 90, 60)
    await tab.until_ink(90, 60)
    assert set(rows_sent(tab, "mouse")[:, PRESSURE]) == {0.5}

    await tab.page.click("#undo")
    await tab.until_blank(60, 60)
    await tab.page.keyboard.press("Control+Shift+Z")
    await tab.until_ink(60, 60)

    await tab.page.keyboard.press("e")
    await tab.draw_line(60)
    await tab.until_blank(60, 60)
    await tab.page.keyboard.press("Control+z")
    await tab.until_ink(60, 60)

    await tab.page.click("#new-page")
    await tab.until_blank(60, 60)

    await tab.page.click("#neatening")
    await tab.page.locator("#neatness").fill("0.25")
    await daemon.until(lambda status: status["settings"]["neatness"] == 0.25)


async def test_pages_turn_back_and_forth_and_ink_takes_the_chosen_colour(tab, start_daemon):
    await tab.open(start_daemon("--source", "none").url)
    assert await tab.page.is_hidden("#mode")
    await tab.page.click("#colour")
    await tab.page.fill("#color", "#0000ff")
    await tab.page.keyboard.press("Escape")
    await tab.draw_line(60, "pen", force=1)
    await tab.until_colour(BLUE)

    await tab.page.click("#new-page")
    await tab.until_blank(70, 60)
    await tab.page.keyboard.press("[")
    await tab.until_ink(70, 60)
    assert await tab.page.inner_text("#page-number") == "1 / 2"
    assert await tab.page.is_disabled("#previous-page")
    await tab.page.click("#next-page")
    await tab.until_blank(70, 60)


async def test_the_sliders_and_the_button_polish_the_page(tab, start_daemon):
    daemon = start_daemon("--source", "none", "--level", "0.5", "--writer", "<b>Ada")
    await tab.open(daemon.url)
    assert await tab.page.input_value("#level") == "0.5"
    assert await tab.page.title() == "<b>Ada · inkd"

    await tab.page.keyboard.press("n")
    await expect(tab.page.locator("#neatness")).to_be_focused()
    await tab.page.press("#level", "End")
    await tab.page.press("#neatness", "Home")
    await tab.page.click("#polish")
    await until(lambda: len(tab.sent) == 5)
    assert [command["type"] for command in tab.sent] == ["set", "polish", "set", "polish", "polish"]
    await daemon.until(lambda s: (s["settings"]["level"], s["settings"]["neatness"]) == (1, 0))
