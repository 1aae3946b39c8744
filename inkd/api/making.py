"""New writing: traced from pictures, restyled, varied or composed from text."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image

    from inkd.formats.paged_ink import PagedInk
    from inkd.generate.restyle import Style
    from inkd.pipeline.tracing import TracedInk
    from inkd_protocols.ink import Ink


def trace(
    path: str | Path,
    *,
    method: str | None = None,
    page: bool = False,
    size: float | None = None,
    character: str | None = None,
    stroke_data: str | Path | None = None,
) -> TracedInk:
    """As `inkd trace`: the strokes, with their `classes`, `characters` and `widths_mm`."""
    from inkd.glyphs.skeleton import DEFAULT
    from inkd.pipeline import tracing

    standards = tracing.standards_of(character, stroke_data)
    return tracing.trace(path, tracing.Tracing(method or DEFAULT, page, size, standards))


def skeleton(path: str | Path, *, method: str | None = None) -> Image:
    """As `inkd trace` to a PNG: the picture of the skeleton."""
    from inkd.glyphs.skeleton import DEFAULT
    from inkd.pipeline.tracing import skeleton_picture

    return skeleton_picture(path, method or DEFAULT)


def restyle(
    source: str | Path | Ink | None = None,
    *,
    style: str,
    seed: int = 0,
    text: str | None = None,
    font: str | Path | None = None,
    stroke_data: str | Path | None = None,
    page: bool = False,
    strokes: bool = False,
    size: float | None = None,
    model: str | Path | None = None,
) -> Image | Ink:
    """As `inkd restyle`, of a `source` or of `text`: a picture, or its `strokes`."""
    from inkd.pipeline import restyling
    from inkd.pipeline.generated import generated_picture

    how = restyling.Restyling(restyling.restyler_of(model), style, seed, size)
    characters = restyling.characters_in(source, text, font, stroke_data, page)
    if strokes:
        return how.strokes(characters)
    return generated_picture(how.picture(characters), how.description)


def restyle_styles(model: str | Path | None = None) -> list[Style]:
    """As `inkd restyle --list`."""
    from inkd.pipeline.restyling import restyler_of

    return list(restyler_of(model).styles.values())


def vary(
    source: str | Path | Ink,
    *,
    count: int = 1,
    amount: float | None = None,
    seed: int = 0,
    page: bool = False,
) -> list[Image | PagedInk]:
    """As `inkd vary`: pictures of an image, and ink of ink, such as that of `trace`."""
    from inkd.formats.document import Document
    from inkd.formats.paged_ink import PagedInk
    from inkd.pipeline import varying
    from inkd.pipeline.generated import generated_picture

    how = varying.Varying(count, varying.DEFAULT_AMOUNT if amount is None else amount, seed, page)
    return [
        PagedInk(new) if isinstance(new, Document) else generated_picture(new, varying.DESCRIPTION)
        for new in varying.variations(source, how)[0]
    ]


def compose(
    text: str,
    path: str | Path | None = None,
    *,
    csv: str | Path | None = None,
    to: str | None = None,
    **options: Any,
) -> list[Ink]:
    """As `inkd compose`: the ink of each sheet, which is also written if there is a `path`.

    The options are the command's, such as `columns=True`, `height=40` or `paper="a5"`.
    """
    from inkd.motion.tables import from_table
    from inkd.pipeline.composing import Composing, Composition
    from inkd.pipeline.composing.files import paths_for, write_sheets

    table = {name: str(each) if isinstance(each, Path) else each for name, each in options.items()}
    work = Composition(text, from_table(Composing, table, "compose"), csv)
    paths = [] if path is None else paths_for(work, path, to)
    sheets = list(work.sheets())
    if paths:
        write_sheets(sheets, paths)
    return [sheet.ink for sheet in sheets]
