"""`inkd trace`."""

import io
from pathlib import Path

import click

from inkd.cli import offers
from inkd.cli.arguments import (
    files_argument,
    json_option,
    output_options,
    page_option,
    size_option,
    stroke_data_option,
)
from inkd.cli.batch import Outputs, for_each
from inkd.cli.command import checking_call, command, is_typed, option
from inkd.cli.printing import Facts, progress_through


@command
@files_argument(images=True)
@output_options("A .png for the skeleton, an ink file for the strokes", "png, or the ink's")
@option(
    "--method",
    metavar="NAME",
    show_default="the best",
    shell_complete=offers.methods,
    help="How the skeleton is found: template, segments or network.",
)
@page_option
@size_option
@option("--character", metavar="TEXT", help="What is written, for its standard stroke order.")
@stroke_data_option("for --character")
@json_option()
def trace(
    files: list[str],
    output: str,
    to: str | None,
    method: str | None,
    page: bool,
    size_mm: float | None,
    character: str | None,
    stroke_data: str | None,
    as_json: bool,
) -> None:
    """Find the skeleton of calligraphy, or its strokes in order.

    Examples:
      inkd trace photo.jpg -o skeleton.png
      inkd trace photo.jpg -o ink.csv --size 150 && inkd render ink.csv -o ink.mp4 --particles
      inkd trace rubbing.jpg --page -o page.svg
      inkd trace yong.png -o yong.csv --character 永 --stroke-data graphics.txt --json
    """
    from inkd.formats.document import Document, Sheet
    from inkd.formats.registry import ENCODERS, write_document, write_output
    from inkd.glyphs.skeleton import DEFAULT, METHODS
    from inkd.known import check_known
    from inkd.pipeline import tracing

    outputs = Outputs(files, output, to, dict.fromkeys([".png", *ENCODERS]))
    if character is None and is_typed("stroke_data"):
        raise click.UsageError("--stroke-data needs --character")
    with checking_call():
        standards = tracing.standards_of(character, stroke_data)
        how = tracing.Tracing(method or DEFAULT, page, size_mm, standards)
        check_known(how.method, METHODS, "method")

    def skeleton_to(path: Path, source: str) -> Facts:
        png = io.BytesIO()
        tracing.skeleton_picture(source, how.method).save(png, "PNG")
        write_output(png.getvalue(), path)
        is_unused = size_mm is not None or character is not None
        return {"remarks": ["--size and --character do not change a skeleton"] * is_unused}

    def strokes_to(path: Path, source: str) -> Facts:
        ink = tracing.trace(source, how, progress_through)
        write_document(Document([Sheet(ink)]), path)
        strokes = [
            {"class": kind, "character": number, "width_mm": round(float(widths.max()), 3)}
            for kind, number, widths in zip(ink.classes, ink.characters, ink.widths_mm, strict=True)
        ]
        return {"strokes": strokes, "remarks": ink.remarks}

    def trace_one(source: str) -> Facts:
        path = outputs.prepare(source)
        facts = (skeleton_to if path.suffix.lower() == ".png" else strokes_to)(path, source)
        outputs.keep(path, source)
        return {"output": str(path), **facts}

    for_each(files, trace_one, as_json=as_json)
