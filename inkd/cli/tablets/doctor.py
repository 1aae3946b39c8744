"""`inkd doctor`. It changes nothing, so it is safe beside a running daemon."""

import errno
import importlib
import os
import socket
import sys
from collections.abc import Iterator
from itertools import filterfalse

import click

from inkd.cli.own_daemon import NoDaemon, chosen_daemon
from inkd.cli.serve import run
from inkd.cli.tablets.listing import problems_of, why_none
from inkd.cli.tablets.watching import GRABBED
from inkd.cli.troubles import Finding, show, troubles
from inkd.store.state import state_folder
from inkd_drivers.tablets.capture import is_grabbed
from inkd_drivers.tablets.discovery import find_tablets
from inkd_drivers.tablets.opening import why_unreadable
from inkd_protocols.errors import InkError


def examine(host: str, port: int, as_json: bool) -> bool:
    """Prints each finding. True if none is a problem."""
    host = "127.0.0.1" if host == "localhost" else host
    running = _daemon(host, port)
    findings = [
        *_tablets(is_daemon_up=bool(running)),
        *_named_sources(),
        *_libraries(),
        _state_folder(),
        *(running or [_address(host, port)]),
    ]
    show(findings, as_json)
    return all(finding.verdict != "problem" for finding in findings)


def _tablets(is_daemon_up: bool) -> Iterator[Finding]:
    tablets = find_tablets()
    if not tablets:
        yield Finding("note", why_none())
    for tablet in tablets:
        # Beside a tablet that works, an unknown device is more likely its remote or receiver.
        is_minor = not tablet.pens and any(other.pens for other in tablets)
        for problem in problems_of(tablet):
            yield Finding("note" if is_minor else "problem", f"{tablet.label}: {problem}")
        for pen in filterfalse(why_unreadable, tablet.pens):
            if not is_daemon_up and is_grabbed(pen):
                yield Finding("problem", f"{tablet.label}: {pen.path}: {GRABBED}")
            else:
                yield Finding("ok", f"{tablet.label} can be read as {pen.spec}")
        if "opentabletdriver" in tablet.main.name.lower() and len(tablets) > 1:
            twice = "repeats a real tablet, so strokes may come twice; name one with --source"
            yield Finding("note", f"{tablet.label} {twice}")


def _named_sources() -> Iterator[Finding]:
    """Those in INKD_SOURCE or the settings file. A serial port is looked at, but never opened."""
    context = click.get_current_context()
    (option,) = (option for option in run.params if option.name == "source")
    specs = option.value_from_envvar(context) or (context.default_map or {}).get("source", [])
    for spec in specs:
        kind, _, path = spec.partition(":")
        if path and not os.path.exists(path):  # noqa: PTH110 (it cannot raise)
            yield Finding("problem", f"the source {spec} does not exist; correct the setting")
        elif kind in ("isdv4", "wacom4") and not os.access(path, os.R_OK | os.W_OK):
            cure = "join the group that `ls -l` shows for it, often dialout, and log in again"
            yield Finding("problem", f"{path}: no permission to use the port; {cure}")
    if specs and "auto" not in specs:
        yield Finding("note", "the setting `source` lacks `auto`, so no other tablet is looked for")


def _libraries() -> Iterator[Finding]:
    for name in ["numba", "serial", *(["evdev", "hidraw"] if sys.platform == "linux" else [])]:
        try:
            importlib.import_module(name)
        except ImportError as error:
            yield Finding("problem", f"{name} cannot be loaded ({error}); install inkd again")


def _state_folder() -> Finding:
    folder = state_folder()
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if os.access(nearest, os.W_OK | os.X_OK) and nearest.is_dir():
        return Finding("ok", f"state can be kept in {folder}")
    return Finding("problem", f"{nearest} is no folder that you can write to; set INKD_STATE_DIR")


def _daemon(host: str, port: int) -> list[Finding]:
    """A service runs as another user, so its permissions are not ours."""
    try:
        daemon = chosen_daemon(host, port)
        status = daemon.status()
    except NoDaemon:
        return []
    except InkError as error:
        return [Finding("note", str(error))]
    return [Finding("ok", f"inkd is running at {daemon.address}"), *troubles(status)]


def _address(host: str, port: int) -> Finding:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        why = "another program has it" if error.errno == errno.EADDRINUSE else error.strerror
        return Finding("problem", f"port {port} cannot be used: {why}; choose another with --port")
    return Finding("ok", f"port {port} is free for `inkd run`")
