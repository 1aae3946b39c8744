"""What a daemon's status says is wrong, for `inkd status` and `inkd doctor`."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import click

from inkd.cli.printing import report
from inkd_drivers.tablets.names import printable
from inkd_protocols.messages import Message

_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "problem"]
    text: str


def show(findings: Iterable[Finding], as_json: bool = False) -> None:
    for each in findings:
        verdict = click.style(f"{each.verdict:8}", fg=_COLOURS[each.verdict])
        report(each._asdict(), f"{verdict} {printable(each.text)}", as_json)


def troubles(status: Message) -> Iterator[Finding]:
    if status["journal"] and status["journal"]["error"]:
        yield Finding("problem", status["journal"]["error"])
    for source in status["sources"]:
        if source["state"] == "unplugged":
            yield Finding("problem", f"the daemon is waiting for {source['name']}; plug it in")
        for tablet in source.get("tablets", []):
            if tablet["state"] in ("denied", "failed"):
                text = f"the daemon cannot read {tablet['name']}: {tablet['problem']}"
                yield Finding("problem", text)
    for tablet in status["tablets"]:
        if tablet["problem"]:
            yield Finding("problem", f"{tablet['name']}: {tablet['problem']}")
    if status["hand"] and status["hand"]["error"]:
        yield Finding("problem", f"the hand is not being stored: {status['hand']['error']}")
    if status["mqtt"] == "connecting":
        yield Finding("problem", "the MQTT broker is not connected; the daemon's log says why")
    if status["robot"] and status["robot"]["fault"]:
        yield Finding("problem", f"the robot is disarmed: {status['robot']['reason']}")
    if status["neatener"] == "starting":
        yield Finding("note", "the neatener is starting; ink flows, and is neatened afterwards")
    if status["mode"] == "pointer":
        yield Finding("note", "the daemon is in pointer mode: to write, press M in the viewer")
    if status["paused"]:
        yield Finding("note", "the daemon is paused, so nothing inks; resume it in the viewer")
