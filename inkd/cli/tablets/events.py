"""`inkd events`."""

import asyncio
import errno
import json
import time
from contextlib import ExitStack, closing
from functools import partial

import click

from inkd.cli.printing import say
from inkd.cli.tablets.watching import only_tablet, until_stopped, warn_of_grabs
from inkd_drivers.tablets.names import printable
from inkd_drivers.tablets.opening import locate, open_tablet, why_unknown
from inkd_drivers.tablets.tablet import PadKeys, TabletEvent, TabletInfo
from inkd_protocols.errors import InkError


def print_events(spec: str | None, as_json: bool, seconds: float | None) -> None:
    specs = [spec] if spec else _specs_of_only_tablet()
    warn_of_grabs(locate(spec)[1] for spec in specs if spec.startswith("evdev:"))
    asyncio.run(_print_live(specs, as_json, seconds))


def _specs_of_only_tablet() -> list[str]:
    tablet = only_tablet()
    if not tablet.pens:
        raise InkError(f"{tablet.label}: {why_unknown(tablet)}")
    return [pen.spec for pen in tablet.pens]


async def _print_live(specs: list[str], as_json: bool, seconds: float | None) -> None:
    unread = asyncio.Event()

    def show(info: TabletInfo, event: TabletEvent) -> None:
        t_s = (time.monotonic() if isinstance(event, PadKeys) else event.t_s) - start_s
        try:
            click.echo(json.dumps(as_map(event, t_s)) if as_json else as_line(info, event, t_s))
        except BrokenPipeError:  # as after `| head`
            unread.set()

    with ExitStack() as stack:
        tablets = [stack.enter_context(closing(await open_tablet(spec))) for spec in specs]
        for spec, tablet in zip(specs, tablets, strict=True):
            size_mm = tablet.info.size_mm
            size = f"{size_mm[0]:.0f} x {size_mm[1]:.0f} mm" if size_mm else "size unknown"
            say(f"Reading {printable(tablet.info.name)} ({size}) at {spec}. Ctrl-C stops.")
        start_s = time.monotonic()
        readers = [tablet.read(partial(show, tablet.info)) for tablet in tablets]
        await until_stopped([*readers, unread.wait()], seconds)
    if unread.is_set():
        raise BrokenPipeError(errno.EPIPE, "")  # on which click ends quietly


def as_map(event: TabletEvent, t_s: float) -> dict[str, object]:
    if isinstance(event, PadKeys):
        return {"type": "pad", "t_s": round(t_s, 6), "keys": _numbers(event.held)}
    changed = {"t_s": round(t_s, 6), "buttons": _numbers(event.buttons)}
    return {"type": "pen", **event._asdict(), **changed}


def as_line(info: TabletInfo, event: TabletEvent, t_s: float) -> str:
    if isinstance(event, PadKeys):
        return f"{t_s:8.3f} s  pad    keys {_listed(event.held) or 'none'}"
    if not event.near:
        return f"{t_s:8.3f} s  {event.tool:6} away"
    (width, height), unit = (info.size_mm, "mm") if info.size_mm else ((100, 100), "%")
    return (
        f"{t_s:8.3f} s  {event.tool:6} {'down' if event.tip and event.pressure else 'near'}  "
        f"x {event.x * width:6.2f}  y {event.y * height:6.2f} {unit}  "
        f"pressure {event.pressure:.3f}  tilt {event.tilt_x:+3.0f} {event.tilt_y:+3.0f}"
        + (f"  buttons {_listed(event.buttons)}" if event.buttons else "")
    )


def _numbers(bits: int) -> list[int]:
    return [place + 1 for place in range(bits.bit_length()) if bits >> place & 1]


def _listed(bits: int) -> str:
    return " ".join(map(str, _numbers(bits)))
