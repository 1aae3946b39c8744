"""docs/guides/teacher.md"""

import io
import re
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.async_api import expect

from inkd_protocols.client import connect
from tests.daemon.viewer.script import IDS
from tests.days import material
from tests.listening import final_page, next_of
from tests.programs import require_program


async def painted_share(tab):
    png = await tab.page.screenshot(omit_background=True)
    return (np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))[..., 3] > 0).mean()


async def test_a_teachers_day(day):
    day.follow("teacher")
    # As shared, but on loopback.
    day.substitutes["0.0.0.0"] = f"127.0.0.1 --public-url http://127.0.0.1:{day.port}"
    assert "state can be kept" in await day.run("inkd doctor")

    ink = material.sentence()
    daemon = await day.serve("inkd run", source=material.recorded(ink), speed=0)
    links = dict(re.findall(r"^(\w+).*: (http\S+)$", await day.run("inkd links"), re.M))
    assert list(links) == ["Watch", "Projector", "OBS"]
    everything = await day.output(await day.spawn(["inkd", "links"]))
    control = re.search(r"Control.*: (\S+)", everything)[1]
    desk, projector = await day.open(control), await day.open(links["Projector"], (800, 450))
    phone = await day.open(links["Watch"], (390, 750), device_scale_factor=2)
    obs = await day.open(links["OBS"], (800, 450))

    async with connect(links["Watch"], raw=True) as pupil:
        strokes = await final_page(pupil, len(ink))
        assert any(not np.array_equal(each["points"], each["raw"]) for each in strokes)
        longest = max((each["points"] for each in strokes), key=len)
        x_mm, y_mm = longest[len(longest) // 2, :2].tolist()
        for screen in (desk, projector, phone):
            await screen.until_ink(x_mm, y_mm)
        assert await painted_share(projector) == 1
        assert await projector.page.is_hidden("#toolbar")
        assert 0 < await painted_share(obs) < 0.05
        await phone.draw_line(150)
        await phone.page.keyboard.press("Control+z")
        offered = await phone.page.locator(".group > :visible").evaluate_all(IDS)
        assert offered == ["raw", "page-number", "help", "fold"]
        assert phone.sent == []

        await desk.draw_line(150)
        await projector.until_ink(70, 150)
        await desk.page.keyboard.press("e")
        await desk.draw_line(150)
        await projector.until_blank(70, 150)
        await desk.page.keyboard.press("e")
        await desk.page.keyboard.press("Shift+N")
        await expect(phone.page.locator("#page-number")).to_have_text("2 / 2")
        await desk.draw_line(180)
        await projector.until_ink(70, 180)
        await projector.until_blank(x_mm, y_mm)
    for tab in (desk, projector, phone, obs):
        await tab.page.close()
    await day.stop(daemon)

    await day.run("inkd pages export")
    subprocess.run(
        [require_program("pdftoppm"), "-gray", "-r", "127", "lesson.pdf", "p"], check=True
    )
    first, second = (np.asarray(Image.open(page)) < 128 for page in sorted(Path().glob("p-*")))

    def is_inked(page, x_mm, y_mm):
        x, y = round(5 * x_mm), round(5 * y_mm)
        return page[y - 8 : y + 8, x - 8 : x + 8].any()

    assert is_inked(first, x_mm, y_mm) and not is_inked(first, 70, 150)
    assert is_inked(second, 70, 180) and not is_inked(second, x_mm, y_mm)

    daemon = await day.serve("inkd run", source=material.three_strokes(), speed=0)
    async with connect(daemon.url) as viewer:
        await final_page(viewer, 1 + 3)
    async with connect(daemon.url) as viewer:
        hand = (await next_of(viewer, "status"))["hand"]
    assert hand["writer"] == "Ada" and hand["words"] >= 5
