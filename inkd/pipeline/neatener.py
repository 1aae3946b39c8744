"""Joins the stages that turn finished strokes into neat ones, for the daemon and for files."""

from inkd.beautify.token_means import Revision as Revision
from inkd.beautify.token_means import TokenMeans
from inkd.pipeline.refiner import PAUSE_S
from inkd.pipeline.settings import Settings
from inkd_protocols.ink import Rows, T


class Neatener:
    """Does what a `Refiner` is asked. Each method returns the revisions that follow."""

    def __init__(self, settings: Settings) -> None:
        self._means = TokenMeans(settings.neatness)
        self._lifted_s: dict[str, float] = {}

    @property
    def stored_tokens(self) -> int:
        return self._means.hand.tokens

    def configure(self, settings: Settings) -> list[Revision]:
        self._means.neatness = settings.neatness
        return []

    def add(self, pen: str, stroke_id: str, samples: Rows) -> list[Revision]:
        # By the samples' own clock, so that a file or a fast replay pauses where the writer did.
        landed_s = samples.item(0, T)
        has_paused = landed_s - self._lifted_s.get(pen, landed_s) >= PAUSE_S
        self._lifted_s[pen] = samples.item(-1, T)
        settled = self.settle(pen) if has_paused else []
        return settled + self._means.add(pen, stroke_id, samples)

    def drafts(self) -> list[Revision]:
        return self._means.drafts()

    def settle(self, pen: str) -> list[Revision]:
        return self._means.settle(pen)

    def release(self, pen: str) -> list[Revision]:
        self._lifted_s.pop(pen, None)
        return self._means.release(pen)

    def forget(self, stroke_ids: list[str]) -> list[Revision]:
        return self._means.forget(stroke_ids)

    def start_over(self) -> list[Revision]:
        revisions = self._means.release_all()
        self._means = TokenMeans(self._means.neatness)
        return revisions
