"""The neatener's speed with a full memory: in one process, and through the daemon."""

import asyncio
import copy
import os
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import inkd
from benchmarks.scores import INKD, held_out
from inkd.pipeline.neatener import Neatener
from inkd.pipeline.settings import Settings
from inkd_protocols.client import Client, connect
from inkd_protocols.ink import Ink, T
from tests.shared_data import imadoc_page

STORED_TOKENS = 100_000


def measure(shared: Path, quick: bool = False) -> dict[str, object]:
    pages = (imadoc_page(file.name.split(".")[0]) for file in held_out(shared, "imadoc"))
    neatener, history = Neatener(Settings()), []
    while neatener.stored_tokens < STORED_TOKENS:
        history += (page := next(pages))
        _feed(neatener, page, drafts=False)
    figures: dict[str, object] = {"stored_tokens": neatener.stored_tokens}
    ink = [stroke for _ in range(1 if quick else 3) for stroke in next(pages)]
    figures["samples_per_s"] = {
        "token_means": _samples_per_s(neatener, ink, Settings(level=0), drafts=False),
        "with_levelling": _samples_per_s(neatener, ink, Settings(), drafts=False),
        "with_levelling_and_drafts": _samples_per_s(neatener, ink, Settings(), drafts=True),
    }

    with TemporaryDirectory() as folder:
        inkd.write(history, file := Path(folder, "history.csv"))
        command = [INKD, "run", "--port", "0", "--source", f"replay:{file}", "--speed", "0"]
        env = os.environ | {"INKD_STATE_DIR": folder}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as daemon:
            try:
                address = daemon.stdout.readline().strip()
                waits_ms = asyncio.run(_revision_waits_ms(address, next(pages)))
            finally:
                daemon.terminate()
    p50, p99 = np.percentile(waits_ms, [50, 99]).round(2)
    return figures | {"pen_up_to_revision_ms": {"p50": p50, "p99": p99, "strokes": len(waits_ms)}}


def _samples_per_s(taught: Neatener, ink: Ink, settings: Settings, drafts: bool) -> int:
    """In CPU time: the best of three, each from the same memory."""
    spent_s = []
    for _ in range(3):
        neatener = copy.deepcopy(taught)
        neatener.configure(settings)
        started_s = time.process_time()
        _feed(neatener, ink, drafts)
        spent_s.append(time.process_time() - started_s)
    return round(sum(len(stroke.samples) for stroke in ink) / min(spent_s))


def _feed(neatener: Neatener, ink: Ink, drafts: bool) -> None:
    for number, stroke in enumerate(ink):
        neatener.add("pen", str(number), stroke.samples)
        if drafts:
            neatener.drafts()
    neatener.release("pen")


async def _revision_waits_ms(address: str, ink: Ink) -> list[float]:
    """From sending pen-up to receiving the stroke's first neat revision, at a websocket client."""
    async with asyncio.timeout(300):
        async with connect(address, topics=["status"]) as client:
            async for message in client:
                is_status = message["type"] == "status"
                if (
                    is_status
                    and message["sources"][0]["state"] == "ended"
                    and not message["pending"]
                ):
                    break
        async with connect(address, topics=["stroke"]) as client:
            while (await client.receive())["type"] != "synced":
                pass
            return [await _write(client, stroke.samples) for stroke in ink]


async def _write(client: Client, samples: np.ndarray) -> float:
    await client.write(samples, up=False)
    await asyncio.sleep(min(np.ptp(samples[:, T]), 0.01))
    lifted_s, stroke = time.perf_counter(), None
    await client.write([])
    while True:
        message = await client.receive()
        if message["revision"] == 1:
            stroke = message["stroke"]
        elif message["stroke"] == stroke:
            return 1000 * (time.perf_counter() - lifted_s)
