"""Where any robot has drawn, and how deep; and the built-in arm's marks, for the viewer."""

import math
import secrets
from collections import deque
from typing import Any

import numpy as np

from inkd.daemon.robot.operator import Operator
from inkd.motion.free_room import FreeRoom
from inkd.motion.limits import TOLERANCE_MM
from inkd.motion.marks import trace_of
from inkd_drivers.robots.robot import T, Trajectory, Z

MAX_MARKS, MARKS_AT_ONCE = 500_000, 20_000


class RecordingOperator(Operator):
    """Keeps the marks of what it sends, as far as the robot confirms them."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._ahead: deque[tuple[float, list[float]]] = deque()
        self.room = FreeRoom()
        # The deepest sent, unless it may be above its lift, where a blind rise could hit a stop.
        self.depth_mm: float | None = None
        self.new_sheet()

    def new_sheet(self) -> None:
        self._sheet = secrets.token_hex(4)
        self._marks: list[list[float]] = []  # x, y, width, and 1 if joined to the one before

    async def send(self, trajectory: Trajectory, *, ends_at_rest: bool = True) -> None:
        self.room.note(trajectory, self.setup)
        self._note_depth(trajectory)
        if self.setup.kind == "sim" and len(self._marks) < MAX_MARKS:
            self._confirm()
            shift_s = self.sent_s - trajectory[0, T]
            for stroke, widths_mm in zip(*trace_of([trajectory], self.setup), strict=True):
                joins = np.arange(len(widths_mm)) > 0
                marks = np.column_stack([stroke.samples[:, :2], widths_mm, joins]).round(2)
                self._ahead.extend(zip(stroke.samples[:, 2] + shift_s, marks.tolist(), strict=True))
        await super().send(trajectory, ends_at_rest=ends_at_rest)

    def drop_unreached(self) -> None:
        self._confirm()
        self._ahead.clear()

    def paper(self, after: str) -> dict[str, Any]:
        """`after` is the last answer's `next`. The arm is x and y on the paper, and its height."""
        self._confirm()
        sheet, _, count = after.partition(":")
        first = int(count) if sheet == self._sheet and count.isdecimal() else 0
        marks, paper_mm = self._marks[first : first + MARKS_AT_ONCE], self.setup.paper_mm
        position = self.robot.progress.position or self.setup.touched_mm[0]
        x, y, z = self.setup.plane.to_paper(np.array(position)).tolist()
        return {
            "sheet": self._sheet,
            "next": f"{self._sheet}:{first + len(marks)}",
            "size": paper_mm,
            "marks": marks,
            "arm": [x, paper_mm[1] - y, z],
        }

    def _note_depth(self, trajectory: Trajectory) -> None:
        setup, position, before_mm = self.setup, self.robot.progress.position, self.depth_mm
        heights_mm = trajectory[:, Z] - setup.workspace.paper_z_mm(trajectory)
        is_low = position and position[2] <= setup.lift_z_mm(position) + TOLERANCE_MM
        if is_low and heights_mm.max() <= setup.lift_mm + TOLERANCE_MM:
            self.depth_mm = max(math.ceil(-10 * heights_mm.min()) / 10, before_mm or 0.0)
        else:
            self.depth_mm = None
        if self.state == "drawing" and self.depth_mm != before_mm:
            self._on_change()

    def _confirm(self) -> None:
        done_s = self.robot.progress.done_s
        while self._ahead and self._ahead[0][0] <= done_s + 1e-9:
            self._marks.append(self._ahead.popleft()[1])
