"""Runs inside the virtual machine: plays each scene, and writes down what was seen."""

import asyncio
import json
import os
import sys
import time
import traceback
from pathlib import Path

from tests.kernel.scenes import commands, daemon, evdev_nodes, grabs, serial_ports

SCENES = [
    *evdev_nodes.SCENES,
    *grabs.SCENES,
    *serial_ports.SCENES,
    *commands.SCENES,
    *daemon.SCENES,
]


async def main(folder, patience_s):
    for scene in SCENES:
        started_s = time.monotonic()
        try:
            async with asyncio.timeout(patience_s):
                seen = json.dumps(await scene())
        except Exception:
            traceback.print_exc()
        else:
            (folder / f"{scene.__name__}.json").write_text(seen)
            os.sync()
        print(f"{scene.__name__}: {time.monotonic() - started_s:.1f} s")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), float(sys.argv[2])))
