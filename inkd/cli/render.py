"""`inkd render`."""

from functools import partial
from typing import Any

from inkd.cli import offers
from inkd.cli.arguments import (
    BRUSH,
    dpi_option,
    files_argument,
    frame_options,
    json_option,
    output_options,
)
from inkd.cli.batch import Outputs, for_each
from inkd.cli.command import checking_call, command, option
from inkd.cli.printing import Facts, progress


@command
@files_argument(images=False)
@output_options("A .png, .svg, .pdf, .gif or .mp4", "png, or svg for svg", offer=offers.pictures)
@option("--brush", show_default="the file's widths, or pen", **BRUSH)
@option(
    "--scale",
    metavar="X",
    type=float,
    show_default="1, or less to fit small writing",
    help="The brush's size.",
)
@option("--neaten", is_flag=True, help="Neaten the writing; a film shows it happen.")
@dpi_option
@option("--speed", metavar="X", default=1.0, help="A film's pace.")
@option("--size", metavar="PIXELS", default=960, help="A film's longer side.")
@option("--particles", is_flag=True, help="Let ink flow from the strokes of a film.")
@frame_options
@json_option()
def render(
    files: list[str],
    output: str,
    to: str | None,
    unit_mm: float | None,
    flip_y: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Draw ink with a brush, as a picture or a film.

    Examples:
      inkd render yong.csv -o yong.png --brush dry --dpi 400
      inkd render yong.csv -o yong.mp4 --brush wet --particles
      inkd render notes.csv -o notes.gif --neaten --speed 3
    """
    from inkd.formats.document import Frame
    from inkd.formats.registry import read_document
    from inkd.pipeline import render as rendering

    outputs = Outputs(files, output, to, rendering.PICTURES + rendering.FILMS)
    with checking_call():
        how = rendering.Rendering(**options)
        how.chosen_brush()

    def render_one(source: str) -> Facts:
        document = read_document(source, Frame(unit_mm, flip_y))
        path = outputs.prepare(source)
        losses = rendering.render(document, path, how, partial(progress, label="Frames"))
        outputs.keep(path, source)
        return {"output": str(path), "remarks": document.remarks + losses}

    for_each(files, render_one, as_json=as_json)
