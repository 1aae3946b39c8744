"""`inkd train`."""

import importlib.util
from pathlib import Path
from pkgutil import resolve_name

import click

from inkd.cli.arguments import output_option, seed_option, stroke_data_option
from inkd.cli.command import command, option
from inkd.training.job import Job
from inkd_protocols.errors import InkError

# Each is train(job: Job) -> None, in inkd.training.
RECIPES = {
    "skeleton": "skeleton.recipe:train",
    "strokes": "strokes.recipe:train",
    "search": "search.recipe:train",
    "style": "style.recipe:train",
    "hands": "hands.recipe:train",
    "restyle": "restyle.recipe:train",
    "vary": "vary.recipe:train",
}


@command
@click.argument("task", metavar="TASK", type=click.Choice(RECIPES))
@option(
    "--data",
    metavar="PATH",
    required=True,
    type=click.Path(exists=True, path_type=Path),
    help="What to learn from: a folder of images, or stroke data for skeleton and strokes.",
)
@output_option("The model, as an .onnx file.", type=click.Path(dir_okay=False, path_type=Path))
@option(
    "--font",
    "fonts",
    metavar="FONT",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A font file, or a folder of them, to learn from as well. May be repeated.",
)
@stroke_data_option(
    "to learn from as well", envvar=None, type=click.Path(exists=True, path_type=Path)
)
@option(
    "--ink",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with tomoe/ and omniglot/, for style to learn from as well.",
)
@option(
    "--steps",
    metavar="N",
    type=click.IntRange(1),
    show_default="as the shipped model",
    help="How long to train.",
)
@seed_option
def train(
    task: str,
    data: Path,
    output: Path,
    fonts: tuple[Path, ...],
    stroke_data: Path | None,
    ink: Path | None,
    steps: int | None,
    seed: int,
) -> None:
    """Remake a shipped model, or learn styles of your own.

    TASK is skeleton, strokes, search, style, hands, restyle or vary. restyle also learns your own
    styles, from a folder of images for each. An interrupted run resumes from its checkpoint,
    beside OUT.

    Examples:
      inkd train search --data calligraphy/ --font fonts/ -o search.onnx
      inkd train restyle --data mine/ -o mine.onnx
    """
    if importlib.util.find_spec("torch") is None:
        raise InkError("training needs torch: in inkd's folder, run pip install '.[train]'")
    recipe = resolve_name(f"inkd.training.{RECIPES[task]}")
    recipe(Job(data, output, fonts, stroke_data, steps, seed, ink))
