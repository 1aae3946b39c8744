"""`inkd library`: the characters that `inkd search` looks through."""

import click

from inkd.cli import offers
from inkd.cli.arguments import json_option, page_option
from inkd.cli.batch import for_each
from inkd.cli.command import group, option
from inkd.cli.printing import Facts, print_text, progress_through, report, say
from inkd.cli.service import point_to_service_state

_paths_argument = click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, shell_complete=offers.files
)


@group
def library() -> None:
    """Keep the characters that `search` looks through.

    They are kept with inkd's other state, and a running daemon follows every change.

    Examples:
      inkd library add masters/
    """
    point_to_service_state()


@library.command()
@_paths_argument
@page_option
@option("--all", "rare", is_flag=True, help="Add a font's rare characters too.")
@json_option("file")
def add(paths: tuple[str, ...], page: bool, rare: bool, as_json: bool) -> None:
    """Add images, ink files and fonts, or folders of them.

    Labels come from a labels.csv (file,character,calligrapher,script,work), or from folder names
    such as masters/王羲之/running/永/1.png. Adding a file again updates its labels and its place.

    Examples:
      inkd library add masters/ /usr/share/fonts/truetype/arphic/ukai.ttc
    """
    from inkd.pipeline.library.filling import Addition

    addition, new = Addition(paths, page=page, rare=rare, progress=progress_through), 0

    def add_one(name: str) -> Facts:
        nonlocal new
        added = addition.add(name)
        new += added.new
        return added._asdict()

    def finish() -> None:
        size = addition.index()
        if not as_json:
            print_text(f"Characters added: {new:,}. In the library: {size:,}.")

    try:
        for_each(addition.files, add_one, as_json=as_json, are_files=False)
    except SystemExit:  # some files failed. After Ctrl-C, the next search makes the index instead
        finish()
        raise
    finally:
        addition.save()
    finish()


@library.command("list")
@json_option("file")
def list_files(as_json: bool) -> None:
    """Name each file, with its number of characters.

    Examples:
      inkd library list --json
    """
    from inkd.store.library import Library

    store = Library()
    files = store.files()
    for path, count in files:
        facts = {"file": str(path), "characters": count}
        report(facts, f"{count:6}  {click.format_filename(path)}", as_json)
    if not files:
        say(store.empty_error())


@library.command()
@_paths_argument
@json_option()
def remove(paths: tuple[str, ...], as_json: bool) -> None:
    """Take files, or all under a folder, out of the library.

    The files themselves stay.

    Examples:
      inkd library remove masters/doubtful/
    """
    from inkd.pipeline.library import filling

    def remove_one(path: str) -> Facts:
        count = filling.remove(path)
        if not as_json:
            print_text(f"Characters removed: {count:,}, of {click.format_filename(path)}")
        return {"characters": count}

    for_each(paths, remove_one, as_json=as_json, are_files=False)
