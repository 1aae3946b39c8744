"""`inkd render`."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import click

from inkd.cli.batch import Facts, Outputs, for_each, frame_options
from inkd_protocols.errors import InkError


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    required=True,
    help="A .png, .svg, .pdf, .gif or .mp4 file, or a folder, ending with /.",
)
@click.option(
    "--to", metavar="FORMAT", help="The format for a folder.  [default: png, or svg for svg]"
)
@click.option(
    "--brush",
    metavar="NAME",
    help="pen, fountain, chisel, wet, dry or your own.  [default: the file's widths, or pen]",
)
@click.option("--scale", default=1.0, metavar="X", help="Of the brush: 0.2 suits small writing.")
@click.option("--neaten", is_flag=True, help="Neaten the writing; a film shows it happen.")
@click.option("--dpi", type=int, metavar="N", help="Pixels per inch in a PNG.  [default: 200]")
@click.option("--speed", default=1.0, metavar="X", help="A film's pace.  [default: 1]")
@click.option("--size", default=960, metavar="PIXELS", help="A film's longer side.  [default: 960]")
@click.option("--particles", is_flag=True, help="Let ink flow from the strokes of a film.")
@frame_options
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each input.")
def render(
    files: tuple[str, ...],
    output: str,
    to: str | None,
    unit_mm: float | None,
    flip_y: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Draw ink with a brush, as a picture or as a film of the writing.

    \b
    Examples:
      inkd render yong.csv -o yong.png --brush dry --dpi 400
      inkd render yong.csv -o yong.mp4 --brush wet --particles
      inkd render notes.csv -o notes.gif --neaten --speed 3
    """
    from inkd.formats.document import Frame
    from inkd.formats.registry import read_document
    from inkd.pipeline import render as rendering

    outputs = Outputs(files, output, to, rendering.PICTURES + rendering.FILMS)
    try:
        how = rendering.Rendering(**options)
        how.chosen_brush()
    except InkError as error:
        raise click.UsageError(str(error)) from None

    def render_one(source: str) -> Facts:
        document = read_document(source, Frame(unit_mm, flip_y))
        path = outputs.prepare(source)
        try:
            losses = rendering.render(document, path, how, _with_progress)
        except InkError as error:
            raise InkError(f"{source}: {error}") from None
        outputs.keep(path, source)
        return {"output": str(path), "remarks": document.remarks + losses}

    for_each(files, render_one, as_json=as_json)


def _with_progress(frames: Iterable[Any], count: int) -> Iterator[Any]:
    hidden = not sys.stderr.isatty()
    with click.progressbar(frames, count, "Frames", file=sys.stderr, hidden=hidden) as counted:
        yield from counted
