"""What `events` and `record` share: choosing the tablet, and knowing when to stop."""

import asyncio
import signal
from collections.abc import Coroutine, Iterable
from typing import Any

import click

from inkd.cli.printing import say
from inkd.cli.tablets.listing import why_none
from inkd.daemon.signals import call_on_signals
from inkd_drivers.tablets.capture import is_grabbed
from inkd_drivers.tablets.discovery import Device, TabletNode, find_tablets
from inkd_protocols.errors import InkError

GRABBED = (
    "another program has grabbed the pen, and nothing else hears it; "
    "if that is inkd, switch it to pointer mode or stop it"
)


def only_tablet() -> Device:
    tablets = find_tablets()
    if not tablets:
        raise InkError(why_none())
    if len(tablets) > 1:
        choices = "".join(f"\n  {tablet.main.spec}  {tablet.label}" for tablet in tablets)
        raise click.UsageError(f"there are several tablets; give one as SPEC:{choices}")
    return tablets[0]


def warn_of_grabs(nodes: Iterable[TabletNode]) -> None:
    for node in filter(is_grabbed, nodes):
        say(f"{node.path}: {GRABBED}")


async def until_stopped(
    readers: Iterable[Coroutine[Any, Any, object]], seconds: float | None
) -> bool:
    """Runs them until one ends, which gives True, or the time is up, or a signal comes."""
    stop = asyncio.Event()
    names = ("SIGINT", "SIGTERM", "SIGHUP")
    call_on_signals(stop.set, *(getattr(signal, name) for name in names if hasattr(signal, name)))
    reading = [asyncio.create_task(reader) for reader in readers]
    tasks = [*reading, asyncio.create_task(stop.wait())]
    done, pending = await asyncio.wait(tasks, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    for task in pending:
        task.cancel()
    await asyncio.gather(*pending, return_exceptions=True)
    await asyncio.gather(*done)
    return not done.isdisjoint(reading)
