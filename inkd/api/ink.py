"""Ink files: reading, neatening, drawing and plotting."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from inkd_protocols.errors import InkError

if TYPE_CHECKING:
    from inkd.formats.document import Document
    from inkd.formats.paged_ink import PagedInk
    from inkd.motion.job import Job
    from inkd_protocols.ink import Ink


def read(path: str | Path, *, unit: str | float | None = None, flip_y: bool = False) -> PagedInk:
    """The strokes of an ink file, page beneath page.

    Its `remarks` say what had to be assumed. `unit` is the size of the file's unit, such as "px"
    or "0.01mm"; `flip_y` mirrors the ink.
    """
    from inkd import formats

    return formats.read(path, unit=unit, flip_y=flip_y)


def write(
    ink: str | Path | Ink,
    path: str | Path,
    *,
    full: bool = False,
    centre_lines: bool = False,
    dpi: int | None = None,
) -> None:
    """As `inkd convert`: writes the format that the extension names."""
    from inkd.formats.document import WriteOptions
    from inkd.formats.registry import write_document

    if dpi is not None and not dpi >= 1:
        raise InkError(f"dpi must be at least 1, not {dpi}")
    write_document(_document(ink), path, WriteOptions(full, centre_lines, dpi))


def neaten(
    ink: str | Path | Ink, *, polish: bool = False, writer: str | None = None, **settings: float
) -> Ink:
    """As `inkd beautify`: what the daemon would finally publish for this ink.

    It starts from nothing, or from the `writer`'s stored hand, and stores nothing.
    The settings are the command's, such as `neatness=0.5`.
    """
    from inkd.formats.paged_ink import PagedInk
    from inkd.pipeline.neaten_ink import neatening_each
    from inkd.pipeline.settings import Settings
    from inkd.store.writers import Writers

    neat = neatening_each(Settings().changed(settings), polish=polish, hand=Writers().hand(writer))
    return PagedInk(neat(_document(ink)))


def render(ink: str | Path | Ink, path: str | Path, **options: Any) -> None:
    """As `inkd render`: draws a PNG, SVG or PDF, or films the writing as a GIF or MP4.

    The options are the command's, such as `brush="wet"` or `speed=2`.
    """
    from inkd.known import check_known
    from inkd.pipeline import render as rendering

    for name in options:
        check_known(name, rendering.Rendering.__slots__, "option")
    rendering.render(_document(ink), Path(path), rendering.Rendering(**options))


def learn(name: str, *sources: str | Path | Ink) -> int:
    """As `inkd writers learn`, but adds nothing if a source fails.

    Returns how many words were new.
    """
    from inkd.pipeline.neaten_ink import words_on
    from inkd.store.writers import Writers

    if not (words := [word for source in sources for word in words_on(_document(source).sheets)]):
        raise InkError("there is no handwriting to learn")
    return Writers().add(name, words)


def forget_writer(name: str) -> None:
    """As `inkd writers forget`."""
    from inkd.store.writers import Writers

    store = Writers()
    store.forget(store.require(name))


def plot(
    source: str | Path | Ink,
    *paths: str | Path,
    settings: dict[str, Any] | None = None,
    page: bool = False,
    **layout: Any,
) -> Job:
    """As `inkd plot -o`: writes G-code, a trajectory's CSV or a preview, and moves no robot.

    `settings` is a `[robot]` table. The layout is such as `paper="a5"` or `character_mm=40`.
    """
    from inkd.formats.paged_ink import document_of
    from inkd.motion.layout import Layout
    from inkd.motion.tables import from_table
    from inkd.pipeline import plotting

    setup, how = plotting.setup_of(None, settings or {}), from_table(Layout, layout, "layout")
    if isinstance(source, list):
        file, work = None, plotting.work_of(document_of(source))
    else:
        file, work = source, plotting.read_work(source, page=page)
    job = plotting.planned(work, setup, how)
    plotting.write_job(job, map(Path, paths), file)
    return job


def _document(source: str | Path | Ink) -> Document:
    from inkd.formats.paged_ink import document_of
    from inkd.formats.registry import read_document

    return read_document(source) if isinstance(source, str | Path) else document_of(source)
