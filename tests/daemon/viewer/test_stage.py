"""Links, the overlay and the stage, and the settings that they follow."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.async_api import expect

from inkd.store.access import kept_tokens, renew_tokens
from inkd_protocols.client import connect
from inkd_protocols.commands import CommandError
from tests.daemon.viewer.script import samples
from tests.daemon.viewer_tab import until
from tests.sharing import SHARED

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def window(tab):
    png = await tab.page.screenshot(omit_background=True)
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))


async def test_each_link_gives_its_own_view_of_the_station(tab, start_daemon):
    name, sockets, referers = "</title><img src=x onerror=alert(1)>", [], []
    daemon = start_daemon(*SHARED, "--writer", name)
    watch, control = kept_tokens("daemon").watch, kept_tokens("daemon").control
    tab.page.on("request", lambda request: referers.append(request.headers.get("referer", "")))
    await tab.page.goto(daemon.url)
    await tab.until_notice("This page is private")
    tab.page.on("websocket", lambda socket: sockets.append(socket))

    async def opaque_share():
        return ((await window(tab))[..., 3] > 0).mean()

    async with connect(daemon.url, token=control, topics=[]) as writer:
        await writer.command("set", settings={"neatness": 0.15})
        await writer.command("pause")
        await tab.open(f"{daemon.url}/?token={control}")
        assert tab.page.url == f"{daemon.url}/"
        await tab.open(tab.page.url)
        await tab.until_notice("Paused")
        assert await tab.page.input_value("#neatness") == "0.15"
        assert await tab.page.title() == f"{name} · inkd"
        assert await tab.page.locator("img").count() == 0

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
        await writer.command("set", settings={"theme": "paper"})

    renew_tokens("daemon", ["watch"])
    await tab.until_notice("has been replaced")
    await tab.until_blank(70, 60)
    assert not any("token" in referer for referer in referers)
