"""The newest character in each style, from the pen to the robot's paper."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from playwright.async_api import expect

from inkd.pipeline.restyling import styles
from inkd.pipeline.synthetic import write_text
from inkd.store.access import kept_tokens
from inkd_protocols.client import connect
from inkd_protocols.commands import CommandError
from tests.characters import write_character
from tests.daemon.viewer_tab import until
from tests.following import robot_settings
from tests.listening import next_of

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_visitor_sends_one_to_the_armed_robot(tab, start_daemon, tmp_path):
    # The paper holds what is written and one character more.
    settings = robot_settings(tmp_path, 'speed_up = 50\npaper = "120x70"')
    shared = ("--source", "none", "--public-url", "http://ink.test", "--idle-time", "3600")
    robot = ("--robot", "sim", "--robot-rotation", "90", *settings)
    daemon = start_daemon(*shared, "--exhibit", *robot)
    tokens, panel = kept_tokens("daemon"), tab.page.locator(".restyled")
    tiles, name = panel.locator(".style"), styles()[0].name
    link = {"token": tokens.control}
    await tab.open(f"{daemon.url}/stage?token={tokens.control}")
    async with (
        connect(daemon.url, token=tokens.control) as owner,
        connect(daemon.url, token=tokens.watch) as watcher,
    ):

        async def fetched(path):
            return await (await tab.page.request.get(daemon.url + path, params=link)).json()

        async def marks():
            return np.array((await fetched("/robot/paper"))["marks"])

        async def robot_is(state, **fields):
            async def is_so():
                robot = (await fetched("/health"))["robot"]
                return {"state": state, **fields}.items() <= robot.items()

            await until(is_so)

        async def newest(count):
            while len((style := await next_of(watcher, "style"))["strokes"]) != count:
                pass
            return style["strokes"]

        async def until_drawn(name):
            await robot_is("armed", last_job={"name": f"generated: {name}", "error": None})

        for stroke in write_text("water"):
            await owner.write(stroke.samples)
        word = await next_of(watcher, "style", script=None)
        with pytest.raises(CommandError, match="has a script"):
            await watcher.command("restyle", strokes=word["strokes"])
        assert not [sent for sent in tab.sent if sent["type"] == "restyle"]
        await owner.command("done")

        await write_character(owner, "永")
        await expect(tiles.locator("img")).to_have_count(len(styles()))
        await expect(panel).to_contain_text("Generated")
        source = await tiles.locator("img").first.get_attribute("src")
        assert Image.open(io.BytesIO(base64.b64decode(source.split(",")[1]))).info["generated"]
        await robot_is("disarmed")
        await tiles.first.click()
        await expect(panel.locator("figure img")).to_be_visible()
        await expect(panel).to_contain_text("not armed")
        assert not [sent for sent in tab.sent if sent["type"] == "robot"]
        plot = {"action": "restyle", "strokes": [s["stroke"] for s in owner.page.strokes]}
        with pytest.raises(CommandError, match="disarmed"):
            await owner.command("robot", **plot, style=name)
        await owner.command("undo")
        await expect(panel.locator("figure img")).to_have_count(0)
        await owner.command("done")
        await expect(panel).to_have_count(0)

        await owner.command("robot", action="arm")
        await write_character(owner, "林", 20, 120)
        plot["strokes"] = await newest(8)
        await watcher.command("restyle", strokes=plot["strokes"])
        with pytest.raises(CommandError, match="only for watching"):
            await watcher.command("robot", **plot, style=name)
        with pytest.raises(CommandError, match="no such style"):
            await owner.command("robot", **plot, style="nobody")
        await expect(panel).to_contain_text("the robot writes it")
        await tiles.first.click()
        await until_drawn(name)
        paper = await marks()
        # It waited for the pen's eight strokes.
        written, added = np.split(paper, [np.flatnonzero(paper[:, 3] == 0)[8]])
        assert 30 < np.ptp(added[:, :2], axis=0).max() < 41
        assert added[:, 0].min() > written[:, 0].max() + 4

        await expect(panel).to_contain_text("the robot writes it")
        await tiles.nth(1).click()
        await expect(panel).to_contain_text("needs a new sheet")
        assert len(await marks()) == len(paper)
        await owner.command("robot", action="resume")
        await until_drawn(styles()[1].name)
        assert (await marks())[:, 0].max() < 56

        # Arming does not free the sheet, and a stop calls off what waits for a new one.
        for action in ("stop", "arm"):
            await owner.command("robot", action=action)
        await owner.command("robot", **plot, style=name)
        await until_drawn(name)
        await owner.command("robot", **plot, style=name)
        await robot_is("waiting_for_paper")
        await owner.command("robot", action="stop")
        await robot_is("disarmed", last_job={"name": f"generated: {name}", "error": "stopped"})
    await tab.page.close()
