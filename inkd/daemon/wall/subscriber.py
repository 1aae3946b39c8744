"""The wall's side of the broker. All that it ever publishes is `sync`."""

import asyncio
import itertools
import logging
import secrets
import time

import aiomqtt
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from inkd.daemon.broker import Broker
from inkd.daemon.mqtt_client import (
    Connector,
    inbox,
    raise_lost_cancellation,
    raise_when_lost,
    subscribe,
)
from inkd.daemon.wall.checked import KINDS
from inkd.daemon.wall.room import Room

# The longest stroke fits, as JSON too. The broker keeps anything larger to itself.
MAX_PACKET_BYTES = 1 << 20
TICK_S = 0.2
# A status that was dropped is found among the retained ones.
TICKS_PER_STATUS_CHECK = 25

log = logging.getLogger(__name__)


async def follow_broker(broker: Broker, room: Room) -> None:
    def hear(message: aiomqtt.Message) -> None:
        _, name, kind = message.topic.value.split("/")
        if kind == "status" or not message.retain:
            room.hear(name, kind, message.payload, time.monotonic())

    async def serve(client: aiomqtt.Client) -> None:
        # At QoS 1 a broker sends 20 at a time and queues few, and wet ink overtakes its `hello`.
        await subscribe(client, [f"inkd/+/{kind}" for kind in KINDS])
        log.info("Showing the stations on MQTT broker %s", broker)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(_keep_asking(client, room))
            tasks.create_task(raise_when_lost(client))

    limits = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
    limits.MaximumPacketSize = MAX_PACKET_BYTES
    connector: Connector = Connector(broker, lambda: room.set_connected(connector.connected))
    await connector.run(
        serve,
        identifier=f"inkdwall{secrets.token_hex(6)}",
        protocol=aiomqtt.ProtocolVersion.V5,
        properties=limits,
        queue_type=inbox(hear),
    )


async def _keep_asking(client: aiomqtt.Client, room: Room) -> None:
    for tick in itertools.count(1):
        await asyncio.sleep(TICK_S)
        for name in room.tick(time.monotonic()):
            await client.publish(f"inkd/{name}/sync")
        if not tick % TICKS_PER_STATUS_CHECK:
            await client.subscribe("inkd/+/status")
        raise_lost_cancellation()
