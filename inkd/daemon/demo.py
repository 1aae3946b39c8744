"""The demo's source: a synthetic writer who gives way to the visitor."""

import asyncio
import itertools

from inkd.daemon.replay import play
from inkd.daemon.sources import SourceContext
from inkd.pipeline.synthetic import DEMO_TEXT, write_text

READING_TIME_S = 8.0
_PEN = "synthetic"


class DemoWriter:
    name = "synthetic writer"

    def __init__(self, speed: float) -> None:
        self._speed = speed

    async def run(self, context: SourceContext) -> None:
        visited = asyncio.Event()

        def notice(pen: str) -> None:
            if not pen.startswith(_PEN):
                visited.set()

        context.station.on_new_pen = notice
        context.set_state("playing")
        async with asyncio.TaskGroup() as tasks:
            writing = tasks.create_task(self._write_pages(context))
            await visited.wait()
            writing.cancel()
        # The visitor's letters are not to be averaged with the synthetic ones.
        context.new_writer()
        context.set_state("ended")

    async def _write_pages(self, context: SourceContext) -> None:
        width_mm = context.station.page_mm[0]
        for seed in itertools.count():
            ink = await asyncio.to_thread(write_text, DEMO_TEXT, seed=seed, page_width_mm=width_mm)
            with context.pen(_PEN) as pen:
                await play(ink, pen, self._speed)
            await asyncio.sleep(READING_TIME_S)
            context.station.new_page()
