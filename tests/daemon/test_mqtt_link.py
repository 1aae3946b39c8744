"""A broker that is absent, restarts or freezes."""

import asyncio
import gc
import signal
from contextlib import contextmanager

from inkd.daemon import unconfirmed
from inkd.daemon.broker import parse_broker
from inkd.daemon.mqtt_client import Connector
from inkd_protocols.client import connect
from inkd_protocols.encoding import encode
from tests.daemon.light_station import LightStation
from tests.listening import contents, final_page, line, next_of, of_type, read_until
from tests.programs import eventually


@contextmanager
def frozen(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


async def test_a_broker_that_is_absent_restarts_or_freezes_delays_and_loses_nothing(
    start_daemon, broker
):
    await broker.kill()
    daemon = start_daemon("--mqtt", broker.url)
    async with connect(daemon.url) as client:
        for count in (1, 2):
            await broker.kill()
            await daemon.until(lambda status: status["mqtt"] == "connecting")
            await client.write(line(10 * count))
            await client.write(line(50))
            await client.command("undo")
            await final_page(client, count)
            with frozen(daemon.process):
                await broker.start()
                subscriber = await broker.subscribe()
            kinds = [message["type"] for message in await read_until(subscriber, "status")]
            assert kinds[: count + 2] == ["hello", *["stroke"] * count, "synced"]
            assert contents(subscriber.page) == contents(client.page)
        assert f"MQTT broker 127.0.0.1:{broker.port}" in daemon.log

        with frozen(broker.process):
            for y_mm in range(38):
                await client.write(line(y_mm, t_s=y_mm))
            await final_page(client, 40)
        await final_page(subscriber, 40)
        assert contents(subscriber.page) == contents(client.page)
        with frozen(broker.process):
            await client.write(line())
            assert daemon.stop() == 0


async def test_a_will_that_comes_late_is_put_right_and_a_namesake_is_noticed(
    add_station, broker, caplog
):
    subscriber, desk = await broker.subscribe(), add_station()
    run = (await next_of(subscriber, "status", online=True))["run"]
    will = {"type": "status", "online": False, "run": "before a power cut", "seq": 1}
    broker.publish("inkd/desk/status", encode(will), retain=True)
    await next_of(subscriber, "status", online=False)
    await next_of(subscriber, "status", online=True)
    assert [(status["run"], status["online"]) for status in await broker.retained()] == [
        (run, True)
    ]
    assert "Another station" not in caplog.text
    add_station(desk.name)
    await eventually(lambda: "Another station publishes as desk" in caplog.text)


async def test_pages_turned_while_the_broker_was_away_are_sent(broker):
    await broker.kill()
    light = LightStation("desk", broker.url)
    kept, erased = light.write(), light.write()
    light.station.erase([erased])
    light.station.new_page()
    deleted, deleted_page = light.write(), light.station.notebook.current.id
    light.station.new_page()
    light.station.drop_pages({deleted_page})
    current = light.write()
    await light.stop()
    await broker.start()
    subscriber = await broker.subscribe()
    light.start()
    messages = await read_until(subscriber, "erase")
    light.station.new_page()
    messages += await read_until(subscriber, "hello")
    await light.stop()
    sent = [(message["stroke"], message["final"]) for message in of_type(messages, "stroke")]
    assert sent == [(current, True), (kept, True)], deleted
    assert of_type(messages, "erase")[0]["strokes"][0]["stroke"] == erased


def test_what_waits_for_the_broker_is_bounded(caplog):
    waiting, points = unconfirmed.Unconfirmed(), bytes(1 << 20)
    for number in range(100):
        waiting.put({"type": "stroke", "stroke": number, "page": "old", "points": points})
    assert 0 < len(waiting.oldest(100, {"old"})) * len(points) <= unconfirmed.MAX_BYTES
    waiting.report_losses("new")
    assert "page old is not sent" in caplog.text


async def test_publishing_just_as_the_broker_goes_logs_no_fault(broker, caplog):
    async def serve(client):
        await client.subscribe("anything")
        broker.process.kill()
        broker.process.wait()
        await asyncio.sleep(0)  # so that the loss is read in this same turn, after the publishing
        await client.publish("anything", timeout=0.1)

    connector = Connector(parse_broker(broker.url, "json", False), lambda: None)
    running = asyncio.create_task(connector.run(serve))
    await eventually(lambda: "retrying" in caplog.text)
    running.cancel()
    await asyncio.gather(running, return_exceptions=True)
    assert "Exception in callback" not in caplog.text


async def test_losing_the_broker_while_saying_goodbye_logs_no_fault(broker, caplog):
    # A captured record of paho's would keep the client from being collected.
    caplog.set_level("CRITICAL", "mqtt")
    caplog.set_level("ERROR", "asyncio")
    light = LightStation("desk", broker.url)
    await next_of(await broker.subscribe(), "status")
    broker.process.send_signal(signal.SIGSTOP)
    stopping = asyncio.create_task(light.stop())
    await asyncio.sleep(0.2)
    await broker.kill()
    await stopping
    del light, stopping
    await asyncio.sleep(0.01)
    gc.collect()
    assert "never retrieved" not in caplog.text
