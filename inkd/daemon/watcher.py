"""What the holder of a watch token is sent, and may say."""

from collections.abc import Callable, Mapping

from inkd.daemon.outbox import Outbox
from inkd.daemon.questions import Ask
from inkd.pipeline.station import Station
from inkd_protocols.commands import Command, CommandError, answer, read_command
from inkd_protocols.errors import InkError
from inkd_protocols.messages import Message

# Anything longer is refused unread, so that a watcher cannot keep the daemon busy.
MAX_WATCHER_BYTES = 1 << 14

# The rest of a status names files, devices and faults of this machine.
_WATCHED_STATUS = ("type", "online", "page", "paused", "pending", "neatener", "settings", "exhibit")
_WATCHED_ROBOT = ("kind", "state", "backlog")


def watched_status(status: Message) -> Message:
    watched = {name: status[name] for name in _WATCHED_STATUS}
    if robot := status["robot"]:
        watched["robot"] = {name: robot[name] for name in _WATCHED_ROBOT}
    return watched


class WatchOutbox(Outbox):
    """A page that has been turned can still be revised, but not for those who came after it."""

    def __init__(self, topics: frozenset[str], station: Station, wake: Callable[[], None]) -> None:
        super().__init__(topics, station.snapshot, wake, "watch")
        self._station = station

    def put(self, message: Message) -> None:
        if message["type"] == "status":
            super().put(watched_status(message))
        elif message.get("page") in (None, self._station.notebook.current.id):
            super().put(message)


class Watcher:
    """Stands in for a `Commander`, and has no station to act on."""

    def __init__(
        self, outbox: Outbox, questions: Mapping[str, Ask], robot: Callable[[Command], None] | None
    ) -> None:
        self._robot = robot
        self._outbox = outbox
        self._questions = questions

    async def obey(self, payload: bytes | str) -> None:
        try:
            command = read_command(payload) if len(payload) <= MAX_WATCHER_BYTES else {}
        except CommandError:
            command = {}
        reply_to, kind = command.get("id"), command.get("type")
        try:
            if kind in ("replay", "advice", "restyle"):
                self._questions[kind](command, self._outbox)
                return
            if kind == "robot" and self._robot:
                self._robot(command)
                return
            if kind != "sync":
                raise CommandError("forbidden", "This link is only for watching.")
        except InkError as error:
            self._outbox.reply(answer(reply_to, error))
            return
        self._outbox.resync()
        if reply_to is not None:
            self._outbox.reply(answer(reply_to))

    def close(self) -> None:
        pass
