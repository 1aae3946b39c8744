"""Results go to stdout, as text or JSON Lines. Remarks, errors and progress go to stderr."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import click

Facts = Mapping[str, Any]
Step = TypeVar("Step")

CLEAR_LINE, _LINE_UP = "\r\x1b[K", "\x1b[A"


def say(text: object) -> None:
    _clear_progress()
    click.echo(f"inkd: {text}", err=True)


def print_text(text: str) -> None:
    _clear_progress()
    click.echo(text)


def print_json(facts: Facts) -> None:
    print_text(json.dumps(facts))


def report(facts: Facts, text: str, as_json: bool) -> None:
    print_text(json.dumps(facts) if as_json else text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def progress(steps: Iterable[Step], count: int, label: str, **looks: Any) -> Iterator[Step]:
    """A bar, on a terminal. It is gone afterwards."""
    is_hidden = not sys.stderr.isatty()
    with click.progressbar(steps, count, label, file=sys.stderr, hidden=is_hidden, **looks) as bar:
        yield from bar
    if not is_hidden:
        click.echo(_LINE_UP + CLEAR_LINE, err=True, nl=False)


def progress_through(steps: Sequence[Step], label: str = "Characters") -> Iterator[Step]:
    return progress(steps, len(steps), label)


def _clear_progress() -> None:
    if sys.stderr.isatty():
        click.echo(CLEAR_LINE, err=True, nl=False)
