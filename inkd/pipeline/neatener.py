"""Joins the stages that turn finished strokes into neat ones, for the daemon and for files."""

from typing import NamedTuple

from inkd.pipeline.settings import Settings
from inkd_protocols.ink import Rows


class Revision(NamedTuple):
    stroke_id: str
    samples: Rows
    final: bool


class Neatener:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def add(self, pen: str, stroke_id: str, samples: Rows) -> list[Revision]:
        return [Revision(stroke_id, samples, True)]

    def drafts(self) -> list[Revision]:
        return []

    def settle(self, pen: str) -> list[Revision]:
        return []

    def release(self, pen: str) -> list[Revision]:
        return []

    def forget(self, stroke_ids: list[str]) -> list[Revision]:
        return []

    def start_over(self) -> list[Revision]:
        return []
