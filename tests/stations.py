"""A station and its hub with no sockets. The test plays the refiner, which is a process."""

from inkd.daemon.hub import Hub
from inkd.daemon.outbox import Outbox
from inkd.daemon.sources import SourceContext
from inkd.pipeline.settings import Settings
from inkd.pipeline.station import Station
from inkd.store.notebook import Notebook
from inkd_drivers.tablets.pen_settings import PenSettings, TabletSettings
from inkd_protocols.messages import DEFAULT_TOPICS


class Requests(list):
    """A refiner that only notes what it is asked."""

    def __getattr__(self, name):
        return lambda *arguments: self.append((name, *arguments))


class Bench:
    def __init__(self, polishes=False, **notebook_limits):
        self.requests = Requests()
        self.unix_time_s = 1.8e9
        self.hub = Hub("desk", "run", lambda: None)
        self.station = Station(
            run="run",
            page_mm=(297.0, 210.0),
            settings=Settings(),
            notebook=Notebook("run", **notebook_limits),
            refiner=self.requests,
            audience=self.hub,
            unix_time=lambda: self.unix_time_s,
            polishes=polishes,
        )
        self.outbox = Outbox(DEFAULT_TOPICS, self.station.snapshot, lambda: None)
        self.hub.subscribe(self.outbox)

    def context(self, **pen_settings):
        settings = TabletSettings(PenSettings().changed(pen_settings))
        return SourceContext(self.station, lambda _: None, lambda: None, tablet_settings=settings)

    def take(self):
        return self.outbox.take_wet() or self.outbox.take_dry()

    def drain(self):
        return list(iter(self.take, None))
