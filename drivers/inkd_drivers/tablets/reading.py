"""Reads event and hidraw nodes on the asyncio loop, with no thread and no task between."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from inkd_drivers.tablets.tablet import Frame, TabletEvent


@contextmanager
def watching(fd: int, read: Callable[[], None]) -> Iterator["asyncio.Future[Exception]"]:
    """Calls `read` whenever the node is readable, until it raises. The future gets that error."""
    loop = asyncio.get_running_loop()
    failure: asyncio.Future[Exception] = loop.create_future()

    def on_readable() -> None:
        try:
            read()
        except Exception as error:
            loop.remove_reader(fd)  # an unplugged node stays readable
            if not failure.done():
                failure.set_result(error)

    loop.add_reader(fd, on_readable)
    try:
        yield failure
    finally:
        loop.remove_reader(fd)


async def follow_pen(
    fd: int,
    read: Callable[[], None],
    leave: Callable[[float], Frame | None],
    on_event: Callable[[TabletEvent], None],
) -> None:
    """Until cancelled, or `read` raises: the pen is then taken away first."""
    with watching(fd, read) as failure:
        error = await failure
    if leaving := leave(time.monotonic()):
        on_event(leaving)
    raise error
