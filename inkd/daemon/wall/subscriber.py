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
from inkd.daemon.mqtt_client import Connector, raise_lost_cancellation
from inkd.daemon.wall.checked import KINDS
from inkd.daemon.wall.room import Room

# The longest stroke fits, as JSON too. The broker keeps anything larger to itself.
MAX_PACKET_BYTES = 1 << 20
TICK_S = 0.2
# A status that was dropped is found among the retained ones.
TICKS_PER_STATUS_CHECK = 25

log = logging.getLogger(__name__)


async def follow_broker(broker: Broker, room: Room) -> None:
    class Inbox(asyncio.Queue[aiomqtt.Message]):
        """Queues nothing: aiomqtt reads faster than its iterator yields, and drops the excess."""

        def put_nowait(self, item: aiomqtt.Message) -> None:
            _, name, kind = item.topic.value.split("/")
            if kind == "status" or not item.retain:
                room.hear(name, kind, item.payload, time.monotonic())

    async def serve(client: aiomqtt.Client) -> None:
        # At QoS 1 a broker sends 20 at a time and queues few, and wet ink overtakes its `hello`.
        await client.subscribe([(f"inkd/+/{kind}", 0) for kind in KINDS])
        raise_lost_cancellation()
        log.info("Showing the stations on MQTT broker %s", broker)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(_keep_asking(client, room))
            # Yields nothing, and raises when the broker has gone.
            tasks.create_task(anext(client.messages))

    limits = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
    limits.MaximumPacketSize = MAX_PACKET_BYTES
    connector: Connector = Connector(broker, lambda: room.set_connected(connector.connected))
    await connector.run(
        serve,
        identifier=f"inkdwall{secrets.token_hex(6)}",
        protocol=aiomqtt.ProtocolVersion.V5,
        properties=limits,
        queue_type=Inbox,
    )


async def _keep_asking(client: aiomqtt.Client, room: Room) -> None:
    for tick in itertools.count(1):
        await asyncio.sleep(TICK_S)
        for name in room.tick(time.monotonic()):
            await client.publish(f"inkd/{name}/sync")
        if not tick % TICKS_PER_STATUS_CHECK:
            await client.subscribe("inkd/+/status")
        raise_lost_cancellation()
