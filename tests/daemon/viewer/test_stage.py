"""The overlay, the stage and the exhibit, and the settings that they follow."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.async_api import expect

from inkd_protocols.client import connect
from inkd_protocols.commands import CommandError
from tests.daemon.viewer.script import IDS, samples
from tests.daemon.viewer_tab import until
from tests.sharing import SHARED, tokens

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def window(tab):
    png = await tab.page.screenshot(omit_background=True)
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))


async def test_the_overlay_and_the_stage_follow_the_station(tab, start_daemon):
    daemon, sockets = start_daemon(*SHARED), []
    watch, control = tokens()
    tab.page.on("websocket", lambda socket: sockets.append(socket))

    async def opaque_share():
        return ((await window(tab))[..., 3] > 0).mean()

    async with connect(daemon.url, token=control, topics=[]) as writer:
        await writer.command("pause")
        await tab.open(f"{daemon.url}/overlay?token={control}")
        await tab.page.keyboard.press("h")
        await tab.draw_line(100)
        assert await opaque_share() == 0
        assert tab.sent == []
        await writer.command("resume")
        await writer.write(samples(60))
        assert await until(opaque_share) < 0.002

        await tab.open(f"{daemon.url}/stage?token={watch}")
        await tab.until_ink(70, 60)
        assert await tab.page.is_hidden("#toolbar")
        assert await opaque_share() == 1
        assert (await tab.darkness(100, 80, 40, 40)).max() == 0
        await writer.command("set", settings={"guide": "grid"})
        await expect(tab.page.locator("#guide")).to_be_visible()
        assert (await tab.darkness(100, 80, 40, 40)).max() > 0.1
        await writer.command("set", settings={"guide": "none", "theme": "chalkboard"})

        async def is_chalk_on_a_board():
            around = await tab.darkness(65, 55, 10, 10)
            return np.median(around) > 0.7 and around.min() < 0.4

        await until(is_chalk_on_a_board)

        assert not any("particles" in socket.url for socket in sockets)
        await writer.command("set", settings={"particles": True})
        await until(lambda: "topics=particles" in sockets[-1].url)
        await writer.command("set", settings={"particles": False})
        await until(sockets[-1].is_closed)
        assert not sockets[-2].is_closed()

        for wrong in ({"theme": "slate"}, {"guide": []}, {"particles": 1}):
            with pytest.raises(CommandError, match=next(iter(wrong))):
                await writer.command("set", settings=wrong)


async def test_an_exhibit_invites_offers_done_and_shows_no_settings(tab, start_daemon):
    daemon = start_daemon("--source", "none", "--exhibit")
    invitation, done = tab.page.locator("#invitation"), tab.page.locator("#done")
    await tab.open(f"{daemon.url}/stage")
    await expect(invitation).to_be_visible()
    assert await done.is_hidden()
    await tab.draw_line(60)
    await tab.until_ink(70, 60)
    await expect(invitation).to_be_hidden()

    tab.sent.clear()
    for key in ("b", "c", "d", "g", "x", "n", "s", "Shift+P", "Shift+ArrowLeft", "e"):
        await tab.page.keyboard.press(key)
    assert await tab.page.locator(":popover-open").count() == 0
    await done.click()
    await tab.until_blank(70, 60)
    await expect(invitation).to_be_visible()
    assert tab.sent == [{"type": "done"}]
    assert await tab.page.get_attribute("#eraser", "aria-pressed") == "false"

    await tab.open(daemon.url)
    offered = await tab.page.locator(".group > :visible").evaluate_all(IDS)
    assert offered == ["eraser", "undo", "redo", "raw", "polish", "help", "fold"]
