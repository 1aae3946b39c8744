"""Follows a station on another host through a broker. `relay.py` is the station's side."""

import asyncio
import logging
import secrets
import time
from dataclasses import dataclass

import aiomqtt
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.subscribeoptions import SubscribeOptions

from inkd.daemon.broker import Broker
from inkd.daemon.mqtt_client import Connector, subscribe
from inkd.daemon.robot.mqtt_commands import MAX_AGE_S
from inkd.daemon.robot.process import RobotProcess
from inkd.daemon.wall.checked import read_message
from inkd_protocols.encoding import encode, load_map
from inkd_protocols.ink import MAX_COORDINATE_MM, InkError

BEAT_S = 0.25
SILENT_S = 2.0

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class FarStation:
    broker: Broker
    name: str


@dataclass(slots=True)
class _Arming:
    token: str
    heard_at: float
    run: str | None = None  # the one writer: whoever answers first
    seq: int = 0
    has_failed: bool = False


class RemoteInk:
    def __init__(self, station: FarStation, robot: RobotProcess) -> None:
        self._station, self._robot = station, robot
        self._prefix = f"inkd/{station.name}/robot/"
        self._connector = Connector(station.broker, self._note_connection)
        self._arming: _Arming | None = None
        self._beat_now = asyncio.Event()
        robot.page_mm = None  # the station's, once it has answered
        robot.on_change.append(self._note_robot)

    async def run(self) -> None:
        await self._connector.run(
            self._serve,
            identifier=f"inkdrobot{secrets.token_hex(6)}",
            protocol=aiomqtt.ProtocolVersion.V5,
            clean_start=True,
        )

    def _note_robot(self) -> None:
        if not self._robot.follow:
            self._arming = None
        elif not self._arming:
            self._arming = _Arming(self._robot.token, time.monotonic())
            self._beat_now.set()
            self._note_connection()

    def _note_connection(self) -> None:
        if not self._connector.connected:
            self._fail(f"there is no connection to the MQTT broker {self._station.broker}")

    def _fail(self, reason: str) -> None:
        if self._arming and not self._arming.has_failed:
            self._arming.has_failed = True
            self._robot.fail(reason)

    async def _serve(self, client: aiomqtt.Client) -> None:
        options = SubscribeOptions(
            retainAsPublished=True, retainHandling=SubscribeOptions.RETAIN_DO_NOT_SEND
        )
        await subscribe(client, [self._prefix + topic for topic in ("feed/+/+", "stop")], options)
        log.info("Following %s on MQTT broker %s", self._station.name, self._station.broker)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._beat(client))
            tasks.create_task(self._listen(client))

    async def _beat(self, client: aiomqtt.Client) -> None:
        expiry = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
        expiry.MessageExpiryInterval = int(MAX_AGE_S)
        while await self._beat_now.wait():
            self._beat_now.clear()
            while (arming := self._arming) and not arming.has_failed:
                if (now := time.monotonic()) > arming.heard_at + SILENT_S:
                    self._fail(f"station {self._station.name} does not answer")
                beat = {"token": arming.token, "clock": now, "wet": self._robot.follow == "wet"}
                await client.publish(self._prefix + "beat", encode(beat), properties=expiry)
                await asyncio.sleep(BEAT_S)

    async def _listen(self, client: aiomqtt.Client) -> None:
        async for message in client.messages:
            *_, token, kind = message.topic.value.split("/")
            arming = self._arming
            if message.topic.matches(self._prefix + "stop"):
                self._robot.ask("stop", reason="stopped over MQTT")
            elif arming and token == arming.token and not arming.has_failed:
                try:
                    self._hear(arming, kind, message)
                except InkError as error:
                    self._fail(str(error))
                except (ValueError, TypeError, KeyError):
                    self._fail("an MQTT message from the station could not be read")

    def _hear(self, arming: _Arming, kind: str, delivery: aiomqtt.Message) -> None:
        if delivery.retain:
            raise InkError("a retained MQTT message was refused")
        fields, now = load_map(delivery.payload), time.monotonic()
        if arming.run not in (None, fields["run"]):
            raise InkError(f"station {self._station.name} restarted, or two have that name")
        if not abs(age_s := now - fields["sent"]) <= MAX_AGE_S:
            raise InkError(f"an MQTT message came {age_s:.1f} s late")
        if fields["seq"] <= arming.seq:
            raise InkError("an MQTT message came twice")
        if fields["seq"] != arming.seq + 1:
            raise InkError("an MQTT message was lost")
        if kind == "beat":
            if not arming.seq:
                self._robot.feed({"type": "page", "size_mm": _page_mm(fields["page_mm"])})
        elif kind in ("ink", "stroke", "erase") and (ink := read_message(kind, delivery.payload)):
            self._robot.feed(ink)
        else:
            raise ValueError(kind)
        arming.run, arming.seq, arming.heard_at = str(fields["run"]), arming.seq + 1, now


def _page_mm(sides: list[float]) -> tuple[float, float]:
    width_mm, height_mm = map(float, sides)
    if not (1 <= width_mm <= MAX_COORDINATE_MM and 1 <= height_mm <= MAX_COORDINATE_MM):
        raise ValueError(sides)
    return width_mm, height_mm
