"""Publishes to an MQTT broker, whenever there is one. Nothing else waits for it."""

import asyncio
import contextlib
import logging
import math
import random
import socket
import ssl
from itertools import islice

import aiomqtt
from paho.mqtt.subscribeoptions import SubscribeOptions

from inkd.daemon.broker import Broker
from inkd.daemon.commander import Commander
from inkd.daemon.hub import Hub, Stamper
from inkd.daemon.outbox import Outbox
from inkd.daemon.status import OFFLINE
from inkd.pipeline.station import Station
from inkd_protocols.messages import DEFAULT_TOPICS, Message

FRAME_S = 1 / 60
FIRST_RETRY_S = 0.25
LONGEST_RETRY_S = 10.0
# A connection that lasted this long was a good one, so retrying starts quickly again.
STEADY_S = 5.0
KEEPALIVE_S = 15
SYNC_INTERVAL_S = 1.0
GOODBYE_S = 1.0
MAX_INCOMING = 1024
# Awaiting each acknowledgement in turn would allow one stroke per round trip to the broker.
IN_FLIGHT = 8

log = logging.getLogger(__name__)


class MqttLink:
    def __init__(self, broker: Broker, station: Station, hub: Hub) -> None:
        self.connected = False
        self._broker = broker
        self._station = station
        self._hub = hub
        self._prefix = f"inkd/{hub.station}/"
        self._stamper = Stamper(hub, broker.encoding)
        self._wet_ready, self._dry_ready = asyncio.Event(), asyncio.Event()
        self._sync_wanted = asyncio.Event()

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        retry_s, told = FIRST_RETRY_S, False
        while True:
            tried_at = loop.time()
            try:
                await self._stay_connected()
            except* aiomqtt.MqttError as errors:
                if self.connected or not told:
                    log.warning("MQTT broker %s: %s; retrying", self._broker, _first(errors))
                if self.connected and loop.time() - tried_at > STEADY_S:
                    retry_s = FIRST_RETRY_S
                self.connected, told = False, True
                self._hub.state_changed()
            _raise_lost_cancellation()
            # Spread out, so that a room of stations does not return all at once.
            await asyncio.sleep(retry_s * random.uniform(0.5, 1))
            retry_s = min(2 * retry_s, LONGEST_RETRY_S)

    def _wake(self) -> None:
        self._wet_ready.set()
        self._dry_ready.set()

    async def _stay_connected(self) -> None:
        broker = self._broker
        # A reused client enters before the broker has answered, so each try has its own.
        client = aiomqtt.Client(
            broker.host,
            broker.port,
            username=broker.user,
            password=broker.password,
            # With one id for the whole run, the broker replaces a half-dead connection at once,
            # and its will cannot follow the new connection's status.
            identifier=f"inkd{self._hub.run}",
            # Before version 5, a subscriber is not told that a live message is a retained one.
            protocol=aiomqtt.ProtocolVersion.V5 if broker.obey_commands else None,
            tls_context=await asyncio.to_thread(ssl.create_default_context) if broker.tls else None,
            will=aiomqtt.Will(self._prefix + "status", self._stamper.encode(OFFLINE), 1, True),
            keepalive=KEEPALIVE_S,
            max_queued_incoming_messages=MAX_INCOMING,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )
        async with client:
            try:
                await client.subscribe(self._prefix + "sync")
                if broker.obey_commands:
                    options = SubscribeOptions(qos=1, retainAsPublished=True)
                    await client.subscribe(self._prefix + "command", options=options)
                _raise_lost_cancellation()
                log.info("Publishing to MQTT broker %s under %s", broker, self._prefix)
                self.connected = True
                # In a task of its own: before Python 3.13, a TaskGroup that fails leaves its
                # parent marked as cancelled, which would be taken for a request to stop.
                await asyncio.create_task(self._serve(client))
            finally:
                # Leaving `async with` disconnects cleanly, and then the broker sends no will.
                with contextlib.suppress(aiomqtt.MqttError):
                    await self._publish(client, OFFLINE, 1, GOODBYE_S)
                client.timeout = GOODBYE_S

    async def _serve(self, client: aiomqtt.Client) -> None:
        """Nothing is queued between connections: each begins with a snapshot."""
        outbox = Outbox(DEFAULT_TOPICS, self._station.snapshot, self._wake)
        self._hub.subscribe(outbox)
        self._hub.state_changed()
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._publish_wet(client, outbox))
                tasks.create_task(self._publish_dry(client, outbox))
                tasks.create_task(self._listen(client, outbox))
                tasks.create_task(self._answer_syncs(outbox))
        finally:
            self._hub.unsubscribe(outbox)

    async def _publish(
        self, client: aiomqtt.Client, message: Message, qos: int, timeout_s: float = math.inf
    ) -> None:
        """With no timeout by default: the keepalive is what notices a frozen broker."""
        kind = message["type"]
        payload = self._stamper.encode(message)
        await client.publish(self._prefix + kind, payload, qos, kind == "status", timeout=timeout_s)

    async def _publish_wet(self, client: aiomqtt.Client, outbox: Outbox) -> None:
        while await self._wet_ready.wait():
            self._wet_ready.clear()
            batch = list(iter(outbox.take_wet, None))
            for message in batch:
                await self._publish(client, message, 0)
            if batch:
                await asyncio.sleep(FRAME_S)

    async def _publish_dry(self, client: aiomqtt.Client, outbox: Outbox) -> None:
        while await self._dry_ready.wait():
            while batch := list(islice(iter(outbox.take_dry, None), IN_FLIGHT)):
                async with asyncio.TaskGroup() as tasks:
                    for message in batch:
                        tasks.create_task(self._publish(client, message, 1))
                # Wet ink is held back while a `hello` waits.
                self._wet_ready.set()
            self._dry_ready.clear()

    async def _listen(self, client: aiomqtt.Client, outbox: Outbox) -> None:
        """Also the only way for an idle publisher to hear that the broker has gone."""
        with contextlib.closing(Commander("mqtt", self._station, outbox)) as commander:
            async for message in client.messages:
                if message.retain:
                    continue
                if message.topic.matches(self._prefix + "sync"):
                    self._sync_wanted.set()
                else:
                    await commander.obey(message.payload)

    async def _answer_syncs(self, outbox: Outbox) -> None:
        while await self._sync_wanted.wait():
            self._sync_wanted.clear()
            outbox.resync()
            await asyncio.sleep(SYNC_INTERVAL_S)


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _raise_lost_cancellation() -> None:
    """aiomqtt waits with `wait_for`, which in Python 3.11 can swallow one."""
    if (task := asyncio.current_task()) is not None and task.cancelling():
        raise asyncio.CancelledError
