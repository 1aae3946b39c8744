"""The asyncio shell under a plotter that talks in lines: its port, its faults and its turns."""

import asyncio
import math
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from inkd_drivers.robots.robot import RobotFault
from inkd_drivers.serial_port import Port

POLL_S = 0.1
_LONGEST_LINE = 1024


def lines_in(received: bytes) -> tuple[list[str], bytes]:
    """The whole lines, and what is left to read. An overlong line loses its end."""
    *lines, rest = (line[:_LONGEST_LINE] for line in re.split(rb"[\r\n]", received))
    return [line.decode("ascii", "replace") for line in lines if line], rest


class _Interrupted(RobotFault):
    """A stop took the link over. Nothing is wrong with the machine."""


class Link:
    """`hear` gets each line, and `poll` runs ten times a second. Either may raise RobotFault.

    The first fault sends `stop` at once, and stands until a caller of `stopping` has `recovered`.
    """

    def __init__(
        self,
        path: str,
        baud: int,
        stop: bytes,
        hear: Callable[[str], None],
        poll: Callable[[], Awaitable[None]],
    ) -> None:
        self._path, self._baud, self._stop, self._hear, self._poll = path, baud, stop, hear, poll
        self._port: Port | None = None
        self._tasks: list[asyncio.Task[None]] = []
        self._turn, self._one_stop = asyncio.Lock(), asyncio.Lock()
        self._news = asyncio.Event()
        self._fault: RobotFault | None = None
        self._watchers: list[asyncio.Future[None]] = []
        self._is_stop_waiting = self._is_recovering = False

    @property
    def is_up(self) -> bool:
        return self._port is not None

    @asynccontextmanager
    async def opening(self) -> AsyncIterator[None]:
        """As `stopping`, since another program may have left the machine in any state."""
        await self.close()
        port = self._port = Port(self._path, RobotFault, self._baud)
        self._fault, self._is_recovering = None, True
        try:
            await port.open()
            self._tasks = [asyncio.create_task(job) for job in (self._listen(port), self._ask())]
            async with self._turn:
                yield
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        port, self._port = self._port, None
        for task in self._tasks:
            task.cancel()
        self._news.set()
        if port:
            await port.release()

    async def watch(self) -> None:
        if self._fault:
            raise self._fault
        watcher: asyncio.Future[None] = asyncio.Future()
        self._watchers.append(watcher)
        try:
            await watcher
        finally:
            self._watchers.remove(watcher)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._turn:
            self._require_health()
            yield

    @asynccontextmanager
    async def stopping(self) -> AsyncIterator[None]:
        """Sends `stop` and ends every other turn. What is heard is no fault until `recovered`."""
        async with self._one_stop:
            self._is_stop_waiting = self._is_recovering = True
            self._news.set()
            try:
                await self.interject(self._stop)
                async with self._turn:
                    self._is_stop_waiting = False
                    yield
            finally:
                if self._is_recovering:
                    self._record(self.error("a stop did not complete; connect again"))
                self._is_stop_waiting = self._is_recovering = False

    def recovered(self) -> None:
        self._fault, self._is_recovering = None, False

    def error(self, message: str) -> RobotFault:
        return RobotFault(f"{self._path}: {message}")

    async def fail(self, message: str, kind: type[RobotFault] = RobotFault) -> RobotFault:
        fault = kind(f"{self._path}: {message}")
        if not self._fault:
            self._record(fault)
            with suppress(RobotFault):
                await self.interject(self._stop)
        return fault

    async def write(self, data: bytes) -> None:
        self._require_health()
        await self.interject(data)

    async def interject(self, data: bytes) -> None:
        """Writes out of turn, and after a fault too."""
        # Shielded: what has been counted as sent must go, even if the sender is cancelled.
        await asyncio.shield(self._send(self._open_port(), data))
        self._open_port()

    async def until(self, is_met: Callable[[], object]) -> None:
        self._require_health()
        while not is_met():
            self._news.clear()
            await self._news.wait()
            self._require_health()

    async def expect(self, is_met: Callable[[], object], within_s: float, otherwise: str) -> None:
        # In short waits, so that one hold-up of our own loop does not use up the time.
        for _ in range(math.ceil(within_s / POLL_S)):
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_S):
                    return await self.until(is_met)
        raise await self.fail(otherwise)

    def _require_health(self) -> None:
        self._open_port()
        if self._is_stop_waiting:
            raise _Interrupted(f"{self._path}: stopped")
        if self._fault and not self._is_recovering:
            raise self._fault

    def _record(self, fault: RobotFault) -> None:
        self._fault = self._fault or fault
        self._news.set()
        for watcher in self._watchers:
            if not watcher.done():
                watcher.set_exception(self._fault)

    def _open_port(self) -> Port:
        if not self._port:
            raise self._fault or self.error("not connected")
        return self._port

    async def _send(self, port: Port, data: bytes) -> None:
        try:
            await port.send(data)
        except RobotFault as fault:
            self._lose(port, fault)

    def _lose(self, port: Port, fault: RobotFault) -> None:
        if port is self._port:
            self._port = None
            port.close()
            self._record(fault)

    async def _listen(self, port: Port) -> None:
        rest = b""
        while True:
            try:
                data, _ = await port.receive()
            except RobotFault as fault:
                return self._lose(port, fault)
            lines, rest = lines_in(rest + data)
            for line in lines:
                try:
                    self._hear(line)
                except RobotFault as fault:
                    await self._note(fault)
            self._news.set()

    async def _ask(self) -> None:
        while self._port:
            try:
                await self._poll()
            except RobotFault as fault:
                await self._note(fault)
            await asyncio.sleep(POLL_S)

    async def _note(self, fault: RobotFault) -> None:
        if self._port and not self._is_recovering and not isinstance(fault, _Interrupted):
            await self.fail(str(fault), type(fault))
