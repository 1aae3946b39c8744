"""Answers `replay` and `lesson`, which ask how one of the library's characters was written."""

from inkd.daemon.hub import Hub
from inkd.daemon.outbox import Outbox
from inkd.daemon.studio.answerer import Answerer
from inkd_protocols.commands import Command, CommandError, field
from inkd_protocols.messages import Message

# Only what has been shown can be asked for, so that a client cannot read out the whole library.
MATCHES_REMEMBERED = 1024


class MatchReplays:
    def __init__(self, hub: Hub, answerer: Answerer) -> None:
        self._shown: dict[int, None] = {}
        self._answerer = answerer
        hub.listeners.append(self._note)

    def ask(self, command: Command, outbox: Outbox) -> None:
        if field(command, "match", int) not in self._shown:
            raise CommandError("invalid", "match must be the id of one of the latest matches")
        self._answerer.ask(outbox, command, match=int(command["match"]))

    def ask_lesson(self, command: Command, outbox: Outbox) -> None:
        self._answerer.ask(outbox, command, number=int(field(command, "number", int, 0)))

    def _note(self, message: Message) -> None:
        if message["type"] == "matches":
            for match in message["matches"]:
                self._shown[match["id"]] = self._shown.pop(match["id"], None)
            while len(self._shown) > MATCHES_REMEMBERED:
                del self._shown[next(iter(self._shown))]
