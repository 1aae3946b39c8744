"""`kill -9` at random moments while pens write: what does the journal have afterwards?

Every daemon restores the last one's page. Some kills fall in its start, and some in a page turn.
"""

import asyncio
import contextlib
import multiprocessing
import os
import random
import signal
import sqlite3
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from inkd.cli.main import inkd
from inkd.pipeline.synthetic import write_text
from inkd.store.journal import journal_path, open_journal
from inkd_protocols.client import connect

# Each daemon is forked with its imports done, which would be most of a round's cost.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["inkd.cli.main", "inkd.daemon.daemon", "benchmarks.crashes"])
GRACE_S = 0.1
WRITING_S = (0.1, 0.45)
LIFT_S = 0.008


def measure(shared: Path, quick: bool) -> dict[str, object]:
    with TemporaryDirectory() as folder, patch.dict(os.environ, INKD_STATE_DIR=folder):
        return asyncio.run(crash_rounds(20 if quick else 200))


async def crash_rounds(rounds: int) -> dict[str, object]:
    dice, ink = random.Random(5), write_text("the quick brown fox jumps over a lazy dog")
    kept: dict[float, np.ndarray] = {}  # by the time of landing, which is unique
    pages: set[str] = set()
    lost_ages_s: list[float] = []
    written = fallen_revisions = 0
    revisions: dict[str, int] = {}
    start_s = 0.5

    for number in range(rounds):
        began_at = time.monotonic()
        output, daemon_output = _FORKS.Pipe(duplex=False)
        daemon = _FORKS.Process(target=_run_daemon, args=[daemon_output, dict(os.environ)])
        daemon.start()
        daemon_output.close()
        sent: list[tuple[float, np.ndarray]] = []
        try:
            if number % 10 == 9:
                await asyncio.sleep(dice.random() * start_s)
            else:
                address = os.read(output.fileno(), 1000).decode().split()[0]
                start_s = time.monotonic() - began_at
                async with connect(address, topics=["stroke"]) as client:
                    while not client.page.synced:
                        await client.receive()
                    for stroke in client.page.strokes:
                        fallen_revisions += stroke["revision"] <= revisions.get(stroke["stroke"], 0)
                    # A few rounds wait for the neatener, so as to die amid revisions.
                    if number % 50 == 15:
                        await _until_neatening(address)
                    writing = asyncio.create_task(_write(client, ink, dice, written, sent, pages))
                    await asyncio.sleep(dice.uniform(*WRITING_S))
                    killed_at = time.monotonic()
                    _kill(daemon.pid)
                    with contextlib.suppress(ConnectionError):
                        await writing
                    revisions = {s["stroke"]: s["revision"] for s in client.page.strokes}
        finally:
            if daemon.is_alive():
                _kill(daemon.pid)
            daemon.join()
            output.close()
        written += len(sent) + 1
        found = _stored(pages)
        for ended_at, samples in sent:
            if np.array_equal(found.get(samples[0, 2]), samples):
                kept[samples[0, 2]] = samples
            else:
                lost_ages_s.append(killed_at - ended_at)
        pages = set()

    with open_journal() as journal:
        found = _stored({page.id for page in journal.pages()})
    with contextlib.closing(sqlite3.connect(journal_path())) as database:
        integrity = database.execute("PRAGMA integrity_check").fetchone()[0]
    return {
        "rounds": rounds,
        "integrity": integrity,
        "set_aside": len(list(journal_path().parent.glob("*damaged*"))),
        "strokes_kept": len(kept),
        "kept_and_later_lost": sum(not np.array_equal(found.get(k), v) for k, v in kept.items()),
        "lost_within_100_ms": sum(age_s <= GRACE_S for age_s in lost_ages_s),
        "lost_earlier": sum(age_s > GRACE_S for age_s in lost_ages_s),
        "oldest_loss_ms": round(1000 * max(lost_ages_s, default=0), 1),
        "revisions_that_did_not_rise": fallen_revisions,
    }


def _run_daemon(output, environment: dict[str, str]) -> None:
    os.environ.update(environment)
    os.dup2(output.fileno(), 1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    inkd(["run", "--source", "none", "--port", "0", "--config", os.devnull])


def _kill(pid: int) -> None:
    """With its neatening process, as a service manager would."""
    children = []
    with contextlib.suppress(OSError):
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    for doomed in (pid, *map(int, children)):
        with contextlib.suppress(ProcessLookupError):
            os.kill(doomed, signal.SIGKILL)


async def _write(client, ink, dice, number, sent, pages) -> None:
    while True:
        number += 1
        samples = ink[number % len(ink)].samples.copy()
        samples[:, 2] += 10.0 * number - samples[0, 2]
        pages.add(client.page.page["id"])
        await client.write(samples[:-1], up=False)
        # Counted from when the pen-up is sent, and not from when the daemon has heard of it.
        sent.append((time.monotonic(), samples))
        await client.write(samples[-1:])
        if dice.random() < 0.02:
            await client.command("new_page")
        await asyncio.sleep(LIFT_S)


async def _until_neatening(address: str) -> None:
    async with connect(address, topics=["status"]) as client:
        await client.command("resume")
        async for message in client:
            if message.get("neatener") == "ready":
                return


def _stored(pages: set[str]) -> dict[float, np.ndarray]:
    """From a copy, so that it is the next daemon that has to recover the WAL."""
    with TemporaryDirectory() as folder:
        for file in journal_path().parent.glob("journal.sqlite3*"):
            Path(folder, file.name).write_bytes(file.read_bytes())
        with patch.dict(os.environ, INKD_STATE_DIR=folder), open_journal() as journal:
            rows = [stroke.rows for page in pages for stroke in journal.strokes(page)]
    return {samples[0, 2]: samples for samples in rows}
