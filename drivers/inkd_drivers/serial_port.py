"""A serial port for asyncio. pyserial's calls block, so they run in the port's own threads."""

import asyncio
import errno
import re
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from serial import Serial

from inkd_protocols.errors import InkError

SILENCE_S = 2.0
_ANSWER_S, _POLL_S = 0.5, 0.02

_OWNERS = "stop inputattach or ModemManager if one of them has the port"
_IN_USE = f"another program is using it; stop the other inkd, or {_OWNERS}"
_CURES = {
    errno.ENOENT: "there is no such port; plug the adapter in, and look in /dev/serial/by-id",
    errno.EACCES: "no permission to open it; run `sudo setfacl -m u:$USER:rw {path}`, or join "
    "the port's group (`dialout` or `uucp`) and log in again",
    errno.EAGAIN: _IN_USE,
    errno.EBUSY: _IN_USE,
}
_NOT_A_PORT = f"it does not act as a serial port; name one such as /dev/ttyUSB0, or {_OWNERS}"
_UNPLUGGED = "the port was unplugged; plug it in again"

Result = TypeVar("Result")


class Port:
    def __init__(self, path: str, error: type[InkError], baud: int = 9600) -> None:
        self.path, self._error = path, error
        self._serial = Serial(
            baudrate=baud, timeout=SILENCE_S, write_timeout=SILENCE_S, exclusive=True
        )
        self._serial.port = path
        self._thread = ThreadPoolExecutor(1, "serial")
        # Apart, so that a robot's stop byte never waits behind a blocked read.
        self._listener = ThreadPoolExecutor(1, "serial-read")
        self._closing: Future[None] | None = None

    async def open(self, *, asserts_lines: bool = True) -> None:
        """`asserts_lines` is for DTR and RTS."""
        self._serial.dtr = self._serial.rts = asserts_lines
        await self._call(self._serial.open, trouble=_NOT_A_PORT)

    async def set_baud(self, baud: int) -> None:
        await self._call(lambda: setattr(self._serial, "baudrate", baud))

    async def send(self, data: bytes, then_wait_s: float = 0.0) -> None:
        await self._call(lambda: self._serial.write(data))
        await asyncio.sleep(then_wait_s)

    async def ask(self, request: bytes, whole_reply: re.Pattern[bytes]) -> bytes:
        """All that comes after the request, until it holds a whole reply or time is up."""
        await self._call(self._waiting)
        await self.send(request)
        answer = b""
        for _ in range(round(_ANSWER_S / _POLL_S)):
            await asyncio.sleep(_POLL_S)
            answer += await self._call(self._waiting)
            if whole_reply.search(answer):
                break
        return answer

    async def receive(self) -> tuple[bytes, float]:
        """The next bytes, or none after SILENCE_S, and when on the monotonic clock."""
        return await self._call(
            lambda: (self._serial.read(1) + self._waiting(), time.monotonic()), self._listener
        )

    def close(self) -> None:
        if not self._closing:
            self._serial.cancel_read()
            self._listener.shutdown(wait=False, cancel_futures=True)
            self._thread.submit(self._listener.shutdown)
            self._closing = self._thread.submit(self._serial.close)
            self._thread.shutdown(wait=False)

    async def release(self) -> None:
        """Closes, and waits until the port can be opened again."""
        self.close()
        assert self._closing
        await asyncio.shield(asyncio.wrap_future(self._closing))

    def _waiting(self) -> bytes:
        return self._serial.read(self._serial.in_waiting)

    async def _call(
        self,
        action: Callable[[], Result],
        thread: ThreadPoolExecutor | None = None,
        trouble: str = _UNPLUGGED,
    ) -> Result:
        try:
            return await asyncio.get_running_loop().run_in_executor(thread or self._thread, action)
        except Exception as error:  # pyserial lets ValueError and termios.error through as well
            cure = _CURES.get(getattr(error, "errno", 0), trouble).format(path=self.path)
            raise self._error(f"{self.path}: {cure}") from error
