"""Draws from the backlog: one final stroke, or wet ink for as long as it keeps coming."""

import asyncio
import time
from collections.abc import Callable
from itertools import islice

import numpy as np

from inkd.daemon.robot.backlog import Backlog, Waiting
from inkd.daemon.robot.operator import Interrupted, Operator
from inkd.motion import moves
from inkd.motion.curves import along
from inkd.motion.line import TILTS, XYZ
from inkd.motion.live import LivePage, WetStroke
from inkd.motion.mirror import MAX_LEAD_S, Mirror
from inkd_drivers.robots.robot import DOWN, T, Trajectory
from inkd_protocols.ink import Rows

TICK_S = 0.01
REST_S = 0.3
# A real controller reports where it is only a few times a second, and so needs more in hand.
SIM_LEAD_S = 0.05
# After a pause, a stroke goes on from this far back on the paper, so that the ramps leave no gap.
OVERLAP_MM = 2.5


async def draw_final(operator: Operator, page: LivePage, stroke: Waiting) -> None:
    """If it is interrupted, the stroke is left with what the controller had not confirmed."""
    rows = stroke.rows[stroke.first_row :]
    x, y, z = operator.last_row[XYZ]
    pieces, start_s = page.final_stroke(rows, (x, y, z)), operator.sent_s
    try:
        for piece in pieces:
            await operator.send(piece)
        await operator.finish()
    except Interrupted:
        page.take_as_dry()
        whole = moves.joined(pieces, start_s)
        stroke.first_row += _rows_drawn(rows, page, whole, operator.robot.progress.done_s)
        raise


def _rows_drawn(rows: Rows, page: LivePage, trajectory: Trajectory, done_s: float) -> int:
    inked_mm = np.r_[0, (np.diff(along(trajectory)) * trajectory[1:, DOWN]).cumsum()]
    share = np.interp(done_s, trajectory[:, T], inked_mm) / max(inked_mm[-1], 1e-9)
    return _row_before(rows, page, share * _along_mm(rows, page)[-1])


def _along_mm(rows: Rows, page: LivePage) -> Rows:
    gone_mm: Rows = np.r_[0, np.hypot(*np.diff(rows[:, :2], axis=0).T).cumsum()]
    return gone_mm * page.placement.scale


def _row_before(rows: Rows, page: LivePage, reached_mm: float) -> int:
    return max(int(_along_mm(rows, page).searchsorted(reached_mm - OVERLAP_MM)) - 1, 0)


class Mirroring:
    """One stroke at a time, so that two pens are never joined. It starts and ends at rest."""

    def __init__(self, operator: Operator, page: LivePage, backlog: Backlog, page_id: str) -> None:
        self._operator, self._page, self._backlog, self._page_id = operator, page, backlog, page_id
        setup, (x, y, z) = operator.setup, operator.last_row[XYZ]
        lead_s = SIM_LEAD_S if setup.kind == "sim" else MAX_LEAD_S
        self._mirror = Mirror(
            (x, y, z),
            setup.workspace,
            setup.limits,
            setup.lift_mm,
            hop_mm=setup.hop_mm,
            lead_s=lead_s,
        )
        self._ended: dict[Waiting, float] = {}  # wholly in the mirror, and since when
        self._open: tuple[Waiting, WetStroke] | None = None
        self._fed = 0

    async def run(self, is_cut_short: Callable[[], bool]) -> None:
        operator, mirror, busy_at = self._operator, self._mirror, time.monotonic()
        try:
            while (now_s := time.monotonic()) < busy_at + REST_S or not mirror.idle or self._open:
                if is_cut_short():
                    raise Interrupted(operator.reason)
                self._feed()
                piece = mirror.next_piece(time.monotonic(), operator.robot.progress.queued_s)
                if piece is not None:
                    await operator.send(piece, ends_at_rest=not mirror.moving)
                    busy_at = now_s
                await asyncio.sleep(TICK_S)
            self._strike_off()
            if is_cut_short():
                raise Interrupted(operator.reason)
            if operator.last_row[TILTS].any():
                path = np.array([operator.last_row] * 2)
                path[1, TILTS] = 0
                await operator.send(moves.stopping_at(path, operator.setup))
            await operator.finish()
        except Interrupted:
            self._keep_the_rest()
            raise

    def _feed(self) -> None:
        self._strike_off()
        # Later strokes stay in the backlog, where an erase can still reach them.
        if not self._open and len(self._ended) < 2:
            first = islice(self._backlog.waiting.values(), len(self._ended) + 1)
            stroke = next((each for each in first if each not in self._ended), None)
            if stroke and stroke.page == self._page_id:
                self._open, self._fed = (stroke, self._page.wet_stroke()), stroke.first_row
        if not self._open:
            return
        stroke, wet = self._open
        is_erased = stroke.stroke not in self._backlog.waiting
        if not is_erased and len(rows := stroke.rows[self._fed :]):
            self._mirror.add(wet.rows(rows), time.monotonic())
            self._fed += len(rows)
        if stroke.is_lifted or is_erased:
            self._mirror.add(wet.last_rows(), time.monotonic())
            self._mirror.pen_up()
            self._ended[stroke], self._open = time.monotonic(), None

    def _strike_off(self) -> None:
        now_s = time.monotonic()
        oldest_s = now_s - self._mirror.backlog_s(now_s)
        for stroke in [each for each, ended_s in self._ended.items() if ended_s < oldest_s]:
            del self._ended[stroke]
            self._backlog.remove(stroke.stroke)

    def _keep_the_rest(self) -> None:
        """Only the oldest stroke in the mirror can have been begun."""
        strokes = [*self._ended, *(self._open[:1] if self._open else ())]
        if not strokes or (position := self._operator.robot.progress.position) is None:
            return
        rows = strokes[0].rows[strokes[0].first_row :]
        place = self._operator.setup.plane.to_paper(np.array(position))[:2]
        gaps_mm = np.hypot(*(self._page.placement.of_points(rows[:, :2]) - place).T)
        if len(near := np.flatnonzero(gaps_mm < OVERLAP_MM)):
            strokes[0].first_row += _row_before(
                rows, self._page, _along_mm(rows, self._page)[near[0]]
            )
