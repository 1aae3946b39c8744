"""docs/guides/calligraphy.md"""

import asyncio
import re

import numpy as np
from PIL import Image
from playwright.async_api import expect

from inkd_protocols.client import connect
from tests.daemon.viewer.script import HAS_INK, IDS
from tests.daemon.viewer_tab import until
from tests.days import material
from tests.days.material import CHARACTER
from tests.listening import line


async def test_a_museums_day(day):
    day.follow("calligraphy")
    count = material.lay_out_pictures()
    assert f"added: {count}." in await day.run("inkd library add")
    assert re.match(r"Yan: \d+ images", await day.run("inkd enroll"))

    daemon = await day.serve("inkd run")
    stage = await day.open(day.link("/stage"), (1280, 720))
    shown = stage.page.locator
    await expect(shown("#invitation")).to_be_visible()
    await expect(shown("#done")).to_be_hidden()
    async with connect(daemon.url, topics=["stroke"]) as tablet:

        async def ink_flows():
            await tablet.write(line(100), up=False)
            await asyncio.sleep(0.3)
            is_flowing = await shown("#particles").evaluate(HAS_INK)
            await tablet.command("pen", points=[], cancel=True)
            return is_flowing

        await until(ink_flows)
        for rows in (strokes := material.character_strokes(90, 50, 110)):
            await tablet.write(rows)
        await expect(shown("#invitation")).to_be_hidden()
        await expect(shown(".matches figcaption")).to_contain_text(CHARACTER)
        await expect(shown(".scripts .best")).to_contain_text(re.compile(r"script\d+%"))
        await expect(shown(".scripts select")).to_have_value("Yan")
        await expect(shown(".closeness output")).to_have_text(re.compile(r"\d+%"))
        await expect(shown(".restyled .style img")).to_have_count(8)
        await expect(shown(".restyled")).to_contain_text("Generated")
        await stage.page.screenshot(path="visit.png")

        await shown(".match").first.click()
        await expect(shown(".matches .progress")).to_contain_text("Stroke ")
        await until(lambda: shown(".matches canvas").evaluate(HAS_INK))
        await tablet.command("sync")
        assert [stroke["brush"] for stroke in tablet.page.strokes] == ["wet"] * len(strokes)
        x_mm, y_mm = tablet.page.strokes[1]["points"][3, :2].tolist()
        await stage.measure()
        await stage.until_ink(x_mm, y_mm)

    stage.sent.clear()
    for key in ("b", "c", "d", "g", "x", "n", "s", "Shift+P", "Shift+ArrowLeft", "e"):
        await stage.page.keyboard.press(key)
    assert await shown(":popover-open").count() == 0
    await shown("#done").click()
    await expect(shown("#invitation")).to_be_visible()
    await expect(shown(".scripts, .restyled, .match")).to_have_count(0)
    await stage.measure()
    await stage.until_blank(x_mm, y_mm)
    assert [sent["type"] for sent in stage.sent if sent["type"] != "advice"] == ["done"]
    assert await shown("#eraser").get_attribute("aria-pressed") == "false"
    await stage.open(daemon.url)
    offered = await shown(".group > :visible").evaluate_all(IDS)
    assert offered == ["eraser", "undo", "redo", "raw", "polish", "help", "fold"]
    await stage.page.close()
    await day.stop(daemon)

    questions = [
        await day.start(f"inkd {verb}") for verb in ("style", "search", "verify", "restyle")
    ]
    script, matches, verdict, _ = [await day.output(question) for question in questions]
    assert re.match(r"photo.png: (seal|clerical|cursive|running|regular) \d+%", script)
    assert f" {CHARACTER} " in matches.splitlines()[1]
    assert re.match(r"photo.png: (Like|Unlike) the hand of Yan \(score .*\n  \w", verdict)
    for picture in ("matches.png", "verdict.png", "restyled.png"):
        assert np.asarray(Image.open(picture).convert("L")).std() > 10
