"""The daemon's end of the fork server. Linux only."""

import asyncio
import contextlib
import ctypes
import os
import socket
from asyncio.subprocess import Process
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

_PR_SET_CHILD_SUBREAPER = 36


class Forked(Process):
    """An adopted child, which asyncio did not start and so does not watch."""

    def __init__(
        self, pid: int, stdin: asyncio.StreamWriter | None, stdout: asyncio.StreamReader | None
    ) -> None:
        self.pid, self.stdin, self.stdout = pid, stdin, stdout
        self._ended = asyncio.get_running_loop().run_in_executor(
            ThreadPoolExecutor(1), lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        )

    def __repr__(self) -> str:
        return f"<Forked {self.pid}>"

    @property
    def returncode(self) -> int | None:
        return self._ended.result() if self._ended.done() else None

    async def wait(self) -> int:
        return await asyncio.shield(self._ended)

    async def communicate(
        self, input: bytes | bytearray | memoryview | None = None
    ) -> tuple[bytes, bytes]:
        assert self.stdin is not None and self.stdout is not None
        if input:
            self.stdin.write(input)
        self.stdin.close()
        output = await self.stdout.read()
        await self.wait()
        return output, b""


class Forks:
    def __init__(self, spawn: Callable[..., Awaitable[Process]]) -> None:
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        self.server: Process | None = None
        self._spawn = spawn
        self._requests = socket.socket(socket.AF_UNIX)
        self._starting = asyncio.Lock()

    def close(self) -> None:
        self._requests.close()

    async def fork(self, arguments: Sequence[str]) -> Process | None:
        """None if the server has just ended. The next call starts another."""
        async with self._starting:
            if self.server is None or self.server.returncode is not None:
                await self._start_server()
        with contextlib.ExitStack() as unless_forked:
            with contextlib.ExitStack() as once_sent, contextlib.suppress(ConnectionError):
                (to_read, stdin), (stdout, to_write), (receipt, to_sign) = (
                    os.pipe() for _ in range(3)
                )
                for end in (theirs := [to_read, to_write, to_sign]):
                    once_sent.callback(os.close, end)
                writer = await _writer(stdin, unless_forked)
                reader = await _reader(stdout, unless_forked)
                pid_reader = await _reader(receipt, unless_forked)
                socket.send_fds(self._requests, [os.fsencode("\0".join(arguments))], theirs)
            # It ends once the child has been adopted.
            if not (pid := await pid_reader.read()):
                return None
            unless_forked.pop_all()
        return Forked(int(pid), writer, reader)

    async def _start_server(self) -> None:
        self._requests.close()
        self._requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.server = await self._spawn("0", "inkd.daemon.fork_server", stdin=theirs)
        if successor := (await self.server.communicate())[0]:
            self.server = Forked(int(successor), None, None)


async def _reader(pipe: int, closing: contextlib.ExitStack) -> asyncio.StreamReader:
    reader = asyncio.StreamReader()
    transport, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), os.fdopen(pipe, "rb", 0)
    )
    closing.callback(transport.close)
    return reader


async def _writer(pipe: int, closing: contextlib.ExitStack) -> asyncio.StreamWriter:
    loop = asyncio.get_running_loop()
    transport, protocol = await loop.connect_write_pipe(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), os.fdopen(pipe, "wb", 0)
    )
    closing.callback(transport.close)
    return asyncio.StreamWriter(transport, protocol, None, loop)
