"""Arguments and options that several commands take, so that each reads the same everywhere."""

import os
from pathlib import Path
from typing import Any

import click

from inkd.cli import offers
from inkd.cli.command import Decorator, option, parsed_by, stack
from inkd.store.names import tidy_name

_SELDOM_INK = {".txt", ".xml", ".dat"}  # read only if they are named


def files_argument(*, images: bool, required: bool = True, deep: bool = False) -> Decorator:
    """A folder stands for the files in it: ink files, and `images` if the command reads those."""

    def expanded(names: list[str]) -> list[str]:
        # A folder that has none stays, and fails in its turn.
        return [file for name in names for file in _files_in(name, images, deep) or [name]]

    return click.argument(
        "files",
        metavar="FILE..." if required else "[FILE]...",
        nargs=-1,
        required=required,
        callback=parsed_by(expanded),
        shell_complete=offers.files,
    )


def _files_in(name: str, images: bool, deep: bool) -> list[str]:
    try:
        inside = sorted(Path(name).iterdir()) if name else []
    except OSError:  # a file, as a rule
        return [name]

    from inkd.formats.registry import DECODERS, PICTURE_SUFFIXES

    suffixes = {*DECODERS, *PICTURE_SUFFIXES * images} - _SELDOM_INK
    files = []
    for path in inside:
        if path.name.startswith(".") or path.name.lower() == "labels.csv":
            continue
        if deep and os.path.isdir(path) and not path.is_symlink():  # noqa: PTH112 (never raises)
            files += _files_in(str(path), images, deep)
        elif Path(path.name.lower().removesuffix(".gz")).suffix in suffixes:
            files.append(str(path))
    return files


def name_argument(offer: offers.Offer, required: bool = True) -> Decorator:
    return click.argument(
        "name", required=required, callback=parsed_by(tidy_name), shell_complete=offer
    )


def output_option(what: str, required: bool = True, **attributes: Any) -> Decorator:
    attributes |= {"required": required, "help": what, "shell_complete": offers.files}
    return option("-o", "--output", metavar="OUT", **attributes)


def output_options(
    a_file: str, usual: str, required: bool = True, offer: offers.Offer = offers.formats
) -> Decorator:
    """-o and --to, as `Outputs` takes them."""
    return stack(
        output_option(f"{a_file}, or a folder, ending with /.", required),
        option(
            "--to",
            metavar="FORMAT",
            show_default=usual,
            shell_complete=offer,
            help="The format, if OUT is a folder.",
        ),
    )


def json_option(each: str | None = "input") -> Decorator:
    what = f"a JSON object for each {each}" if each else "the result as a JSON object"
    return option("--json", "as_json", is_flag=True, help=f"Print {what}.")


def stroke_data_option(
    use: str, envvar: str | None = "INKD_STROKE_DATA", **attributes: Any
) -> Decorator:
    return option(
        "--stroke-data",
        metavar="PATH",
        envvar=envvar,
        shell_complete=offers.files,
        help=f"Make Me a Hanzi's graphics.txt, or a hanzi-writer-data folder, {use}.",
        **attributes,
    )


def font_option(use: str) -> Decorator:
    return option(
        "--font",
        metavar="FONT",
        show_default="an installed one, Kai first",
        shell_complete=offers.files,
        help=f"A font file, or the file name of an installed font, {use}.",
    )


def style_option(use: str) -> Decorator:
    what = f"One that `inkd restyle --list` names, {use}."
    return option("--style", metavar="NAME", shell_complete=offers.styles, help=what)


def paper_options(paper: str, align: str) -> Decorator:
    """With what each is when it is not given."""
    return stack(
        option(
            "--paper",
            metavar="SIZE",
            show_default=paper,
            shell_complete=offers.papers,
            section="Layout",
            help="a3, a4, a5, letter, a4-portrait and so on, or mm, as 220x110.",
        ),
        option(
            "--margin", metavar="MM", default=10.0, section="Layout", help="Left free on each side."
        ),
        option(
            "--align",
            metavar="PLACE",
            show_default=align,
            shell_complete=offers.alignments,
            section="Layout",
            help="On the paper: centre, top, bottom-right and so on.",
        ),
    )


def _unit_mm(unit: str) -> float:
    from inkd.formats.units import parse_unit_mm

    return parse_unit_mm(unit)


BRUSH: dict[str, Any] = {
    "metavar": "NAME",
    "shell_complete": offers.brushes,
    "help": "pen, fountain, chisel, wet, dry or one of your own.",
}
frame_options = stack(
    option(
        "--unit",
        "unit_mm",
        metavar="LENGTH",
        callback=parsed_by(_unit_mm),
        show_default="the file's",
        help="The size of an ink file's unit, such as px, pt, 0.01mm or 300dpi.",
    ),
    option("--flip-y", is_flag=True, help="Turn over ink that comes out upside down."),
)
page_option = option("--page", is_flag=True, help="Each input is a page: cut it into characters.")
together_option = option("--together", is_flag=True, help="Judge the files as one work.")
full_option = option("--full", is_flag=True, help="Keep tilt, tool and eraser strokes in a CSV.")
yes_option = option("-y", "--yes", is_flag=True, help="Go ahead without asking.")
dry_run_option = option("--dry-run", is_flag=True, help="Only show what would be done.")
seed_option = option(
    "--seed",
    metavar="N",
    type=click.IntRange(0),
    default=0,
    help="The same seed gives the same result.",
)
dpi_option = option(
    "--dpi",
    metavar="N",
    type=click.IntRange(1, 100_000),
    show_default="200, or less for a very large page",
    help="Pixels per inch in a PNG.",
)
size_option = option(
    "--size",
    "size_mm",
    metavar="MM",
    type=float,
    show_default="1 mm a pixel",
    help="The longer side of the strokes that are written.",
)
