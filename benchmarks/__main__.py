"""python -m benchmarks [NAME...]: runs the benchmarks and prints their figures as JSON."""

import importlib
import json
from pathlib import Path

import click

NAMES = (
    *("neatness", "evenness", "characters", "legibility", "faults", "stored_hand", "wet_ink"),
    *("throughput", "latency", "analysis", "idle", "backlog", "crowd", "crashes", "hid_decoding"),
    *("skeletons", "tracing", "search", "scripts", "features", "signatures", "calligraphers"),
    *("outlines", "pictures", "foreign_files", "particles", "frames", "grouping", "photographs"),
    *("brushwork", "interfaces"),
    *("restyling", "mode_seeking"),
    "variations",
    "soak",
    *("timing", "mirroring", "following", "arms"),
)
SHARED = Path(__file__).parents[2] / "shared"


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--quick", is_flag=True, help="Fewer writers and rounds.")
def main(names: tuple[str, ...], quick: bool) -> None:
    if not SHARED.is_dir():
        raise click.ClickException("the recordings and scoring tools in ../shared are absent")
    for name in names or NAMES:
        figures = importlib.import_module(f"benchmarks.{name}").measure(SHARED, quick)
        click.echo(json.dumps({name: figures}, indent=1))


main()
