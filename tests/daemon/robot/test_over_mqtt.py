"""Commands through a real broker, and a robot that follows a station on another host."""

import json
import time

import pytest

from inkd.daemon.robot.mqtt_commands import MqttCommands
from inkd.daemon.robot.process import RobotProcess, RobotSetup
from inkd_protocols.client import connect
from inkd_protocols.commands import CommandError
from inkd_protocols.encoding import encode, load_map
from tests.following import lines_on, robot_is, robot_settings, until_drawn, until_stopped
from tests.listening import line, next_of

STATION = ("--source", "none", "--neatness", "0", "--level", "0", "--station", "desk")


async def test_ems_esp32_2179_a_retained_repeated_or_late_command_moves_nothing(
    start_daemon, broker
):
    subscriber = await broker.subscribe()
    broker.publish("inkd/desk/command", b'{"type": "robot", "action": "arm"}', retain=True)
    options = ("--robot", "sim", "--robot-remote", "--mqtt", broker.url, "--mqtt-commands")
    daemon = start_daemon(*STATION, *options)
    await next_of(subscriber, "synced")

    def send(command, retain=False):
        broker.publish("inkd/desk/command", json.dumps(command).encode(), retain)

    async def arm():
        token = (await robot_is(daemon, "disarmed"))["token"]
        command = {"type": "robot", "action": "arm", "token": token, "writer": "a", "sequence": 1}
        send(command := command | {"sent": time.time()})
        await robot_is(daemon, "armed")
        return command | {"sent": time.time()}

    send(first := await arm())
    await until_stopped(daemon, "came twice")
    send(first | {"id": "old", "sequence": 2})
    assert "out of date" in (await next_of(subscriber, "error", id="old"))["message"]

    send(await arm() | {"sequence": 2, "sent": time.time() - 60})
    await until_stopped(daemon, "late")
    send(await arm() | {"sequence": 3})
    await until_stopped(daemon, "was lost")
    send(await arm() | {"sequence": 2}, retain=True)
    await until_stopped(daemon, "retained")

    send(await arm() | {"id": "b", "writer": "b", "sequence": 2})
    assert "another writer" in (await next_of(subscriber, "error", id="b"))["message"]
    broker.publish("inkd/desk/robot/stop")
    await until_stopped(daemon, "stopped over MQTT")
    await arm()
    await broker.kill()
    await until_stopped(daemon, "broker")


async def test_a_far_robot_follows_until_anything_is_amiss(start_daemon, broker, tmp_path):
    station = start_daemon(*STATION, "--mqtt", broker.url)
    options = ("--mqtt", broker.url, "--station", "desk", "--robot", "sim")
    far = start_daemon(*options, *robot_settings(tmp_path), command="robot follow")
    await station.until(lambda status: status["mqtt"] == "connected")
    await robot_is(far, "disarmed")
    feed = await broker.subscribe("inkd/desk/robot/feed/#")

    async def arm():
        """The topic and the fields of a message from the station, for this arming."""
        async with connect(far.url) as client:
            await client.command("robot", action="arm")
        token = far.health()["robot"]["token"]
        while token not in (topic := (beat := await feed.receive())["mqtt_delivery"]["topic"]):
            pass
        return topic, load_map(beat["payload"])

    async with connect(station.url) as writer:
        await writer.write(line(20))
        topic, beat = await arm()
        await writer.command("sync")
        await writer.write(line(30, t_s=1))
        await until_drawn(far, 30)
    broker.publish(topic, encode(beat))
    await until_stopped(far, "came twice")

    for change, retain, words in [
        ({}, True, "retained"),
        ({"seq": 10**6}, False, "was lost"),
        ({"sent": -1e6}, False, "late"),
        ({"run": "another"}, False, "two have that name"),
    ]:
        topic, beat = await arm()
        broker.publish(topic, encode(beat | change), retain)
        await until_stopped(far, words)

    await arm()
    station.process.kill()
    await until_stopped(far, "does not answer")
    assert lines_on(far) == []


@pytest.mark.parametrize("is_exhibit", [False, True])
def test_arming_is_local_and_stopping_is_not(is_exhibit):
    robot = RobotProcess(RobotSetup("sim", arms_from_afar=is_exhibit), (297, 210), print)
    commands = MqttCommands(robot, None, is_exhibit)
    with pytest.raises(CommandError, match="its own machine"):
        commands.obey({"type": "robot", "action": "arm"})
    commands.obey({"type": "robot", "action": "stop"})
