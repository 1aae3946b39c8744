"""From a file, a picture or a journal page to a robot's job, and from that to files."""

import hashlib
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from inkd.formats.document import Document, Frame, Sheet
from inkd.formats.registry import PICTURE_SUFFIXES, read_document, write_whole
from inkd.motion.job import Job, plan
from inkd.motion.layout import Layout
from inkd.motion.setup import Setup
from inkd.pipeline.plotting_preview import preview
from inkd.store.calibration import calibration_of
from inkd_protocols.ink import WIDTH, Ink, InkError, Rows, Stroke, T

GCODE = (".gcode", ".nc", ".ngc")
EXTENSIONS = (*GCODE, ".csv", ".png")
# Places mean nothing to another sender, which has its own origin.
_OF_THE_BRUSH = ("ladder_mm", "depth_mm", "trail_per_depth")


class Page(NamedTuple):
    ink: Ink
    widths_mm: list[Rows | None]  # None leaves a stroke's depth to its pressure
    characters: list[int] | None = None


class Work(NamedTuple):
    pages: list[Page]
    remarks: list[str]


def setup_of(kind: str | None, table: Mapping[str, Any]) -> Setup:
    """The `[robot]` table under the stored calibration. With no kind, it is for a G-code file."""
    calibration = calibration_of(kind or "grbl")
    stored = calibration.settings if calibration else {}
    if kind is None:
        stored = {name: stored[name] for name in _OF_THE_BRUSH if name in stored}
    return Setup.of(kind or "grbl", table, stored)


def read_work(source: str | Path, *, page: bool = False, frame: Frame = Frame()) -> Work:  # noqa: B008
    if Path(source).suffix.lower() not in PICTURE_SUFFIXES:
        return work_of(read_document(source, frame))

    from inkd.pipeline import tracing

    ink = tracing.trace(source, tracing.Tracing(page=page))
    return Work([_page(ink, ink.widths_mm, ink.characters)], ink.remarks)


def work_of(document: Document) -> Work:
    remarks = list(document.remarks)
    if document.left_out:
        remarks.append(f"only the strokes are drawn, without {document.left_out}")
    inked = [sheet for sheet in document.sheets if any(s.tool == "pen" for s in sheet.ink)]
    return Work([_page(sheet.ink, _widths_mm(sheet)) for sheet in inked], remarks)


def _widths_mm(sheet: Sheet) -> list[Rows | None]:
    return [look.widths_mm if look.has_true_widths else None for look in sheet.each_look()]


def _page(ink: Ink, widths_mm: Sequence[Rows | None], characters: list[int] | None = None) -> Page:
    """Rounded as the wire would round it, so that the daemon plans the very same job."""
    pairs = [pair for pair in zip(ink, widths_mm, strict=True) if pair[0].tool == "pen"]
    strokes, has_widths = [], any(widths is not None for _, widths in pairs)
    for stroke, widths in pairs:
        rows = _with_widths(stroke, widths)
        rows[:, T] -= pairs[0][0].samples[0, T]
        strokes.append(rows.astype(np.float32).astype(np.float64))
    return Page(
        [Stroke(rows[:, :WIDTH]) for rows in strokes],
        [rows[:, WIDTH] if has_widths else None for rows in strokes],
        characters,
    )


def rows_of(page: Page) -> list[Rows]:
    """Seven columns for each stroke, as the daemon's `plot` takes them."""
    return list(map(_with_widths, page.ink, page.widths_mm))


def _with_widths(stroke: Stroke, widths_mm: Rows | None) -> Rows:
    widths_mm = np.zeros(len(stroke.samples)) if widths_mm is None else widths_mm
    return np.column_stack([stroke.samples, widths_mm])


def planned(work: Work, setup: Setup, layout: Layout) -> Job:
    """Each page starts a new sheet."""
    if not work.pages:
        raise InkError("there is no ink to draw")
    job = reduce(add, (plan(p.ink, setup, layout, p.widths_mm, p.characters) for p in work.pages))
    return replace(job, remarks=work.remarks + job.remarks)


def digest_of(job: Job) -> str:
    digest = hashlib.sha256()
    for sheet in job.sheets:
        digest.update(np.rint(sheet.trajectory * 100).astype(np.int64).tobytes())
    return digest.hexdigest()


def write_job(job: Job, paths: Iterable[Path], source: str | Path | None) -> list[Path]:
    files = {path: data for given in paths for path, data in _files(job, given).items()}
    try:
        for path in files:
            if source and Path(source).exists() and path.exists() and path.samefile(source):
                raise InkError(f"{path} would replace the input")
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(data, path)
    except OSError as error:
        raise InkError(f"{path}: cannot be written: {error.strerror}") from None
    return list(files)


def _files(job: Job, path: Path) -> dict[Path, bytes]:
    """G-code takes a file for each sheet: NAME.gcode, NAME-2.gcode and so on."""
    extension = path.suffix.lower()
    if extension == ".csv":
        return {path: _csv(job)}
    if extension == ".png":
        return {path: preview(job)}
    if extension not in GCODE:
        raise InkError(f"cannot write {path}: the formats are {', '.join(EXTENSIONS)}")
    if job.setup.kind != "grbl":
        raise InkError(f"G-code is for GRBL, not {job.setup.kind}: write a .csv instead")

    from inkd_drivers.robots.grbl.gcode import gcode_of

    texts = [gcode_of(sheet.trajectory, job.setup.driver).encode() for sheet in job.sheets]
    return {
        path.with_stem(f"{path.stem}-{number}") if number > 1 else path: text
        for number, text in enumerate(texts, 1)
    }


def _csv(job: Job) -> bytes:
    file = io.BytesIO()
    file.write(b"sheet,t,x,y,z,tilt_x,tilt_y,down\n")
    for number, sheet in enumerate(job.sheets, 1):
        # Enough digits that the rows still keep the limits when they are differentiated twice.
        np.savetxt(file, sheet.trajectory + 0.0, fmt=f"{number}{',%.12g' * 6},%d")
    return file.getvalue()
