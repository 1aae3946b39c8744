"""`/ws`: one reader and one writer for each client, so that a slow one delays no one."""

import asyncio
import contextlib
import itertools
from collections.abc import Callable
from typing import Any

from aiohttp import WSCloseCode, WSMsgType, web

from inkd.daemon.analysis.process import AnalysisProcess
from inkd.daemon.commander import Commander
from inkd.daemon.gate import ROLE
from inkd.daemon.hub import Hub, Stamper
from inkd.daemon.outbox import Outbox
from inkd.daemon.query import flag, known
from inkd.daemon.questions import QUESTIONS
from inkd.daemon.robot.commands import RobotCommands
from inkd.daemon.robot.process import RobotProcess
from inkd.daemon.sender import Sender, Turns
from inkd.daemon.studio.replays import MatchReplays
from inkd.daemon.studio.restyles import Restyles
from inkd.daemon.watcher import Watcher, WatchOutbox
from inkd.pipeline.station import Station
from inkd_protocols.commands import MAX_COMMAND_BYTES, Command
from inkd_protocols.encoding import Encoding
from inkd_protocols.messages import DEFAULT_TOPICS, TOPICS

# Up to here an oversized command gets an `error`. Past it, aiohttp closes with code 1009.
MAX_FRAME_BYTES = 4 * MAX_COMMAND_BYTES
# Reading without having to wait never yields, so long runs are broken up.
MESSAGES_PER_TURN = 16
GOODBYE_S = 0.5
_ALWAYS_SENT = frozenset({"hello", "synced", "ok", "error", *QUESTIONS})


class WebsocketClients:
    def __init__(
        self,
        station: Station,
        hub: Hub,
        analysis: AnalysisProcess,
        replays: MatchReplays,
        restyles: Restyles,
        robot: RobotProcess | None,
    ) -> None:
        self._restyles = restyles
        self._robot = robot
        self._analysis = analysis
        self._questions = {
            "advice": analysis.ask_advice,
            "replay": replays.ask,
            "lesson": replays.ask_lesson,
            "restyle": restyles.ask,
        }
        self._station = station
        self._hub = hub
        self._turns = Turns()
        self._names = (f"pad{number}" for number in itertools.count(1))
        self._sockets: set[web.WebSocketResponse] = set()
        self._serving: dict[str, asyncio.Task[Any]] = {}

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        topics, encoding, raw = read_query(request)
        socket = web.WebSocketResponse(compress=False, autoping=False, max_msg_size=MAX_FRAME_BYTES)
        await socket.prepare(request)
        if request[ROLE] == "control" and (client := request.query.get("client")):
            await self._replace(client)

        sender = Sender(
            socket, WSMsgType.TEXT if encoding == "json" else WSMsgType.BINARY, self._turns
        )
        commander: Commander | Watcher
        if request[ROLE] == "control":
            outbox = Outbox(topics, self._station.snapshot, sender.wake)
            robot = self._robot_for(request, outbox)
            commander = Commander(next(self._names), self._station, outbox, self._questions, robot)
        else:
            outbox = WatchOutbox(topics, self._station, sender.wake)
            commander = Watcher(outbox, self._questions, self._robot_for(request, outbox))
        stamper = Stamper(self._hub, encoding, raw=raw)
        writer = asyncio.create_task(sender.run(outbox, stamper.encode, outbox.take_frame))
        self._hub.subscribe(outbox)
        self._analysis.welcome(outbox)
        self._hub.state_changed()
        self._sockets.add(socket)
        try:
            await _read(sender, commander)
        finally:
            self._sockets.discard(socket)
            self._hub.unsubscribe(outbox)
            commander.close()
            writer.cancel()
        return socket

    async def _replace(self, client: str) -> None:
        """Its last connection may be half open. The snapshot must hold all that that one writes."""
        while older := self._serving.get(client):
            older.cancel()
            await asyncio.wait([older])
        task = asyncio.current_task()
        assert task is not None
        self._serving[client] = task
        task.add_done_callback(lambda _: self._serving.pop(client))

    def _robot_for(self, request: web.Request, outbox: Outbox) -> Callable[[Command], None] | None:
        if self._robot is None:
            return None
        is_exhibit = self._station.exhibit is not None
        commands = RobotCommands.of_request(self._robot, outbox, request, is_exhibit)
        commands.restyle = self._restyles.ask_robot
        return commands.obey

    async def close(self) -> None:
        goodbyes = [socket.close(code=WSCloseCode.GOING_AWAY) for socket in self._sockets]
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*goodbyes), GOODBYE_S)


def read_query(request: web.Request) -> tuple[frozenset[str], Encoding, bool]:
    """The topics, the encoding, and whether raw rows are wanted."""
    encoding = known(request.query.get("format", "msgpack"), ("msgpack", "json"), "format")
    topics = DEFAULT_TOPICS
    if "topics" in request.query:
        names = filter(None, map(str.strip, request.query["topics"].split(",")))
        topics = frozenset(known(name, TOPICS | _ALWAYS_SENT, "topic") for name in names)
    return topics, "json" if encoding == "json" else "msgpack", flag(request, "raw")


async def _read(sender: Sender, commander: Commander | Watcher) -> None:
    for turn in itertools.cycle(range(MESSAGES_PER_TURN)):
        if (payload := await sender.receive()) is None:
            return
        await commander.obey(payload)
        if not turn:
            await asyncio.sleep(0)
