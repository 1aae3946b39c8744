"""docs/guides/programmer.md, and the examples that it uses."""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from aiohttp import WSServerHandshakeError
from playwright.async_api import Error, expect

import inkd
from inkd_protocols.client import connect
from tests.daemon.viewer_tab import until
from tests.days import material
from tests.listening import bare_client, final_page

EXAMPLES = Path(__file__).parents[2] / "examples"
FLOW = {node["type"]: node for node in json.loads((EXAMPLES / "node-red.json").read_text())}

# As Node-RED calls a function node.
RUN_FUNCTION = """([code, payloads]) => {
  const context = new Map(), node = new Function("msg", "context", code);
  return payloads.map(payload => node({payload}, context)).filter(Boolean).map(m => m.payload);
}"""


def lines_in(program):
    return len(list(filter(None, program.splitlines())))


async def test_a_programmers_day(day, broker):
    day.follow("programmer")
    day.free_port("8000")
    day.substitutes["mqtt://127.0.0.1"] = broker.url
    day.substitutes[" -t inkd"] = f" -h 127.0.0.1 -p {broker.port} -t inkd"
    Path("examples").symlink_to(EXAMPLES)
    for program in (day.program(0), (EXAMPLES / "strokes.html").read_text()):
        assert lines_in(program) <= 10
    assert day.program(0) == (EXAMPLES / "strokes.py").read_text()
    assert lines_in(day.program(1)) <= 5
    source, function, debug = FLOW["mqtt in"], FLOW["function"], FLOW["debug"]
    assert (source["broker"], source["datatype"]) == (FLOW["mqtt-broker"]["id"], "json")
    assert (source["wires"], function["wires"]) == ([[function["id"]]], [[debug["id"]]])
    assert {node["z"] for node in (source, function, debug)} == {FLOW["tab"]["id"]}

    flow = await broker.subscribe(source["topic"])
    daemon = await day.serve("inkd run")
    python = await day.spawn(["python", "-c", day.program(0), daemon.url])
    await day.start("python -m http.server")
    subscriber = await day.start("mosquitto_sub")
    for origin in ("null", "http://127.0.0.1:1"):
        with pytest.raises(WSServerHandshakeError, match="403"):
            async with bare_client(daemon, origin=origin):
                pass
    page = (await day.open()).page

    async def is_served():
        try:
            return await page.goto(f"{day.link('strokes.html')}?inkd=127.0.0.1:{day.port}")
        except Error:
            return False

    await until(is_served)
    ink, paths = material.sentence(), page.locator("path")
    async with connect(daemon.url, topics=["stroke", "erase"]) as pen:
        for stroke in ink:
            await pen.write(stroke.samples)
        strokes = {each["stroke"]: each["points"] for each in await final_page(pen, len(ink))}
        unprinted = set(strokes)
        while unprinted:
            unprinted.discard(re.match(r"(\S+) begins at \(\d", await day.line_from(python))[1])

        await expect(paths).to_have_count(len(ink))
        name, points = next(iter(strokes.items()))
        left_mm = await page.evaluate("id => document.getElementById(id).getBBox().x", name)
        assert left_mm == pytest.approx(points[:, 0].min(), abs=2)
        await pen.command("undo")
        await expect(paths).to_have_count(len(ink) - 1)
        await pen.command("redo")
        await expect(paths).to_have_count(len(ink))

        await day.run("mosquitto_pub")
        assert json.loads(await day.line_from(subscriber))["stroke"] in strokes
        payloads, finals = [], Counter()
        while min(finals[stroke] for stroke in strokes) < 2:
            payloads.append(payload := json.loads((await flow.receive())["payload"]))
            finals[payload["stroke"]] += payload["final"]
        measured = await page.evaluate(RUN_FUNCTION, [function["func"], payloads])
        assert sorted(each["stroke"] for each in measured) == sorted(strokes)
        length_mm = np.hypot(*np.diff(points[:, :2], axis=0).T).sum()
        first = next(each for each in measured if each["stroke"] == name)
        assert first["length_mm"] == pytest.approx(length_mm, rel=0.2)

        await day.run("inkd pages export")
        await pen.command("new_page")
        await expect(paths).to_have_count(0)
    await day.stop(daemon)
    await day.output(python)

    await day.output(await day.spawn(["python", "-c", day.program(1)]))
    assert len(inkd.read("notes.csv")) == len(ink)
    assert Path("neat.svg").read_text().count("<path") >= len(ink)
