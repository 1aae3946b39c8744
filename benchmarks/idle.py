"""What the daemon and its child cost with a viewer connected and no pen near. Linux only."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from inkd_protocols.client import connect

SETTLING_S = 15.0


def _cpu_s_and_wakes(pid: int) -> tuple[float, int]:
    """Of every thread of a process and of its children."""
    cpu_s, wakes = 0.0, 0
    for thread in Path(f"/proc/{pid}/task").iterdir():
        running_ns, _, turns = map(int, (thread / "schedstat").read_text().split())
        cpu_s, wakes = cpu_s + running_ns / 1e9, wakes + turns
        for child in (thread / "children").read_text().split():
            child_s, child_wakes = _cpu_s_and_wakes(int(child))
            cpu_s, wakes = cpu_s + child_s, wakes + child_wakes
    return cpu_s, wakes


async def _idle(source: str, seconds: float) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as state:
        daemon = await asyncio.create_subprocess_exec(
            Path(sys.executable).with_name("inkd"),
            *("run", "--port", "0", "--source", source, "--writer", "Ada"),
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | {"INKD_STATE_DIR": state},
        )
        try:
            async with connect((await daemon.stdout.readline()).decode().strip()) as client:
                while (await client.receive()).get("neatener") != "ready":
                    pass
                await client.write([[10, 10, 0, 0.5, 0, 0], [20, 10, 0.1, 0.5, 0, 0]])
                await asyncio.sleep(SETTLING_S)
                before_s, before = _cpu_s_and_wakes(daemon.pid)
                await asyncio.sleep(seconds)
                after_s, after = _cpu_s_and_wakes(daemon.pid)
        finally:
            daemon.terminate()
            await daemon.wait()
    return {
        "percent_of_a_core": round(100 * (after_s - before_s) / seconds, 3),
        "wakes_a_second": round((after - before) / seconds, 2),
    }


def measure(shared: Path, quick: bool) -> dict[str, dict[str, float]]:
    return {source: asyncio.run(_idle(source, 10 if quick else 60)) for source in ("none", "auto")}
