"""`inkd record`."""

import asyncio
import gzip
import os
import secrets
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from inkd.cli.printing import say
from inkd.cli.tablets.watching import only_tablet, until_stopped, warn_of_grabs
from inkd.formats.registry import write_whole
from inkd.formats.unpack import MAX_FILE_BYTES
from inkd_drivers.tablets.capture import Capture, why_not_recorded
from inkd_drivers.tablets.discovery import Device, TabletNode, is_permitted, why_no_pen
from inkd_drivers.tablets.opening import check_open_to_us, locate, why_closed
from inkd_protocols.errors import InkError

# What fits is what can be read back, with room for the report that crosses the line.
MAX_TEXT_BYTES = MAX_FILE_BYTES - 1_000_000
_KINDS = {".evemu": "evdev", ".hid": "hid"}


def record_tablet(spec: str | None, output: Path, seconds: float | None, force: bool) -> None:
    is_gzipped = output.suffix.lower() == ".gz"
    kind = _KINDS.get(Path(output.stem if is_gzipped else output).suffix.lower())
    if kind is None:
        raise click.BadParameter("end it in .evemu, .hid, .evemu.gz or .hid.gz", param_hint=["-o"])
    if os.path.lexists(output) and not force:
        raise InkError(f"{output} exists; choose another name, or replace it with --force")
    device, nodes = _named(spec, kind) if spec else _found(kind)
    try:
        text, capture = _busiest_capture(device, nodes, output.parent, seconds)
        if os.path.lexists(output) and not force:
            # It appeared meanwhile, and neither should be lost.
            output = output.with_name(f"{secrets.token_hex(3)}-{output.name}")
        write_whole(gzip.compress(text, 6) if is_gzipped else text, output)
    except OSError as error:
        raise InkError(f"{output}: cannot be written: {error.strerror}") from error
    say(f"Wrote {capture.reports} reports from {capture.node.spec} to {output}")


def _named(spec: str, kind: str) -> tuple[Device, list[TabletNode]]:
    if spec.startswith(("isdv4:", "wacom4:")):
        raise click.UsageError(
            "a serial tablet has no recording format; keep what `inkd events --json SPEC` prints"
        )
    device, node = locate(spec)
    if not node.spec.startswith(kind):
        raise click.UsageError(f"{spec} is recorded to a file ending in {_other_ending(kind)}")
    return device, [node]


def _found(kind: str) -> tuple[Device, list[TabletNode]]:
    """Each node through which the pen might speak: that depends on the tablet's mode."""
    device = only_tablet()
    nodes: list[TabletNode]
    if kind == "evdev":
        nodes = [node for node in device.events if not why_no_pen(node)]
    else:
        with_pens = {pen.interface for pen in device.pens}
        nodes = [
            node
            for node in device.hidraws
            if (node.interface in with_pens or not with_pens) and not why_not_recorded(device, node)
        ]
    if not nodes:
        raise InkError(
            f"{device.label} has no {kind} node that can be recorded; "
            f"try a file ending in {_other_ending(kind)}"
        )
    permitted = list(filter(is_permitted, nodes))
    for obstacle in filter(None, map(why_closed, nodes if permitted else nodes[1:])):
        say(obstacle)
    return device, permitted or nodes[:1]


def _other_ending(kind: str) -> str:
    ending = next(ending for ending, other in _KINDS.items() if other != kind)
    return f"{ending} or {ending}.gz"


def _busiest_capture(
    device: Device, nodes: list[TabletNode], folder: Path, seconds: float | None
) -> tuple[bytes, Capture]:
    with ExitStack() as stack:
        # Beside the output, so that a folder that cannot be written fails before the pen is used.
        spools = [stack.enter_context(tempfile.TemporaryFile(dir=folder)) for _ in nodes]
        captures = [
            Capture(device, node, spool, MAX_TEXT_BYTES)
            for node, spool in zip(nodes, spools, strict=True)
        ]
        for node in nodes:
            check_open_to_us(node)
        warn_of_grabs(nodes)

        async def run() -> bool:
            started = f"Recording {device.label}. Use the pen; Ctrl-C stops."
            asyncio.get_running_loop().call_later(0, say, started)  # once the nodes are open
            return await until_stopped([capture.run() for capture in captures], seconds)

        has_ended = asyncio.run(run())
        capture, spool = max(zip(captures, spools, strict=True), key=lambda pair: pair[0].reports)
        if has_ended:
            is_full = spool.tell() >= MAX_TEXT_BYTES
            say("The recording is at its limit." if is_full else "The tablet was unplugged.")
        if not capture.reports:
            raise InkError("the tablet sent nothing, so no file was written")
        spool.seek(0)
        return spool.read(), capture
