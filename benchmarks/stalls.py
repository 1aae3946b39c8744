"""The `inkd` command, noting each pass of its event loop that takes over a millisecond of CPU.

Unlike latency, this does not depend on what else the machine is doing. Lines of monotonic time
and milliseconds go to the file that is the first argument.
"""

import selectors
import sys
import time
from pathlib import Path

from inkd.cli.main import main


class TimingSelector(selectors.DefaultSelector):
    woke_at = 0.0

    def select(self, timeout=None):
        if (ms := 1000 * (time.thread_time() - self.woke_at)) > 1:
            print(time.monotonic(), ms, file=notes, flush=True)
        events = super().select(timeout)
        self.woke_at = time.thread_time()
        return events


if __name__ == "__main__":
    selectors.DefaultSelector = TimingSelector
    with Path(sys.argv.pop(1)).open("w") as notes:
        main()
