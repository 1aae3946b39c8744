"""The daemon's side of the robot. A child plans and holds the port, so ink waits for neither."""

import asyncio
import contextlib
import itertools
import logging
import secrets
from asyncio.subprocess import Process
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgpack

from inkd.daemon.children import Conversation, Supervisor, kill_child
from inkd_drivers.robots.opening import kind_of, shown
from inkd_protocols.ink import InkError
from inkd_protocols.messages import Message

# A child that has not stopped the robot by then is taken to hang.
STOPPING_S = 10.0
MAX_UNREAD_BYTES = 128 << 20
MAX_REQUESTS = 256

Answered = Callable[[dict[str, Any]], None]

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class RobotSetup:
    spec: str = field(repr=False)  # a URL may hold a password
    follow: str = "strokes"
    table: Mapping[str, Any] = field(default_factory=dict)
    layout: Mapping[str, Any] = field(default_factory=dict)
    arms_from_afar: bool = False


class RobotProcess:
    def __init__(
        self, setup: RobotSetup, page_mm: tuple[float, float], state_changed: Callable[[], None]
    ) -> None:
        self.setup = setup
        self.page_mm: tuple[float, float] | None = page_mm
        self.token = secrets.token_hex(8)
        self.on_change = [state_changed]
        self._status = _unready("")
        self._child: Process | None = None
        self._arming = 0
        self._depth_mm: float | None = None  # for the next child, if this one dies
        self._has_just_stopped = False
        self._numbers = itertools.count()
        self._waiting: dict[int, Answered] = {}

    @property
    def follow(self) -> str | None:
        """What it wants of the pen just now."""
        follow: str | None = self._status["follow"]
        return follow

    @property
    def is_armed(self) -> bool:
        return self._status["state"] not in ("starting", "disarmed")

    def status(self) -> dict[str, Any]:
        spec = self.setup.spec
        return {"spec": shown(spec), "kind": kind_of(spec), **self._status, "token": self.token}

    def ask(self, action: str, answered: Answered = lambda _: None, **fields: object) -> None:
        """`answered` is called later, with an `error` in words if the request failed."""
        is_stop = action in ("stop", "disarm")
        if self._status["state"] == "starting":
            answered({} if is_stop else {"error": "the robot is getting ready: try again"})
            return
        if len(self._waiting) >= MAX_REQUESTS and (self._has_just_stopped or not is_stop):
            answered({} if is_stop else {"error": "too many commands are waiting for the robot"})
            return
        self._has_just_stopped = is_stop
        number = next(self._numbers)
        self._tell({"type": action, "number": number, "page_mm": self.page_mm, **fields})
        self._waiting[number] = answered
        if is_stop:
            asyncio.get_running_loop().call_later(STOPPING_S, self._kill_unless_answered, number)

    async def request(self, action: str, **fields: object) -> dict[str, Any]:
        answer: asyncio.Future[dict[str, Any]] = asyncio.get_running_loop().create_future()
        self.ask(action, answer.set_result, **fields)
        if error := (await asyncio.shield(answer)).get("error"):
            raise InkError(error)
        return answer.result()

    def fail(self, reason: str) -> None:
        self.ask("stop", reason=reason)

    def feed(self, message: Message) -> None:
        """An `ink`, `stroke` or `erase` that `FreshInk` has let through."""
        if self.follow:
            self._tell({**message, "arming": self._arming})

    async def run(self) -> None:
        # Not niced: a robot that is kept waiting stops in mid-stroke.
        supervisor, was_drawing = Supervisor("robot", niceness=0), False
        while True:
            async with supervisor.child() as talk:
                await self._listen(talk, was_drawing)
            was_ready = self._status["state"] != "starting"
            was_drawing = self._status["state"] == "drawing" or (was_drawing and not was_ready)
            reason = "the robot's process ended unexpectedly"
            self._hear(_unready(reason + "; the brush may still be down" * was_drawing))
            for number in list(self._waiting):
                self._waiting.pop(number)({"error": reason})

    async def _listen(self, talk: Conversation, lifts: bool) -> None:
        self._child, setup = talk.child, self.setup
        # Told once only, since a blind rise must not be made twice.
        depth_mm, self._depth_mm = self._depth_mm, None
        start = {"spec": setup.spec, "follow": setup.follow, "table": setup.table}
        before = {"restart": self._status["fault"], "lifts": lifts, "depth_mm": depth_mm}
        self._tell({**start, "layout": setup.layout, **before})
        try:
            while True:
                answer = await talk.answer()
                if "status" in answer:
                    self._arming, self._depth_mm = answer["arming"], answer["depth_mm"]
                    self._hear(answer["status"])
                else:
                    self._waiting.pop(answer["number"])(answer)
        finally:
            # The end of its input is what tells it to stop and lift.
            assert talk.child.stdin is not None
            talk.child.stdin.close()
            if self._status["state"] != "starting":
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(talk.child.communicate(), STOPPING_S)

    def _tell(self, message: Message) -> None:
        if (child := self._child) and child.stdin and not child.stdin.is_closing():
            child.stdin.write(msgpack.packb(message))
            if child.stdin.transport.get_write_buffer_size() > MAX_UNREAD_BYTES:
                kill_child(child)

    def _kill_unless_answered(self, number: int) -> None:
        if number in self._waiting and self._child:
            kill_child(self._child)

    def _hear(self, status: dict[str, Any]) -> None:
        was_armed, before, self._status = self.is_armed, self._status, status
        if was_armed and not self.is_armed:
            self.token = secrets.token_hex(8)
        if status["fault"] and status["reason"] != before["reason"]:
            log.warning("The robot is disarmed: %s", status["reason"])
        for changed in self.on_change:
            changed()


def _unready(reason: str) -> dict[str, Any]:
    nothing = dict.fromkeys(("follow", "job", "last_job"))
    return {"state": "starting", "reason": reason, "fault": bool(reason), "backlog": 0, **nothing}
