"""`style`, `verdict`, `advice` and `lesson`, through a real daemon and a real broker."""

import asyncio

import pytest

import inkd
from inkd import write
from inkd.pipeline.synthetic import write_text
from inkd_protocols.client import connect
from inkd_protocols.commands import CommandError
from inkd_protocols.ink import Stroke
from inkd_protocols.messages import no_verdict
from tests.characters import strokes_of, write_character
from tests.listening import next_of
from tests.programs import PATIENCE_S
from tests.sharing import SHARED, tokens
from tests.stations import Bench


async def until_read(peer, *stroke_counts):
    """Until the page has just these characters, and a verdict on as many."""
    page = peer.page
    async with asyncio.timeout(PATIENCE_S):
        while not (
            tuple(len(style["strokes"]) for style in page.styles) == stroke_counts
            and page.verdict
            and page.verdict["characters"] + page.verdict["others"] == len(stroke_counts)
        ):
            await peer.receive()
    return page.verdict


async def test_styles_and_the_verdict_follow_the_page(start_daemon):
    daemon = start_daemon("--source", "none")
    async with connect(daemon.url) as client:
        await write_character(client, "永")
        *most, last = strokes_of("林", 100)
        for rows in most:
            await client.write(rows)
        await until_read(client, 5, 7)
        await client.write(last)
        verdict = await until_read(client, 5, 8)
        assert verdict["script"] == max(verdict["probabilities"], key=verdict["probabilities"].get)
        style, of_file = client.page.styles[1], inkd.style_of([Stroke(r) for r in (*most, last)])
        assert style["strokes"] == [stroke["stroke"] for stroke in client.page.strokes[5:]]
        assert style["probabilities"] == pytest.approx(of_file["probabilities"], abs=0.01)
        assert style["features"]["aspect"] == pytest.approx(of_file["features"]["aspect"])

        await client.command("erase", strokes=style["strokes"])
        await until_read(client, 5)
        await client.command("undo")
        await until_read(client, 5, 8)
        await client.command("new_page")
        assert (await until_read(client))["script"] is None
        for stroke in write_text("water under bridge"):
            await client.write(stroke.samples)
        assert (await next_of(client, "verdict", others=3))["script"] is None
        assert [style["script"] for style in client.page.styles] == [None] * 3
        await client.command("previous_page")
        await until_read(client, 5, 8)
        async with connect(daemon.url) as latecomer:
            assert (await until_read(latecomer, 5, 8))["script"] == verdict["script"]


async def test_an_unpaced_replay_reaches_a_broker(start_daemon, broker, tmp_path):
    line = [strokes_of(character, 20 + 55 * n) for n, character in enumerate("永田林")]
    write([Stroke(rows) for each in line for rows in each], tmp_path / "line.inkml")
    subscriber = await broker.subscribe()
    start_daemon(
        *("--source", f"replay:{tmp_path}/line.inkml", "--speed", "0"),
        *("--mqtt", broker.url, "--station", "desk"),
    )
    await until_read(subscriber, 5, 5, 8)
    broker.publish("inkd/desk/sync", b"")
    await next_of(subscriber, "hello")
    await until_read(subscriber, 5, 5, 8)


async def test_an_exhibit_advises_and_forgets_and_a_watcher_sees_no_own_hand(start_daemon):
    inkd.enroll("<Ada>", *[[Stroke(rows) for rows in strokes_of(each)] for each in "永田川三林"])
    daemon = start_daemon(*SHARED, "--exhibit")
    watch, control = tokens()
    async with (
        connect(daemon.url, token=control) as visitor,
        connect(daemon.url, token=watch) as watcher,
    ):
        await visitor.command("lesson")
        assert len((await next_of(visitor, "lesson", lessons=0))["counts"]) == 5
        assert visitor.page.strokes == []
        own, *shipped = (await visitor.advice())["masters"]
        assert (own, shipped) == ("<Ada>", (await watcher.advice())["masters"])
        with pytest.raises(CommandError, match="nobody of that name"):
            await watcher.advice(own)
        with pytest.raises(CommandError, match="only for watching"):
            await watcher.command("lesson")
        with pytest.raises(CommandError, match="master must be"):
            await visitor.advice(1)

        for rows in strokes_of("林"):
            await visitor.write(rows * [0.7, 1, 1, 1, 1, 1])
        await until_read(watcher, 8)
        advice = await visitor.advice(own)
        assert len(advice["strokes"]) == 8
        assert all(reason["advice"].keys() == {"en", "zh"} for reason in advice["reasons"])
        assert advice["reasons"]
        await visitor.command("done")
        await until_read(watcher)
        assert (await visitor.advice(own))["reasons"] == []


def test_a_slow_client_gets_no_style_that_has_been_replaced_or_wiped():
    bench = Bench()
    bench.drain()
    for strokes in ("a", "ab", "c"):
        bench.hub.publish({"type": "style", "strokes": list(strokes)})
    assert [message["strokes"] for message in bench.drain()] == [["a", "b"], ["c"]]
    bench.hub.publish({"type": "style", "strokes": ["d"]})
    bench.hub.publish(no_verdict("page"))
    bench.station.wipe()
    assert {message["type"] for message in bench.drain()}.isdisjoint({"style", "verdict"})
