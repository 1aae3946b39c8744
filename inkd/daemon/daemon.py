"""Wires the daemon together, runs it, and stops it without leaving ink unsettled."""

import asyncio
import contextlib
import gc
import secrets
import signal
import time
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from inkd.daemon.analysis.process import AnalysisProcess
from inkd.daemon.broker import Broker
from inkd.daemon.children import sharing_numba
from inkd.daemon.download import Downloads
from inkd.daemon.exhibit import Exhibit, ExhibitSetup
from inkd.daemon.hub import Hub
from inkd.daemon.journal_keeper import JournalKeeper
from inkd.daemon.metrics import add_metrics
from inkd.daemon.mqtt import MqttLink
from inkd.daemon.neatening.process import NeateningProcess
from inkd.daemon.notify import notify, report_to_systemd
from inkd.daemon.particles.stream import ParticleStream
from inkd.daemon.pen_clock import RestClock
from inkd.daemon.robot.attached import AttachedRobot
from inkd.daemon.robot.process import RobotSetup
from inkd.daemon.robot.remote import FarStation
from inkd.daemon.signals import call_on_signals
from inkd.daemon.site import Announce, Site, listening
from inkd.daemon.sources import Replay, Source, SourceContext
from inkd.daemon.status import StatusBeat
from inkd.daemon.studio.answerer import Answerer
from inkd.daemon.studio.replays import MatchReplays
from inkd.daemon.studio.restyles import Restyles
from inkd.daemon.web import make_app
from inkd.daemon.websocket import WebsocketClients
from inkd.formats.brush_file import read_brushes
from inkd.pipeline.settings import Settings
from inkd.pipeline.station import Station
from inkd.store.notebook import Notebook
from inkd_drivers.tablets.pen_settings import TabletSettings
from inkd_protocols.ink import InkError
from inkd_protocols.messages import Message, Mode

SETTLE_S = 2.0
FLUSH_S = 0.05


@dataclass(frozen=True, slots=True)
class Setup:
    site: Site
    station: str
    page_mm: tuple[float, float]
    settings: Settings
    sources: list[Source]
    broker: Broker | None
    polish: bool = False
    keeps_hands: bool = True
    mode: Mode = "writing"
    particle_rate: float = 2.0  # MB/s to each client
    mqtt_particles: bool = False
    exhibit: ExhibitSetup | None = None
    tablet_settings: TabletSettings = field(default_factory=TabletSettings)
    robot: RobotSetup | None = None
    far_station: FarStation | None = None  # for the robot to follow, in place of this one


class Daemon:
    def __init__(self, setup: Setup) -> None:
        run = secrets.token_hex(8)
        beat = StatusBeat(lambda: self._hub.publish(self.status()))

        def changed() -> None:
            beat.changed()
            self._particles.follow_station()
            self._analysis.follow_station()
            if self._robot:
                self._robot.follow_station()
            if self._journal:
                self._journal.wake()

        self._setup = setup
        self._hub = Hub(setup.station, run, changed)
        self._neatening = NeateningProcess(setup.settings, changed)
        self._station = Station(
            brushes=read_brushes(),
            run=run,
            page_mm=setup.page_mm,
            settings=setup.settings,
            notebook=Notebook(run),
            refiner=self._neatening,
            audience=self._hub,
            unix_time=time.time,
            polishes=setup.polish,
            keeps_hands=setup.keeps_hands,
            mode=setup.mode,
        )
        self._station.notebook.on_unload = self._neatening.drop
        self._robot: AttachedRobot | None = None
        if setup.robot:
            self._robot = AttachedRobot(setup.robot, self._station, self._hub, setup.far_station)
        self._particles = ParticleStream(self._station, self._hub, 1e6 * setup.particle_rate)
        # A broker's subscribers cannot be seen, and a replay is over before anyone connects.
        is_heard = bool(setup.broker) or any(isinstance(s, Replay) for s in setup.sources)
        self._analysis = AnalysisProcess(self._station, self._hub, is_heard)
        self._studio = Answerer(self._hub)
        self._station.on_stroke = RestClock(self._station).wrote
        self._exhibit: Exhibit | None = None
        if setup.exhibit:
            self._exhibit = Exhibit(setup.exhibit, self._station, self._neatening.start_over)
            self._hub.listeners.append(self._exhibit.note)
        self._journal: JournalKeeper | None = None
        if setup.keeps_hands:
            self._journal = JournalKeeper(self._station, self._neatening, beat.changed)
        robot = self._robot.process if self._robot else None
        replays = MatchReplays(self._hub, self._studio)
        restyles = Restyles(self._station, self._hub, self._studio, robot)
        self._clients = WebsocketClients(
            self._station, self._hub, self._analysis, replays, restyles, robot
        )
        self._mqtt = setup.broker and MqttLink(
            setup.broker, self._station, self._hub, setup.mqtt_particles, robot
        )
        self._sources: list[dict[str, Any]] = [
            {"name": source.name, "state": "starting"} for source in setup.sources
        ]

    def status(self) -> Message:
        return {
            "type": "status",
            "online": True,
            "page": self._station.notebook.current.id,
            "paused": self._station.paused,
            "mode": self._station.mode,
            "exhibit": self._station.exhibit_status,
            "tablets": [tablet.status() for tablet in self._station.tablets.values()],
            "settings": self._station.settings.as_map(),
            "pending": self._neatening.pending,
            "neatener": "starting" if self._neatening.is_starting else "ready",
            "polishing": self._neatening.is_polishing,
            "hand": self._neatening.hand,
            "journal": self._journal and self._journal.status(),
            "sources": [dict(source) for source in self._sources],
            "latency_ms": self._neatening.latency_ms(),
            "drops": self._hub.drops,
            "mqtt": self._mqtt and ("connected" if self._mqtt.connected else "connecting"),
            "robot": self._robot and self._robot.process.status(),
        }

    def _health(self) -> Message:
        self._neatening.wake()
        if self._journal:
            self._journal.look()
        return {**self.status(), "clients": self._hub.clients}

    async def run(self, announce: Announce) -> None:
        """Until SIGINT or SIGTERM. `announce` is given the viewer's address."""
        stop = asyncio.Event()
        call_on_signals(stop.set, signal.SIGINT, signal.SIGTERM)
        app = make_app(self._clients, self._health)
        add_metrics(app, self._hub, self.status)
        downloads = Downloads(self._station, has_journal=self._journal is not None)
        app.router.add_get("/export.{extension}", downloads.serve)
        if self._robot:
            self._robot.add_routes(app)
        keeping = self._journal.keeping() if self._journal else contextlib.nullcontext()
        try:
            async with sharing_numba(), keeping, listening(app, self._setup.site, announce):
                try:
                    gc.freeze()
                    await self._work(stop)
                finally:
                    await self._clients.close()
        except ExceptionGroup as errors:  # before Python 3.11.4, except* would group it again
            if errors.split(InkError)[1]:
                raise
            first: BaseException = errors
            while isinstance(first, BaseExceptionGroup):
                first = first.exceptions[0]
            raise first from None

    async def _work(self, stop: asyncio.Event) -> None:
        async with asyncio.TaskGroup() as tasks:
            # A far station's strokes come neat.
            neatening = self._neatening.run(self._station.revise, bool(self._setup.far_station))
            works = self._particles.run(), self._analysis.run(), self._studio.run()
            services = [tasks.create_task(w) for w in (neatening, report_to_systemd(), *works)]
            if self._mqtt:
                services.append(tasks.create_task(self._mqtt.run()))
            sources = [
                tasks.create_task(source.run(self._context(entry)))
                for source, entry in zip(self._setup.sources, self._sources, strict=True)
            ]
            if self._exhibit:
                sources.append(tasks.create_task(self._exhibit.show_works()))
            if self._robot:  # like a source, it ends before the ink has settled
                sources.append(tasks.create_task(self._robot.run()))
            await stop.wait()
            notify("STOPPING=1")

            for task in sources:
                task.cancel()
            self._station.set_paused(True)
            self._station.finish_page()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(SETTLE_S):
                    await self._neatening.settled.wait()
                    while self._hub.has_unsent_changes:
                        await asyncio.sleep(FLUSH_S)
            await asyncio.sleep(FLUSH_S)
            for task in services:
                task.cancel()

    def _context(self, entry: dict[str, Any]) -> SourceContext:
        return SourceContext(
            station=self._station,
            set_state=partial(self._report, entry, "state"),
            new_writer=self._neatening.start_over,
            set_tablets=partial(self._report, entry, "tablets"),
            tablet_settings=self._setup.tablet_settings,
        )

    def _report(self, entry: dict[str, Any], name: str, value: object) -> None:
        entry[name] = value
        self._hub.state_changed()
