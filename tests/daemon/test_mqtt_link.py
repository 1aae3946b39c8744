"""A broker that is absent, restarts, freezes or wants proof."""

import asyncio
import gc
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import quote

import pytest

from inkd.daemon import unconfirmed
from inkd_protocols.client import connect
from tests.certificates import certify
from tests.daemon.light_station import LightStation
from tests.listening import contents, final_page, line, next_of, of_type, read_until
from tests.programs import eventually, require_program


@contextmanager
def frozen(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("options", [[], ["--mqtt-commands"]])
async def test_each_connection_begins_with_the_page_as_it_is_now(start_daemon, broker, options):
    await broker.kill()
    daemon = start_daemon("--mqtt", broker.url, *options)
    async with connect(daemon.url) as client:
        for count in (1, 2):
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
            await broker.kill()
    assert f"MQTT broker 127.0.0.1:{broker.port}" in daemon.log


async def test_a_frozen_broker_delays_neither_ink_nor_exit(start_daemon, broker):
    subscriber = await broker.subscribe()
    daemon = start_daemon("--mqtt", broker.url)
    await next_of(subscriber, "synced")
    async with connect(daemon.url) as client:
        with frozen(broker.process):
            for y_mm in range(40):
                await client.write(line(y_mm, t_s=y_mm))
            await final_page(client, 40)
        await final_page(subscriber, 40)
        assert contents(subscriber.page) == contents(client.page)
        with frozen(broker.process):
            await client.write(line())
            assert daemon.stop() == 0


async def test_a_password_is_used_and_never_shown(start_daemon, broker, tmp_path):
    password, passwords = "s3cret/@ #", tmp_path / "passwords"
    make = [require_program("mosquitto_passwd"), "-c", "-b", passwords, "ada", password]
    subprocess.run(make, check=True)
    await broker.kill()
    await broker.start(f"password_file {passwords}", client_options=["-u", "ada", "-P", password])
    subscriber = await broker.subscribe()

    def start(secret):
        url = f"mqtt://ada:{quote(secret, safe='')}@127.0.0.1:{broker.port}"
        return start_daemon(env={"INKD_MQTT": url})

    refused, admitted = start("s3cret-but-wrong"), start(password)
    await eventually(lambda: "Not authorized" in refused.log)
    assert of_type(await read_until(subscriber, "status"), "hello")
    assert [daemon.health()["mqtt"] for daemon in (refused, admitted)] == [
        "connecting",
        "connected",
    ]
    for daemon in (refused, admitted):
        assert "s3cret" not in daemon.log + str(daemon.health())


async def test_tls_with_a_private_ca_a_client_certificate_and_a_password(
    start_daemon, broker, tmp_path
):
    ca, _ = certify(tmp_path, "ca")
    certificate, key = certify(tmp_path, "broker", "IP:127.0.0.1")
    own, own_key = certify(tmp_path, "station")
    make = [require_program("mosquitto_passwd"), "-c", "-b", tmp_path / "users", "ada", "s3cret"]
    subprocess.run(make, check=True)
    await broker.kill()
    await broker.start(
        *(f"cafile {ca}", f"certfile {certificate}", f"keyfile {key}"),
        *("require_certificate true", f"password_file {tmp_path / 'users'}"),
        client_options=[
            "--cafile",
            ca,
            "--cert",
            own,
            "--key",
            own_key,
            "-u",
            "ada",
            "-P",
            "s3cret",
        ],
    )
    subscriber = await broker.subscribe()
    trust, proof = ["--mqtt-ca", ca], ["--mqtt-cert", own, "--mqtt-key", own_key]
    for host, options, cause in [
        ("127.0.0.1", proof, "certificate verify failed"),
        ("localhost", trust + proof, "mismatch"),
        ("127.0.0.1", trust, "retrying"),
    ]:
        refused = start_daemon("--mqtt", f"mqtts://ada:s3cret@{host}:{broker.port}", *options)
        await eventually(lambda: cause in refused.log)  # noqa: B023
        refused.stop()
        assert "s3cret" not in refused.log
    url = f"mqtts://ada:s3cret@127.0.0.1:{broker.port}"
    start_daemon("--mqtt", url, "--station", "sure", *trust, *proof)
    assert (await next_of(subscriber, "hello"))["station"] == "sure"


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
    running = asyncio.create_task(light.link.run())
    messages = await read_until(subscriber, "erase")
    light.station.new_page()
    messages += await read_until(subscriber, "hello")
    running.cancel()
    await asyncio.gather(running, return_exceptions=True)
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
