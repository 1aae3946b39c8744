"""What a frame costs the viewer in Chromium, on a page of 5,000 strokes beside an empty one.

The same real words are written on both pages by turns, over the full page's ink. A frame's time
runs from its messages to the end of its paint, and leaves out the wait for the next frame. Two CPU
times, which a busy machine disturbs less, go with it: the page's own thread (script and paint), and
all the browser's processes (the compositor too).
"""

import asyncio
import itertools
import json
import os
from collections import defaultdict
from pathlib import Path

import numpy as np
from playwright.async_api import async_playwright

from benchmarks.latency import started
from inkd_protocols.client import connect
from inkd_protocols.ink import X, Y
from tests.programs import INKD, require_program
from tests.shared_data import imadoc_page

STROKES = 5000
BRUSHES = ("pen", "wet")
WINDOW = {"viewport": {"width": 1920, "height": 1080}}
DISTINCT = 250  # real strokes, which are repeated to fill the page
WORD = 6  # strokes
ROWS_A_FRAME = 3
SNAPSHOT_BATCH = 100  # strokes a frame


def measure(shared: Path, quick: bool) -> dict:
    command = [INKD, "run", "--source", "none", "--port", "0", "--config", os.devnull]
    with started([*command, "--neatness", "0", "--level", "0"]) as address:
        return asyncio.run(_compare(address, words=2 if quick else 6))


async def _compare(address: str, words: int) -> dict:
    async with async_playwright() as playwright:
        path = require_program("chromium", "chromium-browser", "google-chrome")
        browser = await playwright.chromium.launch(executable_path=path)
        figures = {"chromium": browser.version}
        for brush in BRUSHES:
            strokes = await _as_published(address, brush)
            tabs = {name: await _Tab.open(browser, address, brush) for name in ("empty", "full")}
            figures[brush] = await _side_by_side(tabs, strokes, words)
            for tab in tabs.values():
                await tab.page.close()
        await browser.close()
    return figures


async def _as_published(address: str, brush: str) -> list[np.ndarray]:
    """Real handwriting, with the widths that the daemon gives it."""
    async with connect(address) as client:
        await client.command("set", settings={"brush": brush, "particles": False})
        for stroke in imadoc_page("imadoc22")[:DISTINCT]:
            await client.write(stroke.samples)
        await client.command("sync")
        strokes = [stroke["points"].astype(float) for stroke in client.page.strokes]
        await client.command("new_page")
    return strokes


class _Tab:
    @classmethod
    async def open(cls, browser, address: str, brush: str) -> "_Tab":
        tab = cls()
        tab.page = await browser.new_page(**WINDOW)
        tab.system = await browser.new_browser_cdp_session()
        tab.devtools = await tab.page.context.new_cdp_session(tab.page)
        await tab.devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        await tab.page.add_init_script(path=Path(__file__).with_suffix(".js"))
        await tab.page.goto(address)
        await tab.page.locator("#undo:enabled").wait_for(state="attached")
        page_id = await tab.page.evaluate("hello.page.id")
        tab.heading = {"page": page_id, "pen": "pen", "brush": brush, "color": "#1c2333ff"}
        return tab

    async def play(self, batches: list[list]) -> tuple[list, np.ndarray]:
        """Each frame's script and whole time, and both CPU times of them all, in milliseconds."""
        texts = [
            [item if isinstance(item, str) else json.dumps(self.heading | item) for item in batch]
            for batch in batches
        ]
        await self.page.evaluate("text => { window.batches = JSON.parse(text) }", json.dumps(texts))
        before_s = await self._cpu_s()
        frames_ms = await self.page.evaluate("play(batches)")
        return frames_ms, 1000 * (await self._cpu_s() - before_s)

    async def _cpu_s(self) -> np.ndarray:
        answer = await self.system.send("SystemInfo.getProcessInfo")
        metrics = (await self.devtools.send("Performance.getMetrics"))["metrics"]
        thread_s = next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")
        return np.array([thread_s, sum(process["cpuTime"] for process in answer["processInfo"])])


async def _side_by_side(tabs: dict[str, _Tab], strokes: list[np.ndarray], words: int) -> dict:
    crowd = _crowd(strokes)
    snapshot = [_stroke(order, rows, 1) for order, rows in enumerate(crowd)]
    figures = {"snapshot": _spread(*await tabs["full"].play(_in_batches(snapshot)))}

    frames_ms, cpu_ms = defaultdict(list), defaultdict(float)
    for word in range(words + 1):
        written = {STROKES + i: strokes[i] for i in range(word * WORD, (word + 1) * WORD)}
        written = _moved_to(written, 60 + 20 * word, 60 + 10 * word)
        for case, batches in [("writing", _writing(written)), ("easing", _easing(written))]:
            for name, tab in tabs.items():
                frames, cpu = await tab.play(batches)
                if word:  # the first warms the compiler up
                    frames_ms[case, name] += frames
                    cpu_ms[case, name] += cpu
    for case in ("writing", "easing"):
        empty, full = (_spread(frames_ms[case, name], cpu_ms[case, name]) for name in tabs)
        ratios = {key: round(full[key] / empty[key], 2) for key in full if key.endswith("_ms")}
        figures[case] = {"empty": empty, "full": full, "full_over_empty": ratios}

    polish = [_stroke(order, _shifted(rows, 0.5, 0.5), 2) for order, rows in enumerate(crowd)]
    for batch, rows in zip(polish, crowd, strict=True):
        batch["raw"] = rows.round(3).tolist()
    figures["polish"] = _spread(*await tabs["full"].play(_in_batches(polish)))
    figures["switch_to_raw"] = _spread(*await tabs["full"].play([["r"]]))
    return figures


def _crowd(strokes: list[np.ndarray]) -> list[np.ndarray]:
    """Words scattered over one A4 page, all in view."""
    random = np.random.default_rng(0)
    crowd = []
    for first in itertools.cycle(range(0, len(strokes) - WORD, WORD)):
        word = dict(enumerate(strokes[first : first + WORD]))
        width, height = np.ptp(np.vstack(list(word.values()))[:, [X, Y]], axis=0)
        crowd += _moved_to(word, *random.uniform(10, [287 - width, 200 - height])).values()
        if len(crowd) >= STROKES:
            break
    return crowd[:STROKES]


def _moved_to(word: dict[int, np.ndarray], left_mm: float, top_mm: float) -> dict[int, np.ndarray]:
    left, top = np.vstack(list(word.values()))[:, [X, Y]].min(axis=0)
    return {order: _shifted(rows, left_mm - left, top_mm - top) for order, rows in word.items()}


def _shifted(rows: np.ndarray, across_mm: float, down_mm: float) -> np.ndarray:
    return rows + np.array([across_mm, down_mm, 0, 0, 0, 0, 0])


def _stroke(order: int, rows: np.ndarray, revision: int) -> dict:
    names = {"type": "stroke", "stroke": str(order), "order": order, "revision": revision}
    return names | {"points": rows.round(3).tolist()}


def _in_batches(messages: list[dict]) -> list[list]:
    return [messages[at : at + SNAPSHOT_BATCH] for at in range(0, len(messages), SNAPSHOT_BATCH)]


def _writing(word: dict[int, np.ndarray]) -> list[list]:
    batches = []
    for order, rows in word.items():
        for start in range(0, len(rows), ROWS_A_FRAME):
            points, tail = np.split(rows[start : start + ROWS_A_FRAME + 1].round(3), [ROWS_A_FRAME])
            ink = {"type": "ink", "stroke": str(order), "start": start}
            batches.append([ink | {"points": points.tolist(), "tail": tail.tolist()}])
        batches.append([_stroke(order, rows, 1)])
    return batches


def _easing(word: dict[int, np.ndarray]) -> list[list]:
    return [[_stroke(order, _shifted(rows, 0.5, 1), 2) for order, rows in word.items()]]


def _spread(frames_ms: list, cpu_ms: np.ndarray) -> dict:
    script_ms, whole_ms = np.transpose(frames_ms)
    return {
        "frames": len(frames_ms),
        "script_ms": round(script_ms.mean(), 2),
        "mean_ms": round(whole_ms.mean(), 2),
        "p95_ms": round(np.percentile(whole_ms, 95), 2),
        "longest_ms": round(whole_ms.max(), 1),
        "thread_cpu_ms": round(cpu_ms[0] / len(frames_ms), 2),
        "browser_cpu_ms": round(cpu_ms[1] / len(frames_ms), 2),
    }
