"""`inkd enroll`, `identify`, `verify` and `hands`: who wrote it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from inkd.cli import offers
from inkd.cli.arguments import (
    files_argument,
    json_option,
    name_argument,
    output_option,
    page_option,
    together_option,
)
from inkd.cli.batch import Outputs, for_each
from inkd.cli.command import command, group
from inkd.cli.printing import Facts, counted, print_text, report
from inkd.cli.service import point_to_service_state

if TYPE_CHECKING:
    from inkd.pipeline.authorship import Hands
    from inkd.pipeline.authorship_samples import Work

_RUNNERS_UP = 3


@command
@name_argument(offers.own_hands)
@files_argument(images=True, deep=True)
@page_option
@json_option()
def enroll(name: str, files: list[str], page: bool, as_json: bool) -> None:
    """Learn a hand, for `identify` and `verify`.

    Give a few dozen characters, a page of pen ink, or five signatures. A folder gives all that
    is below it. Enrolling a name again adds to it.

    Examples:
      inkd enroll Yan duobaota/
    """
    from inkd.pipeline.authorship_samples import samples_in

    known = _hands()
    known.check_free(name)

    def add(source: str) -> Facts:
        samples, remarks = samples_in(source, page=page)
        return {"samples": len(samples), "new": known.add(name, samples), "remarks": remarks}

    try:
        for_each(files, add, as_json=as_json)
    finally:
        known.prepare()
        if not as_json and (own := known.enrolment(name)):
            print_text(f"{own.name}: {_held(own.images, own.inks)}")


@command
@files_argument(images=True)
@page_option
@together_option
@json_option()
def identify(files: list[str], page: bool, together: bool, as_json: bool) -> None:
    """Say which enrolled hand or master wrote it, if any.

    Examples:
      inkd identify scroll.jpg --page
    """
    known = _hands()

    def judge(work: Work, source: str, title: str) -> Facts:
        found = known.identify(work)
        if not as_json:
            who = " ".join(filter(None, (found.name, found.pinyin))) or "nobody known"
            best = list(found.scores.items())[:_RUNNERS_UP]
            print_text(f"{title}: {who} ({', '.join(f'{n} {s:+.2f}' for n, s in best)})")
        return asdict(found)

    _judge_each(known, files, judge, page=page, together=together, as_json=as_json)


@command
@name_argument(offers.hands)
@files_argument(images=True)
@output_option("Draw the verdict: a .png, or a folder, ending with /.", required=False)
@page_option
@together_option
@json_option()
def verify(
    name: str, files: list[str], page: bool, together: bool, output: str | None, as_json: bool
) -> None:
    """Say whether it is in NAME's hand, and what differs most.

    This is evidence. It is not an appraisal, and it is not safe as a login.

    Examples:
      inkd verify Yan scroll.jpg --page -o verdict.png
    """
    outputs = None if output is None else Outputs(files, output, None, [".png"], as_one=together)
    known = _hands()
    label = known.hand(name).label

    def judge(work: Work, source: str, title: str) -> Facts:
        verdict = known.verify(name, work)
        if outputs:
            from inkd.pipeline.authorship_sheet import write_sheet

            write_sheet(known, name, work, verdict, path := outputs.prepare(source))
            outputs.keep(path, source)
        if not as_json:
            print_text(f"{title}: {verdict.about(label)} (score {verdict.score:+.2f})")
            print_text("\n".join(f"  {reason}" for reason in verdict.reasons))
        return {"name": label, **asdict(verdict)}

    _judge_each(known, files, judge, page=page, together=together, as_json=as_json)


@group
def hands() -> None:
    """List or forget the hands that are enrolled.

    Examples:
      inkd hands list
      inkd hands forget Yan
    """


@hands.command("list")
@json_option("hand")
def list_hands(as_json: bool) -> None:
    """Name each enrolled hand, and the masters who come enrolled.

    Examples:
      inkd hands list --json
    """
    for each in _hands().listed():
        held = "comes with inkd" if each.master else _held(each.images, each.inks)
        label = f"{each.name} {each.pinyin or ''}".strip()
        report(asdict(each), f"{label}: {held}", as_json)


@hands.command()
@name_argument(offers.own_hands)
def forget(name: str) -> None:
    """Remove an enrolled hand and its samples for good.

    Examples:
      inkd hands forget Yan
    """
    gone = _hands().forget(name)
    print_text(f"Forgot {gone.name}: {_held(gone.images, gone.inks)}")


def _hands() -> Hands:
    from inkd.pipeline.authorship import Hands

    point_to_service_state()
    known = Hands()
    known.enrolled()  # a store that cannot be used fails once, before any work
    return known


def _held(images: int, inks: int) -> str:
    counts = ((images, "image"), (inks, "pen sample"))
    return " and ".join(counted(count, kind) for count, kind in counts if count)


def _judge_each(
    known: Hands,
    files: Sequence[str],
    judge: Callable[[Work, str, str], Facts],
    *,
    page: bool,
    together: bool,
    as_json: bool,
) -> None:
    """`judge` is given a work, the file that its picture is named after, and its title."""
    from inkd.pipeline.authorship_samples import Work, samples_in

    works: list[tuple[str, Work]] = []

    def read(source: str) -> Facts:
        samples, remarks = samples_in(source, page=page)
        work = Work.of(samples, known.space)
        if together:
            works.append((source, work))
            return {"remarks": remarks}
        facts = judge(work, source, click.format_filename(source))
        return {**facts, "remarks": [*remarks, *facts.get("remarks", ())]}

    def judge_all(first: str) -> Facts:
        whole = Work.joined([work for _, work in works])
        return {"files": [source for source, _ in works], **judge(whole, first, "together")}

    try:
        for_each(files, read, as_json=as_json and not together)
    finally:
        if works:
            for_each([works[0][0]], judge_all, as_json=as_json)
