"""`inkd robot follow`."""

from typing import TYPE_CHECKING, Any

import click

from inkd.cli.command import command
from inkd.cli.robots.options import robot_options
from inkd.cli.serve import serve, station_option
from inkd.cli.settings import broker_options, config_option, site_options
from inkd.pipeline.settings import Settings

if TYPE_CHECKING:
    from inkd.daemon.broker import Broker
    from inkd.daemon.sources import Source


@command
@robot_options
@broker_options
@station_option("The station to follow.")
@site_options("daemon")
@config_option
def follow(broker: "Broker | None", station: str, **options: Any) -> None:
    """Drive a robot here from the pen of a station on another host.

    It prints the address of a viewer with the robot's buttons. `inkd robot arm` works too.

    Examples:
      inkd robot follow --mqtt mqtt://hub --station desk --robot grbl:/dev/ttyUSB0
    """
    from inkd.daemon.robot.remote import FarStation

    if broker is None or options["robot"] is None:
        raise click.UsageError("give both --mqtt and --robot")

    async def sources() -> "list[Source]":
        return []

    options |= {"station": station, "settings": Settings(), "keeps_hands": False}
    serve(sources, None, (297, 210), far_station=FarStation(broker, station), **options)
