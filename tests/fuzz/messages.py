"""What clients, browsers and brokers send, and what a client is sent."""

import asyncio
import contextlib
import functools
import ipaddress
import re
import time
from types import SimpleNamespace
from urllib.parse import urlsplit

import aiomqtt
import msgpack
import numpy as np
import orjson
from aiohttp import web
from aiohttp.http import HttpProcessingError, HttpRequestParser
from paho.mqtt.client import CallbackAPIVersion
from paho.mqtt.client import Client as Paho

from inkd.daemon.broker import parse_broker
from inkd.daemon.commander import Commander
from inkd.daemon.gate import ROLE, Gate, is_from_this_machine
from inkd.daemon.hub import Stamper
from inkd.daemon.mqtt_listener import Listener
from inkd.daemon.robot.commands import ACTIONS, RobotCommands
from inkd.daemon.robot.mqtt_commands import MqttCommands
from inkd.daemon.robot.remote import FarStation, RemoteInk
from inkd.daemon.studio.answerer import Answerer
from inkd.daemon.studio.replays import MatchReplays
from inkd.daemon.studio.restyles import Restyles
from inkd.daemon.wall.room import Room, Viewer
from inkd.daemon.watcher import Watcher
from inkd.daemon.websocket import read_query
from inkd.store.access import Tokens
from inkd_protocols.encoding import ROW_FIELDS, decode, encode, load_map, pack_rows, unpack_rows
from inkd_protocols.errors import InkError
from inkd_protocols.messages import TOPICS
from inkd_protocols.particles import unpack_particles
from inkd_protocols.replica import PageReplica
from tests.fuzz.target import Target
from tests.listening import line
from tests.stations import Bench

# An input is a sequence of payloads, with this between them.
BETWEEN = b"\n\n"
TOKEN = "0123456789abcdef"
TOKENS = Tokens(watch="a" * 32, control="b" * 32)
BROKER = parse_broker("mqtt://localhost", "msgpack", True)


def in_both_encodings(*sequences):
    return [BETWEEN.join(map(f, each)) for each in sequences for f in (msgpack.packb, as_json)]


def as_json(message):
    return encode(message, "json") if "run" in message else orjson.dumps(message)


def is_finite(value):
    if isinstance(value, dict):
        rows = [value[name] for name in ROW_FIELDS if isinstance(value.get(name), bytes)]
        return all(map(is_finite, [*value.values(), *map(unpack_rows, rows)]))
    if isinstance(value, list | tuple):
        return all(map(is_finite, value))
    return not isinstance(value, float | np.ndarray) or bool(np.isfinite(value).all())


class Robot(list):
    """Stands for the robot's process, and notes what it would be sent."""

    token, follow, is_armed = TOKEN, "wet", True
    setup = SimpleNamespace(arms_from_afar=True)

    def __bool__(self):
        return True

    def ask(self, action, answered=lambda _: None, **fields):
        self.append(msgpack.unpackb(msgpack.packb({"type": action, **fields})))
        answered({})

    def fail(self, reason):
        self.ask("stop", reason=reason)

    feed = list.append


# Commands


def state_of(station):
    page = station.notebook.current
    strokes = [(name, stroke.revision) for name, stroke in page.strokes.items()]
    return page.id, strokes, station.settings, station.paused, station.mode


async def obey_all(payloads):
    bench, robot = Bench(), Robot()
    station, outbox, answerer = bench.station, bench.outbox, Answerer(bench.hub)
    replays = MatchReplays(bench.hub, answerer)
    restyles = Restyles(station, bench.hub, answerer, robot)
    questions = {"lesson": replays.ask_lesson, "restyle": restyles.ask}
    questions |= dict.fromkeys(("replay", "advice"), replays.ask)
    from_afar = MqttCommands(robot, outbox, False)
    clients = [
        Commander("pad", station, outbox, questions, RobotCommands(robot, outbox, ACTIONS).obey),
        Commander("mqtt", station, outbox, robot=lambda command: from_afar.obey(dated(command))),
        Watcher(outbox, questions, RobotCommands(robot, outbox, ["stop"], "no").obey),
    ]
    stampers = [Stamper(bench.hub, encoding, raw=True) for encoding in ("msgpack", "json")]
    replica, client = PageReplica(), clients[0]
    for payload in payloads:
        if len(payload) == 1:
            client = clients[payload[0] % len(clients)]
            continue
        before = state_of(station)
        robot.clear()
        await client.obey(payload)
        messages = bench.drain()
        errors = [message for message in messages if message["type"] == "error"]
        if errors or client is clients[-1]:
            assert {request["type"] for request in robot} <= {"stop"}
            # Refused points still end their stroke.
            assert state_of(station) == before or (errors and lifts(payload))
        assert all(len(error["message"]) < 1000 for error in errors)
        # The planner refuses a job's own numbers.
        assert is_finite([request for request in robot if request["type"] != "plot"])
        for message in messages:
            assert is_finite(dict(message)), message
            received, _ = [decode(stamper.encode(message)) for stamper in stampers]
            replica.apply(received)
        shown = [stroke.heading["stroke"] for stroke in station.notebook.current.snapshot()]
        assert [stroke["stroke"] for stroke in replica.strokes] == shown
    for client in clients:
        client.close()


def dated(command):
    """As sent just now, so that it is read further."""
    return command | {"sent": time.time()} if command.get("sent") == 0 else command


def lifts(payload):
    command = load_map(payload)
    return command["type"] == "pen" and (command.get("up") or command.get("cancel"))


def command_seeds():
    def commands(*kinds, **fields):
        return [{"type": kind, "id": 1.5, **fields} for kind in kinds]

    def actions(*names, **fields):
        return [commands("robot", action=name, **fields)[0] for name in names]

    pen = {"type": "pen", "points": line(count=3).tolist(), "up": True}
    settings = {"neatness": 0.5, "smoothing": 1, "color": "#102030", "brush": "ink", "writer": "A"}
    job = {"counts": [1, 1], "characters": [0, 0], "layout": {"size": 9}, "name": "a"}
    sender = {"token": TOKEN, "writer": "a", "sequence": 1, "sent": 0}
    sequences = in_both_encodings(
        [pen, *commands("erase", strokes=["run-1"]), *commands("undo", "redo", "sync", "polish")],
        [pen | {"up": False, "pen": "a"}, pen | {"cancel": True, "pen": "a", "pointer": True}],
        [pen, pen | {"tool": "eraser"}, *commands("pause"), pen, *commands("resume", "done")],
        [pen, *commands("new_page", "previous_page", "next_page", "open_page", page="run-p1")],
        [*commands("set", settings=settings), pen, *commands("mode", mode="pointer")],
        commands("replay", "lesson", "restyle", "advice", match=1, number=2, strokes=["run-1"]),
        [*actions("load", points=[[1.5] * 7] * 2, start=0), *actions("plot", **job)],
        [actions("resume", **sender | {"sequence": number})[0] for number in (1, 2, 4, 2)],
        actions("arm", "origin", "stop", "restyle", position=[1, 2.5, 3], follow=True, **sender),
    )
    packed = msgpack.packb(pen | {"points": pack_rows(line(count=3))})
    return [
        packed,
        *sequences,
        *(who + BETWEEN + s for who in (b"1", b"2") for s in sequences[-6:]),
    ]


# Messages


def published():
    """A station's own, with every kind that carries ink."""
    bench = Bench()
    pen, messages = bench.station.add_pen("pen"), bench.drain()
    for act in (lambda: pen.touch(line(count=2).tolist()), pen.lift, bench.station.undo):
        act()
        messages += bench.drain()
    messages[0] = {name: messages[0][name] for name in ("type", "page", "brushes")}
    messages.append({"type": "status", "online": True, "page": "run-p1"})
    return [msgpack.unpackb(each) for each in map(Stamper(bench.hub, "msgpack").encode, messages)]


def receive_all(data):
    replica = PageReplica()
    for payload in data.split(BETWEEN):
        with contextlib.suppress(InkError):
            message = decode(payload)
            assert all(message[name].shape[1:] == (7,) for name in ROW_FIELDS if name in message)
            replica.apply(message)
            assert all(stroke["type"] == "stroke" for stroke in replica.strokes)
            if message.get("type") == "particles":
                assert len(unpack_particles(message).opacity) <= len(payload)


def message_seeds():
    envelope = {"run": "r", "seq": 1, "page": "run-p1", "strokes": ["run-1"]}
    frame = {"type": "particles", "count": 1, "origin": [1, 2], "unit": 0.1, "data": bytes(8)}
    others = [frame, {"type": "matches", "matches": [{"image": b"png"}]}, {"type": "verdict"}]
    others += [{"type": "style"}, {"type": "restyle", "styles": [{"image": b"png"}]}]
    return in_both_encodings(published(), [envelope | other for other in others] + published()[-2:])


# From a broker: each payload is preceded by the end of its topic and a space.


def deliveries(data, prefix):
    for part in data.split(BETWEEN):
        topic, _, payload = part.partition(b" ")
        topic = re.sub("[^!-~]|[+#]", "_", topic.decode("latin-1"))
        yield aiomqtt.Message(prefix + topic, payload, 0, False, 0, None)


def as_delivered(messages, topic_of):
    return [
        BETWEEN.join(topic_of(message).encode() + b" " + pack(message) for message in messages)
        for pack in (msgpack.packb, as_json)
    ]


def show_on_wall(data):
    room, viewer = Room(), Viewer(lambda: None)
    room.admit(viewer)
    for now, delivery in enumerate(deliveries(data, "inkd/")):
        _, name, kind, *_ = [*delivery.topic.value.split("/"), "status"]
        if kind in ("hello", "synced", "ink", "stroke", "erase", "status"):
            room.hear(name, kind, delivery.payload, now)
        assert all(re.fullmatch("[a-z0-9_-]+", name) for name in room.tick(now))
        while message := viewer.take_wet() or viewer.take_dry():
            assert is_finite(dict(message)), message
            encode(message, "json")
    assert all(0 <= each.mirror.size_bytes <= 100 * len(data) for each in room.stations.values())


async def hear_at_both_ends(data):
    """As a station hears beats and statuses, and as a robot on another host hears its feed."""
    bench, robot = Bench(), Robot()
    listener = Listener(BROKER, bench.station, bench.hub, bench.outbox, None)
    for delivery in deliveries(data, "inkd/desk/"):
        listener.hear(delivery)

    async def feed():
        for delivery in deliveries(data, f"inkd/desk/robot/feed/{TOKEN}/"):
            with contextlib.suppress(ValueError):  # dated now, so that it is read further
                if (fields := load_map(delivery.payload)).get("sent") == 0:
                    delivery.payload = msgpack.packb(fields | {"sent": time.monotonic()})
            yield delivery

    robot.on_change = []
    remote = RemoteInk(FarStation(BROKER, "desk"), robot)
    remote._connector.connected = True
    robot.on_change[0]()
    await remote._listen(SimpleNamespace(messages=feed()))
    assert is_finite(robot)
    assert "stop" not in [request["type"] for request in robot[:-1]]


def robot_seeds():
    beat = {"type": "beat", "page_mm": [297, 210], "token": TOKEN, "clock": 1.5, "wet": True}
    feed = [beat | {"run": "run"}, *published()[2:]]
    feed = [message | {"seq": seq, "sent": 0} for seq, message in enumerate(feed, 1)]
    return [
        *as_delivered(feed, lambda message: message["type"]),
        *as_delivered(feed[:1], lambda _: "robot/beat"),
    ]


# Requests: a query, and then headers, one to a line.


def request_of(data):
    """From loopback, as aiohttp's own parser reads it."""
    query, *headers = filter(None, (b"/ws?" + data.replace(b"\r", b"")).split(b"\n"))
    text = b"\r\n".join([b"GET %s HTTP/1.1" % query, *headers, b"\r\n"])
    peer = SimpleNamespace(ssl_context=None, peername=("127.0.0.1", 1), sockname=None)
    loop = asyncio.get_running_loop()
    if not (requests := HttpRequestParser(peer, loop, 1 << 16).feed_data(text)[0]):
        raise HttpProcessingError
    request = web.Request(*requests[0], peer, None, None, loop)
    route = SimpleNamespace(resource=SimpleNamespace(canonical="/ws"))
    request._match_info = SimpleNamespace(route=route)
    return request


def names_loopback(url):
    """By another parser than ours."""
    name = urlsplit(url).hostname
    return name == "localhost" or ipaddress.ip_address(name).is_loopback


async def admit(data):
    async def handler(request):
        topics, _, _ = read_query(request)
        assert len(topics - TOPICS) <= 8
        return request[ROLE]

    for tokens in (None, TOKENS):
        try:
            request = request_of(data)
        except HttpProcessingError:
            return
        host, is_local = request.headers.get("Host", ""), is_from_this_machine(request)
        assert not is_local or names_loopback(f"//{host}")
        with contextlib.suppress(web.HTTPClientError):
            role = await Gate(tokens, None, None).admit(request, handler)
            if tokens:
                given = [request.query.get("token", ""), request.headers.get("Authorization", "")]
                assert getattr(tokens, role) in str(given)
            else:
                assert names_loopback(f"//{host}") and is_local
                assert (
                    request.headers.get("Origin", f"http://{host}").lower().endswith(host.lower())
                )


def request_seeds():
    return [
        b"format=json&raw=1&topics=ink,stroke\nHost: localhost:8765\nOrigin: http://localhost:8765",
        b"token=" + b"a" * 32 + b"\nHost: [::1]:8765\nOrigin: https://[::1]:8765",
        b"\nHost: 127.0.0.1\nAuthorization: Bearer " + b"b" * 32 + b"\nX-Forwarded-For: a",
    ]


def read_broker_url(data):
    """What is accepted can be handed to paho and the resolver. Nothing connects."""
    try:
        # Loading the system's certificates is slow, and no part of the parsing.
        url = data.decode(errors="surrogateescape")
        broker = parse_broker(re.sub("(?i)mqtts", "mqtt", url), "json", False)
    except InkError as error:
        assert "s3cret" not in str(error)
        return
    assert broker.host.encode("idna") and broker.host.isprintable() and " " not in broker.host
    assert broker.user is not None or not broker.password
    assert not re.search(r":0+/?$", url)
    client = Paho(CallbackAPIVersion.VERSION2)
    client.username_pw_set(broker.user, broker.password)
    client.connect_async(broker.host, broker.port)
    assert 0 < broker.port < 65536


@functools.cache
def runner():
    return asyncio.Runner()


def on_loop(work):
    return lambda data: runner().get_loop().run_until_complete(work(data))


TARGETS = {
    "commands": Target(on_loop(lambda data: obey_all(data.split(BETWEEN))), command_seeds, 1024),
    "client": Target(receive_all, message_seeds),
    "wall": Target(show_on_wall, lambda: as_delivered(published(), lambda m: f"a/{m['type']}")),
    "far_robot": Target(on_loop(hear_at_both_ends), robot_seeds),
    "requests": Target(on_loop(admit), request_seeds, 256),
    "broker_url": Target(
        read_broker_url, lambda: [b"mqtt://ada:s3cret%2F@hub.local:1884/", b"mqtt://[::1]:10"], 128
    ),
}
