"""Carries out one client's commands, and owns the pens that it writes with."""

import asyncio
import time
from collections.abc import Callable, Mapping

from inkd.daemon.outbox import Outbox
from inkd.daemon.pen_clock import PenClock
from inkd.daemon.questions import QUESTIONS, Ask
from inkd.known import check_known
from inkd.pipeline.station import Station
from inkd_protocols.commands import (
    Command,
    CommandError,
    answer,
    field,
    pen_fields,
    pen_samples,
    read_command,
)
from inkd_protocols.ink import InkError

MAX_PENS = 16
# A long command is drawn in parts, so that other pens get their turn.
SAMPLES_PER_TURN = 32
READING_POLL_S = 0.005


class Commander:
    def __init__(
        self,
        name: str,
        station: Station,
        outbox: Outbox,
        questions: Mapping[str, Ask] | None = None,
        robot: Callable[[Command], None] | None = None,
    ) -> None:
        self._questions = questions
        self._name = name
        self._station = station
        self._outbox = outbox
        self._clocks: dict[str, PenClock] = {}
        self._actions: dict[str, Callable[[Command], None]] = {
            "erase": self._erase,
            "undo": lambda _: station.undo(),
            "redo": lambda _: station.redo(),
            "new_page": lambda _: station.new_page(),
            "done": lambda _: station.new_page(),
            "open_page": lambda command: station.open_page(field(command, "page", str)),
            "previous_page": lambda _: station.previous_page(),
            "next_page": lambda _: station.next_page(),
            "mode": self._set_mode,
            "pause": lambda _: station.set_paused(True),
            "resume": lambda _: station.set_paused(False),
            "set": self._set,
            "sync": lambda _: outbox.resync(),
            "polish": lambda _: station.polish(),
        }
        # They answer later, and have their own rules for an exhibit.
        self._deferred = {"robot": robot or self._no_robot, **dict.fromkeys(QUESTIONS, self._ask)}

    async def obey(self, payload: bytes | str) -> None:
        reply_to = None
        try:
            command = read_command(payload)
            reply_to, kind = command.get("id"), field(command, "type", str)
            check_known(kind, [*self._actions, "pen", *self._deferred], "command")
            if kind in self._deferred:
                self._deferred[kind](command)
                return
            self._check_allowed(kind)
            if kind == "pen":
                await self._pen(command)
            else:
                self._actions[kind](command)
                if kind.endswith("_page"):
                    await self._until_page_is_read()
        except InkError as error:
            self._outbox.reply(answer(reply_to, error))
        else:
            if reply_to is not None:
                self._outbox.reply(answer(reply_to))

    def close(self) -> None:
        for name in list(self._clocks):
            self._retire(name)

    def _check_allowed(self, kind: str) -> None:
        if not self._station.allows(kind):
            raise CommandError("forbidden", f"this is an exhibit, which refuses {kind}")

    def _no_robot(self, _: Command) -> None:
        self._check_allowed("robot")
        raise CommandError("unsupported", "this inkd has no robot: start it with --robot")

    async def _until_page_is_read(self) -> None:
        """So that the client's next stroke lands on the page that it asked for."""
        notebook = self._station.notebook
        wanted = notebook.wanted
        while wanted and notebook.wanted == wanted:
            await asyncio.sleep(READING_POLL_S)
        if wanted and not notebook.wanted and notebook.current.id != wanted:
            raise InkError(f"page {wanted} was not opened: see `journal` in the status")

    async def _pen(self, command: Command) -> None:
        name, tool, up, cancel, is_pointer = pen_fields(command)
        clock = self._clocks.get(name) or self._add_pen(name)
        try:
            samples = pen_samples(command)
            if is_pointer and self._station.echoes.is_echo(clock.pen, time.monotonic()):
                return
            for first in range(0, len(samples), SAMPLES_PER_TURN):
                if first:
                    await asyncio.sleep(0)
                clock.pen.touch(samples[first : first + SAMPLES_PER_TURN], tool)
        finally:
            # Even if the points are refused, or the next stroke would be joined to this one.
            if cancel:
                clock.pen.cancel()
            elif up:
                clock.pen.lift()
            if cancel or up:
                self._station.echoes.forget(clock.pen)
            clock.wrote()

    def _add_pen(self, name: str) -> PenClock:
        if len(self._clocks) == MAX_PENS:
            lifted = (other for other, clock in self._clocks.items() if not clock.pen.is_down)
            if (spare := next(lifted, None)) is None:
                raise CommandError("too_large", f"a client can have {MAX_PENS} pens down at once")
            self._retire(spare)
        self._clocks[name] = PenClock(self._station.add_pen(f"{self._name}:{name}"))
        return self._clocks[name]

    def _retire(self, name: str) -> None:
        clock = self._clocks.pop(name)
        clock.stop()
        self._station.remove_pen(clock.pen)

    def _ask(self, command: Command) -> None:
        if self._questions is None:
            raise CommandError("unsupported", f"{command['type']} is not answered over MQTT")
        self._questions[command["type"]](command, self._outbox)

    def _erase(self, command: Command) -> None:
        stroke_ids = field(command, "strokes", list)
        if not all(isinstance(stroke_id, str) for stroke_id in stroke_ids):
            raise CommandError("invalid", "strokes must be a list of stroke ids")
        self._station.erase(stroke_ids)

    def _set_mode(self, command: Command) -> None:
        mode = field(command, "mode", str)
        check_known(mode, ("writing", "pointer"), "mode")
        self._station.set_mode("writing" if mode == "writing" else "pointer")

    def _set(self, command: Command) -> None:
        self._station.configure(self._station.settings.changed(field(command, "settings", dict)))
