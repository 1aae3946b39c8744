"""What is published to a real mosquitto, and what is obeyed from it."""

import asyncio
import json
import time

import pytest

from inkd.daemon import mqtt_listener
from inkd.daemon.mqtt import FRAME_S
from inkd.daemon.mqtt_listener import SYNC_INTERVAL_S
from inkd.daemon.robot.process import RobotProcess, RobotSetup
from inkd_protocols.client import connect
from tests.listening import contents, line, next_of, of_type, read_until
from tests.programs import eventually


@pytest.fixture
def start(add_station, broker):
    async def start_connected(**options):
        subscriber, desk = await broker.subscribe(), add_station(**options)
        await next_of(subscriber, "synced")
        return desk, subscriber

    return start_connected


def command(kind, **fields):
    return json.dumps({"type": kind, "id": kind, **fields}).encode()


async def test_ink_is_batched_by_frame_and_only_status_is_retained(start, broker):
    desk, subscriber = await start()
    rows, began = line(count=300), time.monotonic()
    for row in rows.tolist():
        desk.pen.touch([row])
        await asyncio.sleep(0.001)
    received, batches = 0, 0
    while received < len(rows):
        ink = await next_of(subscriber, "ink")
        assert ink["start"] == received
        received, batches = received + len(ink["points"]), batches + 1
    assert 1 < batches <= (time.monotonic() - began) / FRAME_S + 1
    desk.station.erase([desk.lift()])
    await next_of(subscriber, "erase")
    await next_of(subscriber, "status")
    assert [(m["type"], m["online"]) for m in await broker.retained()] == [("status", True)]


async def test_a_late_subscriber_asks_for_the_page_and_requests_are_gathered(start, broker):
    desk, subscriber = await start()
    desk.write()
    await next_of(subscriber, "stroke")
    late, began = await broker.subscribe(), time.monotonic()
    for _ in range(10):
        broker.publish("inkd/desk/sync")
        await asyncio.sleep(0.01)
    messages = await read_until(late, "synced", count=1)
    assert contents(late.page) == desk.contents
    desk.station.undo()
    messages += await read_until(late, "erase")
    assert len(of_type(messages, "hello")) <= (time.monotonic() - began) / SYNC_INTERVAL_S + 1
    seqs = [message["seq"] for message in messages]
    assert seqs == sorted(set(seqs))


async def test_commands_are_obeyed_once_enabled_but_never_a_retained_one(start, broker):
    broker.publish("inkd/desk/command", command("pause"), retain=True)
    desk, subscriber = await start(commands=True)
    page = desk.station.notebook.current.id
    broker.publish("inkd/desk/command", command("new_page"), retain=True)
    broker.publish("inkd/desk/command", b"")
    assert (await next_of(subscriber, "error"))["code"] == "malformed"
    broker.publish("inkd/desk/command", command("pen", points=line().tolist(), up=True))
    assert (await next_of(subscriber, "ok"))["id"] == "pen"
    assert [stroke["page"] for stroke in subscriber.page.strokes] == [page]


async def test_a_stop_passes_waiting_commands_and_none_is_dropped_unanswered(
    start, broker, monkeypatch
):
    monkeypatch.setattr(mqtt_listener, "MAX_WAITING_BYTES", 2 * mqtt_listener.OVERHEAD_BYTES)
    robot = RobotProcess(RobotSetup("sim", arms_from_afar=True), (297, 210), lambda: None)
    asked = []
    robot.ask = lambda action, *_, **__: asked.append(action)
    desk, subscriber = await start(commands=True, robot=robot)
    # A page that only the journal has holds later commands up, until it has been read.
    notebook = desk.station.notebook
    notebook.numbers["kept"] = 0
    broker.publish("inkd/desk/command", command("open_page", page="kept"))
    await eventually(lambda: notebook.wanted)
    sender = {"token": robot.token, "writer": "a", "sequence": 1, "sent": time.time()}
    for each in (command("robot", action="arm", **sender), command("sync"), command("undo")):
        broker.publish("inkd/desk/command", each)
    assert (await next_of(subscriber, "error", id="undo"))["code"] == "too_large"
    broker.publish("inkd/desk/robot/stop", command("anything"))
    await eventually(lambda: asked)
    notebook.wanted = None
    assert "stopped meanwhile" in (await next_of(subscriber, "error", id="robot"))["message"]
    await next_of(subscriber, "ok", id="sync")
    assert asked == ["stop"]


async def test_commands_are_off_by_default_and_a_killed_daemon_is_offline(start_daemon, broker):
    subscriber = await broker.subscribe()
    daemon = start_daemon("--mqtt", broker.url, "--station", "desk")
    await next_of(subscriber, "status", online=True)
    broker.publish("inkd/desk/command", command("pause"))
    broker.publish("inkd/desk/sync")
    assert (await next_of(subscriber, "hello"))["paused"] is False
    daemon.process.kill()
    await next_of(subscriber, "status", online=False)
    assert [status["online"] for status in await broker.retained()] == [False]


async def test_the_last_strokes_reach_the_broker_before_a_clean_exit(start_daemon, broker):
    subscriber = await broker.subscribe()
    daemon = start_daemon("--mqtt", broker.url)
    await next_of(subscriber, "status", neatener="ready")
    async with connect(daemon.url) as client:
        await client.write(line(), up=False)
        daemon.process.terminate()
        await next_of(subscriber, "status", online=False)
    assert [stroke["final"] for stroke in subscriber.page.strokes] == [True]
    assert [status["online"] for status in await broker.retained()] == [False]
