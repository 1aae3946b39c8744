"""The terminal beside a robot: questions and keys that never block it, and signals that stop it."""

import asyncio
import contextlib
import math
import os
import re
import signal
import sys
import termios
import tty
from collections.abc import Awaitable, Callable, Iterator

import click

from inkd.cli.printing import CLEAR_LINE
from inkd_protocols.errors import InkError

_KEY = re.compile(r"\x1b[\[O][0-9;]*[A-Z~]|.", re.DOTALL)
_NAMES = {"A": "up", "B": "down", "C": "right", "D": "left", "5~": "page up", "6~": "page down"}
_GONE = "the terminal was closed"


class Cancelled(InkError):
    """By the person, or by the end of their terminal."""


def is_attended() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def say(text: str = "", *, newline: bool = True) -> None:
    """In place of a line of progress. A closed terminal must not keep the brush from lifting."""
    with contextlib.suppress(OSError):
        click.echo(CLEAR_LINE * sys.stderr.isatty() + text, err=True, nl=newline)


async def ask(question: str) -> str:
    """What was typed ahead is dropped: it cannot be an answer to this."""
    drop_typed()
    say(f"{question} ", newline=False)
    return (await _read()).strip()


async def agrees(question: str) -> bool:
    return (await ask(f"{question} [y/N]")).lower() in ("y", "yes")


async def number(question: str, low: float, high: float, default: float | None = None) -> float:
    while True:
        answer = await ask(question if default is None else f"{question} [{default:g}]")
        try:
            value = float(answer.removesuffix("mm").replace(",", ".")) if answer else default
        except ValueError:
            value = math.nan
        if value is not None and low <= value <= high:
            return value
        say(f"Type a number from {low:g} to {high:g}.")


@contextlib.contextmanager
def single_keys() -> Iterator[None]:
    usual = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, usual)


async def key() -> str:
    """Within `single_keys`. Of keys that come together, as when one is held, only the first."""
    pressed = _KEY.findall(await _read())[0]
    return "enter" if pressed in "\r\n" else _NAMES.get(pressed[2:], pressed.lower())


def drop_typed() -> None:
    with contextlib.suppress(termios.error):
        termios.tcflush(sys.stdin, termios.TCIFLUSH)


async def _read() -> str:
    loop, is_ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin, is_ready.set)
    try:
        await is_ready.wait()
    finally:
        loop.remove_reader(sys.stdin)
    with contextlib.suppress(OSError):
        if typed := os.read(sys.stdin.fileno(), 1024):
            return typed.decode(errors="replace")
    raise Cancelled(_GONE)


async def until_signalled(work: Awaitable[None], on_suspend: Callable[[], object] | None) -> None:
    """Raises Cancelled at Ctrl-C or a hang-up. Later signals cannot disturb the lift that follows.

    Ctrl-Z would freeze the program with the brush down, so it calls `on_suspend`, or stops.
    """
    loop, task = asyncio.get_running_loop(), asyncio.ensure_future(work)

    def stop() -> None:
        if not task.cancelling():
            task.cancel()

    for each in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT:
        loop.add_signal_handler(each, stop)
    loop.add_signal_handler(signal.SIGTSTP, on_suspend or stop)
    try:
        await task
    except asyncio.CancelledError:
        raise Cancelled("stopped") from None
