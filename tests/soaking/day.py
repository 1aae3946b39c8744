"""Writes hour after hour as fast as the neatener follows, and takes the vitals after each."""

import asyncio
import contextlib
import itertools
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import aiohttp
import numpy as np

import inkd
from inkd.store.writers import MAX_WORDS, Writers
from inkd_protocols.client import connect
from inkd_protocols.commands import CommandError
from inkd_protocols.encoding import POINT_BYTES, encode, load_map
from inkd_protocols.messages import TOPICS
from tests.children import children_of
from tests.conftest import RunningDaemon
from tests.programs import INKD, PATIENCE_S, eventually
from tests.soaking import vitals
from tests.soaking.ledger import Witness, Written, journalled, losses
from tests.soaking.peers import Audience, Broker, Tablet

STROKES_AHEAD = 8  # of the neatener
PROBE_SAMPLES, PROBE_SAMPLE_S = 200, 0.005
# How far a later hour may lie above the first.
SLACK = {"pss_mb": 20, "descriptors": 2, "threads": 2, "tasks": 2}


def stock(folder, characters, words):
    """A library and an enrolled hand of these characters, and a full stored hand of these words."""
    Writers().add("Ada", list(itertools.islice(words, MAX_WORDS)))
    folder.mkdir()
    for number, ink in enumerate(characters):
        inkd.write(ink, folder / f"{number}.csv")
    subprocess.run([INKD, "library", "add", folder], check=True, capture_output=True)
    inkd.enroll("Master", *characters[:20])


def growth(hours):
    """The vitals that are not flat."""
    first, *later = hours
    return [name for name in SLACK if max(h[name] for h in later) > first[name] + SLACK[name]]


async def soak(folder, hours, afterwards=None):
    """`hours` are lists of pages of ink. The state folder is the environment's."""
    async with contextlib.AsyncExitStack() as stack:
        day = Day(folder, stack)
        await day.begin()
        figures = {"start_s": day.start_s, "hours": []}
        for number, pages in enumerate(hours):
            # A new process starts small, so kills end in time for a leak to show.
            doomed = ["analysis", "particles"] * (number < len(hours) / 2)
            doomed += ["neatening", "robot"] * (number == 0)
            figures["hours"].append(await day.hour(pages, doomed))
        if afterwards:
            figures |= await afterwards(day)
        figures["seen"] = sorted(day.audience.seen)
        figures["drops"] = day.daemon.health()["drops"]
        await day.settle()
        figures["exit_status"] = await asyncio.to_thread(day.daemon.stop)
    kept, witnesses = journalled(), {"websocket": day.audience.witness, "mqtt": day.broker.witness}
    return figures | {
        "strokes": len(kept),
        "samples": day.written.samples,
        "pages": day.written.pages,
        "grown": growth(figures["hours"]),
        "losses": losses(day.written, kept, witnesses) | {"differ_after_thaw": day.thawed_wrong},
        "log": day.daemon.log.splitlines(),
    }


class Day:
    def __init__(self, folder, stack):
        self.broker, self.written = Broker(folder), Written()
        self.thawed_wrong = 0
        self._tablet = Tablet(folder / "tablet")
        self._folder, self._stack = folder, stack
        self._pages = []
        self._peak_mb = 0

    async def begin(self):
        stack, subscribed = self._stack, asyncio.Event()
        await self.broker.start()
        stack.push_async_callback(self.broker.stop)
        self._in_background(self.broker.listen(subscribed))
        await asyncio.wait_for(subscribed.wait(), PATIENCE_S)
        self._tablet.plug()
        stack.callback(self._tablet.unplug)
        await self._start_daemon()
        session = await stack.enter_async_context(aiohttp.ClientSession())
        self.audience = Audience(session, self.daemon.url)
        self._in_background(self.audience.follow(await self.audience.connect(TOPICS - {"ink"})))
        self._frozen_all_day = await self.audience.connect(TOPICS)
        self.writer = await stack.enter_async_context(connect(self.daemon.url, topics=[]))

    async def _start_daemon(self):
        command = [sys.executable, "-m", "tests.soaking.counted", "run", "--port=0", "--polish"]
        command += [f"--source=isdv4:{self._tablet.link}", f"--mqtt={self.broker.url}"]
        command += ["--writer=Ada", "--robot=sim", f"--config={os.devnull}"]
        log_path, began = self._folder / "daemon.log", time.monotonic()
        with log_path.open("w") as log:
            process = subprocess.Popen(
                command,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                cwd=Path(__file__).parents[2],
            )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        self.daemon = RunningDaemon(process, await self._printed(process), log_path)
        assert self.daemon.url, self.daemon.log
        self.start_s = {"ready": round(time.monotonic() - began, 2)}
        await self.daemon.until_neatening()
        self.start_s["neatening"] = round(time.monotonic() - began, 2)

    async def hour(self, pages, doomed):
        began, self._peak_mb = time.monotonic(), 0
        frozen = await self.audience.connect(["stroke", "erase"])
        troubles = [partial(self._kill, work) for work in doomed]
        troubles += [self._replug, self.broker.stop, self.broker.start]
        strokes = sum(map(len, pages))
        # The broker is away for a tenth of the hour.
        places = strokes * np.append(np.linspace(0.1, 0.7, len(troubles) - 1), 0.8)
        due = iter(np.isin(range(strokes), places.astype(int)))
        for number, page in enumerate(pages):
            passer = self._in_background(self.audience.pass_by(("msgpack", "json")[number % 2]))
            await self._turn_page()
            for written, stroke in enumerate(page):
                if written == len(page) // 4:
                    passer.cancel()
                if next(due):
                    await troubles.pop(0)()
                await self._write(stroke.samples)
            await self._correct()
            self._peak_mb = max(self._peak_mb, sum(vitals.memory_mb(self.daemon).values()))
        await self._look_back()
        await self.writer.advice("Master")
        await self.settle()
        await self._thaw(frozen)
        latency = await self._probe()
        await self.settle()
        return await self._vitals() | latency | {"wall_s": round(time.monotonic() - began)}

    async def settle(self):
        def is_settled(status):
            is_busy = status["pending"] or status["polishing"] or status["journal"]["unsaved"]
            return not is_busy and status["mqtt"] == "connected"

        await self.daemon.until(is_settled)
        # If they never agree, `losses` says so.
        with contextlib.suppress(TimeoutError):
            await eventually(lambda: self.broker.witness.shown == self.audience.witness.shown)

    async def _turn_page(self):
        await self.writer.command("new_page")
        self._pages.append(self.writer.page.page["id"])
        self.written.pages += 1
        # Polishing waits for the pen to rest, as it does here in a real day.
        await self.daemon.until(lambda status: not status["polishing"])
        # It cannot keep up, so at each page it starts over. Just killed, it refuses.
        with contextlib.suppress(CommandError):
            await self.writer.command("robot", action="stop")
            await self.writer.command("robot", action="arm")

    async def _write(self, samples):
        await self.writer.write(samples)
        self.written.note(samples)
        while len(self.audience.witness.unrevised) > STROKES_AHEAD:
            self.audience.heard.clear()
            await asyncio.wait_for(self.audience.heard.wait(), PATIENCE_S)

    async def _correct(self):
        """Takes back the last stroke, erases one, and thinks better of erasing another."""
        pens, count = self.audience.witness.pens, self.written.pad_strokes.total()
        await eventually(lambda: sum(pen.startswith("pad") for pen in pens.values()) >= count)
        *_, erased, spared, last = pens
        for kind in ("undo", "redo", "undo"):
            await self.writer.command(kind)
        for stroke in (erased, spared):
            await self.writer.command("erase", strokes=[stroke])
        await self.writer.command("undo")
        self.written.erased |= {last, erased}

    async def _look_back(self):
        """Polishes a page that only the journal still has."""
        await self.writer.command("open_page", page=self._pages[len(self._pages) // 3])
        await self.writer.command("polish")

    async def _kill(self, work):
        await eventually(lambda: children_of(self.daemon, f"{work}.child"))
        os.kill(*children_of(self.daemon, f"{work}.child"), signal.SIGKILL)

    async def _replug(self):
        """In the middle of a stroke."""
        async with connect(self.daemon.url, topics=["ink"]) as client:
            await self._tablet.write(0, lifts=False)
            while (await client.receive())["type"] != "ink":
                pass
        self._tablet.unplug()
        await self.daemon.until(lambda status: not status["tablets"])
        self._tablet.plug()
        await self.daemon.until(lambda status: status["tablets"] and self._tablet.is_started)
        for number in (1, 2):
            await self._tablet.write(number)
        self.written.tablet_strokes += 3
        pens, count = self.audience.witness.pens, self.written.tablet_strokes
        await eventually(lambda: sum(pen.startswith("tablet") for pen in pens.values()) >= count)

    async def _thaw(self, frozen):
        """What it reads now must not disagree with a client that kept up, on the open page."""
        thawed, page = Witness(), self.writer.page.page["id"]
        await frozen.send_bytes(encode({"type": "resume", "id": 1}))
        while (message := load_map((await frozen.receive(PATIENCE_S)).data))["type"] != "ok":
            thawed.hear(message)
        await frozen.close()
        on_page = {stroke.id for stroke in journalled(page)}
        shown = self.audience.witness.shown
        self.thawed_wrong += sum(thawed.shown.get(key) != shown[key] for key in on_page)

    async def _probe(self):
        """One stroke at a pen's own pace, timed from the pad to a client."""
        pad, waits_s = await self.audience.connect(["ink"]), []
        samples = np.tile([10.0, 205, 0, 0.5, 0, 0], (PROBE_SAMPLES, 1))
        samples[:, [0, 2]] += np.outer(range(PROBE_SAMPLES), [0.5, PROBE_SAMPLE_S])
        while load_map((await pad.receive()).data)["type"] != "synced":
            pass
        cpu_s = vitals.loop_cpu_s(self.daemon)
        for row in samples.tolist():
            await asyncio.sleep(PROBE_SAMPLE_S)
            sent_at = time.perf_counter()
            await pad.send_bytes(encode({"type": "pen", "points": [row]}))
            assert len(load_map((await pad.receive(PATIENCE_S)).data)["points"]) == POINT_BYTES
            waits_s.append(time.perf_counter() - sent_at)
        cpu_s = vitals.loop_cpu_s(self.daemon) - cpu_s
        await pad.close()
        self.written.note(samples)
        await self.daemon.until(lambda status: status["clients"]["control"] <= 3)
        p50, p99 = (1000 * np.percentile(waits_s, [50, 99])).round(2).tolist()
        cpu_us = round(1e6 * cpu_s / PROBE_SAMPLES)
        return {"wet_p50_ms": p50, "wet_p99_ms": p99, "loop_cpu_us_a_sample": cpu_us}

    async def _vitals(self):
        """The least of a few counts, since a request or a save may be under way."""
        counts = []
        for _ in range(5):
            self.daemon.process.send_signal(signal.SIGUSR1)
            tasks = int(await self._printed(self.daemon.process))
            counts.append(
                (vitals.count(self.daemon, "fd"), vitals.count(self.daemon, "task"), tasks)
            )
            await asyncio.sleep(0.1)
        parts = vitals.memory_mb(self.daemon)
        pss_mb = sum(parts.values())
        least = dict(
            zip(("descriptors", "threads", "tasks"), np.min(counts, 0).tolist(), strict=True)
        )
        return {
            "pss_mb": round(pss_mb),
            "peak_pss_mb": round(max(self._peak_mb, pss_mb)),
            **least,
            **{f"{name}_mb": round(mb) for name, mb in parts.items()},
        }

    @staticmethod
    async def _printed(process):
        return (await asyncio.to_thread(process.stdout.readline)).strip()

    def _in_background(self, work):
        task = asyncio.create_task(work)
        self._stack.push_async_callback(asyncio.wait, [task])
        self._stack.callback(task.cancel)
        return task
