"""`/metrics`. Gauges are read only when scraped, and labels are fixed words: never a name."""

from collections.abc import Callable, Iterator, Mapping

from aiohttp import web
from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.aiohttp import make_aiohttp_handler
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from inkd.daemon.hub import Hub
from inkd.daemon.latency import PEN_TO_CLIENT, PEN_UP_TO_REVISION
from inkd_protocols.messages import Message


def add_metrics(app: web.Application, hub: Hub, status: Callable[[], Message]) -> None:
    registry = CollectorRegistry()
    for collector in (PEN_TO_CLIENT, PEN_UP_TO_REVISION, _State(hub, status)):
        registry.register(collector)
    ProcessCollector(registry=registry)
    app.router.add_get("/metrics", make_aiohttp_handler(registry))


class _State(Collector):
    def __init__(self, hub: Hub, status: Callable[[], Message]) -> None:
        self._hub = hub
        self._status = status

    def collect(self) -> Iterator[Metric]:
        status, outboxes = self._status(), self._hub.outboxes
        drops = status["drops"]
        yield CounterMetricFamily("inkd_dropped_ink", "Wet ink messages not sent.", drops["ink"])
        yield CounterMetricFamily(
            "inkd_overflows", "Backlogs replaced by a snapshot.", drops["overflows"]
        )
        yield _by("client", "inkd_clients", "Connected now.", self._hub.clients)
        longest = {
            "ink": max((outbox.backlog[0] for outbox in outboxes), default=0),
            "strokes": max((outbox.backlog[1] for outbox in outboxes), default=0),
            "neatener": status["pending"],
        }
        if journal := status["journal"]:
            longest["journal"] = journal["unsaved"]
        yield _by("queue", "inkd_queue_length", "Waiting, for the slowest client.", longest)
        gauges = [
            ("neatener_ready", "1 once it has started.", status["neatener"] == "ready"),
            ("paused", "1 while paused.", status["paused"]),
            ("tablets", "Being read.", len(status["tablets"])),
        ]
        if status["mqtt"]:
            gauges.append(("mqtt_connected", "1 while it is.", status["mqtt"] == "connected"))
        if journal:
            gauges.append(("journal_ok", "0 if it warns or fails.", journal["state"] == "ok"))
        if journal and journal["free_bytes"] is not None:
            gauges.append(("journal_free_bytes", "On its disk.", journal["free_bytes"]))
        for name, meaning, value in gauges:
            yield GaugeMetricFamily(f"inkd_{name}", meaning, value)


def _by(label: str, name: str, meaning: str, values: Mapping[str, int]) -> Metric:
    family = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
