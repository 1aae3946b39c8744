"""The script bars, a master's advice, and tracing a character on the stage."""

import re

import numpy as np
import pytest
from playwright.async_api import expect

import inkd
from inkd.daemon.site import VIEWER
from inkd.pipeline.synthetic import write_text
from inkd_protocols.client import connect
from inkd_protocols.ink import Stroke
from tests.characters import add_to_library, strokes_of, write_character
from tests.daemon.viewer_tab import until
from tests.listening import line, next_of

pytestmark = pytest.mark.asyncio(loop_scope="session")

MARKUP = "<img src=x onerror=alert(1)>"
WAY_ON_SCREEN = """way => Array.from({ length: 12 }, (_, i) => {
    const point = way.getPointAtLength((way.getTotalLength() * i) / 11);
    const { x, y } = new DOMPoint(point.x, point.y).matrixTransform(way.getScreenCTM());
    return [x, y];
})"""


async def shown_stroke(tab):
    """In page mm, as the visitor sees it."""
    await tab.measure()
    on_screen = np.array(await tab.page.locator(".way").evaluate(WAY_ON_SCREEN))
    return (on_screen - list(tab.at(0, 0).values())) / tab.px_per_mm


def rows_along(path):
    rows = line(count=len(path))
    rows[:, :2] = path
    return rows


async def test_bars_advice_and_matches_are_for_characters_alone(tab, start_daemon, tmp_path):
    inkd.enroll(MARKUP, *[[Stroke(rows) for rows in strokes_of(each)] for each in "永田川三林"])
    daemon, page, frames = start_daemon("--source", "none"), tab.page, []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))
    await tab.open(f"{daemon.url}/?lang=zh")
    async with connect(daemon.url) as writer:
        for stroke in write_text("water under bridge"):
            await writer.write(stroke.samples)
        await until(lambda: any('"others":3' in frame for frame in frames))
        await tab.next_frame()
        assert await page.locator("#beside").is_hidden()

        # Three strokes might be a sign, but the library has this one.
        add_to_library(tmp_path / "masters", "永田川三林", MARKUP)
        await writer.command("new_page")
        await write_character(writer, "三")
        await expect(page.locator(".matches figcaption")).to_have_text(f"三 {MARKUP}楷书")
        await expect(page.locator(".scripts")).to_be_visible()
        await writer.command("undo")
        await expect(page.locator(".match")).to_have_count(0)

        await writer.command("new_page")
        await write_character(writer, "林")
        await expect(page.locator(".scripts .best")).to_contain_text(re.compile(r"书\d+%"))
        await page.select_option(".scripts select", MARKUP)
        await expect(page.locator(".counsel p")).to_contain_text("接近")
        assert int((await page.inner_text(".closeness output"))[:-1]) >= 50
        assert await page.locator(".scripts img, .matches img").count() == 0
        await writer.command("new_page")
        await expect(page.locator(".counsel")).to_contain_text("写一个字")
        assert await page.locator(".scripts .best").count() == 0


async def test_a_visitor_traces_a_character_and_the_model_is_never_ink(tab, start_daemon):
    daemon, page = start_daemon("--source", "none", "--exhibit"), tab.page
    panel = page.locator(".lesson")
    await tab.open(f"{daemon.url}/stage")
    await page.click("#trace")
    await expect(panel).to_contain_text("Stroke 1 / 5")
    async with connect(daemon.url) as tablet:
        assert (await next_of(tablet, "synced"))["count"] == 0
        await tablet.write(line())
        await expect(panel).to_contain_text("Not quite.")
        await tablet.command("undo")

        first, *others = await shown_stroke(tab)
        await tab.pointer("down", *first)
        for point in others:
            await tab.pointer("drag", *point)
        await tab.pointer("up", *others[-1])
        for number in range(2, 6):
            await expect(panel).to_contain_text(f"Stroke {number} / 5")
            path = await shown_stroke(tab) + (0, 7 * (number == 5))
            await tablet.write(rows_along(path))
        await expect(panel).to_contain_text("put stroke 5 a little higher")
        assert 70 < int((await panel.locator(".dial").inner_text())[:-1]) < 99
        assert len(tablet.page.strokes) == 5

        await tablet.command("undo")
        await expect(panel).to_contain_text("Stroke 5 / 5")
        await tablet.write(rows_along((await shown_stroke(tab))[::-1]))
        await expect(panel).to_contain_text("write stroke 5 from its other end")
        await panel.get_by_text("Try again").click()
        await expect(panel).to_contain_text("Stroke 1 / 5")
        await page.click("#done")
        await expect(page.locator("#copybook")).to_be_hidden()
        await expect(page.locator("#invitation")).to_be_visible()


async def test_lone_lines_open_no_panel(tab, script):
    script_is = {"page": "p", "script": "seal", "probabilities": {"seal": 1}}
    verdict = {"type": "verdict", "characters": 5, "others": 0} | script_is
    await script.send(*[{"type": "style", "strokes": [n]} | script_is for n in "abcde"], verdict)
    assert await tab.page.locator(".scripts").count() == 0

    await script.send({"type": "style", "strokes": list("abcde")} | script_is, verdict)
    assert await tab.page.locator(".scripts").count() == 1


async def test_every_remark_has_its_chinese():
    remarks = re.findall(r'"[A-Z].+?\."', (VIEWER / "likeness.js").read_text())
    assert len(remarks) > 8
    assert [each for each in remarks if each not in (VIEWER / "chinese.js").read_text()] == []
