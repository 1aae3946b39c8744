"""The commands themselves. Their work is imported late."""

import sys
from pathlib import Path

import click

from inkd.cli import offers
from inkd.cli.arguments import json_option, output_option
from inkd.cli.command import command, option, within
from inkd.cli.settings import address_options

_spec_argument = click.argument(
    "spec", required=False, shell_complete=offers.specs(*offers.TABLETS)
)
_seconds_option = option(
    "--seconds",
    metavar="SECONDS",
    type=float,
    callback=within(sys.float_info.min, sys.float_info.max, "more than 0"),
    show_default="at Ctrl-C",
    help="Stop after this long.",
)


@command
@json_option("tablet")
def devices(as_json: bool) -> None:
    """List the tablets that are plugged in. None is opened.

    Examples:
      inkd devices --json
    """
    from inkd.cli.tablets.listing import list_tablets

    list_tablets(as_json)


@command
@_spec_argument
@json_option("frame")
@_seconds_option
def events(spec: str | None, as_json: bool, seconds: float | None) -> None:
    """Print what a pen does, as inkd decodes it.

    SPEC is evdev:PATH, hid:PATH, isdv4:PORT or wacom4:PORT. With one tablet, leave it out.

    Examples:
      inkd events evdev:/dev/input/event5
    """
    from inkd.cli.tablets.events import print_events

    print_events(spec, as_json, seconds)


@command
@_spec_argument
@output_option(
    "An .evemu or .hid file. Add .gz to compress it.",
    type=click.Path(dir_okay=False, path_type=Path),
)
@_seconds_option
@option("--force", is_flag=True, help="Replace OUT if it exists.")
def record(spec: str | None, output: Path, seconds: float | None, force: bool) -> None:
    """Record what a tablet sends, for a replay or a bug report.

    SPEC is evdev:PATH or hid:PATH. With one tablet, leave it out: then .evemu records what Linux
    makes of the pen, and .hid the tablet's own reports, even those that inkd cannot decode.
    A keyboard's keys are never recorded.

    Examples:
      inkd record -o pen.evemu.gz --seconds 10
    """
    from inkd.cli.tablets.record import record_tablet

    record_tablet(spec, output, seconds, force)


@command
@json_option("finding")
@address_options
def doctor(as_json: bool, host: str, port: int) -> None:
    """Check what could keep a pen from inking, and name the cure.

    The exit status is 1 if there is a problem.

    Examples:
      inkd doctor
    """
    from inkd.cli.tablets.doctor import examine

    raise SystemExit(0 if examine(host, port, as_json) else 1)
