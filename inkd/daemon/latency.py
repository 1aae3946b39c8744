"""The histograms of `/metrics` that are filled as ink flows."""

from time import monotonic

from prometheus_client import Histogram

# Observing costs more than queueing a message does, so wet ink is sampled.
ONE_IN = 16

PEN_TO_CLIENT = Histogram(
    "inkd_pen_to_client_seconds",
    f"From a pen's sample becoming wet ink to its being handed on; one in {ONE_IN} is timed.",
    ["client"],
    buckets=(0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1),
    registry=None,
)
PEN_UP_TO_REVISION = Histogram(
    "inkd_pen_up_to_revision_seconds",
    "From pen-up to the stroke's first neat revision.",
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5),
    registry=None,
)


class WetTimer:
    """Times one outbox. A message has been sent when the sender comes back for the next."""

    def __init__(self, client: str) -> None:
        self._observe = PEN_TO_CLIENT.labels(client).observe
        self._skips = 0
        self._queued_at = 0.0
        self._is_taken = False
        self.is_running = False

    def queued(self) -> None:
        """Ink has come to an empty queue."""
        if self._skips:
            self._skips -= 1
        else:
            self._skips, self._queued_at = ONE_IN - 1, monotonic()
            self.is_running, self._is_taken = True, False

    def asked(self) -> None:
        """While it runs: the sender asks for wet ink."""
        if self._is_taken:
            self._observe(monotonic() - self._queued_at)
            self.is_running = False
        self._is_taken = True
