"""`inkd style`: which script, and how it is written."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from inkd.cli.arguments import files_argument, json_option, page_option, together_option
from inkd.cli.batch import for_each
from inkd.cli.command import command
from inkd.cli.printing import Facts, print_json, print_text

if TYPE_CHECKING:
    from inkd.pipeline.styling import Measured, Style, WorkStyle

_LEAST_SHOWN = 0.01


@command
@files_argument(images=True)
@page_option
@together_option
@json_option()
def style(files: list[str], page: bool, together: bool, as_json: bool) -> None:
    """Name the script of calligraphy, and measure how it is written.

    Examples:
      inkd style scroll.jpg --page
    """
    from inkd.pipeline.styling import characters_in, measured, work_style

    work: list[Measured] = []
    judged: dict[str, list[str]] = {}  # each file's remarks

    def judge(source: str) -> Facts:
        characters = characters_in(source, page=page)
        several = [measured(each) for each in characters]
        remarks = {"remarks": list(dict.fromkeys(r for each in characters for r in each.remarks))}
        if together:
            work.extend(several)
            judged[source] = remarks["remarks"]
            return remarks
        found = work_style(several, page=page)
        if not as_json:
            _show(click.format_filename(source), found)
        return {**found, **remarks}

    try:
        for_each(files, judge, as_json=as_json and not together)
    finally:
        if work:
            found = work_style(work, page=page)
            if as_json:
                said = [remark for remarks in judged.values() for remark in remarks]
                names = {"file": next(iter(judged)), "files": list(judged)}
                print_json({**names, **found, "remarks": list(dict.fromkeys(said))})
            else:
                _show("together", found)


def _show(name: str, found: WorkStyle) -> None:
    from inkd.style import wording

    print_text(f"{name}: {_verdict(found)}")
    for number, each in enumerate(found["characters"], 1):
        print_text(f"  {number:3} at {each['box'][0]:.0f},{each['box'][1]:.0f}: {_verdict(each)}")
    if found["count"] > 1:
        print_text(f"  The median of {found['count']} characters or words:")
    for feature, value in found["features"].items():
        print_text(f"  {wording.label(feature):36}{value:7.2f}{wording.unit(feature)}")


def _verdict(found: Style) -> str:
    if found["script"] is None:
        return "none of the five Chinese scripts"
    ranked = sorted(found["probabilities"].items(), key=lambda each: -each[1])
    return ", ".join(f"{name} {share:.0%}" for name, share in ranked if share >= _LEAST_SHOWN)
