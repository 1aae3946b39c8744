"""Connecting to a broker, and again whenever it is lost."""

import asyncio
import logging
import random
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

import aiomqtt
from paho.mqtt.subscribeoptions import SubscribeOptions

from inkd.daemon.broker import Broker

FIRST_RETRY_S = 0.25
LONGEST_RETRY_S = 10.0
# A connection that lasted this long was a good one, so retrying starts quickly again.
STEADY_S = 5.0
KEEPALIVE_S = 15
ANSWER_S = 10.0
GOODBYE_S = 1.0
_FIRST_REFUSAL_CODE = 0x80
_IN_PLAIN_WORDS = {
    "Disconnected during message iteration": "the connection was lost",
    # aiomqtt says this too when a broker hangs up without accepting the connection.
    "Operation timed out": "no answer; it may want mqtts://, --mqtt-cert or another port",
}

log = logging.getLogger(__name__)


class _Client(aiomqtt.Client):
    """Mends two races with a broker that goes away, which asyncio would log as faults."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # aiomqtt leaves this unread if nothing iterates over messages at that moment.
        self._disconnected.add_done_callback(lambda lost: lost.cancelled() or lost.exception())

    def _on_socket_register_write(self, client: Any, userdata: Any, sock: Any) -> None:
        """aiomqtt's own watches the socket a turn later, even if it has been closed by then."""

        def write() -> None:
            try:
                client.loop_write()
            except Exception as error:
                if not self._disconnected.done():
                    self._disconnected.set_exception(error)

        def watch() -> None:
            if sock.fileno() >= 0:
                self._loop.add_writer(sock.fileno(), write)

        self._loop.call_soon_threadsafe(watch)


class Connector:
    def __init__(self, broker: Broker, state_changed: Callable[[], None]) -> None:
        self.connected = False
        self._broker = broker
        self._state_changed = state_changed

    async def run(self, serve: Callable[[aiomqtt.Client], Awaitable[None]], **options: Any) -> None:
        """Calls `serve` with each connection. `options` are for `aiomqtt.Client`."""
        loop = asyncio.get_running_loop()
        retry_s, told = FIRST_RETRY_S, ""
        while True:
            tried_at = loop.time()
            try:
                async with self._connection(options) as client:
                    # In a task of its own: before Python 3.13, a TaskGroup that fails leaves its
                    # parent marked as cancelled, which would be taken for a request to stop.
                    await asyncio.ensure_future(serve(client))
            except* aiomqtt.MqttError as errors:
                raise_lost_cancellation()
                # At boot there may be no network, then a wrong clock, and only then the real fault.
                if (reason := _reason(errors)) != told or self.connected:
                    log.warning("MQTT broker %s: %s; retrying", self._broker, reason)
                if self.connected and loop.time() - tried_at > STEADY_S:
                    retry_s = FIRST_RETRY_S
                self.connected, told = False, reason
                self._state_changed()
            # Spread out, so that a room of stations does not return all at once.
            await asyncio.sleep(retry_s * random.uniform(0.5, 1))
            retry_s = min(2 * retry_s, LONGEST_RETRY_S)

    @asynccontextmanager
    async def _connection(self, options: dict[str, Any]) -> AsyncIterator[aiomqtt.Client]:
        broker = self._broker
        # A reused client enters before the broker has answered, so each try has its own.
        client = _Client(
            broker.host,
            broker.port,
            username=broker.user,
            password=broker.password,
            tls_context=broker.tls,
            keepalive=KEEPALIVE_S,
            timeout=ANSWER_S,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
            **options,
        )
        async with client:
            try:
                raise_lost_cancellation()
                self.connected = True
                self._state_changed()
                yield client
            finally:
                client.timeout = GOODBYE_S


def _reason(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return _reason(error.exceptions[0])
    return _IN_PLAIN_WORDS.get(str(error), str(error))


def inbox(hear: Callable[[aiomqtt.Message], None]) -> type[asyncio.Queue[aiomqtt.Message]]:
    """A `queue_type` that queues nothing: aiomqtt reads faster than its iterator yields.

    `hear` is called outside paho, which after an exception would handle that packet for ever.
    """

    class Inbox(asyncio.Queue[aiomqtt.Message]):
        def put_nowait(self, item: aiomqtt.Message) -> None:
            asyncio.get_running_loop().call_soon(hear, item)

    return Inbox


async def raise_when_lost(client: aiomqtt.Client) -> None:
    """For a client with an `inbox`. Nothing else tells an idle one that the broker has gone."""
    await anext(client.messages)


async def subscribe(
    client: aiomqtt.Client, topics: Sequence[str], options: SubscribeOptions | None = None
) -> None:
    """At QoS 0, unless MQTT 5's `options` say otherwise. aiomqtt takes a refusal for success."""
    requests: list[Any] = [(topic, options or 0) for topic in topics]
    codes: Sequence[Any] = await client.subscribe(requests)  # numbers, or MQTT 5's ReasonCode
    raise_lost_cancellation()
    for topic, code in zip(topics, codes, strict=False):
        if not code < _FIRST_REFUSAL_CODE:
            log.warning("The MQTT broker will not send %s: allow it in its access list", topic)


def raise_lost_cancellation() -> None:
    """aiomqtt waits with `wait_for`, which in Python 3.11 can swallow one."""
    if (task := asyncio.current_task()) is not None and task.cancelling():
        raise asyncio.CancelledError
