"""A broker that is absent, restarts, freezes or wants proof."""

import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import quote

import pytest

from inkd_protocols.client import connect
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


async def test_tls_checks_the_brokers_certificate(start_daemon, broker, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = [require_program("openssl"), "req", "-x509", "-nodes", "-newkey", "rsa:2048"]
    make += ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*make, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    await broker.kill()
    await broker.start(
        *("allow_anonymous true", f"certfile {certificate}", f"keyfile {key}"),
        client_options=["--cafile", certificate],
    )
    subscriber, url = await broker.subscribe(), f"mqtts://127.0.0.1:{broker.port}"
    doubting = start_daemon("--mqtt", url)
    await eventually(lambda: "certificate verify failed" in doubting.log)
    start_daemon("--mqtt", url, "--station", "sure", env={"SSL_CERT_FILE": str(certificate)})
    assert (await next_of(subscriber, "hello"))["station"] == "sure"
