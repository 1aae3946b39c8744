"""`inkd restyle`."""

from pathlib import Path

import click

from inkd.cli.arguments import (
    files_argument,
    font_option,
    json_option,
    output_options,
    page_option,
    seed_option,
    size_option,
    stroke_data_option,
    style_option,
)
from inkd.cli.batch import Outputs, for_each
from inkd.cli.command import checking_call, command, option
from inkd.cli.printing import Facts, report


@command
@files_argument(images=True, required=False)
@style_option("to write in")
@output_options("A .png, an ink file", "png", required=False)
@option("--text", metavar="TEXT", help="Chinese characters to restyle, in place of files.")
@font_option("for --text")
@stroke_data_option("for --text")
@page_option
@seed_option
@size_option
@option(
    "--model",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your own styles, from `inkd train restyle`.",
)
@option("--list", "lists", is_flag=True, help="Only name the styles.")
@json_option("input or style")
def restyle(
    files: list[str],
    style: str | None,
    output: str | None,
    to: str | None,
    text: str | None,
    font: str | None,
    stroke_data: str | None,
    page: bool,
    seed: int,
    size_mm: float | None,
    model: Path | None,
    lists: bool,
    as_json: bool,
) -> None:
    """Write a character again, with a master's or a font's brushwork.

    It keeps the form that it is given: it does not know the seal or cursive spelling of a
    character. Results are marked as generated.

    Examples:
      inkd restyle --list
      inkd restyle photo.jpg --style caoquan -o clerical.png
      inkd restyle ink.csv --style sushi --seed 3 -o strokes.csv --size 80
      inkd restyle --text 春风 --font ukai --style mashanzheng -o spring.png
    """
    if lists:
        return _list(model, as_json)
    if style is None or output is None or bool(files) == (text is not None):
        raise click.UsageError("give files or --text, with --style and -o; --list names the styles")
    if font is not None and text is None:
        raise click.UsageError("--font needs --text")

    from inkd.formats.registry import ENCODERS
    from inkd.pipeline.restyling import Restyling, characters_in, restyler_of

    outputs = Outputs(files, output, to, ENCODERS, usual="png")
    with checking_call():
        how = Restyling(restyler_of(model), style, seed, size_mm)

    def restyle_one(source: str) -> Facts:
        characters = characters_in(source if files else None, text, font, stroke_data, page)
        path = outputs.prepare(source)
        how.write(characters, path)
        outputs.keep(path, source)
        remarks = list(dict.fromkeys(remark for each in characters for remark in each.remarks))
        facts = {"style": style, "seed": seed, "characters": len(characters), "generated": True}
        return {"output": str(path), **facts, "remarks": remarks}

    return for_each(files or ["text"], restyle_one, as_json=as_json, are_files=bool(files))


def _list(model: Path | None, as_json: bool) -> None:
    from inkd.pipeline.restyling import restyler_of

    for style in restyler_of(model).styles.values():
        facts = {key: getattr(style, key) for key in ("name", "chinese", "script", "source")}
        line = f"{style.name:<13} {style.script:<9} after {style.source} {style.chinese}"
        report(facts, line.rstrip(), as_json)
