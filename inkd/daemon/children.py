"""Starting and killing the daemon's own child processes."""

import asyncio
import contextlib
import os
import signal
import sys
from asyncio.subprocess import PIPE, Process


async def start_child(module: str, *arguments: str) -> Process:
    return await asyncio.create_subprocess_exec(
        # -P: a folder named inkd in the working directory is not to be imported.
        *(sys.executable, "-P", "-m", module, *arguments),
        stdin=PIPE,
        stdout=PIPE,
        # Ctrl-C is for the daemon, which settles the ink before it stops its children.
        start_new_session=True,
    )


def kill_child(child: Process) -> None:
    """`child.kill()` would reap one that has just ended, and asyncio then logs that it lost it."""
    if child.returncode is None:
        with contextlib.suppress(OSError):
            os.kill(child.pid, signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)
