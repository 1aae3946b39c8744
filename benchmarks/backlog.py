"""Wet-ink latency on a page of 50,000 strokes: quiet, and while the page is synced or polished.

A pen sends 200 samples a second to a real daemon. One watcher is on loopback, and one behind a
relay that passes 1 Mbit/s. In the quiet case both take only `ink`. The cases take turns, so that
the machine's noise falls on all alike.
"""

import asyncio
import contextlib
import gc
import os
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from pathlib import Path
from typing import NamedTuple

import aiohttp
import numpy as np
from yarl import URL

import inkd
from benchmarks.latency import started
from inkd.pipeline.synthetic import write_text
from inkd_protocols.encoding import POINT_BYTES, encode, load_map
from inkd_protocols.ink import Stroke, T, Y

SAMPLE_S = 0.005
SAMPLES = 600
LINK_BYTES_S = 125_000
PACKET_BYTES = 1460
# Ink that has not come this long after the last sample counts as this late.
GRACE_S = 2.0
PATIENCE_S = 1200
AS_VIEWER = "format=json&raw=1"


class Case(NamedTuple):
    slow_query: str = "topics=ink"
    syncing_clients: int = 0
    polishes: bool = False


CASES = {
    "quiet": Case(),
    "sync_at_1_mbit": Case(AS_VIEWER),
    "sync_on_loopback": Case(syncing_clients=1),
    "sync_to_20_clients": Case(syncing_clients=20),
    "polish": Case(AS_VIEWER, syncing_clients=1, polishes=True),
}


def crowded_page(count: int) -> list[Stroke]:
    """One paragraph again and again down the page, at about 25 samples a stroke."""
    paragraph = write_text("the quick brown fox jumps over the lazy dog " * 8)
    step = np.zeros(6)
    step[[Y, T]] = np.vstack([stroke.samples for stroke in paragraph]).max(axis=0)[[Y, T]] + 2
    places = (divmod(index, len(paragraph)) for index in range(count))
    return [Stroke(paragraph[i].samples[::2] + copy * step) for copy, i in places]


@contextlib.asynccontextmanager
async def slow_link(address: str) -> AsyncIterator[str]:
    """What it has not passed on yet waits in buffers, as in a router."""

    async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        due = time.perf_counter()
        with contextlib.suppress(ConnectionError), contextlib.closing(sink):
            while not sink.is_closing() and (packet := await source.read(PACKET_BYTES)):
                # Oversleeping is made up for, by a packet's time at most.
                due = max(due, time.perf_counter() - 0.01) + len(packet) / LINK_BYTES_S
                await asyncio.sleep(due - time.perf_counter())
                sink.write(packet)

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", URL(address).port)
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"


async def play(
    addresses: dict[str, str], case: Case, neatness: float, tally: Counter[str]
) -> dict[str, list[float]]:
    sent_at: list[float] = []
    arrived_at: dict[str, dict[int, float]] = {name: {} for name in addresses}

    async def watch(name: str, query: str) -> None:
        socket = await session.ws_connect(f"{addresses[name]}/ws?{query}")
        async for frame in socket:
            now, message = time.perf_counter(), load_map(frame.data)
            tally[f"{name}_bytes"] += len(frame.data)
            if message["type"] == "ink":
                points, start = message["points"], message["start"]
                count = len(points) // (POINT_BYTES if isinstance(points, bytes) else 1)
                arrived_at[name] |= dict.fromkeys(range(start, start + count), now)

    async def keep_syncing() -> None:
        socket = await session.ws_connect(f"{addresses['loopback']}/ws?{AS_VIEWER}")
        async for frame in socket:
            tally["messages_to_syncing_clients"] += 1
            if frame.data.startswith('{"type":"synced"') and not case.polishes:
                await socket.send_bytes(encode({"type": "sync"}))

    async with aiohttp.ClientSession() as session:
        pen = await session.ws_connect(f"{addresses['loopback']}/ws?topics=")
        tasks = [watch("loopback", "topics=ink"), watch("slow", case.slow_query)]
        tasks += [keep_syncing() for _ in range(case.syncing_clients)]
        listening = asyncio.gather(*tasks)
        await asyncio.sleep(0.5)
        began = time.perf_counter()
        for index in range(SAMPLES):
            if case.polishes and index == 10:
                await pen.send_bytes(encode({"type": "set", "settings": {"neatness": neatness}}))
                await pen.send_bytes(encode({"type": "polish"}))
            await asyncio.sleep(began + index * SAMPLE_S - time.perf_counter())
            row = [20 + index / 4, 20, index * SAMPLE_S, 0.5, 0, 0]
            sent_at.append(time.perf_counter())
            await pen.send_bytes(encode({"type": "pen", "points": [row]}))
        ended = time.perf_counter() + GRACE_S
        while time.perf_counter() < ended and any(len(a) < SAMPLES for a in arrived_at.values()):
            await asyncio.sleep(0.02)
        tally["seconds"] += round(time.perf_counter() - began)
        async with session.get(f"{addresses['loopback']}/health") as response:
            status = await response.json()
        tally["turns_still_polishing"] += status["polishing"]
        tally["overflows_so_far"] = status["drops"]["overflows"]
        await pen.send_bytes(encode({"type": "pen", "cancel": True}))
        listening.cancel()
        await asyncio.gather(listening, return_exceptions=True)
    for name, arrivals in arrived_at.items():
        tally[f"{name}_samples_missing"] += SAMPLES - len(arrivals)
    return {
        name: [arrivals.get(index, ended) - at for index, at in enumerate(sent_at)]
        for name, arrivals in arrived_at.items()
    }


async def until_settled(address: str) -> None:
    async with aiohttp.ClientSession() as session:
        while True:
            async with session.get(f"{address}/health") as response:
                status = await response.json()
            if status["sources"][0]["state"] == "ended" and not status["pending"]:
                return
            await asyncio.sleep(0.5)


async def compare(address: str, stalls: Path, rounds: int) -> dict[str, object]:
    latencies_s: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in CASES}
    tallies: dict[str, Counter[str]] = {name: Counter() for name in CASES}
    # A polish outlasts its turn, so those come last.
    turns = [name for name in CASES if name != "polish"] * rounds + ["polish"] * rounds
    async with asyncio.timeout(PATIENCE_S), slow_link(address) as slow:
        await until_settled(address)
        for turn, name in enumerate(turns):
            addresses = {"loopback": address, "slow": slow}
            began = time.monotonic()
            played = await play(addresses, CASES[name], 1 - turn % 2 / 2, tallies[name])
            notes = np.loadtxt(stalls, ndmin=2)
            longest = round(notes[notes[:, 0] > began, 1].max(initial=1))
            tallies[name] |= Counter(longest_pass_cpu_ms=longest)
            for watcher, values in played.items():
                latencies_s[name][watcher] += values
    return {
        name: {
            f"{watcher}_ms_p50_p99_max": " ".join(
                f"{ms:.1f}" for ms in 1000 * np.percentile(values, [50, 99, 100])
            )
            for watcher, values in watchers.items()
        }
        | tallies[name]
        for name, watchers in latencies_s.items()
    }


def measure(shared: Path, quick: bool = False) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["INKD_STATE_DIR"] = folder
        inkd.write(crowded_page(5000 if quick else 50_000), page := Path(folder, "page.csv"))
        command = [sys.executable, "-m", "benchmarks.stalls", str(stalls := Path(folder, "stalls"))]
        command += ["run", "--source", f"replay:{page}", "--port", "0", "--config", os.devnull]
        with started([*command, "--speed", "0", "--neatness", "0", "--level", "0"]) as address:
            gc.freeze()
            return asyncio.run(compare(address, stalls, rounds=1 if quick else 3))
