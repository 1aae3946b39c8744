"""The `status` message, and when it is sent."""

import asyncio
from collections.abc import Callable

from inkd_protocols.messages import Message

GATHER_S = 0.1


class StatusBeat:
    """Gathers changes that come close together into one message. Idle, it does nothing."""

    def __init__(self, send: Callable[[], None]) -> None:
        self._send = send
        self._timer: asyncio.TimerHandle | None = None

    def changed(self) -> None:
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(GATHER_S, self._fire)

    def _fire(self) -> None:
        self._timer = None
        self._send()


OFFLINE: Message = {"type": "status", "online": False}
