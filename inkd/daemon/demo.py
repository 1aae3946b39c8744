"""The demo's source: a synthetic writer who gives way to the visitor."""

import asyncio
import itertools

from inkd.daemon.replay import play
from inkd.daemon.sources import SourceContext
from inkd.pipeline.synthetic import DEMO_TEXT, write_text

READING_TIME_S = 8.0
WATCH_S = 0.05


class DemoWriter:
    name = "synthetic writer"

    def __init__(self, speed: float) -> None:
        self._speed = speed

    async def run(self, context: SourceContext) -> None:
        context.set_state("playing")
        async with asyncio.TaskGroup() as tasks:
            writing = tasks.create_task(self._write_pages(context))
            while not any(name.startswith(("pad", "mqtt")) for name in context.station.pens):
                await asyncio.sleep(WATCH_S)
            writing.cancel()
        # The visitor's letters are not to be averaged with the synthetic ones.
        context.new_writer()
        context.set_state("ended")

    async def _write_pages(self, context: SourceContext) -> None:
        width_mm = context.station.page_mm[0]
        for seed in itertools.count():
            ink = await asyncio.to_thread(write_text, DEMO_TEXT, seed=seed, page_width_mm=width_mm)
            with context.pen("synthetic") as pen:
                await play(ink, pen, self._speed)
            await asyncio.sleep(READING_TIME_S)
            context.station.new_page()
