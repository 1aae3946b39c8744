"""Results go to stdout, as text or JSON Lines. Remarks, errors and progress go to stderr."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import click

Facts = Mapping[str, Any]
Step = TypeVar("Step")

CLEAR_LINE = "\r\x1b[K"


def say(text: object) -> None:
    click.echo(f"inkd: {text}", err=True)


def print_json(facts: Facts) -> None:
    click.echo(json.dumps(facts))


def report(facts: Facts, text: str, as_json: bool) -> None:
    click.echo(json.dumps(facts) if as_json else text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def progress(steps: Iterable[Step], count: int, label: str) -> Iterator[Step]:
    is_hidden = count < 2 or not sys.stderr.isatty()
    with click.progressbar(steps, count, label, file=sys.stderr, hidden=is_hidden) as shown:
        yield from shown


def progress_through(steps: Sequence[Step], label: str = "Characters") -> Iterator[Step]:
    return progress(steps, len(steps), label)
