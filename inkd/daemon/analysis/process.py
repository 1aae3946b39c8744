"""Follows the page, and publishes what the analysis process says of its characters.

That process begins as soon as someone listens, to be ready for the first character. It is asked one
thing at a time: style first, then matches, then a client's advice.
"""

import asyncio

from inkd.daemon.analysis.findings import Findings
from inkd.daemon.children import Conversation, Supervisor
from inkd.daemon.hub import Hub
from inkd.daemon.outbox import Outbox
from inkd.daemon.questions import Waiting
from inkd.pipeline.station import Station
from inkd.store.page import PageStroke
from inkd_protocols.commands import Command, CommandError, field
from inkd_protocols.messages import ANALYSIS_TOPICS, Message

# Longer than the pen is in the air within a fluent character.
REST_S = 0.25
# Of a page that is opened, or of those that wait for the child, the newest.
MAX_STROKES = 240
MAX_MASTER_LENGTH = 256
STUCK_S = 120.0
# After this many children in a row have died young, the page's strokes are suspected.
SUSPECT_DEATHS = 3


class AnalysisProcess:
    def __init__(self, station: Station, hub: Hub, is_always_heard: bool) -> None:
        self._station = station
        self._hub = hub
        self._is_always_heard = is_always_heard
        self._clock = asyncio.get_running_loop().time
        self._page = station.notebook.current
        self._findings = Findings(hub, self._page.id)
        self._questions = Waiting(hub)
        self._stirred = asyncio.Event()
        self._clearings = 0
        self._gone: set[str] = set()  # the page's erased strokes, which an undo may bring back
        self._busy: dict[str, float] = {}  # pens, by when each will have rested
        self._first_order = 0  # earlier strokes are suspected of killing the child
        # For the next request.
        self._is_due = self._starts_over = True
        self._erased: list[str] = []
        self._added: dict[str, PageStroke] = {}
        self._newest: PageStroke | None = None
        hub.listeners.append(self._note)
        hub.after_snapshot = self._findings.current

    def welcome(self, outbox: Outbox) -> None:
        """A viewer makes room for matches before the first stroke, so it is told of a library."""
        self._is_due |= "matches" in outbox.topics

    def ask_advice(self, command: Command, outbox: Outbox) -> None:
        master = None if command.get("master") is None else field(command, "master", str)
        if len(master or "") > MAX_MASTER_LENGTH:
            raise CommandError("invalid", f"master is {MAX_MASTER_LENGTH} characters at most")
        if self._station.paused:
            raise CommandError("unavailable", "nothing is analysed while inkd is paused")
        self._questions.add(outbox, command, master=master)
        self._stirred.set()

    def follow_station(self) -> None:
        """The page may have turned, a pause ended, or a listener come."""
        if self._page is not self._station.notebook.current:
            self._page = self._station.notebook.current
            self._added, self._gone, self._busy, self._first_order = {}, set(), {}, 0
            self._is_due = self._starts_over = True
            self._clear()
            self._findings.turn_page(self._page.id)
        if self._is_wanted:
            self._stirred.set()

    async def run(self) -> None:
        supervisor = Supervisor("analysis", needs_numba=False)
        while True:
            while not self._is_wanted:
                await self._until_stirred()
            async with supervisor.child() as child:
                await self._serve(child)
            if supervisor.early_deaths >= SUSPECT_DEATHS:
                self._newest, self._first_order = None, self._page.next_order
            self._starts_over = self._is_due = True

    @property
    def _is_wanted(self) -> bool:
        if self._station.paused or not (self._is_due or self._busy or self._questions):
            return False
        return self._is_always_heard or bool(self._questions) or self._is_heard(ANALYSIS_TOPICS)

    def _is_heard(self, topics: frozenset[str]) -> bool:
        return any(outbox.topics & topics for outbox in self._hub.outboxes)

    async def _until_stirred(self) -> None:
        self._stirred.clear()
        await self._stirred.wait()

    def _note(self, message: Message) -> None:
        """On wet ink's own path, so it only takes note."""
        if message["type"] == "stroke":
            if message["revision"] == 1 or message["stroke"] in self._gone:
                self.follow_station()
                self._note_stroke(self._page.strokes[message["stroke"]])
        elif message["type"] == "erase":
            # A palm that is taken back was never on the page.
            erased = [e["stroke"] for e in message["strokes"] if e["stroke"] in self._page.strokes]
            if erased:
                self._gone.update(erased)
                self._erased += erased
                if len(self._erased) > MAX_STROKES:
                    self._starts_over, self._erased = True, []
                self._is_due = True
                self._clear()
                self._findings.erase(message)
                self._stirred.set()

    def _note_stroke(self, stroke: PageStroke) -> None:
        pen, stroke_id = _names(stroke)
        self._gone.discard(stroke_id)
        self._added[stroke_id] = self._newest = stroke
        self._busy[pen] = self._clock() + REST_S
        if len(self._added) > MAX_STROKES:
            self._starts_over, self._added, self._busy = True, {}, {pen: self._busy[pen]}
        self._stirred.set()

    def _clear(self) -> None:
        self._newest = None
        self._clearings += 1

    async def _serve(self, child: Conversation) -> None:
        ended = asyncio.ensure_future(child.child.wait())
        ended.add_done_callback(lambda _: self._stirred.set())
        while not ended.done():
            if not self._is_wanted:
                await self._until_stirred()
                continue
            if self._busy and not (self._is_due or self._questions):
                await asyncio.sleep(min(self._busy.values()) - self._clock())
            async with asyncio.timeout(STUCK_S):
                self._note_rests()
                if self._is_due and not self._station.paused:
                    await self._analyse(child)
                if self._questions:
                    await self._advise(child)
        raise EOFError

    def _note_rests(self) -> None:
        now = self._clock()
        for name in [name for name, rested_at in self._busy.items() if rested_at <= now]:
            if (pen := self._station.pens.get(name)) and pen.is_down:
                self._busy[name] = now + REST_S  # an eraser's lifting may send no message
            else:
                del self._busy[name]
                self._is_due = True
        self._is_due |= bool(self._added) or self._starts_over

    async def _analyse(self, child: Conversation) -> None:
        page, newest, clearings = self._page, self._newest and _names(self._newest), self._clearings
        is_resting = not newest or newest[0] not in self._busy
        answer = await child.ask(("follow", *self._take_changes()))
        self._is_due |= answer["is_behind"]
        if self._station.paused:
            self._is_due = self._starts_over = True
            return
        for message in answer["messages"]:
            if page is self._page and self._gone.isdisjoint(message.get("strokes", ())):
                self._findings.show(message)
        if self._is_heard(frozenset({"matches"})):
            answer = await child.ask(("match", newest, is_resting))
            if self._station.paused or clearings != self._clearings:
                self._is_due = True
                return
            for message in answer["messages"]:
                self._findings.show(message)

    async def _advise(self, child: Conversation) -> None:
        if (question := self._questions.take()) is None:
            return
        page, sees_own_hands = self._page, question.outbox.client == "control"
        try:
            answer = await child.ask(("advise", question.fields["master"], sees_own_hands))
        except (EOFError, asyncio.CancelledError):
            question.refuse("the analysis process ended")
            raise
        # It may be about an exhibit's last visitor.
        is_stale = page is not self._page or self._starts_over or self._station.paused
        question.answer(
            answer | {"strokes": [], "score": None, "reasons": []} if is_stale else answer
        )

    def _take_changes(self) -> tuple[object, ...]:
        """The fields of `analysis.Changes`."""
        strokes = [stroke for stroke in self._added.values() if not stroke.erased]
        if self._starts_over:
            latest = self._page.snapshot()[-MAX_STROKES:]
            strokes = [stroke for stroke in latest if stroke.order >= self._first_order]
            self._gone = {name for name, stroke in self._page.strokes.items() if stroke.erased}
        added = [(*_names(stroke), stroke.order, stroke.samples) for stroke in strokes]
        changes = self._page.id, self._starts_over, self._erased, added, list(self._busy)
        self._is_due, self._starts_over, self._erased, self._added = False, False, [], {}
        return changes


def _names(stroke: PageStroke) -> tuple[str, str]:
    return stroke.heading["pen"], stroke.heading["stroke"]
