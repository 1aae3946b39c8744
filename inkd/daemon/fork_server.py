"""The process that loads numba once, and forks the daemon's children, which share that memory.

Each request on its socket is a child's arguments, with its stdin, its stdout and a pipe for its id.
"""

import gc
import os
import signal
import socket

import numpy as np
from setproctitle import setproctitle

from inkd.daemon.child import become
from inkd_protocols.ink import SAMPLE_COLUMNS

_REQUEST_BYTES = 1 << 16


def _go_on_as_orphan(receipt: int) -> None:
    """Returns in a fork, which the daemon adopts. Its id goes to `receipt`."""
    if orphan := os.fork():
        try:
            os.write(receipt, b"%d" % orphan)
        except BrokenPipeError:  # the daemon has gone
            os.kill(orphan, signal.SIGKILL)
        os._exit(0)


def _load_numba() -> None:
    """Goes on in a fork, whose id is the output: that has mapped none of LLVM's start-up code."""
    from inkd.beautify.layout import measure

    measure(np.zeros((2, SAMPLE_COLUMNS)))  # the first kernel brings in the rest of numba
    _go_on_as_orphan(1)
    os.dup2(2, 1)


def _next_child(requests: socket.socket) -> list[str] | None:
    """Returns in each new child, with its arguments, and in this process when the daemon ends."""
    while True:
        request, pipes, _, _ = socket.recv_fds(requests, _REQUEST_BYTES, 3)
        if not request:
            return None
        stdin, stdout, receipt = pipes
        if between := os.fork():
            os.waitpid(between, 0)
        else:
            _go_on_as_orphan(receipt)
            os.dup2(stdin, 0)
            os.dup2(stdout, 1)
        for pipe in pipes:
            os.close(pipe)
        if not between:
            return [os.fsdecode(argument) for argument in request.split(b"\0")]


if __name__ == "__main__":
    gc.disable()  # freed objects would leave holes in shared pages, for children to write in
    _load_numba()
    gc.freeze()
    with socket.socket(fileno=os.dup(0)) as _requests:
        _arguments = _next_child(_requests)
    if _arguments:
        gc.enable()
        setproctitle(_arguments[1])
        become(*_arguments)
