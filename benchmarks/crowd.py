"""Many viewers, many stations, and a broker that stays away: who ends up without a stroke?

The daemon, the wall and mosquitto are real processes. The wall's 30 stations are light ones, with
the daemon's own station and MQTT code but no neatener.
"""

import asyncio
import contextlib
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path

from inkd.pipeline.synthetic import write_text
from inkd_protocols.client import Client, connect
from tests.daemon.light_station import LightStation, WallWatcher
from tests.listening import contents, final_page, line, of_type, read_until
from tests.mosquitto import Mosquitto
from tests.programs import INKD

TEXT = "the quick brown fox jumps over the lazy dog "
PATIENCE_S = 120
DEFAULT_LIMITS = ("allow_anonymous true", "max_queued_messages 1000")


@contextlib.contextmanager
def started(*arguments: str) -> Iterator[tuple[subprocess.Popen[str], str]]:
    command = [INKD, *arguments, "--port", "0", "--config", os.devnull]
    with (
        tempfile.TemporaryDirectory() as state,
        subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env={**os.environ, "INKD_STATE_DIR": state},
        ) as process,
    ):
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


@contextlib.asynccontextmanager
async def default_broker() -> AsyncIterator[Mosquitto]:
    with tempfile.TemporaryDirectory() as folder:
        broker = Mosquitto(Path(folder))
        await broker.start(*DEFAULT_LIMITS)
        try:
            yield broker
        finally:
            await broker.kill()


def memory_mib(process: subprocess.Popen[str]) -> float:
    pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return round(pages * os.sysconf("SC_PAGE_SIZE") / 2**20, 1)


async def seconds_until(condition: Callable[[], bool]) -> float:
    began = time.monotonic()
    async with asyncio.timeout(PATIENCE_S):
        while not condition():
            await asyncio.sleep(0.25)
    return round(time.monotonic() - began, 1)


async def read_on(client: Client) -> None:
    async for _ in client:
        pass


async def viewers(count: int, strokes: int) -> dict[str, object]:
    """The last viewer reads nothing until the page is finished."""
    with started("run", "--source", "none") as (daemon, url):
        async with contextlib.AsyncExitStack() as stack:
            writer, *clients = [
                await stack.enter_async_context(connect(url)) for _ in range(count + 1)
            ]
            readers = [asyncio.create_task(read_on(client)) for client in clients[:-1]]
            for stroke in write_text(TEXT * (strokes // 20))[:strokes]:
                await writer.write(stroke.samples)
                await asyncio.sleep(0.05)
            await final_page(writer, strokes)
            readers += [asyncio.create_task(read_on(client)) for client in (writer, clients[-1])]
            waited_s = await seconds_until(
                lambda: all(contents(c.page) == contents(writer.page) for c in clients)
            )
            for reader in readers:
                reader.cancel()
            return {"strokes": strokes, "all_whole_after_s": waited_s, "mib": memory_mib(daemon)}


async def wall(stations_count: int, large_page: int) -> dict[str, object]:
    async with default_broker() as broker:
        stations = [
            LightStation(f"desk-{n}", broker.url, ["msgpack", "json"][n % 2])
            for n in range(stations_count)
        ]
        ink = write_text(TEXT * 3)
        for station in stations:
            for stroke in ink[:50]:
                station.write(stroke.samples)
        with started("wall", "--mqtt", broker.url) as (process, url):
            watcher = WallWatcher()
            watching = asyncio.create_task(watcher.watch(url))

            def is_whole() -> bool:
                return watcher.shows(*stations)

            figures = {"late_start_s": await seconds_until(is_whole)}
            for stroke in ink[50:100]:
                for station in stations:
                    station.write(stroke.samples)
                await asyncio.sleep(0.1)
            figures["after_writing_s"] = await seconds_until(is_whole)

            await broker.kill()
            for _ in range(large_page):
                stations[0].write(line())
            await broker.start(*DEFAULT_LIMITS)
            # Stopped for a while in mid-snapshot, the wall falls far behind.
            await seconds_until(lambda: len(watcher.pages["desk-0"].strokes) > 200)
            process.send_signal(signal.SIGSTOP)
            await asyncio.sleep(5)
            process.send_signal(signal.SIGCONT)
            figures[f"restart_with_{large_page}_strokes_s"] = await seconds_until(is_whole)
            figures["mib"] = memory_mib(process)
            watching.cancel()
        await asyncio.gather(*(station.stop() for station in stations))
    return figures


async def outage(away_s: float) -> dict[str, object]:
    """Ten strokes a second, and a new page half way."""
    async with default_broker() as broker:
        with started("run", "--source", "none", "--mqtt", broker.url) as (daemon, url):
            async with connect(url) as writer:
                ink = write_text(TEXT * int(away_s / 2))[: int(10 * away_s)]
                await writer.write(line())
                await final_page(writer, 1)
                await writer.command("new_page")
                await broker.kill()
                written, before_mib = {}, memory_mib(daemon)
                for half in (ink[: len(ink) // 2], ink[len(ink) // 2 :]):
                    await writer.command("new_page")
                    for stroke in half:
                        await writer.write(stroke.samples)
                        await asyncio.sleep(0.1)
                    written |= {s["stroke"]: s for s in await final_page(writer, len(half))}
                after_mib = memory_mib(daemon)
                daemon.send_signal(signal.SIGSTOP)
                await broker.start(*DEFAULT_LIMITS)
                subscriber = await broker.subscribe()
                daemon.send_signal(signal.SIGCONT)
                missing = dict(written)
                while missing:
                    for stroke in of_type(await read_until(subscriber, "stroke"), "stroke"):
                        if stroke["final"]:
                            missing.pop(stroke["stroke"], None)
                is_whole = contents(subscriber.page) == contents(writer.page)
    return {"received": len(written), "page_is_whole": is_whole, "mib": [before_mib, after_mib]}


def measure(shared: Path, quick: bool = False) -> dict[str, object]:
    return {
        "viewers": asyncio.run(viewers(100, 40 if quick else 300)),
        "wall": asyncio.run(wall(30, 1500 if quick else 6000)),
        "outage": asyncio.run(outage(5 if quick else 60)),
    }
