"""Tells systemd that the daemon is ready, and that its event loop still turns: sd_notify(3)."""

import asyncio
import logging
import os
import socket

BEATS_PER_TIMEOUT = 3

log = logging.getLogger(__name__)


def notify(state: str) -> None:
    """Does nothing outside a service."""
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    if address.startswith("@"):
        address = "\0" + address[1:]
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
            link.sendto(state.encode(), socket.MSG_DONTWAIT, address)
    except OSError as error:
        log.warning("systemd was not told %s: %s", state, error)


async def report_to_systemd() -> None:
    """Runs on the loop that carries the ink, so that a stuck loop gets the daemon restarted."""
    notify("READY=1")
    timeout_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6
    while timeout_s:
        notify("WATCHDOG=1")
        await asyncio.sleep(timeout_s / BEATS_PER_TIMEOUT)
