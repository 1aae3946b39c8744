"""Commands that turn ink files into other files."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from inkd.cli import offers
from inkd.cli.arguments import (
    dpi_option,
    files_argument,
    frame_options,
    full_option,
    json_option,
    output_options,
)
from inkd.cli.batch import Outputs, for_each, sizes_of
from inkd.cli.command import command, option, stack
from inkd.cli.printing import Facts
from inkd.cli.service import point_to_service_state
from inkd.cli.settings import config_option, neatening_options, setting

if TYPE_CHECKING:
    from inkd.formats.document import Document
    from inkd.pipeline.settings import Settings


_file_options = stack(
    files_argument(images=False),
    output_options("A file, whose extension is its format", "the input's"),
    full_option,
    option("--centre-lines", is_flag=True, help="Draw the pen's path, for a plotter."),
    dpi_option,
    frame_options,
    json_option(),
)


@command
@_file_options
def convert(**file_options: Any) -> None:
    """Write ink or a tablet recording in another format, unchanged.

    Examples:
      inkd convert notes.csv -o notes.svg
      inkd convert *.csv -o pictures/ --to svg
      inkd convert bug.hid.gz -o bug.svg
      inkd convert plot.csv -o plot.xopp --unit px --flip-y
    """
    _rewrite(lambda document: document, **file_options)


@command
@_file_options
@neatening_options
@setting(
    "Neatening",
    "--writer",
    metavar="NAME",
    shell_complete=offers.writers,
    help="Start from this writer's stored hand.",
)
@setting("Neatening", "--polish", is_flag=True, help="Redo earlier ink with what later ink taught.")
@config_option
def beautify(settings: "Settings", polish: bool, **file_options: Any) -> None:
    """Make the handwriting in files neater.

    The result is what the daemon would finally publish. Each file starts from nothing, or from
    the writer's stored hand, and nothing is stored.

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
    files: list[str],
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
        changed = change(document)
        losses = write_document(changed, path, WriteOptions(full, centre_lines, dpi))
        outputs.keep(path, source)
        return {"output": str(path), **sizes_of(document), "remarks": changed.remarks + losses}

    for_each(files, rewrite_one, as_json=as_json)
