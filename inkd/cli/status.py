"""`inkd status`."""

from collections.abc import Iterator

import click

from inkd.cli.arguments import json_option
from inkd.cli.command import command
from inkd.cli.printing import print_json, say
from inkd.cli.service import point_to_service_state
from inkd.cli.settings import address_options
from inkd.cli.troubles import show, troubles
from inkd_drivers.tablets.names import printable
from inkd_protocols.errors import InkError
from inkd_protocols.messages import Message

# As `systemctl status` has it.
NOT_RUNNING = 3


@command
@json_option(None)
@address_options
def status(as_json: bool, host: str, port: int) -> None:
    """Say how the running daemon is.

    The exit status is 0 if it is well, 1 if it has a problem, and 3 if none answers.

    Examples:
      inkd status --json
    """
    from inkd.cli.own_daemon import NoDaemon, chosen_daemon

    try:
        daemon = chosen_daemon(host, port)
        facts = daemon.status()
    except InkError as error:
        point_to_service_state()
        is_down = isinstance(error, NoDaemon)
        say(error)
        if as_json:
            print_json({"online": not is_down, "well": False, "problems": [str(error)]})
        raise SystemExit(NOT_RUNNING if is_down else 1) from None
    findings = list(troubles(facts))
    problems = [text for verdict, text in findings if verdict == "problem"]
    if as_json:
        verdict = {"address": daemon.address, "well": not problems, "problems": problems}
        print_json(facts | verdict)
    else:
        click.secho(
            f"inkd at {daemon.address} {'has a problem' if problems else 'is well'}", bold=True
        )
        for label, text in _summary(facts):
            click.echo(f"{label:8} {printable(text)}")
        show(findings)
    raise SystemExit(1 if problems else 0)


def _summary(facts: Message) -> Iterator[tuple[str, str]]:
    sources = [f"{source['name']} ({source['state']})" for source in facts["sources"]]
    yield "sources", ", ".join(sources) or "the browser pad only"
    yield "tablets", ", ".join(tablet["name"] for tablet in facts["tablets"]) or "none"
    yield "writer", facts["settings"]["writer"] or "nobody"
    neatener = f"{facts['neatener']}, {facts['pending']} strokes pending"
    if latency := facts["latency_ms"]:
        neatener += f"; pen-up to neat in {latency['p50']:g} ms (p99 {latency['p99']:g})"
    yield "neatener", neatener
    if journal := facts["journal"]:
        free = (
            "" if journal["free_bytes"] is None else f", {journal['free_bytes'] / 1e9:.1f} GB free"
        )
        yield "journal", f"{journal['state']}, {journal['unsaved']} unsaved{free}"
    yield "clients", "{control} with control, {watch} watching".format_map(facts["clients"])
    yield "mqtt", facts["mqtt"] or "off"
    if robot := facts["robot"]:
        state = robot["state"].replace("_", " ")
        yield "robot", f"{robot['spec']} ({state}), {robot['backlog']} strokes to draw"
    drops = facts["drops"]
    yield "dropped", f"{drops['ink']} wet ink messages, {drops['overflows']} overflows"
