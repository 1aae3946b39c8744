"""The links that a shared daemon or wall is reached by, and `inkd links`."""

import io
import sys
import time
from typing import TYPE_CHECKING

import click

from inkd.cli.arguments import json_option
from inkd.cli.command import command, option
from inkd.cli.printing import print_json, say
from inkd.cli.service import point_to_service_state
from inkd_protocols.errors import InkError

if TYPE_CHECKING:
    from inkd.daemon.site import Site
    from inkd.store.access import Tokens, Whereabouts


def announce(site: "Site", whereabouts: "Whereabouts", tokens: "Tokens | None") -> None:
    """The first line is the address. Tokens go to a terminal, and not to what may be a log."""
    import logging

    from inkd.daemon.logs import is_journal

    log = logging.getLogger(__name__)
    # Tokens that are not kept end with the process, and cannot be asked for later.
    may_show = sys.stdout.isatty() or not (site.server or is_journal(sys.stdout))
    lines = [whereabouts.address]
    if tokens and may_show:
        lines += _lines(whereabouts, tokens, watch_only=False, is_wall=site.server == "wall")
    click.echo("\n".join(lines))
    if not tokens:
        log.info("Open that address. Add /stage for a projector, /overlay for OBS. Ctrl-C stops.")
        return
    if site.server and not may_show:
        command = "inkd links --wall" if site.server == "wall" else "inkd links"
        log.info("Shared at %s. `%s` prints the links", whereabouts.shared_at[0], command)
    if not whereabouts.shared_at[0].startswith("https:"):
        log.warning("Without --tls-cert, whoever can tap the network can read links and ink")


def _link(address: str, token: str, place: str = "") -> str:
    return f"{address}/{place}?token={token}"


def _lines(
    whereabouts: "Whereabouts", tokens: "Tokens", *, watch_only: bool, is_wall: bool
) -> list[str]:
    import segno

    address, *others = whereabouts.shared_at
    watch = _link(address, tokens.watch)
    lines = []
    if not (watch_only or is_wall):
        lines.append(f"Control (keep it private): {_link(address, tokens.control)}")
    lines.append(f"Watch: {watch}")
    if sys.stdout.isatty():
        code = io.StringIO()
        segno.make_qr(watch).terminal(code, compact=True)
        # Its blocks are the light parts, so the colours are set whatever the terminal's theme.
        lines += [click.style(row, "bright_white", "black") for row in code.getvalue().splitlines()]
    if not is_wall:
        lines.append(f"Projector: {_link(address, tokens.watch, 'stage')}")
        lines.append(f"OBS: {_link(address, tokens.watch, 'overlay')}")
    if others:
        lines.append(f"On this machine's other networks, begin them with: {', '.join(others)}")
    return lines


@command
@option("--watch-only", is_flag=True, help="Leave out the control link, for a projector.")
@option(
    "--renew",
    type=click.Choice(["watch", "control", "both"]),
    is_flag=False,
    flag_value="both",
    help="Replace the tokens, or one of them. Whoever holds an old link is cut off.",
)
@option("--wall", is_flag=True, help="Print the links of `inkd wall`, which has its own.")
@json_option(None)
def links(watch_only: bool, renew: str | None, wall: bool, as_json: bool) -> None:
    """Print a shared daemon's links again, with a QR code.

    Examples:
      inkd links --watch-only
      inkd links --renew watch
    """
    from inkd.store.access import ROLES, kept_tokens, renew_tokens, whereabouts_of

    point_to_service_state()
    server = "wall" if wall else "daemon"
    if renew:
        renew_tokens(server, [role for role in ROLES if renew in (role, "both")])
    whereabouts = whereabouts_of(server)
    if not (whereabouts and whereabouts.shared_at):
        how = f"no shared {server} is running: start one with --host 0.0.0.0"
        if not renew:
            raise InkError(how)
        say(f"Renewed. There are no links to print, since {how}")
        return
    if renew:
        from inkd.daemon.site import RENEWAL_S

        time.sleep(1.5 * RENEWAL_S)  # so that the links work once they are seen
    tokens, watch_only = kept_tokens(server), watch_only or wall
    if not as_json:
        click.echo("\n".join(_lines(whereabouts, tokens, watch_only=watch_only, is_wall=wall)))
        return
    facts: dict[str, str] = {}
    for role in ROLES[:1] if watch_only else ROLES:
        token = getattr(tokens, role)
        facts |= {role: _link(whereabouts.shared_at[0], token), f"{role}_token": token}
    print_json(facts)
