"""The process that holds the robot. If its input ends, the daemon has gone: it stops and lifts."""

import asyncio
import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import msgpack

from inkd.daemon.logs import log_to_stderr
from inkd.daemon.robot.holder import Holder
from inkd.daemon.robot.jobs import warm_up
from inkd.daemon.signals import call_on_signals
from inkd_protocols.messages import Message

_writer = ThreadPoolExecutor(1)


def _write(message: Message) -> None:
    """In a thread, or a frozen daemon would freeze the robot too, with its brush down."""
    _writer.submit(_write_whole, memoryview(msgpack.packb(message)))


def _write_whole(packed: memoryview) -> None:
    with contextlib.suppress(BrokenPipeError):
        while packed:
            packed = packed[os.write(sys.stdout.fileno(), packed) :]


async def _serve(start: Message, unread: Iterator[Message]) -> None:
    loop = asyncio.get_running_loop()
    requests: asyncio.Queue[Message | None] = asyncio.Queue()

    def read() -> None:
        with contextlib.suppress(RuntimeError):  # a signal has ended the loop already
            try:
                for request in unread:
                    loop.call_soon_threadsafe(requests.put_nowait, request)
            finally:
                loop.call_soon_threadsafe(requests.put_nowait, None)

    call_on_signals(lambda: requests.put_nowait(None), signal.SIGTERM)
    threading.Thread(target=read, daemon=True).start()
    await Holder(start, _write).serve(requests)


if __name__ == "__main__":
    log_to_stderr()
    _unread = msgpack.Unpacker(open(0, "rb", buffering=0), max_buffer_size=0)  # noqa: SIM115
    if _start := next(_unread, None):
        warm_up()
        asyncio.run(_serve(_start, _unread))
