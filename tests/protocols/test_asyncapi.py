"""asyncapi.yaml against what a real daemon sends and obeys."""

import base64
import json
import re
import struct
from pathlib import Path

import msgpack
import pytest
import yaml
from jsonschema import Draft7Validator

from inkd.daemon.hub import Stamper
from inkd.daemon.questions import QUESTIONS
from inkd_protocols.client import connect
from inkd_protocols.encoding import encode
from inkd_protocols.messages import TOPICS
from tests.characters import add_to_library, write_character
from tests.daemon.light_station import LightStation
from tests.listening import bare_client, line, next_of, of_type, read_until
from tests.stations import Bench

DOCUMENT = yaml.safe_load((Path(__file__).parents[2] / "protocols/asyncapi.yaml").read_text())
MANUAL = (Path(__file__).parents[2] / "docs/messages.md").read_text()


def resolved(node):
    if isinstance(node, list):
        return [resolved(item) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" not in node:
        return {key: resolved(value) for key, value in node.items()}
    target = DOCUMENT
    for key in node["$ref"].split("/")[1:]:
        target = target[key]
    return resolved(target)


SPEC = resolved(DOCUMENT)


def schemas_of(operation):
    messages = SPEC["operations"][operation]["messages"]
    return {m["payload"]["properties"]["type"]["const"]: m["payload"] for m in messages}


SENT, COMMANDS = schemas_of("publish_to_websocket"), schemas_of("obey_websocket")


def keyword(schema, name):
    """Its values in the schema and in those that it is made of."""
    return [part[name] for part in [schema, *schema.get("allOf", [])] if name in part]


def as_described(value, schema, encoding):
    """The JSON form of a value, read by the document alone. Fails for a field that it lacks."""
    if isinstance(value, dict) and (entries := keyword(schema, "additionalProperties")):
        return {name: as_described(value[name], entries[0], encoding) for name in value}
    if isinstance(value, dict) and value:
        parts = keyword(schema, "properties")
        described = {name: part[name] for part in parts for name in part}
        for name in value:
            meanings = [keyword(part[name], "description") for part in parts if name in part]
            assert any(meanings), f"{name} is sent but not described"
        return {name: as_described(value[name], described[name], encoding) for name in value}
    if encoding == "msgpack" and keyword(schema, "contentEncoding"):
        return base64.b64encode(value).decode()
    if encoding == "msgpack" and keyword(schema, "x-msgpack"):
        return [list(row) for row in struct.iter_unpack("<7f", value)]
    if isinstance(value, list):
        return [as_described(item, keyword(schema, "items")[0], encoding) for item in value]
    return value


def checked_type(payload, encoding):
    message = json.loads(payload) if encoding == "json" else msgpack.unpackb(payload)
    schema = SENT[message["type"]]
    Draft7Validator(schema).validate(as_described(message, schema, encoding))
    return message["type"]


def test_every_schema_is_sound_and_every_topic_has_one():
    messages = SPEC["components"]["messages"]
    for message in messages.values():
        Draft7Validator.check_schema(message.get("payload", {}))
    assert set(messages) >= TOPICS


def test_a_field_that_is_not_described_is_noticed():
    synced = {"type": "synced", "station": "desk", "run": "r", "seq": 1, "count": 0}
    assert checked_type(json.dumps(synced), "json") == "synced"
    with pytest.raises(AssertionError, match="colour is sent but not described"):
        checked_type(json.dumps({**synced, "colour": 1}), "json")


def checked_command(kind, **fields):
    command = {"type": kind, "id": kind, **fields}
    Draft7Validator(COMMANDS[kind]).validate(as_described(command, COMMANDS[kind], "json"))
    return command


async def obeyed(client, kind, **fields):
    await client.send(json.dumps(checked_command(kind, **fields)))
    return await read_until(client, "ok", id=kind)


async def ask_about_a_character(clients, daemon):
    async with connect(daemon.url) as writer:
        await write_character(writer, "三")
    for client in clients:
        while len((found := await next_of(client, "matches"))["strokes"]) < 3:
            pass
        await obeyed(client, "restyle", strokes=found["strokes"])
        await obeyed(client, "replay", match=found["matches"][0]["id"])
        await obeyed(client, "lesson", number=1)
        listed, *_ = of_type(await obeyed(client, "advice"), "advice")
        await obeyed(client, "advice", master=listed["masters"][0])
        await client.send("nonsense")


async def plot_a_job(client, daemon):
    await daemon.until(lambda status: status["robot"]["state"] == "disarmed")
    await obeyed(client, "robot", action="arm", follow=False)
    await obeyed(
        client, "robot", action="load", start=0, points=[[*row, 1] for row in line().tolist()]
    )
    await obeyed(client, "robot", action="plot", counts=[20], characters=[0], name="a", layout={})
    while not (await next_of(client, "status"))["robot"]["job"]:
        pass
    await obeyed(client, "robot", action="stop")


async def test_a_daemon_sends_and_obeys_what_is_described(start_daemon, broker, tmp_path):
    (tmp_path / "dot.csv").write_text("stroke,x,y\n0,5,5\n")
    add_to_library(tmp_path / "masters", "三")
    subscriber = await broker.subscribe()
    daemon = start_daemon(
        *("--source", f"replay:{tmp_path}/dot.csv", "--station", "desk", "--robot", "sim"),
        *("--mqtt", broker.url, "--mqtt-format", "json", "--mqtt-commands", "--mqtt-particles"),
    )
    published = await read_until(subscriber, "status", neatener="ready")
    query = f"raw=1&topics={','.join(TOPICS)}"
    async with (
        bare_client(daemon, f"format=json&{query}") as client,
        bare_client(daemon, query) as packed,
    ):
        page = (await next_of(client, "hello"))["page"]["id"]
        await ask_about_a_character((client, packed), daemon)
        await plot_a_job(client, daemon)
        await obeyed(packed, "sync")
        await client.send(encode({"type": "pen", "points": line().tolist()}))
        stroke = (await next_of(client, "ink"))["stroke"]
        published += await read_until(subscriber, "ink", stroke=stroke)
        await client.send(encode({"type": "pen", "points": line(t_s=0.5).tolist()}))
        for each in (client, packed):
            await next_of(each, "particles")
        published += await read_until(subscriber, "particles")
        fields = {
            "pen": {"points": line(t_s=1).tolist(), "up": True, "pen": "pen", "tool": "pen"},
            "erase": {"strokes": [stroke]},
            "open_page": {"page": page},
            "set": {"settings": {"neatness": 0.5, "level": 0.5, "writer": "Ada"}},
            "mode": {"mode": "pointer"},
        }
        for kind in COMMANDS:
            if kind not in (*QUESTIONS, "robot"):
                await obeyed(client, kind, **fields.get(kind, {}))
        await client.send(encode({"type": "set", "settings": {}}))
        await next_of(client, "status", pending=0, polishing=False)
        await obeyed(packed, "undo")
        for payload in (b'{"type": "undo", "id": 1}', b"nonsense"):
            broker.publish("inkd/desk/command", payload)
        published += await read_until(subscriber, "error")
    daemon.stop()
    published += await read_until(subscriber, "status", online=False)

    for each, encoding in [(client, "json"), (packed, "msgpack")]:
        assert {checked_type(frame, encoding) for frame in each.frames} == set(SENT) - {"hover"}
    unpublished = {"hover", "matches", *QUESTIONS}
    assert {checked_type(m["payload"], "json") for m in published} == set(SENT) - unpublished
    qos = {
        kind: operation["bindings"]["mqtt"]["qos"]
        for name, operation in SPEC["operations"].items()
        if name in ("publish_wet", "publish_dry", "publish_status")
        for kind in operation["channel"]["messages"]
    }
    for message in published:
        assert message["mqtt_delivery"]["topic"] == f"inkd/desk/{message['type']}"
        assert message["mqtt_delivery"]["qos"] == qos[message["type"]]


async def test_a_robots_feed_is_as_described(broker):
    messages, subscriber = SPEC["components"]["messages"], await broker.subscribe()
    desk, beat = LightStation("desk", broker.url), {"token": "0" * 16, "clock": 0.0, "wet": True}
    Draft7Validator(messages["robot_beat"]["payload"]).validate(beat)
    await next_of(subscriber, "synced")
    feed = await broker.subscribe("inkd/desk/robot/feed/#")
    broker.publish("inkd/desk/robot/beat", encode(beat))
    received = await read_until(feed, "beat")
    desk.station.erase([desk.write()])
    received += await read_until(feed, "erase")
    await desk.stop()
    schema = messages["robot_feed"]["payload"]
    assert {message["type"] for message in received} == set(schema["properties"]["type"]["enum"])
    for message in received:
        sent = msgpack.unpackb(message["payload"])
        Draft7Validator(schema).validate(as_described(sent, schema, "msgpack"))


def test_the_manual_names_every_message_and_command_with_its_fields():
    rows = re.findall(r"^\| (.*?) \|(.*)$", MANUAL, re.MULTILINE)
    for kind, schema in [*SENT.items(), *COMMANDS.items()]:
        said = "".join(rest for names, rest in rows if f"`{kind}`" in names)
        assert said, kind
        assert [name for name in schema["properties"] if f"`{name}`" not in MANUAL] == [], kind


@pytest.mark.parametrize("encoding", ["msgpack", "json"])
def test_hover_is_as_described(encoding):
    """Only a tablet hovers, so this takes the daemon's path from a tablet's report onwards."""
    bench = Bench()
    bench.drain()
    bench.station.add_pen("tablet").hover(1, 2, "pen")
    [message] = bench.drain()
    assert checked_type(Stamper(bench.hub, encoding).encode(message), encoding) == "hover"
