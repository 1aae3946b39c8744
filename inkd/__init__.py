"""Neater handwriting in the writer's own hand.

    ink = inkd.read("notes.csv")
    inkd.write(inkd.neaten(ink), "neat.svg")

Each function imports what it needs, so that importing inkd costs nothing.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from inkd_protocols.errors import InkError

if TYPE_CHECKING:
    from inkd_protocols.ink import Ink

__all__ = ["InkError", "neaten", "read", "write"]


def read(path: str | Path) -> Ink:
    """The strokes of an ink file."""
    from inkd import formats

    return formats.read(path)


def write(ink: Ink, path: str | Path, *, full: bool = False) -> None:
    """Writes the format that the extension names. `full` adds tilt, tool and eraser strokes."""
    from inkd import formats

    formats.write(ink, path, full=full)


def neaten(ink: Ink, *, polish: bool = False, writer: str | None = None, **settings: float) -> Ink:
    """What the daemon would finally publish for this ink.

    It starts from nothing, or from the `writer`'s stored hand, and stores nothing.
    The settings are those of `inkd beautify`, such as `neatness=0.5`.
    """
    from inkd.pipeline.neaten_ink import neaten_ink
    from inkd.pipeline.settings import Settings
    from inkd.store.writers import Writers

    return neaten_ink(ink, Settings().changed(settings), polish=polish, hand=Writers().hand(writer))
