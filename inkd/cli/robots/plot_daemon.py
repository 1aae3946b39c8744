"""`inkd plot` on a robot whose port the daemon holds. The daemon takes one page at a time."""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Any

import aiohttp

from inkd.cli.own_daemon import DaemonLink, NoDaemon
from inkd.cli.robots import terminal
from inkd.cli.robots.controls import Request
from inkd.cli.robots.jog import touching
from inkd.daemon.robot import operator_job
from inkd.pipeline.plotting import Work, digest_of, planned, rows_of
from inkd.store.calibration import Bookmark, bookmark_of, keep_bookmark
from inkd_protocols.client import Client
from inkd_protocols.errors import InkError

_POLL_S = 0.2
_GONE = "the daemon no longer answers: see whether the brush is up"


class ThroughDaemon:
    def __init__(self, daemon: DaemonLink, request: Request) -> None:
        self._daemon, self._whole, self._setup = daemon, request.job, request.job.setup
        pages, layout = request.work.pages, request.job.layout
        self._jobs = [request.job]
        if len(pages) > 1:
            self._jobs = [planned(Work([page], []), self._setup, layout) for page in pages]
        self._page = 0
        self._has_armed = self._is_taken = self._is_between_pages = False

    @contextlib.asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        """Another client's job is left alone, and a robot that was armed before stays so."""
        try:
            yield
        except terminal.Cancelled:
            if not self._is_taken:
                raise
            await self.act("stop")
            raise terminal.Cancelled((await self.status())["reason"]) from None
        finally:
            with contextlib.suppress(InkError):
                if self._has_armed and (await self.status())["state"] != "disarmed":
                    await self.act("stop")

    async def status(self) -> dict[str, Any]:
        """With the job's progress counted over all the pages."""
        try:
            status = dict((await asyncio.to_thread(self._daemon.status))["robot"])
        except NoDaemon:
            raise InkError(_GONE) from None
        job = status["job"]
        if self._is_between_pages and status["state"] == "paused":
            status["state"], job = "waiting_for_paper", {"sheet": 1, "done_s": 0}
        if job:
            sheets, done_s = self._before()
            status["job"] = {
                "sheet": sheets + job["sheet"],
                "sheets": len(self._whole.sheets),
                "done_s": done_s + job["done_s"],
                "duration_s": self._whole.duration_s,
            }
        return status

    async def act(self, action: str, **fields: Any) -> None:
        async with self._client() as client:
            await client.command("robot", action=action, **fields)

    def start_of(self, request: Request) -> tuple[int, float]:
        kept, digests = bookmark_of(self._setup.kind), list(map(digest_of, self._jobs))
        self._page = digests.index(kept.job) if kept and kept.job in digests else 0
        job, (sheets, done_s) = self._jobs[self._page], self._before()
        bookmark = operator_job.bookmark_in(job)
        return sheets + bookmark.sheet, done_s + operator_job.done_s(job, bookmark)

    async def take(self) -> None:
        while (status := await self.status())["state"] == "starting":
            await asyncio.sleep(_POLL_S)
        if status["job"] or status["state"] not in ("disarmed", "needs_origin", "armed"):
            raise InkError("the daemon's robot is busy: wait for it, or `inkd robot stop`")
        self._is_taken, self._has_armed = True, status["state"] == "disarmed"
        if self._has_armed:
            await self.act("arm", follow=False)

    async def place(self, *, is_there: bool) -> None:
        if not is_there:
            corner = f"{touching(self._setup)} the paper's bottom left corner"
            await terminal.ask(f"By hand, bring the tip {corner}, then press Enter.")
        await self.act("origin", position=self._setup.touched_mm[0])

    async def draw(self, request: Request) -> None:
        await self._draw_page(request, request.resume)
        while not request.outline and self._page + 1 < len(self._jobs):
            self._page += 1
            await self._wait_for_paper()
            await self._draw_page(request, resume=False)

    def _before(self) -> tuple[int, float]:
        done = self._jobs[: self._page]
        return sum(len(job.sheets) for job in done), sum(job.duration_s for job in done)

    async def _draw_page(self, request: Request, resume: bool) -> None:
        page = request.work.pages[self._page]
        name = f"{request.name[:40]} #{secrets.token_hex(3)}"  # to tell its end from another's
        async with self._client() as client:
            await client.plot(
                rows_of(page),
                name=name,
                layout=asdict(request.job.layout),
                widths=page.widths_mm[0] is not None,
                characters=page.characters,
                outline=request.outline,
                resume=resume,
            )
        while not (
            (ended := (status := await self.status())["last_job"]) and ended["name"] == name
        ):
            if ended or status["state"] == "starting":
                raise InkError(status["reason"] or "the daemon has gone on to another job")
            await asyncio.sleep(_POLL_S)
        if ended["error"]:
            raise InkError(ended["error"])

    async def _wait_for_paper(self) -> None:
        keep_bookmark(self._setup.kind, Bookmark(digest_of(self._jobs[self._page]), 0, 0.0))
        self._is_between_pages = True
        await self.act("pause")
        while (status := await self.status())["state"] == "waiting_for_paper":
            await asyncio.sleep(_POLL_S)
        self._is_between_pages = False
        if status["reason"]:
            raise InkError(status["reason"])

    @contextlib.asynccontextmanager
    async def _client(self) -> AsyncIterator[Client]:
        try:
            async with self._daemon.session() as http, http.ws_connect("/ws?topics=status") as link:
                yield Client(link)
        except (aiohttp.ClientError, OSError):
            raise InkError(_GONE) from None
