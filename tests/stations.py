"""A station and its hub with no sockets. The test plays the refiner, which is a process."""

from inkd.daemon.hub import Hub
from inkd.daemon.outbox import Outbox
from inkd.pipeline.settings import Settings
from inkd.pipeline.station import Station
from inkd.store.notebook import Notebook
from inkd_protocols.messages import DEFAULT_TOPICS


class Requests(list):
    """A refiner that only notes what it is asked."""

    def __getattr__(self, name):
        return lambda *arguments: self.append((name, *arguments))


class Bench:
    def __init__(self, polishes=False, **notebook_limits):
        self.requests = Requests()
        self.hub = Hub("desk", "run", lambda: None)
        self.station = Station(
            run="run",
            page_mm=(297.0, 210.0),
            settings=Settings(),
            notebook=Notebook("run", **notebook_limits),
            refiner=self.requests,
            audience=self.hub,
            unix_time=lambda: 1.8e9,
            polishes=polishes,
        )
        self.outbox = Outbox(DEFAULT_TOPICS, self.station.snapshot, lambda: None)
        self.hub.subscribe(self.outbox)

    def take(self):
        return self.outbox.take_wet() or self.outbox.take_dry()

    def drain(self):
        return list(iter(self.take, None))
