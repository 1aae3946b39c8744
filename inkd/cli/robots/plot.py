"""`inkd plot`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from inkd.cli import offers
from inkd.cli.arguments import (
    dry_run_option,
    frame_options,
    json_option,
    output_option,
    page_option,
    paper_options,
    yes_option,
)
from inkd.cli.batch import Outputs, for_each
from inkd.cli.command import checking_call, command, option
from inkd.cli.pages import kept_document
from inkd.cli.printing import Facts, counted, print_text
from inkd.cli.robots.options import robot_table, spec_option
from inkd.cli.service import point_to_service_state
from inkd.cli.settings import config_option

_JOURNAL = "page:"
_layout, _robot = (partial(option, section=section) for section in ("Layout", "Robot"))


@command
@click.argument("file", shell_complete=offers.works)
@spec_option()
@_robot("--outline", is_flag=True, help="Only run round the work, with the pen up.")
@_robot("--resume", is_flag=True, help="Go on from where this plot was broken off.")
@_robot(
    "--origin",
    type=click.Choice(["home", "here"]),
    help="After a reset: home, or take the tip to touch the paper's bottom left corner now.",
)
@output_option(
    "A .gcode file, a timed trajectory in a .csv, or a preview in a .png. May be repeated.",
    required=False,
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
)
@paper_options("the robot's", "where it is on its page")
@_layout("--height", "character_mm", metavar="MM", type=float, help="The height of a character.")
@_layout(
    "--scale",
    metavar="X",
    type=float,
    show_default="1, or less to fit the paper",
    help="The size on the paper, against that on the page.",
)
@_layout("--rotate", "rotation_deg", metavar="DEGREES", default=0.0, help="Turn it clockwise.")
@_layout("--rhythm", is_flag=True, help="Keep the writer's own pace, within the robot's limits.")
@_layout("--shorten-travel", is_flag=True, help="Let the strokes change their order.")
@page_option
@frame_options
@yes_option
@dry_run_option
@json_option(None)
@config_option
def plot(
    file: str,
    spec: str | None,
    output: tuple[Path, ...],
    margin: float,
    page: bool,
    unit_mm: float | None,
    flip_y: bool,
    outline: bool,
    resume: bool,
    origin: str | None,
    yes: bool,
    dry_run: bool,
    as_json: bool,
    **layout_options: Any,
) -> None:
    """Draw with a robot, or write its G-code.

    FILE is ink, an SVG, an image of calligraphy, or a page of the journal: `page:` is the current
    one, and `page:3-5` others.

    A real robot moves only once you confirm, or with --yes. Space pauses, and Ctrl-C stops.

    Examples:
      inkd plot notes.csv -o notes.gcode -o preview.png
      inkd plot yong.jpg --height 100 --align centre --robot grbl:/dev/ttyUSB0
      inkd plot page: --robot sim
    """
    from inkd.formats.document import Frame
    from inkd.motion.job import Job
    from inkd.motion.layout import Layout
    from inkd.pipeline import plotting
    from inkd.pipeline.plotting_preview import spoken
    from inkd_drivers.robots.opening import kind_of

    if not (spec or output):
        raise click.UsageError("give a --robot to draw with, or -o OUT.gcode; `sim` is built in")
    if not spec and (outline or resume or origin):
        raise click.UsageError("--outline, --resume and --origin need a --robot")
    guards = [Outputs([file], str(path), None, plotting.EXTENSIONS) for path in output]
    with checking_call():
        layout = Layout(margin_mm=margin, **layout_options)

    setup = plotting.setup_of(kind_of(spec) if spec else None, robot_table())
    is_kept = file.startswith(_JOURNAL)
    planned: tuple[plotting.Work, Job] | None = None

    def plan(_: str) -> Facts:
        nonlocal planned
        if is_kept:
            point_to_service_state()
            names = file.removeprefix(_JOURNAL)
            work = plotting.work_of(kept_document([names] if names else []))
        else:
            work = plotting.read_work(file, page=page, frame=Frame(unit_mm, flip_y))
        job = plotting.planned(work, setup, layout)
        for guard in guards:
            guard.prepare(file)
        written, planned = plotting.write_job(job, output, file), (work, job)
        sheets, (width_mm, height_mm) = len(job.sheets), job.paper_mm
        if not as_json:
            paper = f"{counted(sheets, 'sheet')} of {width_mm:g} x {height_mm:g} mm"
            print_text(f"{paper}, about {spoken(job.duration_s)}.")
            if len(written) > len(output):
                print_text(f"Wrote {len(written)} files: G-code takes one for each sheet.")
        facts = {"sheets": sheets, "duration_s": round(job.duration_s, 1), "remarks": job.remarks}
        return {"outputs": list(map(str, written)), **facts}

    for_each([file], plan, as_json=as_json, are_files=not is_kept)
    if spec and planned:
        from inkd.cli.robots.controls import Request
        from inkd.cli.robots.plot_run import carry_out

        carry_out(Request(spec, Path(file).name, *planned, outline, resume, origin), yes, dry_run)
