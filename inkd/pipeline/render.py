"""A document as a picture or a film, in a chosen brush: `inkd render` and `inkd.render`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from inkd.brush.fit import fitted
from inkd.brush.presets import Brush, named
from inkd.brush.raster import Pixels
from inkd.formats.brush_file import read_brushes
from inkd.formats.document import Document, Sheet, WriteOptions
from inkd.formats.ranges import check_document
from inkd.formats.registry import write_document, write_output
from inkd_protocols.errors import InkError

PICTURES, FILMS = (".png", ".svg", ".pdf"), (".gif", ".mp4")
MAX_FILM_S = 600
MAX_FILM_PIXELS = 12e9  # in all of its frames: ten minutes of MP4 at the default size
MAX_FILM_VISITS = 2e10
_RANGES = {"scale": (0.01, 100), "speed": (0.01, 1000), "size": (16, 3840), "dpi": (1, 100_000)}

Progress = Callable[[Iterable[Pixels], int], Iterable[Pixels]]


@dataclass(frozen=True, slots=True)
class Rendering:
    brush: str | None = None  # None keeps the file's own widths
    scale: float | None = None  # None fits the brush to each page
    neaten: bool = False
    dpi: int | None = None
    speed: float = 1.0
    size: int = 960
    particles: bool = False

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                raise InkError(f"{name} must be from {least} to {most}, not {value}")
        if self.scale not in (None, 1) and self.brush is None:
            raise InkError("scale is the size of a brush, so name one")

    def chosen_brush(self) -> Brush | None:
        if self.brush is None:
            return None
        brush = named(self.brush, read_brushes())
        return brush if self.scale is None else brush.scaled(self.scale)._replace(fit=0.0)


def render(
    document: Document, path: Path, how: Rendering, progress: Progress = lambda frames, _: frames
) -> list[str]:
    """Returns remarks. `progress` is given a film's frames and their number, and passes them on."""
    extension = path.suffix.lower()
    if extension not in PICTURES + FILMS:
        raise InkError(f"cannot render {path}: the formats are {', '.join(PICTURES + FILMS)}")
    if how.particles and extension not in FILMS:
        raise InkError(f"particles need a film: {' or '.join(FILMS)}")
    check_document(document)
    if brush := how.chosen_brush():
        document = replace(document, sheets=[_brushed(sheet, brush) for sheet in document.sheets])
    if extension in PICTURES:
        picture = _neatened(document) if how.neaten else document
        return write_document(picture, path, WriteOptions(dpi=how.dpi))
    write_output(_film(document, extension, how, progress), path)
    return []


def _brushed(sheet: Sheet, brush: Brush) -> Sheet:
    """Highlighters and ruled shapes stay as they are."""
    looks = sheet.each_look()
    if brush.fit:
        pairs = zip(sheet.ink, looks, strict=True)
        brush = fitted(brush, [s.samples for s, k in pairs if k.is_writing and s.tool == "pen"])
    looks = [k._replace(brush=brush, widths_mm=None) if k.is_writing else k for k in looks]
    return Sheet(sheet.ink, looks, sheet.size_mm)


def _neatened(document: Document) -> Document:
    from inkd.pipeline.neaten_ink import neatening_each
    from inkd.pipeline.settings import Settings

    return neatening_each(Settings(), polish=False, hand=())(document)


def _film(document: Document, extension: str, how: Rendering, progress: Progress) -> bytes:
    from inkd.formats.film import FRAMES_PER_S, encode_film
    from inkd.pipeline.animation import Animation

    sheets = [sheet for sheet in document.sheets if any(s.tool == "pen" for s in sheet.ink)]
    if not sheets:
        raise InkError("there is no ink to film")
    pages = [Animation(sheet, None, how.speed) for sheet in sheets]
    if (seconds := sum(page.seconds for page in pages)) > MAX_FILM_S:
        raise InkError(
            f"the film would last {seconds:.0f} s, over the limit of {MAX_FILM_S}; raise --speed"
        )
    if how.neaten:
        neat = _neatened(Document(sheets)).sheets
        pages = [Animation(*pair, how.speed) for pair in zip(sheets, neat, strict=True)]
    size_mm = np.max([page.drawing.size_mm for page in pages], axis=0)
    width, height = (2 * max(round(how.size / 2 * side), 1) for side in size_mm / size_mm.max())
    size, per_s = (width, height), FRAMES_PER_S[extension]
    count = sum(page.frame_count(per_s) for page in pages)
    visits = sum(page.pixel_visits(size, per_s, how.particles) for page in pages)
    if count * width * height > MAX_FILM_PIXELS or visits > MAX_FILM_VISITS:
        raise InkError("there is too much to paint in this film; raise --speed, or lower --size")
    frames = (frame for page in pages for frame in page.frames(size, per_s, how.particles))
    colors = [color for page in pages for color in page.drawing.colors]
    return encode_film(progress(frames, count), size, extension, colors)
