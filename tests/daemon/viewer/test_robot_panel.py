"""The robot's panel."""

import aiohttp
import pytest
from playwright.async_api import expect

from inkd.store.access import kept_tokens
from inkd_protocols.client import connect
from inkd_protocols.commands import CommandError
from tests.daemon.viewer.script import HAS_INK, hello
from tests.daemon.viewer_tab import until
from tests.following import robot_settings
from tests.listening import line

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_the_owner_arms_it_and_anyone_stops_it(tab, start_daemon, tmp_path):
    shared = ("--source", "none", "--public-url", "http://ink.test")
    daemon = start_daemon(*shared, "--robot", "sim", *robot_settings(tmp_path))
    tokens, panel = kept_tokens("daemon"), tab.page.locator(".robot")
    await tab.open(f"{daemon.url}/?token={tokens.control}")
    await panel.get_by_role("button", name="Arm").click()
    await panel.get_by_role("button", name="Pause").click()
    await expect(panel).to_contain_text("Paused")
    async with connect(daemon.url, token=tokens.control) as owner:
        await owner.write(line(100))
        await expect(panel).to_contain_text("1 stroke to draw")
        assert not await panel.locator(".sheet").evaluate(HAS_INK)
        await panel.get_by_role("button", name="Resume").click()
        await until(lambda: panel.locator(".sheet").evaluate(HAS_INK))

        await tab.open(f"{daemon.url}/?token={tokens.watch}&lang=zh")
        await expect(panel.get_by_role("button")).to_have_text(["停止"])
        async with tab.page.expect_response("**/robot/stop"):
            await panel.get_by_role("button").click()
        await expect(panel).to_contain_text("未启用")
        async with connect(daemon.url, token=tokens.watch) as watcher:
            with pytest.raises(CommandError, match="only for watching"):
                await watcher.command("robot", action="arm")

        await owner.command("robot", action="arm")
        await expect(panel).to_contain_text("已启用")
    async with aiohttp.ClientSession(daemon.url) as anyone:
        proxied = {"Authorization": f"Bearer {tokens.control}", "X-Forwarded-For": "192.0.2.1"}
        async with anyone.ws_connect("/ws?format=json&topics=", headers=proxied) as socket:
            await socket.send_json({"type": "robot", "action": "resume"})
            while (answer := await socket.receive_json())["type"] != "error":
                pass
        assert "own machine" in answer["message"]
        assert (await anyone.get("/robot/paper")).status == 401
        assert (await anyone.post("/robot/stop")).ok
    await expect(panel).to_contain_text("未启用")


async def test_a_fault_is_shown_as_text_and_no_robot_shows_nothing(tab, script):
    panel, reason = tab.page.locator(".robot"), "<b>the cable</b> was pulled"
    robot = {"kind": "grbl", "state": "disarmed", "backlog": 0, "fault": True, "reason": reason}
    await script.send(hello(), {"type": "status", "robot": robot})
    await expect(panel.get_by_role("alert")).to_contain_text(reason)
    await script.send({"type": "status", "robot": None})
    await expect(panel).to_have_count(0)


async def test_on_a_phone_stop_is_always_in_sight_and_says_if_it_fails(tab, script):
    await tab.page.set_viewport_size({"width": 360, "height": 640})
    matches = {"type": "matches", "strokes": [], "library": 9, "held": False, "matches": []}
    await script.send({"type": "status", "robot": {"kind": "grbl", "state": "armed"}}, matches)
    spare = tab.page.get_by_text("Stop the robot")
    await expect(tab.page.locator(".robot .stop")).to_be_in_viewport()
    await expect(spare).to_be_hidden()

    await tab.page.evaluate("beside.scrollLeft = 1000")
    await tab.page.route("**/robot/stop", lambda route: route.abort())
    await spare.tap()
    await tab.until_notice("Stop did not reach inkd")
    assert tab.sent == [{"type": "robot", "action": "stop"}]
