"""`inkd run` and `inkd demo`."""

import platform
import re
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inkd.cli import offers
from inkd.cli.arguments import BRUSH, frame_options
from inkd.cli.command import Decorator, command, parsed_by, stack, within
from inkd.cli.links import announce
from inkd.cli.robots.options import robot_options
from inkd.cli.settings import (
    broker_options,
    config_option,
    neatening_options,
    setting,
    site_options,
    strength,
    tablet_options,
)
from inkd.pipeline.settings import GUIDES, PALETTE, THEMES
from inkd_protocols.errors import InkError

if TYPE_CHECKING:
    from inkd.daemon.broker import Broker
    from inkd.daemon.sources import Source

PAGE_LIMITS_MM = (50, 10_000)


class _SourceSpec(click.types.StringParamType):
    def split_envvar_value(self, rv: str) -> list[str]:
        """Only where another source begins, since a path may hold spaces."""
        next_source = r"\s+(?=(?:replay|evdev|hid|isdv4|wacom4):|(?:auto|none)(?:\s+\w+:|$))"
        return re.split(next_source, rv.strip())


def _station_name(_: click.Context, __: click.Parameter, name: str | None) -> str:
    if name is None:
        return re.sub(r"[^a-z0-9_-]", "-", platform.node().lower().split(".")[0])[:64] or "inkd"
    if not re.fullmatch(r"[a-z0-9_-]{1,64}", name):
        raise click.BadParameter("use 1 to 64 of a-z, 0-9, _ and -")
    return name


def _page_size(size: str) -> tuple[float, float]:
    least, most = PAGE_LIMITS_MM
    found = re.fullmatch(r"(\d+\.?\d*) *[xX×] *(\d+\.?\d*)", size)
    if not found or not all(least <= float(side) <= most for side in found.groups()):
        raise InkError(f"give millimetres, from {least} to {most} each way, as 297x210")
    return float(found[1]), float(found[2])


def station_option(what: str) -> Decorator:
    return setting(
        "Network",
        "--station",
        metavar="NAME",
        callback=_station_name,
        show_default="the host's name",
        help=what,
    )


_look = partial(setting, "Page and ink")
_daemon_options = stack(
    setting(
        "Input",
        "--speed",
        metavar="X",
        default=1.0,
        callback=within(0, sys.float_info.max, "0, for unpaced, or more"),
        help="The pace of a replay or the demo; 0 is unpaced.",
    ),
    neatening_options,
    strength("smoothing", "How much wet ink is smoothed; 0 is off."),
    _look(
        "--page",
        metavar="WxH",
        default="297x210",
        callback=parsed_by(_page_size),
        help="The page's size in mm, from {} to {} each way.".format(*PAGE_LIMITS_MM),
    ),
    _look("--brush", default="pen", **BRUSH),
    _look("--color", metavar="#RRGGBB[AA]", default=PALETTE[0], help="The ink's colour."),
    _look("--theme", type=click.Choice(THEMES), default=THEMES[0], help="The viewer's look."),
    _look("--guide", type=click.Choice(GUIDES), default=GUIDES[0], help="Lines to write on."),
    _look("--particles", is_flag=True, help="Let ink flow from the strokes in the viewer."),
    _look(
        "--particle-rate",
        metavar="MB/S",
        default=2.0,
        callback=within(0.1, 100, "MB/s, from 0.1 to 100"),
        help="The most that particles cost each client, from 0.1 to 100.",
    ),
    station_option("Its name in messages and topics: 1 to 64 of a-z, 0-9, _ and -."),
)


@command
@setting(
    "Input",
    "--source",
    type=_SourceSpec(),
    multiple=True,
    metavar="SPEC",
    default=["auto"],
    show_default="auto",
    shell_complete=offers.specs("auto", "none", "replay:", *offers.TABLETS),
    help="auto, evdev:PATH, hid:PATH, isdv4:PORT, wacom4:PORT, replay:FILE or none. "
    "May be repeated. The browser pad is always there.",
)
@setting(
    "Input",
    "--mode",
    type=click.Choice(["writing", "pointer"]),
    default="writing",
    help="Whether a tablet's pen begins by inking, or as the desktop's pointer.",
)
@_daemon_options
@setting(
    "Neatening",
    "--writer",
    metavar="NAME",
    shell_complete=offers.writers,
    help="Start from this writer's stored hand, and add to it.",
)
@setting(
    "Neatening", "--polish", is_flag=True, help="Redo a page when it is turned, or the pens rest."
)
@site_options("daemon")
@tablet_options
@broker_options
@setting(
    "MQTT",
    "--mqtt-format",
    type=click.Choice(["msgpack", "json"]),
    default="msgpack",
    help="How messages are encoded.",
)
@setting("MQTT", "--mqtt-particles", is_flag=True, help="Publish particle frames too.")
@setting(
    "MQTT", "--mqtt-commands", is_flag=True, help="Obey commands that come through the broker."
)
@setting(
    "Exhibit",
    "--exhibit",
    is_flag=True,
    help="For visitors: reset after each, keep nothing, lock it.",
)
@setting(
    "Exhibit",
    "--idle-time",
    metavar="SECONDS",
    default=60.0,
    callback=within(1, 86_400, "seconds, from 1 to 86400"),
    help="How long an exhibit waits before it resets.",
)
@setting(
    "Exhibit",
    "--works",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Ink files for an idle exhibit to replay.",
)
@robot_options
@frame_options
@config_option
def run(
    source: tuple[str, ...],
    speed: float,
    unit_mm: float | None,
    flip_y: bool,
    exhibit: bool,
    idle_time: float,
    works: Path | None,
    **options: Any,
) -> None:
    """Run the daemon, and print the viewer's address.

    A setting such as --mqtt-format may also be given as INKD_MQTT_FORMAT, or as mqtt_format in
    the settings file.

    Examples:
      inkd run
      inkd run --writer Ada --host 0.0.0.0
      inkd run --exhibit --brush wet --particles
      inkd run --source replay:notes.csv --mqtt mqtt://localhost
    """
    from inkd.daemon.exhibit import ExhibitSetup
    from inkd.daemon.sources import UnknownSource, open_sources

    if exhibit and options["settings"].writer:
        raise click.UsageError("an exhibit keeps no hands: leave out --writer")
    if works and not exhibit:
        raise click.UsageError("--works needs --exhibit")
    if exhibit:
        options |= {"exhibit": ExhibitSetup(idle_time, works, speed), "keeps_hands": False}

    async def sources() -> "list[Source]":
        try:
            return await open_sources(list(source), speed, unit_mm, flip_y)
        except UnknownSource as error:
            raise click.BadParameter(str(error), param_hint=["--source"]) from None

    serve(sources, **options)


@command
@_daemon_options
@site_options(None)
@robot_options
@config_option
def demo(speed: float, **options: Any) -> None:
    """Watch a synthetic writer, then try it yourself.

    Take over with a mouse, a finger or a stylus. Nothing is kept.

    Examples:
      inkd demo --speed 2
    """
    from inkd.daemon.demo import DemoWriter

    async def sources() -> "list[Source]":
        return [DemoWriter(speed)]

    serve(sources, None, keeps_hands=False, **options)


def serve(
    open_sources: "Callable[[], Awaitable[list[Source]]]",
    broker: "Broker | None",
    page: tuple[float, float],
    **options: Any,
) -> None:
    import asyncio

    from inkd.daemon.daemon import Daemon, Setup
    from inkd.daemon.logs import log_to_stderr

    log_to_stderr()

    async def main() -> None:
        sources = await open_sources()
        setup = Setup(page_mm=page, sources=sources, broker=broker, **options)
        await Daemon(setup).run(announce)

    asyncio.run(main())
