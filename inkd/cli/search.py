"""`inkd search`: the same character in other hands."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from inkd.cli.arguments import files_argument, json_option, output_option, page_option
from inkd.cli.batch import Outputs, for_each
from inkd.cli.command import command, option
from inkd.cli.printing import Facts, print_text, progress_through
from inkd.cli.service import point_to_service_state

if TYPE_CHECKING:
    from inkd.pipeline.library.searching import Found
    from inkd.store.library import Method


@command
@files_argument(images=True)
@output_option("Draw the matches: a .png, or a folder, ending with /.", required=False)
@option("--top", metavar="N", type=click.IntRange(1), default=10, help="How many matches to give.")
@option(
    "--method",
    type=click.Choice(["embedding", "skeleton"]),
    default="embedding",
    help="skeleton uses no trained model, and finds less.",
)
@page_option
@json_option()
def search(
    files: list[str], top: int, method: Method, page: bool, output: str | None, as_json: bool
) -> None:
    """Find a character in the library, as others wrote it.

    Examples:
      inkd search photo.jpg -o sheet.png
    """
    from inkd.pipeline.library.searching import Searcher
    from inkd.pipeline.library.sheet import write_sheet
    from inkd.pipeline.writing import read_characters

    outputs = None if output is None else Outputs(files, output, None, [".png"])
    point_to_service_state()
    searcher = Searcher(method, progress=progress_through)
    if not searcher.refresh():
        raise searcher.library.empty_error()

    def search_one(source: str) -> Facts:
        characters = read_characters(source, page=page)
        results = [(each.glyph, searcher.search(each.glyph, top)) for each in characters]
        if outputs:
            write_sheet(results, searcher.library, path := outputs.prepare(source))
            outputs.keep(path, source)
        facts = []
        for number, (character, (_, found)) in enumerate(zip(characters, results, strict=True), 1):
            facts.append(asdict(found) | ({"box": character.box} if page else {}))
            if not as_json:
                _show(
                    click.format_filename(source) + (f", character {number}" if page else ""), found
                )
        remarks = list(dict.fromkeys(said for each in characters for said in each.remarks))
        return ({"characters": facts} if page else facts[0]) | {"remarks": remarks}

    for_each(files, search_one, as_json=as_json)


def _show(query: str, found: Found) -> None:
    if found.held is False:
        print_text(f"{query}: the library seems to lack this character. The nearest are:")
    else:
        print_text(f"{query}: looks like {found.character}" if found.character else f"{query}:")
    for match in found.matches:
        labels = " ".join(
            filter(None, (match.character, match.calligrapher, match.script, match.work))
        )
        place = f"at {match.box[0]:.0f},{match.box[1]:.0f}" if match.box else ""
        print_text(
            "  ".join(["", *filter(None, (f"{match.score:.3f}", match.file, place, labels))])
        )
