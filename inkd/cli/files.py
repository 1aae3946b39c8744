"""Commands that turn ink files into other files."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from inkd.cli.batch import Facts, Outputs, for_each, frame_options
from inkd.cli.options import Callback, neatening_options, setting
from inkd.cli.service import point_to_service_state
from inkd_protocols.errors import InkError

if TYPE_CHECKING:
    from inkd.formats.document import Document
    from inkd.pipeline.settings import Settings


def _file_options(command: Callback) -> Callback:
    options: list[Callable[[Callback], Callback]] = [
        click.argument("files", metavar="FILE...", nargs=-1, required=True),
        click.option(
            "-o",
            "--output",
            metavar="OUT",
            required=True,
            help="A file, whose extension is its format, or a folder, ending with /.",
        ),
        click.option(
            "--to",
            metavar="FORMAT",
            help="The format for a folder, such as csv or svg.  [default: like the input's]",
        ),
        click.option("--full", is_flag=True, help="Keep tilt, tool and eraser strokes in a CSV."),
        click.option("--centre-lines", is_flag=True, help="Draw the pen's path, for a plotter."),
        click.option(
            "--dpi",
            type=click.IntRange(1, 100_000),
            metavar="N",
            help="Pixels per inch in a PNG.  [default: 200, or less for a very large page]",
        ),
        frame_options,
        click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each input."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@_file_options
def convert(**file_options: Any) -> None:
    """Write ink, or the strokes of a tablet recording, in another format, unchanged.

    \b
    Examples:
      inkd convert notes.csv -o notes.svg
      inkd convert *.csv -o pictures/ --to svg
      inkd convert bug.hid.gz -o bug.svg
      inkd convert plot.csv -o plot.xopp --unit px --flip-y
    """
    _rewrite(lambda document: document, **file_options)


@click.command()
@_file_options
@neatening_options
@setting("--writer", metavar="NAME", help="Start from this writer's stored hand.")
@setting("--polish", is_flag=True, help="Redo earlier ink with what later ink has taught.")
def beautify(settings: "Settings", polish: bool, **file_options: Any) -> None:
    """Make the handwriting in files neater.

    The result is what the daemon would finally publish. Each file starts from nothing, or from
    the writer's stored hand, and nothing is stored.

    \b
    Examples:
      inkd beautify notes.xopp -o neat.xopp
      inkd beautify notes.csv -o neat.svg
      inkd beautify *.csv -o neat/ --neatness 0.5
      inkd beautify notes.csv -o neat.csv --writer Ada --polish
    """
    from inkd.pipeline.neaten_ink import neatening_each
    from inkd.store.writers import Writers

    if settings.writer:
        point_to_service_state()
    hand = Writers().hand(settings.writer)
    _rewrite(neatening_each(settings, polish=polish, hand=hand), **file_options)


def _rewrite(
    change: Callable[["Document"], "Document"],
    *,
    files: tuple[str, ...],
    output: str,
    to: str | None,
    full: bool,
    centre_lines: bool,
    dpi: int | None,
    unit_mm: float | None,
    flip_y: bool,
    as_json: bool,
) -> None:
    from inkd.formats.document import Frame, WriteOptions
    from inkd.formats.registry import ENCODERS, read_document, write_document

    outputs = Outputs(files, output, to, ENCODERS)

    def rewrite_one(source: str) -> Facts:
        document = read_document(source, Frame(unit_mm, flip_y))
        path = outputs.prepare(source)
        try:
            losses = write_document(change(document), path, WriteOptions(full, centre_lines, dpi))
        except InkError as error:
            raise InkError(f"{source}: {error}") from None
        outputs.keep(path, source)
        ink = [stroke for sheet in document.sheets for stroke in sheet.ink]
        return {
            "output": str(path),
            "pages": len(document.sheets),
            "strokes": len(ink),
            "samples": sum(len(stroke.samples) for stroke in ink),
            "remarks": document.remarks + losses,
        }

    for_each(files, rewrite_one, as_json=as_json)
