"""The `inkd` command, which on SIGUSR1 prints how many asyncio tasks it has."""

import asyncio
import signal

from inkd.cli.main import main

if __name__ == "__main__":
    signal.signal(signal.SIGUSR1, lambda *_: print(len(asyncio.all_tasks()), flush=True))
    main()
