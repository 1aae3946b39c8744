"""`inkd pages`: the journal."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from typing import TYPE_CHECKING

import click

from inkd.cli.batch import Outputs
from inkd.cli.service import point_to_service_state
from inkd_protocols.errors import InkError

if TYPE_CHECKING:
    from inkd.store.journal import Journal
    from inkd.store.kept import ListedPage


def _moment(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        if ":" in text[:3]:
            return datetime.combine(date.today(), time.fromisoformat(text.zfill(5))).timestamp()
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise click.BadParameter(
            "give a local time: 9:30, 2025-03-14 or '2025-03-14 09:30'"
        ) from None


_today = click.option("--today", is_flag=True, help="The pages written on today.")
_since = click.option(
    "--since", metavar="TIME", callback=_moment, help="Those written on since 9:30 or 2025-03-14."
)


@click.group()
def pages() -> None:
    """The pages that inkd has kept, whether or not it is running.

    A PAGE is an id or a number from `list`, or a range such as 3-7 or 3-.
    """
    point_to_service_state()


@pages.command("list")
@_today
@_since
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each page.")
def list_pages(today: bool, since: float | None, as_json: bool) -> None:
    """Name each page, with its strokes and when it was written. * marks the current one."""
    from inkd.store.journal import journal_path

    if not journal_path().exists():
        click.echo(f"inkd: no page is stored in {journal_path().parent}", err=True)
        return
    with _journal() as journal:
        every, current = journal.pages(), journal.desk().page
    shown = set(_recent(every, today, since))
    for number, page in enumerate(every, 1):
        if page not in shown:
            continue
        is_current = page.id == current
        if as_json:
            click.echo(json.dumps({**page._asdict(), "number": number, "current": is_current}))
        else:
            when = f"{datetime.fromtimestamp(page.first):%Y-%m-%d %H:%M}" if page.first else "blank"
            mark = "*" if is_current else " "
            click.echo(f"{number:4}{mark} {page.id:22} {page.strokes:6} strokes  {when}")


@pages.command()
@click.argument("names", metavar="[PAGE]...", nargs=-1)
@click.option("-o", "--output", metavar="OUT", required=True, help="A PDF, or any other format.")
@_today
@_since
@click.option("--raw", is_flag=True, help="The ink as it was written, not as it was shown.")
@click.option("--full", is_flag=True, help="Keep tilt in a CSV.")
def export(
    names: tuple[str, ...], output: str, today: bool, since: float | None, raw: bool, full: bool
) -> None:
    """Write the current page, or the chosen ones, to one file. Blank pages are skipped.

    \b
    Example: inkd pages export --today -o lesson.pdf
    """
    from inkd.formats.document import WriteOptions
    from inkd.formats.registry import ENCODERS, write_document
    from inkd.pipeline.kept_pages import document_of, named

    outputs = Outputs([], output, None, ENCODERS)
    with _journal() as journal:
        chosen, current = journal.pages(), journal.desk().page
        if names:
            chosen = named(chosen, names)
        elif not today and since is None:
            chosen = [page for page in chosen if page.id == current]
        chosen = _recent(chosen, today, since)
        document = document_of(((journal.strokes(p.id), p.size_mm) for p in chosen), raw)
    if journal.unsound:
        click.echo(f"inkd: {journal.unsound} damaged stroke(s) are left out", err=True)
    write_document(document, outputs.prepare("pages.pdf"), WriteOptions(full=full))


@pages.command()
@click.argument("names", metavar="PAGE...", nargs=-1, required=True)
def delete(names: tuple[str, ...]) -> None:
    """Remove pages for good, and the words that were learned from them."""
    from inkd.pipeline.kept_pages import named
    from inkd.store.journal import damaged_copies
    from inkd.store.state import StoreError
    from inkd.store.writers import Writers

    with _journal() as journal:
        chosen = [page.id for page in named(journal.pages(), names)]
        stroke_ids = [key for page in chosen for key in journal.stroke_ids(page)]
        journal.delete(chosen)
        click.echo("\n".join(f"Deleted {page}" for page in chosen))
        _tell_daemon()
        try:
            try:
                journal.scrub()
            finally:
                Writers().erase(stroke_ids, scrub=True)
        except StoreError as error:
            raise InkError(f"traces may remain until another page is deleted: {error}") from None
    for copy in damaged_copies():
        click.echo(f"inkd: {copy} is left as it is, and may hold these pages too", err=True)


@contextmanager
def _journal() -> "Iterator[Journal]":
    from inkd.store.journal import journal_path, open_journal

    if not journal_path().exists():
        raise InkError(f"no page is stored in {journal_path().parent}")
    with open_journal() as journal:
        yield journal


def _recent(every: "list[ListedPage]", today: bool, since: float | None) -> "list[ListedPage]":
    from inkd.pipeline.kept_pages import written_since
    from inkd.store.journal import midnight

    every = written_since(every, midnight()) if today else every
    return every if since is None else written_since(every, since)


def _tell_daemon() -> None:
    """Asked for its status, it looks for pages that have gone."""
    from inkd.cli.own_daemon import own_daemon

    try:
        if daemon := own_daemon():
            daemon.status()
    except InkError as error:
        click.echo(f"inkd: the daemon may still show them: {error}", err=True)
