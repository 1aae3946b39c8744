"""What a station hears from its broker, on one connection."""

import asyncio
import contextlib
import logging

import aiomqtt
from paho.mqtt.subscribeoptions import SubscribeOptions

from inkd.daemon.broker import Broker
from inkd.daemon.commander import Commander
from inkd.daemon.hub import Hub
from inkd.daemon.mqtt_client import subscribe
from inkd.daemon.outbox import Outbox
from inkd.daemon.robot.commands import HALTING
from inkd.daemon.robot.mqtt_commands import MqttCommands
from inkd.daemon.robot.process import RobotProcess
from inkd.daemon.robot.relay import Relay
from inkd.pipeline.station import Station
from inkd_protocols.commands import Command, CommandError, answer, read_command
from inkd_protocols.encoding import load_map

SYNC_INTERVAL_S = 1.0
ECHO_S = 3.0
MAX_WAITING_BYTES = 32 << 20
# What a waiting command costs beside its payload, roughly.
OVERHEAD_BYTES = 1000

log = logging.getLogger(__name__)


class Listener:
    """Only commands queue, so nothing stands in front of a robot's stop."""

    def __init__(
        self, broker: Broker, station: Station, hub: Hub, outbox: Outbox, robot: RobotProcess | None
    ) -> None:
        self.status_accepted = asyncio.Event()
        self._broker, self._hub, self._outbox, self._robot = broker, hub, outbox, robot
        self._prefix = f"inkd/{hub.station}/"
        self._relay = Relay(station, hub)
        is_exhibit = station.exhibit is not None
        self._for_robot = MqttCommands(robot, outbox, is_exhibit) if robot else None
        obey_robot = self._obey_robot if robot else None
        self._commander = Commander("mqtt", station, outbox, robot=obey_robot)
        # Each with the number of stops that came before it.
        self._commands: asyncio.Queue[tuple[aiomqtt.Message, int]] = asyncio.Queue()
        self._waiting_bytes = self._stops = self._stops_before_command = 0
        self._sync_wanted = asyncio.Event()
        self._has_heard_itself = self._has_heard_namesake = False

    async def subscribe(self, client: aiomqtt.Client) -> None:
        names = ("sync", "status", "robot/beat", "robot/stop")
        await subscribe(client, [self._prefix + name for name in names])
        if self._broker.obey_commands:
            options = SubscribeOptions(
                qos=1, retainAsPublished=True, retainHandling=SubscribeOptions.RETAIN_DO_NOT_SEND
            )
            await subscribe(client, [self._prefix + "command"], options)

    def hear(self, message: aiomqtt.Message) -> None:
        match message.topic.value.removeprefix(self._prefix), bool(message.retain):
            case "sync", False:
                self._sync_wanted.set()
            case "status", False:
                self._hear_status(message.payload)
            case "command", _:
                self._queue(message)
            case "robot/beat", False:
                self._relay.hear_beat(message.payload)
            case "robot/stop", _ if self._robot:
                self._stops += 1
                self._robot.ask("stop", reason="stopped over MQTT")

    async def run(self, client: aiomqtt.Client) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._relay.run(client))
                tasks.create_task(self._obey_commands())
                tasks.create_task(self._answer_syncs())
                tasks.create_task(self._expect_own_status())
        finally:
            self._commander.close()
            if self._for_robot:
                self._for_robot.close()

    def _hear_status(self, payload: bytes) -> None:
        try:
            status = load_map(payload)
        except ValueError:
            return
        if status.get("online") is False:
            # After a power cut, the broker sends the last run's will when this one is long online.
            self._hub.state_changed()
        elif status.get("run") == self._hub.run:
            self._has_heard_itself = True
        elif not self._has_heard_namesake:
            self._has_heard_namesake = True
            log.warning(
                "Another station publishes as %s, and their pages get mixed: "
                "give each its own --station",
                self._hub.station,
            )

    async def _expect_own_status(self) -> None:
        """A broker acknowledges what its access list forbids, and discards it."""
        await self.status_accepted.wait()
        await asyncio.sleep(ECHO_S)
        if not self._has_heard_itself:
            log.warning(
                "MQTT broker %s may be discarding all ink, since the status did not come back: "
                "its access list must let this station write %s# and read %sstatus",
                *(self._broker, self._prefix, self._prefix),
            )

    def _queue(self, message: aiomqtt.Message) -> None:
        if self._waiting_bytes < MAX_WAITING_BYTES:
            self._waiting_bytes += OVERHEAD_BYTES + len(message.payload)
            self._commands.put_nowait((message, self._stops))
            return
        reply_to = None
        with contextlib.suppress(CommandError):
            reply_to = read_command(message.payload).get("id")
        refusal = CommandError("too_large", "too many commands are waiting: wait for their `ok`")
        self._outbox.reply(answer(reply_to, refusal))

    async def _obey_commands(self) -> None:
        while True:
            message, self._stops_before_command = await self._commands.get()
            self._waiting_bytes -= OVERHEAD_BYTES + len(message.payload)
            if not message.retain:
                await self._commander.obey(message.payload)
            elif self._for_robot:
                self._for_robot.note_retained(message.payload)
            await asyncio.sleep(0)

    def _obey_robot(self, command: Command) -> None:
        assert self._for_robot is not None
        if self._stops != self._stops_before_command and command.get("action") not in HALTING:
            raise CommandError("unavailable", "the robot was stopped meanwhile")
        self._for_robot.obey(command)

    async def _answer_syncs(self) -> None:
        while await self._sync_wanted.wait():
            self._sync_wanted.clear()
            self._outbox.resync()
            # A status follows, by which a subscriber can tell whether it has everything.
            self._hub.state_changed()
            await asyncio.sleep(SYNC_INTERVAL_S)
