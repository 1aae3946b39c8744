"""`inkd vary`."""

import click

from inkd.cli.arguments import files_argument, json_option, output_options, page_option, seed_option
from inkd.cli.batch import Outputs, for_each
from inkd.cli.command import checking_call, command, option
from inkd.cli.printing import Facts, progress


@command
@files_argument(images=True)
@output_options("A file for one variation", "the input's; an ink format traces an image")
@option("--count", metavar="N", default=1, help="How many variations of each file.")
@option(
    "--amount",
    metavar="0..1",
    type=float,
    show_default="as one writer's repetitions",
    help="How much they differ.",
)
@seed_option
@option("--skeleton", is_flag=True, help="Write a PNG of the centre lines alone.")
@page_option
@json_option()
def vary(
    files: list[str],
    output: str,
    count: int,
    amount: float | None,
    seed: int,
    to: str | None,
    skeleton: bool,
    page: bool,
    as_json: bool,
) -> None:
    """Write the same thing again, a little differently each time.

    In a folder, the results are NAME-1, NAME-2 and so on. Ink needs no --page.

    Examples:
      inkd vary yong.png -o tries/ --count 8
      inkd vary notes.inkml -o tries/ --count 3 --amount 0.3 --seed 7
      inkd vary yong.png -o tries/ --count 8 --to csv
    """
    from inkd.formats.registry import ENCODERS
    from inkd.pipeline import varying

    outputs = Outputs(
        files, output, to, [".png"] if skeleton else dict.fromkeys([".png", *ENCODERS])
    )
    if count > 1 and not outputs.is_folder:
        raise click.UsageError("several variations need a folder, such as -o out/")
    with checking_call():
        how = varying.Varying(
            count, varying.DEFAULT_AMOUNT if amount is None else amount, seed, page
        )

    def vary_one(source: str) -> Facts:
        paths = [outputs.prepare(source, f"-{n + 1:0{len(str(count))}}") for n in range(count)]
        made, remarks = varying.variations(source, how, as_ink=paths[0].suffix.lower() != ".png")
        for variation, path in zip(progress(made, count, "Variations"), paths, strict=True):
            remarks += varying.write_variation(variation, path, as_skeleton=skeleton)
            outputs.keep(path, source)
        remarks = list(dict.fromkeys(remarks))
        return {"outputs": list(map(str, paths)), "generated": True, "remarks": remarks}

    for_each(files, vary_one, as_json=as_json)
