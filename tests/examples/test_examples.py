"""The examples as docs/examples.md runs them, against one daemon, Chromium and mosquitto."""

import asyncio
import json
import sys
from pathlib import Path

import pytest
from aiohttp import WSServerHandshakeError, web
from aiohttp.test_utils import TestServer as Server
from playwright.async_api import async_playwright

from inkd_protocols.client import connect
from tests.daemon.viewer_tab import QUIET_CHROMIUM, until
from tests.listening import bare_client, line, read_until
from tests.programs import PATIENCE_S, require_program

EXAMPLES = Path(__file__).parents[2] / "examples"
FLOW = {node["type"]: node for node in json.loads((EXAMPLES / "node-red.json").read_text())}

# As Node-RED calls a function node.
RUN_FUNCTION = """([code, payloads]) => {
  const context = new Map(), node = new Function("msg", "context", code);
  return payloads.map(text => node({payload: JSON.parse(text)}, context)).filter(Boolean);
}"""


@pytest.mark.parametrize("name", ["strokes.py", "strokes.html"])
def test_a_client_has_ten_lines(name):
    assert len(list(filter(None, (EXAMPLES / name).read_text().splitlines()))) <= 10


def test_the_flow_is_wired_from_the_broker_to_the_sidebar():
    source, function, debug = FLOW["mqtt in"], FLOW["function"], FLOW["debug"]
    assert (source["broker"], source["datatype"]) == (FLOW["mqtt-broker"]["id"], "json")
    assert (source["wires"], function["wires"]) == ([[function["id"]]], [[debug["id"]]])
    assert {node["z"] for node in (source, function, debug)} == {FLOW["tab"]["id"]}


async def test_each_example_receives_a_stroke(start_daemon, broker):
    files = web.Application()
    files.router.add_static("/", EXAMPLES)
    subscriber = await broker.subscribe(FLOW["mqtt in"]["topic"])
    chromium = require_program("chromium", "chromium-browser", "google-chrome")
    async with Server(files) as site, async_playwright() as playwright:
        daemon = start_daemon(
            *("--source=none", "--neatness=0", "--level=0", "--station=desk"),
            *("--allow-origin", site.make_url(""), "--mqtt", broker.url, "--mqtt-format=json"),
        )
        for origin in ("null", f"http://127.0.0.1:{site.port + 1}"):
            with pytest.raises(WSServerHandshakeError, match="403"):
                async with bare_client(daemon, origin=origin):
                    pass
        browser = await playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)
        tab = await browser.new_page()
        await tab.goto(f"{site.make_url('/strokes.html')}?inkd=127.0.0.1:{daemon.port}")
        python = await asyncio.create_subprocess_exec(
            sys.executable, EXAMPLES / "strokes.py", daemon.url, stdout=asyncio.subprocess.PIPE
        )
        await daemon.until(lambda s: s["clients"] == {"control": 2, "watch": 0, "mqtt": 1})

        async def shows(count):
            return await tab.locator("path").count() == count

        async with connect(daemon.url) as writer:
            await writer.write(line())
            printed = await asyncio.wait_for(python.stdout.readline(), PATIENCE_S)
            stroke = writer.page.strokes[0]["stroke"]
            assert printed.decode() == f"{stroke} begins at (10.0, 20.0) mm\n"
            published = await read_until(subscriber, "stroke", final=True)

            await until(lambda: shows(1))
            box = await tab.evaluate("(({x, y, width}) => [x, y, width])(page.lastChild.getBBox())")
            assert box == pytest.approx([10, 20, 20], abs=0.1)
            await writer.command("undo")
            await until(lambda: shows(0))
            await writer.command("redo")
            await until(lambda: shows(1))
            published += await read_until(subscriber, "stroke", final=True)
            await writer.command("new_page")
            await until(lambda: shows(0))

        payloads = [message["payload"].decode() for message in published]
        sent = await tab.evaluate(RUN_FUNCTION, [FLOW["function"]["func"], payloads])
        assert sent == [{"payload": {"station": "desk", "stroke": stroke, "length_mm": 20}}]
        await browser.close()
    daemon.stop()
    assert await asyncio.wait_for(python.wait(), PATIENCE_S) == 0
