"""Publishes to an MQTT broker, whenever there is one. Nothing else waits for it."""

import asyncio
import contextlib
import logging
import math
from itertools import islice

import aiomqtt

from inkd.daemon.broker import Broker
from inkd.daemon.hub import Hub, Stamper
from inkd.daemon.mqtt_client import (
    GOODBYE_S,
    Connector,
    inbox,
    raise_lost_cancellation,
    raise_when_lost,
)
from inkd.daemon.mqtt_listener import Listener
from inkd.daemon.mqtt_thinning import Thinning
from inkd.daemon.outbox import Outbox
from inkd.daemon.robot.process import RobotProcess
from inkd.daemon.status import OFFLINE
from inkd.daemon.unconfirmed import Unconfirmed
from inkd.pipeline.station import Station
from inkd_protocols.messages import DEFAULT_TOPICS, TOPICS, Message

FRAME_S = 1 / 60
# Awaiting each acknowledgement in turn would allow one stroke per round trip to the broker.
IN_FLIGHT = 8

log = logging.getLogger(__name__)


class MqttLink:
    def __init__(
        self,
        broker: Broker,
        station: Station,
        hub: Hub,
        particles: bool = False,
        robot: RobotProcess | None = None,
    ) -> None:
        self._robot = robot
        # Matches hold pictures from the user's library, which are not for everyone on a broker.
        self._topics = (TOPICS if particles else DEFAULT_TOPICS) - {"matches"}
        self._is_sending_dry = self._is_sending_frame = False
        self._connector = Connector(broker, hub.state_changed)
        self._broker = broker
        self._station = station
        self._hub = hub
        self._prefix = f"inkd/{hub.station}/"
        self._stamper = Stamper(hub, broker.encoding)
        self._wet_ready, self._dry_ready = asyncio.Event(), asyncio.Event()
        self._listener: Listener | None = None
        self._thinning = Thinning()
        self._unconfirmed = Unconfirmed()
        hub.listeners.append(self._unconfirmed.put)
        hub.on_wipe.append(self._unconfirmed.clear)

    @property
    def connected(self) -> bool:
        return self._connector.connected

    async def run(self) -> None:
        await self._connector.run(
            self._serve,
            # With one id for the whole run, the broker replaces a half-dead connection at once,
            # and its will cannot follow the new connection's status.
            identifier=f"inkd{self._hub.run}",
            # Before version 5, a subscriber is not told that a live message is a retained one.
            protocol=aiomqtt.ProtocolVersion.V5 if self._broker.obey_commands else None,
            will=aiomqtt.Will(self._prefix + "status", self._stamper.encode(OFFLINE), 1, True),
            queue_type=inbox(self._hear),
        )

    def _wake(self) -> None:
        self._wet_ready.set()
        self._dry_ready.set()

    def _hear(self, message: aiomqtt.Message) -> None:
        if self._listener:
            self._listener.hear(message)

    async def _serve(self, client: aiomqtt.Client) -> None:
        """Each connection begins with a snapshot. What that leaves unconfirmed comes after it."""
        outbox = Outbox(self._topics, self._station.snapshot, self._wake, "mqtt")
        listener = Listener(self._broker, self._station, self._hub, outbox, self._robot)
        self._listener, self._is_sending_dry, self._is_sending_frame = listener, False, False
        self._hub.subscribe(outbox)
        try:
            await listener.subscribe(client)
            log.info("Publishing to MQTT broker %s under %s", self._broker, self._prefix)
            self._unconfirmed.report_losses(self._station.notebook.current.id)
            self._hub.state_changed()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._publish_wet(client, outbox, tasks))
                tasks.create_task(self._publish_dry(client, outbox))
                tasks.create_task(listener.run(client))
                tasks.create_task(raise_when_lost(client))
        except* aiomqtt.MqttError:
            self._thinning.note_lost_connection()
            raise
        finally:
            self._listener = None
            self._hub.unsubscribe(outbox)
            # A clean disconnection follows, and then the broker sends no will.
            with contextlib.suppress(aiomqtt.MqttError):
                await self._publish(client, OFFLINE, 1, GOODBYE_S)

    async def _publish(
        self, client: aiomqtt.Client, message: Message, qos: int, timeout_s: float = math.inf
    ) -> None:
        """With no timeout by default: the keepalive is what notices a frozen broker."""
        kind = message["type"]
        payload = self._stamper.encode(self._thinning.to_send(message))
        await client.publish(self._prefix + kind, payload, qos, kind == "status", timeout=timeout_s)
        self._unconfirmed.confirm(message)
        self._thinning.confirm(message)
        if kind == "status" and self._listener:
            self._listener.status_accepted.set()

    async def _publish_wet(
        self, client: aiomqtt.Client, outbox: Outbox, tasks: asyncio.TaskGroup
    ) -> None:
        while await self._wet_ready.wait():
            self._wet_ready.clear()
            batch = list(iter(outbox.take_wet, None))
            for message in batch:
                await self._publish(client, message, 0)
            is_busy = self._is_sending_dry or self._is_sending_frame
            if frame := None if is_busy else outbox.take_frame():
                self._is_sending_frame = True
                await self._publish(client, frame, 0)
                tasks.create_task(self._wait_until_read(client))
            if batch or frame:
                await asyncio.sleep(FRAME_S)

    async def _wait_until_read(self, client: aiomqtt.Client) -> None:
        """QoS 0 has no receipt, and frames would fill a slow link. Any answered request is one."""
        await client.unsubscribe(self._prefix + "particles", timeout=math.inf)
        raise_lost_cancellation()
        self._is_sending_frame = False
        self._wet_ready.set()

    async def _publish_dry(self, client: aiomqtt.Client, outbox: Outbox) -> None:
        while await self._dry_ready.wait():
            while batch := self._next_batch(outbox):
                self._is_sending_dry = True
                async with asyncio.TaskGroup() as tasks:
                    for message in batch:
                        tasks.create_task(self._publish(client, message, 1))
                self._is_sending_dry = False
                # Wet ink is held back while a `hello` waits.
                self._wet_ready.set()
            self._dry_ready.clear()

    def _next_batch(self, outbox: Outbox) -> list[Message]:
        batch = list(islice(iter(outbox.take_dry, None), IN_FLIGHT))
        return batch or self._unconfirmed.oldest(IN_FLIGHT, self._station.notebook.numbers)
