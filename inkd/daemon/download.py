"""`GET /export.pdf` and the like. A niced process draws the file, so that ink does not wait.

The current page goes to it from memory, and so can be had even while the journal is failing.
"""

import asyncio
import contextlib
import mimetypes
from datetime import date

import msgpack
from aiohttp import hdrs, web

from inkd.daemon.children import kill_child, start_child
from inkd.daemon.download_child import REFUSED
from inkd.daemon.journal_file import as_kept
from inkd.daemon.query import flag
from inkd.formats.registry import ENCODERS
from inkd.pipeline.station import Station
from inkd.store.page import Page

STROKES_PER_TURN = 64


class Downloads:
    def __init__(self, station: Station, has_journal: bool) -> None:
        self._station = station
        self._has_journal = has_journal
        self._one_at_a_time = asyncio.Lock()

    async def serve(self, request: web.Request) -> web.Response:
        extension = f".{request.match_info['extension']}"
        if extension not in ENCODERS:
            raise web.HTTPNotFound(text=f"The formats are {', '.join(ENCODERS)}.")
        today, raw = flag(request, "today"), flag(request, "raw")
        if today and not self._has_journal:
            raise web.HTTPNotFound(text="The demo and an exhibit keep no pages.")
        page = self._station.notebook.current
        async with self._one_at_a_time:
            order = [extension, today, raw, page.id, self._station.page_mm]
            status, output = await _draw(order, page)
        if page.id not in self._station.notebook.numbers:
            raise web.HTTPNotFound(text="That page has just been removed.")
        if status == REFUSED:
            raise web.HTTPNotFound(text=output.decode())
        if status:
            raise web.HTTPInternalServerError(text="The export failed: see the log.")
        name = f"inkd-{date.today()}{extension}"
        return web.Response(
            body=output,
            content_type=mimetypes.types_map.get(extension),
            headers={hdrs.CONTENT_DISPOSITION: f'attachment; filename="{name}"'},
        )


async def _draw(order: list[object], page: Page) -> tuple[int, bytes]:
    child = await start_child("inkd.daemon.download_child")
    assert child.stdin is not None
    try:
        with contextlib.suppress(ConnectionError):
            child.stdin.write(msgpack.packb(order))
            strokes = page.snapshot()
            for first in range(0, len(strokes), STROKES_PER_TURN):
                some = strokes[first : first + STROKES_PER_TURN]
                child.stdin.write(msgpack.packb(list(map(as_kept, some))))
                await child.stdin.drain()
                await asyncio.sleep(0)
        child.stdin.close()
        output, _ = await child.communicate()
        return await child.wait(), output
    finally:
        kill_child(child)
