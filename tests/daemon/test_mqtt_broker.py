"""A real mosquitto with passwords, TLS, an access list or limits."""

import asyncio
import json
import logging
import re
import subprocess
from pathlib import Path
from urllib.parse import quote

import aiomqtt
import numpy as np
import pytest

from inkd.daemon import mqtt_client, mqtt_listener
from inkd.daemon.broker import parse_broker
from inkd.daemon.wall.room import Room
from inkd.daemon.wall.subscriber import follow_broker
from inkd_protocols.encoding import decode, encode
from inkd_protocols.errors import InkError
from tests.certificates import certify
from tests.listening import final_page, line, next_of
from tests.programs import PATIENCE_S, eventually, require_program


@pytest.fixture(autouse=True)
def short_waits(monkeypatch, caplog):
    monkeypatch.setattr(mqtt_client, "FIRST_RETRY_S", 0.05)
    monkeypatch.setattr(mqtt_client, "LONGEST_RETRY_S", 0.2)
    caplog.set_level(logging.INFO)


def users_setting(folder, password):
    make = [require_program("mosquitto_passwd"), "-c", "-b", folder / "users", "ada", password]
    subprocess.run(make, check=True)
    return f"password_file {folder / 'users'}"


async def restart(broker, *settings, **options):
    await broker.kill()
    await broker.start(*settings, **options)


async def test_tls_with_a_private_ca_a_client_certificate_and_a_password(
    start_daemon, add_station, broker, tmp_path, caplog, monkeypatch
):
    monkeypatch.setattr(mqtt_client, "ANSWER_S", 1.0)
    ca, _ = certify(tmp_path, "ca")
    certificate, key = certify(tmp_path, "broker", "IP:127.0.0.1")
    own, own_key = certify(tmp_path, "station")
    password = "s3cret/@ #"
    await restart(
        broker,
        *(f"cafile {ca}", f"certfile {certificate}", f"keyfile {key}"),
        *("require_certificate true", users_setting(tmp_path, password)),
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
            password,
        ],
    )
    subscriber = await broker.subscribe()

    def url(host="127.0.0.1", secret=password):
        return f"mqtts://ada:{quote(secret, safe='')}@{host}:{broker.port}"

    proof = {"certificate": own, "key": own_key}
    for address, files, cause in [
        (url(), proof, "certificate verify failed"),
        (url("localhost"), {"ca": ca, **proof}, "mismatch"),
        (url(secret="s3cret-but-wrong"), {"ca": ca, **proof}, "Not authorized"),
        (url(), {"ca": ca}, "--mqtt-cert"),
    ]:
        caplog.clear()
        refused = add_station(url=address, **files)
        await eventually(lambda: cause in caplog.text)  # noqa: B023
        assert not refused.link.connected
        await refused.stop()
        assert "s3cret" not in caplog.text
    options = ["--mqtt-ca", ca, "--mqtt-cert", own, "--mqtt-key", own_key]
    daemon = start_daemon("--station", "sure", *options, env={"INKD_MQTT": url()})
    assert (await next_of(subscriber, "hello"))["station"] == "sure"
    assert "s3cret" not in daemon.log + str(await daemon.until(lambda s: s["mqtt"] == "connected"))


@pytest.mark.parametrize(
    "rest", [":s3cret@hub", "hub:0", "a b", "a\0b", "ada:\udcfb@hub", "a..b", "hub/topic", ""]
)
def test_a_url_that_would_not_do_what_it_says_is_refused(rest):
    with pytest.raises(InkError, match=r"mqtt://\[USER:PASSWORD@\]HOST"):
        parse_broker(f"mqtt://{rest}", "json", False)


async def test_each_new_reason_for_failing_is_logged_once(add_station, broker, tmp_path, caplog):
    await broker.kill()
    add_station(url=broker.url.replace("//", "//ada:wrong@"))
    await eventually(lambda: "Connection refused" in caplog.text)
    await asyncio.sleep(0.2)
    await broker.start("allow_anonymous true", users_setting(tmp_path, "right"))
    await eventually(lambda: "Not authorized" in caplog.text)
    assert caplog.text.count("Connection refused") == 1


async def test_the_access_list_in_the_docs_is_enough_and_a_lacking_one_is_noticed(
    add_station, broker, tmp_path, caplog, monkeypatch
):
    monkeypatch.setattr(mqtt_listener, "ECHO_S", 0.5)
    page = (Path(__file__).parents[2] / "docs/sharing.md").read_text()
    [documented] = re.findall("```text\n(.*?)```", page, re.DOTALL)
    (rules := tmp_path / "acl").write_text("topic readwrite test/#\n" + documented)
    # The default: with 0, mosquitto 2.0.11 hangs up on whoever is denied.
    await restart(broker, "allow_anonymous true", f"acl_file {rules}", "max_queued_messages 1000")

    def url(user):
        return broker.url.replace("//", f"//{user}@")

    def client(user):
        return aiomqtt.Client("127.0.0.1", broker.port, username=user)

    async def heard(listener):
        return decode((await asyncio.wait_for(anext(listener.messages), PATIENCE_S)).payload)

    desk, room = add_station("desk", url("desk"), commands=True), Room()
    desk.write()
    await eventually(lambda: desk.link.connected)
    wall = asyncio.create_task(follow_broker(parse_broker(url("wall"), "json", False), room))
    await eventually(lambda: room.summary()["stations"] == {"desk": "live"})
    async with client("robot") as robot, client("program") as program, client("button") as button:
        await robot.subscribe([("inkd/desk/robot/feed/#", 0), ("inkd/desk/robot/stop", 0)])
        await program.subscribe("inkd/desk/ok")
        await button.publish("inkd/desk/command", b'{"type": "pause", "id": "forbidden"}', 1)
        await button.publish("inkd/desk/robot/feed/a/stroke", b'{"type": "forged"}', 1)
        await program.publish("inkd/desk/command", b'{"type": "undo", "id": "allowed"}')
        assert (await heard(program))["id"] == "allowed"
        beat = {"token": "0" * 16, "clock": 0, "wet": False}
        await robot.publish("inkd/desk/robot/beat", encode(beat))
        assert (await heard(robot))["type"] == "beat"
        await button.publish("inkd/desk/robot/stop", b'{"type": "stop"}')
        assert (await heard(robot))["type"] == "stop"

    add_station("other", url("desk"))
    await eventually(lambda: "must let this station write inkd/other/#" in caplog.text)
    assert "write inkd/desk/#" not in caplog.text
    assert list(room.stations) == ["desk"]
    wall.cancel()
    await asyncio.gather(wall, return_exceptions=True)


async def test_a_refused_subscription_is_logged(add_station, broker, tmp_path, caplog):
    """Only mosquitto's plugin refuses one. With an `acl_file` it stays silent instead."""
    if not (plugin := next(Path("/usr/lib").glob("*/mosquitto_dynamic_security.so"), None)):
        pytest.skip("mosquitto's dynamic security plugin is not installed")
    access = {"publishClientSend": True, "publishClientReceive": True, "subscribe": False}
    (rules := tmp_path / "rules.json").write_text(json.dumps({"defaultACLAccess": access}))
    settings = [f"plugin {plugin}", f"plugin_opt_config_file {rules}", "allow_anonymous true"]
    await restart(broker, *settings)
    add_station()
    await eventually(lambda: "will not send inkd/desk/robot/stop" in caplog.text)


@pytest.mark.parametrize("commands", [False, True], ids=["3.1.1", "5"])
async def test_a_stroke_too_long_for_the_broker_is_thinned_and_holds_nothing_up(
    add_station, broker, caplog, commands
):
    await restart(
        broker, "allow_anonymous true", "max_packet_size 20000", "max_inflight_messages 1"
    )
    subscriber = await broker.subscribe()
    desk = add_station(commands=commands)
    for count in (1000, *[20] * 12):
        desk.write(line(count=count))
    long, *short = [stroke["points"] for stroke in await final_page(subscriber, 13)]
    assert (len(long), set(map(len, short))) == (500, {20})
    np.testing.assert_allclose(long[[0, -1], 0], [10, 30])
    assert "max_packet_size" in caplog.text
