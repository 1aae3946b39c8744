"""`inkd compose`."""

from functools import partial
from typing import Any

import click

from inkd.cli import offers
from inkd.cli.arguments import (
    font_option,
    json_option,
    output_options,
    paper_options,
    seed_option,
    stroke_data_option,
    style_option,
)
from inkd.cli.batch import Outputs
from inkd.cli.command import checking_call, command, option
from inkd.cli.printing import print_json, progress, progress_through, say
from inkd_protocols.errors import InkError

_layout = partial(option, section="Layout")


@command
@click.argument("text")
@output_options("A picture, an ink file for `inkd plot`", "csv")
@_layout("--columns", is_flag=True, help="Write downwards, in columns from the right.")
@_layout("--height", metavar="MM", default=12.0, help="The height of a character.")
@_layout("--spacing", metavar="X", default=0.08, help="Between characters, in heights.")
@_layout("--line-spacing", metavar="X", default=0.45, help="Between lines, in heights.")
@_layout(
    "--wrap", metavar="N", type=int, show_default="the paper's, or 30", help="Characters in a line."
)
@paper_options("as large as the text", "where the writing starts")
@font_option("for Chinese")
@stroke_data_option("for Chinese; with --font, it gives only the stroke order")
@style_option("for Chinese")
@option("--variation", metavar="0..1", default=0.4, help="How much repeated characters differ.")
@seed_option
@option(
    "--csv",
    metavar="FILE",
    shell_complete=offers.files,
    help="Write a sheet for each row. TEXT names its columns, as in {name}.",
)
@json_option(None)
def compose(
    text: str, output: str, to: str | None, csv: str | None, as_json: bool, **options: Any
) -> None:
    """Write Chinese or Latin text by hand, as a picture or as ink.

    In TEXT, \\n starts a new line. With - for TEXT, it is read from standard input.

    Examples:
      inkd compose '海内存知己\\n天涯若比邻' --columns --height 35 -o couplet.png
      inkd compose 'Happy birthday, Zoë' -o card.csv && inkd plot card.csv --robot sim
      inkd compose '{name}\\n{street}\\n{city}' --csv guests.csv --paper 220x110 -o envelopes/
    """
    from inkd.formats.mail_merge import columns_named
    from inkd.formats.registry import ENCODERS
    from inkd.pipeline.composing import MAX_CHARACTERS, Composing, Composition
    from inkd.pipeline.composing.files import paths_for, write_sheets

    Outputs([], output, to, ENCODERS)  # refuses a wrong -o or --to as other commands do
    text = _piped(MAX_CHARACTERS + 1) if text == "-" else text.replace("\\n", "\n")
    with checking_call():
        how = Composing(**options)
        if csv is not None:
            columns_named(text)

    work = Composition(text, how, csv, progress_through)
    paths, count = paths_for(work, output, to), len(work.pages)
    write_sheets(progress(work.sheets(), count, "Sheets"), paths)

    for remark in work.remarks:
        say(remark)
    if as_json:
        facts = {"sheets": count, "source": work.source, "remarks": work.remarks}
        print_json({"outputs": list(map(str, paths)), "generated": True, **facts})
    elif len(paths) > 1:
        click.echo(f"Wrote {count} sheets, from {paths[0]} to {paths[-1]}.")


def _piped(most: int) -> str:
    try:
        return str(click.open_file("-", encoding="utf-8-sig").read(most))
    except UnicodeDecodeError:
        raise InkError("standard input is not UTF-8 text") from None
