"""The demo's source: a synthetic writer who gives way to the visitor."""

import asyncio
import itertools

from inkd.daemon.performer import Performer
from inkd.daemon.sources import SourceContext
from inkd.pipeline.synthetic import DEMO_TEXT, write_text
from inkd_protocols.ink import Ink


class DemoWriter:
    name = "synthetic writer"

    def __init__(self, speed: float) -> None:
        self._speed = speed

    async def run(self, context: SourceContext) -> None:
        station, seeds = context.station, itertools.count()
        performer = Performer("synthetic", station, self._speed)

        def notice(pen: str) -> None:
            if pen != performer.name:
                station.before_stroke = lambda pen: None
                performer.give_way()
                # The visitor's letters are not to be averaged with the synthetic ones.
                context.new_writer()

        async def next_page() -> Ink:
            return await asyncio.to_thread(
                write_text, DEMO_TEXT, seed=next(seeds), page_width_mm=station.page_mm[0]
            )

        station.before_stroke = notice
        context.set_state("playing")
        await performer.perform(next_page, station.new_page)
        context.set_state("ended")
