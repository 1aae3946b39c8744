"""`inkd devices`, `events`, `record` and `doctor`. Their work is imported late."""

import math
from pathlib import Path

import click

from inkd.cli.options import address_options

_spec_argument = click.argument("spec", required=False)


def _seconds(_: click.Context, __: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds < math.inf:
        raise click.BadParameter("give more than 0")
    return seconds


_seconds_option = click.option(
    "--seconds", type=float, callback=_seconds, help="Stop after this long.  [default: at Ctrl-C]"
)


@click.command()
@click.option("--json", "as_json", is_flag=True, help="One JSON object for each tablet.")
def devices(as_json: bool) -> None:
    """List the tablets that are plugged in. None is opened.

    \b
    Example: inkd devices --json
    """
    from inkd.cli.tablets.listing import list_tablets

    list_tablets(as_json)


@click.command()
@_spec_argument
@click.option("--json", "as_json", is_flag=True, help="One JSON object for each frame.")
@_seconds_option
def events(spec: str | None, as_json: bool, seconds: float | None) -> None:
    """Print what a pen does, as inkd decodes it.

    SPEC is evdev:PATH, hid:PATH, isdv4:PORT or wacom4:PORT. With one tablet, leave it out.

    \b
    Example: inkd events evdev:/dev/input/event5
    """
    from inkd.cli.tablets.events import print_events

    print_events(spec, as_json, seconds)


@click.command()
@_spec_argument
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Ending in .evemu or .hid, and then in .gz to compress it.",
)
@_seconds_option
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def record(spec: str | None, output: Path, seconds: float | None, force: bool) -> None:
    """Record what a tablet sends, for a replay or a bug report.

    SPEC is evdev:PATH or hid:PATH. With one tablet, leave it out: then .evemu records what Linux
    makes of the pen, and .hid the tablet's own reports, even those that inkd cannot decode.
    A keyboard's keys are never recorded.

    \b
    Example: inkd record -o pen.evemu.gz --seconds 10
    """
    from inkd.cli.tablets.record import record_tablet

    record_tablet(spec, output, seconds, force)


@click.command()
@address_options
def doctor(host: str, port: int) -> None:
    """Check what could keep a pen from inking, and name the cure.

    The exit status is 1 if there is a problem.

    \b
    Example: inkd doctor
    """
    from inkd.cli.tablets.doctor import examine

    raise SystemExit(0 if examine(host, port) else 1)
