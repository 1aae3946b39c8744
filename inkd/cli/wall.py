"""`inkd wall`."""

from typing import TYPE_CHECKING

import click

from inkd.cli.command import command
from inkd.cli.links import announce
from inkd.cli.settings import broker_options, config_option, site_options

if TYPE_CHECKING:
    from inkd.daemon.broker import Broker
    from inkd.daemon.site import Site

# Beside a daemon's, since one machine often runs both.
DEFAULT_PORT = 8766


@command
@broker_options
@site_options("wall", DEFAULT_PORT)
@config_option
def wall(broker: "Broker | None", site: "Site") -> None:
    """Show every station on a broker, live, on one page.

    No ink is stored.

    Examples:
      inkd wall --mqtt mqtt://localhost
    """
    import asyncio

    from inkd.daemon.logs import log_to_stderr
    from inkd.daemon.wall.server import serve_wall

    if broker is None:
        raise click.UsageError("name the broker, as in: inkd wall --mqtt mqtt://localhost")
    log_to_stderr()
    asyncio.run(serve_wall(broker, site, announce))
