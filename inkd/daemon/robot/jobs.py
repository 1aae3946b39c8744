"""The slow work of the robot's process: compiling the planners, and planning a job."""

from collections.abc import Awaitable, Callable
from functools import partial

import numpy as np

from inkd.daemon.robot import operator_job
from inkd.daemon.robot.operator import Operator
from inkd.motion.job import Job
from inkd.motion.layout import Layout
from inkd.motion.live import LivePage
from inkd.motion.mirror import Mirror
from inkd.motion.setup import Setup
from inkd.motion.tables import from_table
from inkd.pipeline.plotting import Page, Work, planned
from inkd_protocols.encoding import unpack_rows
from inkd_protocols.ink import WIDTH, Rows, Stroke
from inkd_protocols.messages import Message


def warm_up() -> None:
    """So that nothing compiles with a brush on the paper."""
    setup = Setup.of("sim")
    page, start = LivePage(setup.paper_mm, setup), setup.above(20, 20)
    points = np.array([[20 + n, 180 + n % 2, n / 100, 0.5, 0, 0, 1] for n in range(8)])
    page.final_stroke(points, start)
    mirror = Mirror(start, setup.workspace, setup.limits, setup.lift_mm)
    mirror.add(page.wet_stroke().rows(points), 0.0)
    for _ in range(2):
        mirror.next_piece(0.0, 0.01)


def planned_job(
    request: Message, operator: Operator, setup: Setup
) -> Callable[[], Awaitable[None]]:
    """Checked whole. Calling it draws it."""
    rows = unpack_rows(request["points"]).astype(np.float64)
    layout = from_table(Layout, request.get("layout", {}), "layout")
    job = job_of(rows, request, operator, setup, layout)
    start = operator_job.bookmark_in(job) if request.get("resume") else None
    if request.get("outline"):
        return partial(operator_job.run, operator, job.outline(start.sheet if start else 0))
    return partial(operator_job.draw, operator, job, start)


def job_of(rows: Rows, request: Message, operator: Operator, setup: Setup, layout: Layout) -> Job:
    strokes = np.split(rows, np.cumsum(request["counts"])[:-1])
    page = Page(
        [Stroke(stroke[:, :WIDTH]) for stroke in strokes],
        [stroke[:, WIDTH] if request.get("widths") else None for stroke in strokes],
        request.get("characters"),
    )
    job = planned(Work([page], []), setup, layout)
    operator_job.check_job(job, operator.robot)
    return job
