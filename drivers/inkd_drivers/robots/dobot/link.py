"""One question to a Magician at a time, never repeated: a move may have arrived all the same."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from inkd_drivers.robots.dobot import codec
from inkd_drivers.robots.robot import RobotFault
from inkd_drivers.serial_port import Port

_TICK_S = 0.02
_MOST_BYTES = 512

Answer = TypeVar("Answer")


class Link:
    def __init__(self, path: str, timeout_s: float) -> None:
        self._port = Port(path, RobotFault, codec.BAUD)
        self._timeout_s = timeout_s
        self._reading: asyncio.Task[tuple[bytes, float]] | None = None

    async def open(self) -> None:
        await self._port.open(asserts_lines=False)  # they are wired to its reset and boot pins

    async def close(self) -> None:
        if self._reading:
            self._reading.cancel()
            await asyncio.gather(self._reading, return_exceptions=True)
        await self._port.release()

    async def tell(self, *requests: codec.Frame) -> None:
        for request in requests:
            await self.ask(request, id)

    async def ask(self, request: codec.Frame, read: Callable[[codec.Frame], Answer]) -> Answer:
        await self._port.send(request.encoded())
        try:
            return read(await self._reply_to(request))
        except TimeoutError:
            trouble = f"no reply in {self._timeout_s:g} s; check that it is a Dobot, and is on"
        except codec.Garbled:
            trouble = "a garbled reply; check that it is a Dobot, and try a shorter cable"
        raise RobotFault(f"{self._port.path}: {trouble}")

    async def _reply_to(self, request: codec.Frame) -> codec.Frame:
        # Silence is counted in ticks, so that a hold-up of our own loop is not blamed on the arm.
        received, heard_bytes, silent_s = b"", 0, 0.0
        while heard_bytes < _MOST_BYTES:
            reply, received = codec.first_frame(received)
            if reply is None:
                more = await self._more()
                received, heard_bytes = received + more, heard_bytes + len(more)
                silent_s += 0 if more else _TICK_S
                if silent_s > self._timeout_s:
                    raise TimeoutError
            elif reply.command == request.command:  # others answer a question that was given up
                return reply
        raise codec.Garbled

    async def _more(self) -> bytes:
        # A read cannot be called off without losing its bytes, so the next call inherits it.
        reading = self._reading = self._reading or asyncio.create_task(self._port.receive())
        await asyncio.wait([reading], timeout=_TICK_S)
        if not reading.done():
            return b""
        self._reading = None
        return reading.result()[0]
