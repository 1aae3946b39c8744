"""Starting, hearing, killing and replacing the daemon's own child processes."""

import asyncio
import contextlib
import logging
import os
import signal
import sys
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextvars import ContextVar
from typing import Any

import msgpack

from inkd.daemon.forks import Forks

NICENESS = 5
# The wait doubles with each child that dies young, or hangs.
FIRST_RESTART_S, LAST_RESTART_S = 1.0, 30.0
YOUNG_S = 10.0
_READ_BYTES = 1 << 20
# Blocks this large go back to the system when freed. Left to itself, glibc keeps 20 MB a child.
# Kernels make many of a few hundred kB, which would be slow to map afresh.
_MAPPED_FROM_BYTES, _MAPPED_FROM_BYTES_IN_KERNELS = 128 << 10, 1 << 20
_SPARE_BYTES = 2 << 20

log = logging.getLogger(__name__)

_forks: ContextVar[Forks | None] = ContextVar("forks", default=None)


@contextlib.asynccontextmanager
async def sharing_numba() -> AsyncIterator[None]:
    """Within this, on Linux, children are forked from a process that has loaded numba."""
    forks = Forks(_spawn) if sys.platform == "linux" else None
    token = _forks.set(forks)
    try:
        yield
    finally:
        _forks.reset(token)
        if forks and forks.server:
            forks.close()
            kill_child(forks.server)
            await forks.server.wait()


async def start_child(
    module: str, *arguments: str, niceness: int = NICENESS, needs_numba: bool = True
) -> Process:
    command = str(niceness), module, *arguments
    if not needs_numba:
        return await _spawn(*command, mapped_from=_MAPPED_FROM_BYTES)
    forks = _forks.get()
    return (forks and await forks.fork(command)) or await _spawn(*command)


async def _spawn(
    *command: str, stdin: Any = PIPE, mapped_from: int = _MAPPED_FROM_BYTES_IN_KERNELS
) -> Process:
    return await asyncio.create_subprocess_exec(
        # -P: a folder named inkd in the working directory is not to be imported.
        *(sys.executable, "-P", "-m", "inkd.daemon.child", *command),
        stdin=stdin,
        stdout=PIPE,
        env=os.environ
        | {"MALLOC_MMAP_THRESHOLD_": str(mapped_from), "MALLOC_TRIM_THRESHOLD_": str(_SPARE_BYTES)},
        # Ctrl-C is for the daemon, which settles the ink before it stops its children.
        start_new_session=True,
    )


def kill_child(child: Process) -> None:
    """`child.kill()` would reap one that has just ended, and asyncio then logs that it lost it."""
    if child.returncode is None:
        with contextlib.suppress(OSError):
            os.kill(child.pid, signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)


class Conversation:
    """With a child that reads msgpack requests on its stdin, and answers on its stdout."""

    def __init__(self, child: Process) -> None:
        self.child = child
        self._answers = msgpack.Unpacker()

    def tell(self, request: object) -> None:
        assert self.child.stdin is not None
        if not self.child.stdin.is_closing():
            self.child.stdin.write(msgpack.packb(request))

    async def ask(self, request: object) -> dict[str, Any]:
        self.tell(request)
        return await self.answer()

    async def answer(self) -> dict[str, Any]:
        """Raises EOFError if the child has ended."""
        assert self.child.stdout is not None
        while (answer := next(self._answers, None)) is None:
            if not (chunk := await self.child.stdout.read(_READ_BYTES)):
                raise EOFError
            self._answers.feed(chunk)
        return dict(answer)


@contextlib.asynccontextmanager
async def conversation(module: str, *arguments: str, **options: Any) -> AsyncIterator[Conversation]:
    child = await start_child(module, *arguments, **options)
    try:
        yield Conversation(child)
    finally:
        kill_child(child)
        await child.communicate()


async def is_set_within(event: asyncio.Event, seconds: float) -> bool:
    """For a child that lingers, in case there is more to do."""
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()


class Supervisor:
    """Gives one child after another, of the module `inkd.daemon.WORK.child`."""

    def __init__(self, work: str, *arguments: str, **options: Any) -> None:
        self.early_deaths = 0  # in a row
        self._work, self._arguments, self._options = work, arguments, options
        self._not_before = 0.0

    @contextlib.asynccontextmanager
    async def child(self) -> AsyncIterator[Conversation]:
        """EOFError or TimeoutError ends the block: it is logged, and the next child waits."""
        await asyncio.sleep(self._not_before - time.monotonic())
        born_at, module = time.monotonic(), f"inkd.daemon.{self._work}.child"
        try:
            async with conversation(module, *self._arguments, **self._options) as talk:
                yield talk
        except (EOFError, TimeoutError) as error:
            is_early = isinstance(error, TimeoutError) or time.monotonic() < born_at + YOUNG_S
            wait_s = FIRST_RESTART_S * 2 ** min(self.early_deaths, 8) if is_early else 0
            wait_s = min(wait_s, LAST_RESTART_S)
            self.early_deaths = self.early_deaths + 1 if is_early else 0
            self._not_before = time.monotonic() + wait_s
            log.error(
                "The %s process ended (status %s); another can start in %g s",
                *(self._work, talk.child.returncode, wait_s),
            )
