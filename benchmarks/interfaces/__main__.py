from pathlib import Path

import click

from benchmarks.interfaces import rows

COLUMNS = {"wall_s": "Wall, s", "cpu_s": "CPU, s", "memory_mb": "Memory, MB"}


@click.command()
@click.argument("pattern", default="")
@click.option("--quick", is_flag=True, help="Only the usual size.")
def main(pattern: str, quick: bool) -> None:
    """Each cell has the usual size's figure, that of ten times the size, and their ratio."""
    click.echo(f"| Interface | Feature | Usual size | {' | '.join(COLUMNS.values())} |")
    click.echo("|---" * (3 + len(COLUMNS)) + "|")
    for row in rows(Path(__file__).parents[3] / "shared", quick, pattern):
        cells = (" / ".join(map(str, row.figures().get(name, []))) for name in COLUMNS)
        click.echo(f"| {row.interface} | {row.name} | {row.size} | {' | '.join(cells)} |")


main()
