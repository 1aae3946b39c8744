"""`inkd pages`: the journal."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from typing import TYPE_CHECKING, Any

import click

from inkd.cli import offers
from inkd.cli.arguments import full_option, json_option, output_option
from inkd.cli.batch import Outputs, sizes_of
from inkd.cli.command import group, option, parsed_by, stack
from inkd.cli.printing import print_json, say
from inkd.cli.service import point_to_service_state
from inkd_protocols.errors import InkError

if TYPE_CHECKING:
    from inkd.formats.document import Document
    from inkd.store.journal import Journal
    from inkd.store.kept import ListedPage


def _moment(text: str) -> float:
    try:
        if ":" in text[:3]:
            return datetime.combine(date.today(), time.fromisoformat(text.zfill(5))).timestamp()
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise InkError("give a local time: 9:30, 2025-03-14 or '2025-03-14 09:30'") from None


_time_options = stack(
    option("--today", is_flag=True, help="The pages written on today."),
    option(
        "--since",
        metavar="TIME",
        callback=parsed_by(_moment),
        help="The pages written on since a time, such as 9:30 or 2025-03-14.",
    ),
)


@group
def pages() -> None:
    """List, export or delete the pages that were written.

    The daemon need not be running.

    Examples:
      inkd pages list --today
      inkd pages export -o page.pdf
    """
    point_to_service_state()


@pages.command("list")
@_time_options
@json_option("page")
def list_pages(today: bool, since: float | None, as_json: bool) -> None:
    """Name each page, with its strokes and when it was written.

    A star marks the current one.

    Examples:
      inkd pages list --since 9:30
    """
    from inkd.store.journal import journal_path

    if not journal_path().exists():
        say(f"no page is stored in {journal_path().parent}")
        return
    with _journal() as journal:
        every, current = journal.pages(), journal.desk().page
    shown = set(_recent(every, today, since))
    for number, page in enumerate(every, 1):
        if page not in shown:
            continue
        is_current = page.id == current
        if as_json:
            print_json({**page._asdict(), "number": number, "current": is_current})
        else:
            when = f"{datetime.fromtimestamp(page.first):%Y-%m-%d %H:%M}" if page.first else "blank"
            mark = "*" if is_current else " "
            click.echo(f"{number:4}{mark} {page.id:22} {page.strokes:6} strokes  {when}")


@pages.command()
@click.argument("names", metavar="[PAGE]...", nargs=-1, shell_complete=offers.pages)
@output_option("A file, whose extension is its format, such as .pdf.")
@_time_options
@option("--raw", is_flag=True, help="The ink as it was written, not as it was shown.")
@full_option
@json_option(None)
def export(output: str, full: bool, as_json: bool, **choice: Any) -> None:
    """Write the current page, or the chosen ones, to one file.

    A PAGE is an id or a number from `inkd pages list`, or a range such as 3-7 or 3-.
    Blank pages are skipped.

    Examples:
      inkd pages export --today -o lesson.pdf
      inkd pages export 3-7 --raw -o raw.xopp
    """
    from inkd.formats.document import WriteOptions
    from inkd.formats.registry import ENCODERS, write_document

    outputs = Outputs([], output, None, ENCODERS)
    document, path = kept_document(**choice), outputs.prepare("pages.pdf")
    remarks = document.remarks + write_document(document, path, WriteOptions(full=full))
    for remark in remarks:
        say(remark)
    if as_json:
        print_json({"output": str(path), **sizes_of(document), "remarks": remarks})


def kept_document(
    names: Sequence[str], today: bool = False, since: float | None = None, raw: bool = False
) -> "Document":
    """With no choice, of the current page."""
    from inkd.pipeline.kept_pages import document_of, named

    with _journal() as journal:
        chosen, current = journal.pages(), journal.desk().page
        if names:
            chosen = named(chosen, names)
        elif not today and since is None:
            chosen = [page for page in chosen if page.id == current]
        chosen = _recent(chosen, today, since)
        document = document_of(((journal.strokes(p.id), p.size_mm) for p in chosen), raw)
    if journal.unsound:
        document.remarks.append(f"{journal.unsound} damaged stroke(s) are left out")
    return document


@pages.command()
@click.argument("names", metavar="PAGE...", nargs=-1, required=True, shell_complete=offers.pages)
def delete(names: tuple[str, ...]) -> None:
    """Remove pages for good, and the words that were learned from them.

    A PAGE is an id or a number from `inkd pages list`, or a range such as 3-7 or 3-.

    Examples:
      inkd pages delete 3 5-7
    """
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
        say(f"{copy} is left as it is, and may hold these pages too")


@contextmanager
def _journal() -> "Iterator[Journal]":
    from inkd.store.journal import journal_path, open_journal

    if not journal_path().exists():
        raise InkError(f"no page is stored in {journal_path().parent}: write one with `inkd run`")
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
        say(f"the daemon may still show them: {error}")
