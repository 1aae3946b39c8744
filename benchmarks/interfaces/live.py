"""The daemon, with a page of ink, a library and a simulated robot, over both of its transports."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path
from shutil import copytree
from statistics import median

import aiohttp
import numpy as np

from benchmarks.interfaces import links
from benchmarks.interfaces.bench import INKD, Bench, Cost, Row
from benchmarks.interfaces.commands import PAGE, SKELETONS
from benchmarks.interfaces.inputs import strokes_in
from benchmarks.interfaces.links import Link
from inkd_protocols.encoding import pack_rows

Waits = AsyncIterator[tuple[str, float]]  # a row's name and seconds; its median is shown
Costs = dict[tuple[str, str], Cost]  # by interface and name


def rows(bench: Bench) -> Iterator[Row]:
    """They share a daemon, so a pattern chooses among them by interface alone."""
    if any(bench.wants(interface, "") for interface in ("daemon", "websocket", "mqtt")):
        with links.broker(bench.folders[0]) as port:
            sizes = [asyncio.run(_session(bench, folder, port)) for folder in bench.folders]
        for key in sorted(sizes[0], key=lambda key: key[0]):
            yield Row(*key, PAGE, [costs[key] for costs in sizes])


async def _session(bench: Bench, folder: Path, port: int) -> Costs:
    state, costs = copytree(bench.state(folder, SKELETONS), f"{folder}/live"), {}
    options = f"""--source replay:page.csv --speed 0 --writer Ada --robot sim --robot-remote
        --mqtt mqtt://127.0.0.1:{port} --mqtt-commands --station {links.STATION}"""
    async with _daemon(bench, folder, state, options) as (address, _):
        async with links.websocket(address) as link:
            await link.until(
                "status", lambda s: s["sources"][0]["state"] == "ended" and not s["pending"]
            )
        for name, opened in ("websocket", links.websocket(address)), ("mqtt", links.mqtt(port)):
            if bench.wants(name, ""):
                waits_s = defaultdict(list)
                async with opened as link:
                    for scene in (_writing, _editing, _robot):
                        async for row, wait_s in scene(link, folder, name == "websocket"):
                            waits_s[row].append(wait_s)
                costs |= {(name, row): {"wall_s": median(each)} for row, each in waits_s.items()}
        async with aiohttp.ClientSession(raise_for_status=True) as session:
            began_s = time.perf_counter()
            await (await session.get(f"{address}/export.pdf")).read()
            costs["daemon", "download a PDF"] = {"wall_s": time.perf_counter() - began_s}
        status = f"inkd status --port {address.rpartition(':')[2]}"
        costs["daemon", "inkd status"] = bench.command(folder, state, status)
    costs["daemon", "inkd pages export"] = bench.command(
        folder, state, "inkd pages export -o o.pdf"
    )

    began_s = time.perf_counter()
    async with _daemon(bench, folder, state, "--source none --writer Ada") as (address, pid):
        async with links.websocket(address) as link:
            await link.until("synced")
            costs["daemon", "start to a snapshot"] = {"wall_s": time.perf_counter() - began_s}
            await link.until("status", lambda status: status["neatener"] == "ready")
        ready = {"wall_s": time.perf_counter() - began_s, "memory_mb": _pss_mb(pid)}
    return costs | {("daemon", "start to neatening (summed PSS)"): ready}


async def _writing(link: Link, folder: Path, is_websocket: bool) -> Waits:
    for number in range(3):
        *earlier, last = strokes_in(folder / f"kanji{number}.csv")
        shift = [300 + 40 * number, 60 * is_websocket, time.time(), 0, 0, 0]  # beside the text
        for rows in earlier:
            await link.ask("pen", points=(rows + shift).tolist(), up=True)
        for row in last[:10]:
            await asyncio.sleep(0.02)
            await link.ask("set", settings={})  # after which no earlier ink is on its way
            yield "pen to ink", await link.ask("pen", "ink", points=[(row + shift).tolist()])
        stroke, lifted_s = link.newest["ink"]["stroke"], time.perf_counter()
        await link.ask("pen", points=(last[10:] + shift).tolist(), up=True)
        has_it = lambda message, stroke=stroke: stroke in message["strokes"]  # noqa: E731
        style = await link.until("style", has_it)
        await link.until("verdict", lambda _, at_s=lifted_s: link.arrived_s["verdict"] > at_s)
        await link.until("stroke", lambda m, stroke=stroke: m["stroke"] == stroke and m["final"])
        yield "pen-up to final", link.arrived_s["stroke"] - lifted_s
        yield "pen-up to style", link.arrived_s["style"] - lifted_s
        yield "pen-up to verdict", link.arrived_s["verdict"] - lifted_s
        if is_websocket:
            best = (await link.until("matches", has_it))["matches"][0]
            yield "pen-up to matches", link.arrived_s["matches"] - lifted_s
            yield "replay a match", await link.ask("replay", match=best["id"])
            yield "lesson", await link.ask("lesson", number=number)
            await link.ask("advice")
            yield "advice", await link.ask("advice", master=link.newest["advice"]["masters"][0])
            if style["script"]:
                yield "restyle", await link.ask("restyle", strokes=style["strokes"])


async def _editing(link: Link, _: Path, is_websocket: bool) -> Waits:
    stroke = link.newest["stroke"]["stroke"]
    for _ in range(5):
        yield "erase", await link.ask("erase", strokes=[stroke])
        yield "undo", await link.ask("undo")
    yield "snapshot", await link.ask("sync", "synced")
    began_s = time.perf_counter()
    await link.ask("polish")
    await link.until("status", lambda status: status["polishing"])
    await link.until("status", lambda status: not status["polishing"])
    yield "polish", time.perf_counter() - began_s


async def _robot(link: Link, folder: Path, is_websocket: bool) -> Waits:
    status = await link.until("status", lambda status: status["robot"]["state"] == "disarmed")
    sequence = iter(range(1, 10_000))

    async def ask(action: str, **fields: object) -> float:
        proof = {"token": status["robot"]["token"], "writer": "bench", "sequence": next(sequence)}
        proof = {} if is_websocket else proof | {"sent": time.time()}
        return await link.ask("robot", action=action, **proof, **fields)

    yield "robot: arm", await ask("arm", follow=False)
    strokes = strokes_in(folder / "page.csv")
    rows, began_s = np.pad(np.vstack(strokes), ((0, 0), (0, 1))), time.perf_counter()
    for start in range(0, len(rows), 4096):
        await ask("load", start=start, points=pack_rows(rows[start : start + 4096]))
    await ask("plot", counts=list(map(len, strokes)))
    yield "robot: plan the page", time.perf_counter() - began_s
    yield "robot: stop", await ask("stop")
    await ask("disarm")


@asynccontextmanager
async def _daemon(
    bench: Bench, folder: Path, state: str, options: str
) -> AsyncIterator[tuple[str, int]]:
    process = await asyncio.create_subprocess_exec(
        *(INKD, "run", "--port", "0", *options.split()),
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        cwd=folder,
        env=bench.env | {"INKD_STATE_DIR": state},
    )
    try:
        yield (await process.stdout.readline()).decode().strip(), process.pid
    finally:
        process.terminate()
        await process.communicate()


def _pss_mb(pid: int) -> float:
    own = re.search(r"Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1]
    children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    return int(own) / 1024 + sum(_pss_mb(int(child)) for child in children.split())
