"""The toolbar, its keys and its languages."""

import re

import pytest
from playwright.async_api import expect

import inkd
from inkd.store.access import kept_tokens
from inkd_protocols.ink import PRESSURE, Y
from tests.daemon.viewer.script import (
    IDS,
    Script,
    hello,
    rows_sent,
)
from tests.daemon.viewer_tab import BLUE, Tab, until
from tests.sharing import SHARED

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_mouse_writes_and_the_toolbar_edits_turns_pages_and_polishes(tab, start_daemon):
    daemon = start_daemon("--source", "none", "--level", "0.5")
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

    await tab.page.keyboard.press("e")
    assert await tab.page.is_hidden("#mode")
    await tab.page.click("#colour")
    await tab.page.fill("#color", "#0000ff")
    await tab.page.keyboard.press("Escape")
    await tab.draw_line(80, "pen", force=1)
    await tab.until_colour(BLUE)

    await tab.page.click("#new-page")
    await tab.until_blank(70, 60)
    await tab.page.keyboard.press("[")
    await tab.until_ink(70, 60)
    assert await tab.page.inner_text("#page-number") == "1 / 2"
    assert await tab.page.is_disabled("#previous-page")
    await tab.page.click("#next-page")
    await tab.until_blank(70, 60)

    assert await tab.page.input_value("#level") == "0.5"
    tab.sent.clear()
    await tab.page.keyboard.press("n")
    await expect(tab.page.locator("#neatness")).to_be_focused()
    await tab.page.press("#level", "End")
    await tab.page.press("#neatness", "Home")
    await tab.page.click("#polish")
    await until(lambda: len(tab.sent) == 5)
    assert [command["type"] for command in tab.sent] == ["set", "polish", "set", "polish", "polish"]
    await daemon.until(lambda s: (s["settings"]["level"], s["settings"]["neatness"]) == (1, 0))


async def test_keys_alone_choose_a_brush_pause_and_export_behind_a_token(
    tab, start_daemon, tmp_path
):
    daemon = start_daemon(*SHARED)
    await tab.open(f"{daemon.url}/?token={kept_tokens('daemon').control}")
    keyboard = tab.page.keyboard
    await tab.page.press("#brush", "Enter")
    await expect(tab.page.locator("[name=brush][value=pen]")).to_be_focused()
    await keyboard.press("Tab")
    await keyboard.press("Enter")
    await expect(tab.page.locator("[value=fountain]")).to_have_attribute("aria-pressed", "true")

    await keyboard.press("t")
    assert await tab.page.locator(".group > :visible").evaluate_all(IDS) == ["fold"]
    await keyboard.press("Shift+P")
    await tab.until_notice("Paused")
    await keyboard.press("Shift+P")
    await tab.until_notice("")
    await tab.measure()
    await tab.draw_line(60)
    await tab.until_ink(70, 60)

    await keyboard.press("s")
    await expect(tab.page.locator("[value=pdf]")).to_be_focused()
    async with tab.page.expect_download() as started:
        await tab.page.press("[value=csv]", "Enter")
    download = await started.value
    await download.save_as(saved := tmp_path / download.suggested_filename)
    (written,) = inkd.read(saved)
    assert written.samples[:, Y] == pytest.approx(60, abs=0.5)


async def test_keys_work_on_other_layouts(tab, script):
    middle = hello()
    middle["page"] |= {"number": 2, "count": 3}
    await script.send(middle)
    presses = [
        ({"key": "[", "code": "Digit8", "ctrlKey": True, "altKey": True}, "previous_page"),  # AltGr
        ({"key": "]", "code": "Digit6", "altKey": True}, "next_page"),  # a German Mac
        ({"key": "[", "code": "BracketLeft", "metaKey": True}, None),  # the browser's Back
        ({"key": "ArrowLeft", "code": "ArrowLeft", "shiftKey": True}, "previous_page"),
        ({"key": "z", "code": "KeyY", "ctrlKey": True}, "undo"),  # QWERTZ
        ({"key": "я", "code": "KeyZ", "ctrlKey": True}, "undo"),
        ({"key": "p", "code": "KeyP", "ctrlKey": True}, None),  # the browser's Print
        ({"key": "Process", "code": "KeyP"}, "polish"),  # an input method
    ]
    for press, _ in presses:
        await tab.page.dispatch_event("body", "keydown", press)
    expected = [command for _, command in presses if command]
    await until(lambda: len(tab.sent) >= len(expected))

    assert [command["type"] for command in tab.sent] == expected


@pytest.mark.parametrize(("width", "height"), [(360, 640), (667, 320)])
async def test_on_a_phone_all_is_in_reach_and_shutting_a_menu_leaves_no_dot(
    tab, site, width, height
):
    await tab.page.set_viewport_size({"width": width, "height": height})
    await Script(tab, site).start()
    misplaced = """(all) => all.filter((button) => {
        const { x, y, width, height } = button.getBoundingClientRect();
        const top = document.elementFromPoint(x + width / 2, y + height / 2);
        return !button.contains(top) || Math.min(width, height) < 40;
    }).map((button) => button.id || button.value)"""
    assert await tab.page.locator("#toolbar button:visible").evaluate_all(misplaced) == []
    assert tab.px_per_mm * 297 > 0.55 * width

    await tab.page.tap("#look")
    await expect(tab.page.locator("[value=paper]")).to_be_focused()
    assert await tab.page.locator("#look-menu button").evaluate_all(misplaced) == []
    await tab.page.touchscreen.tap(**tab.at(10, 10))
    await expect(tab.page.locator("#look-menu")).to_be_hidden()
    await tab.page.tap("#undo")
    assert await until(lambda: tab.sent) == [{"type": "undo"}]


async def test_a_chinese_browser_gets_no_english_unless_it_asks(browser, site):
    page = await browser.new_page(locale="zh-CN")
    script = Script(tab := Tab(page, None), site)
    await script.start()
    script.post(hello() | {"brushes": {"wet": {}, "dry": {}}, "paused": True})
    await tab.until_notice("已暂停")
    await page.keyboard.press("?")
    labels = await page.evaluate("""() => [
        ...[...document.querySelectorAll("main, nav, .menu, dt")].map((e) => e.textContent),
        ...[...document.querySelectorAll("[aria-label]")].map((e) => e.ariaLabel),
    ]""")
    formats = {"PDF", "PNG", "SVG", "Xournal", "InkML", "CSV"}
    assert set(re.findall(r"[A-Z][a-z]+(?:ML)?|[A-Z]{3}|[a-z]+", " ".join(labels))) == formats
    assert await page.locator("dt").count() > 10

    await tab.open(f"{site}?lang=en")
    assert await page.get_attribute("#undo", "aria-label") == "Undo"
    await page.close()
