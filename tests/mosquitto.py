"""A real broker on loopback, and its own command-line clients."""

import asyncio
import getpass
import socket
import subprocess

from inkd_protocols.encoding import decode
from inkd_protocols.replica import PageReplica
from tests.programs import PATIENCE_S, require_program

# Retained, so that a subscriber can tell when its subscription holds.
READY = "test/ready"


class Subscriber:
    """`mosquitto_sub`, read as the websocket client is. Messages also say how they came."""

    def __init__(self, process):
        self.process = process
        self.page = PageReplica()
        self._early = []

    async def wait_until_subscribed(self):
        while (fields := await self._read())[0] != READY:
            self._early.append(fields)

    async def receive(self):
        topic, qos, retained, payload = self._early.pop(0) if self._early else await self._read()
        if topic.endswith(("/sync", "/command")):
            return await self.receive()
        payload = bytes.fromhex(payload)
        message = decode(payload)
        self.page.apply(message)
        delivery = {"topic": topic, "qos": int(qos), "retained": retained == "1"}
        return {**message, "mqtt_delivery": delivery, "payload": payload}

    async def _read(self):
        line = await asyncio.wait_for(self.process.stdout.readline(), PATIENCE_S)
        return line.decode().rstrip("\n").split(" ")


class Mosquitto:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.process = None
        self._config = folder / "mosquitto.conf"
        self._client_options = []
        self._subscribers = []

    async def start(self, *settings, client_options=()):
        lines = [f"user {getpass.getuser()}", "set_tcp_nodelay true", "max_queued_messages 0"]
        lines += [f"listener {self.port} 127.0.0.1", *(settings or ["allow_anonymous true"])]
        self._config.write_text("\n".join(lines) + "\n")
        self._client_options = ["-h", "127.0.0.1", "-p", str(self.port), *client_options]
        self.process = subprocess.Popen(
            [require_program("mosquitto"), "-c", self._config], stderr=subprocess.DEVNULL
        )
        async with asyncio.timeout(PATIENCE_S):
            while self._publish(READY, b"yes", "-r").returncode:
                assert self.process.poll() is None, "mosquitto refused its settings"
                await asyncio.sleep(0.02)

    async def kill(self):
        for process in self._subscribers:
            process.kill()
            await process.communicate()
        self._subscribers.clear()
        self.process.kill()
        self.process.wait()

    def publish(self, topic, payload=b"", retain=False):
        self._publish(topic, payload, *(["-r"] if retain else [])).check_returncode()

    async def subscribe(self, topic="inkd/#"):
        process = await asyncio.create_subprocess_exec(
            *(require_program("mosquitto_sub"), *self._client_options),
            *("-t", topic, "-t", READY, "-q", "1", "-F", "%t %q %r %x"),
            stdout=subprocess.PIPE,
            limit=1 << 24,
        )
        self._subscribers.append(process)
        subscriber = Subscriber(process)
        await subscriber.wait_until_subscribed()
        return subscriber

    async def retained(self):
        """What a new subscriber is given at once."""
        subscriber = await self.subscribe()
        self.publish("inkd/test/end", b'{"type": "end"}')
        messages = []
        while (message := await subscriber.receive())["type"] != "end":
            messages.append(message)
        return [message for message in messages if message["mqtt_delivery"]["retained"]]

    def _publish(self, topic, payload, *options):
        command = [require_program("mosquitto_pub"), *self._client_options, "-q", "1", "-t", topic]
        command += [*options, "-s" if payload else "-n"]
        return subprocess.run(command, input=payload, capture_output=True, timeout=PATIENCE_S)
