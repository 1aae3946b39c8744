"""What is published to a real mosquitto, and what is obeyed from it."""

import asyncio
import json
import time

import pytest

from inkd.daemon.mqtt import FRAME_S, SYNC_INTERVAL_S
from inkd_protocols.client import connect
from tests.listening import contents, final_page, line, next_of, of_type, read_until


@pytest.fixture
def start(start_daemon, broker):
    async def start_connected(*options):
        subscriber = await broker.subscribe()
        daemon = start_daemon("--mqtt", broker.url, "--station", "desk", *options)
        await next_of(subscriber, "synced")
        return daemon, subscriber

    return start_connected


def command(kind, **fields):
    return json.dumps({"type": kind, "id": kind, **fields}).encode()


async def test_ink_is_batched_by_frame_and_only_status_is_retained(start, broker):
    daemon, subscriber = await start()
    rows, began = line(count=300), time.monotonic()
    async with connect(daemon.url, topics=[]) as client:
        for row in rows:
            await client.write(row, up=False)
            await asyncio.sleep(0.001)
        received, batches = 0, 0
        while received < len(rows):
            ink = await next_of(subscriber, "ink")
            assert ink["start"] == received
            received, batches = received + len(ink["points"]), batches + 1
        assert 1 < batches <= (time.monotonic() - began) / FRAME_S + 1
        await client.write([])
        await client.command("undo")
    await next_of(subscriber, "erase")
    await next_of(subscriber, "status")
    assert [(m["type"], m["online"]) for m in await broker.retained()] == [("status", True)]


async def test_a_late_subscriber_asks_for_the_page_and_requests_are_gathered(start, broker):
    daemon, _ = await start()
    async with connect(daemon.url) as client:
        await client.write(line())
        await final_page(client, 1)
        late, began = await broker.subscribe(), time.monotonic()
        for _ in range(10):
            broker.publish("inkd/desk/sync")
        messages = await read_until(late, "synced", count=1)
        assert contents(late.page) == contents(client.page)
        await client.command("undo")
        messages += await read_until(late, "erase")
    assert len(of_type(messages, "hello")) <= (time.monotonic() - began) / SYNC_INTERVAL_S + 1
    seqs = [message["seq"] for message in messages]
    assert seqs == sorted(set(seqs))


async def test_commands_are_off_by_default(start, broker):
    _, subscriber = await start()
    broker.publish("inkd/desk/command", command("pause"))
    broker.publish("inkd/desk/sync")
    assert (await next_of(subscriber, "hello"))["paused"] is False


async def test_commands_are_obeyed_once_enabled_but_never_a_retained_one(start, broker):
    broker.publish("inkd/desk/command", command("pause"), retain=True)
    daemon, subscriber = await start("--mqtt-commands")
    page = daemon.health()["page"]
    broker.publish("inkd/desk/command", command("new_page"), retain=True)
    broker.publish("inkd/desk/command", b"")
    assert (await next_of(subscriber, "error"))["code"] == "malformed"
    broker.publish("inkd/desk/command", command("pen", points=line().tolist(), up=True))
    assert (await next_of(subscriber, "ok"))["id"] == "pen"
    assert [stroke["page"] for stroke in subscriber.page.strokes] == [page]


@pytest.mark.parametrize("ending", ["kill", "terminate"])
async def test_offline_is_retained_however_the_daemon_ends(start, broker, ending):
    daemon, subscriber = await start()
    await next_of(subscriber, "status", online=True)
    getattr(daemon.process, ending)()
    await next_of(subscriber, "status", online=False)
    assert [status["online"] for status in await broker.retained()] == [False]


async def test_the_last_strokes_reach_the_broker_before_a_clean_exit(start):
    daemon, subscriber = await start()
    await daemon.until_neatening()
    async with connect(daemon.url) as client:
        await client.write(line(), up=False)
        daemon.process.terminate()
        await next_of(subscriber, "status", online=False)
    assert [stroke["final"] for stroke in subscriber.page.strokes] == [True]
