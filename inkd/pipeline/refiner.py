"""What a station asks of whatever neatens its strokes. Answers come later, as revisions."""

from typing import Protocol

from inkd.pipeline.settings import Settings
from inkd_protocols.ink import Rows

# After this long with the pen up, what has been written is final.
PAUSE_S = 0.6


class Refiner(Protocol):
    def add(self, pen: str, stroke_id: str, samples: Rows) -> None: ...

    def settle(self, pen: str) -> None:
        """The pen rests: make its strokes final."""

    def release(self, pen: str) -> None:
        """The pen has gone, or the page has been turned: its next stroke starts afresh."""

    def forget(self, stroke_ids: list[str]) -> None:
        """These were erased, so they are no model for later writing."""

    def polish(self, stroke_ids: list[str]) -> None:
        """Redo these with all that has been learned, and with the present settings."""

    def configure(self, settings: Settings) -> None: ...
