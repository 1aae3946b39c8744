import numpy as np
import pytest

from inkd.motion.limits import TOLERANCE_MM, Limits
from inkd.motion.mirror import Mirror
from inkd.motion.safety import UnsafeMove, Workspace
from inkd_drivers.robots.robot import DOWN, T, X, Y, Z
from inkd_protocols.errors import InkError
from tests.motion.rates import assert_inside, assert_within, farthest_mm, path_of
from tests.motion.wild import WORKSPACE, wild_limits, wild_path
from tests.shared_data import SHARED, needs_shared

LIMITS = Limits(100, 1000, 100, 1000)
BED = Workspace((0, 0, -5), (300, 200, 20), floor_depth_mm=1)
LIFT_MM = 2.0


class Desk:
    """A mirror, a clock and a robot that does each piece on time."""

    def __init__(self, workspace=BED, limits=LIMITS, start=(10, 10, LIFT_MM), **settings):
        self.mirror = Mirror(start, workspace, limits, LIFT_MM, **settings)
        self.now_s = self.free_s = self.most_queued_s = 0.0
        self.pieces = []

    def tick(self, step_s=0.01):
        piece = self.mirror.next_piece(self.now_s, max(self.free_s - self.now_s, 0))
        if piece is not None:
            self.free_s = max(self.free_s, self.now_s) + np.ptp(piece[:, T])
            self.most_queued_s = max(self.most_queued_s, self.free_s - self.now_s)
            self.pieces.append(piece)
        self.now_s += step_s

    def write(self, places):
        for place in places:
            self.mirror.add(path_of([place]), self.now_s)
            self.tick()

    def settle(self, step_s=0.01):
        while not self.mirror.idle:
            assert self.now_s < 300
            self.tick(step_s)
        return np.vstack([self.pieces[0][:1], *(piece[1:] for piece in self.pieces)])


def line(start_x, end_x, count, y=10):
    return [(x, y) for x in np.linspace(start_x, end_x, count)]


def landings(rows):
    return rows[:-1][np.diff(rows[:, DOWN]) > 0]


def test_it_does_not_move_before_there_is_ink():
    desk = Desk()
    desk.mirror.pen_up()
    desk.tick(5)
    desk.tick()
    assert not desk.pieces and desk.mirror.idle


def test_it_keeps_close_behind_the_pen_and_never_passes_it():
    desk = Desk()
    for place in line(10, 70, 200):
        desk.write([place])
        assert desk.pieces[-1][:, X].max() <= place[0]
    assert desk.pieces[-1][-1, X] > 69
    assert desk.most_queued_s < 0.08


def test_stalled_input_brakes_lifts_and_lands_again_where_it_left():
    desk = Desk()
    desk.write(line(10, 40, 40))
    rows = desk.settle()
    assert rows[-1, X : Z + 1] == pytest.approx([40, 10, LIFT_MM]) and not rows[-1, DOWN]
    desk.write(line(45, 60, 20))
    rows = desk.settle()
    assert landings(rows)[:, X] == pytest.approx([10, 40], abs=TOLERANCE_MM)
    assert_within(rows, LIMITS)


def test_a_pen_held_still_does_not_blot():
    desk = Desk()
    desk.write(line(10, 20, 40) + [(20, 10), (20.02, 10)] * 50)
    assert desk.mirror.idle and len(landings(desk.settle())) == 1


def test_a_stall_that_ends_before_the_robot_gets_there_leaves_no_lift():
    desk = Desk()
    desk.write(line(10, 200, 5))
    for _ in range(30):
        desk.tick()
    desk.write(line(201, 210, 5))
    assert len(landings(desk.settle())) == 1


def test_travel_overlaps_the_lift_but_only_clear_of_the_paper():
    desk = Desk()
    for y in (10, 30):
        desk.write(line(10, 50, 5, y))
        desk.mirror.pen_up()
    rows = desk.settle()
    between = rows[(rows[:, Y] > 10 + TOLERANCE_MM) & (rows[:, Y] < 30 - TOLERANCE_MM)]
    assert LIFT_MM / 2 < between[:, Z].min() < LIFT_MM - 0.1
    assert not between[:, DOWN].any()


@pytest.mark.parametrize("wait_ticks", [0, 10])
def test_a_hop_is_low_only_to_a_near_stroke_and_a_pen_that_stays_up_gets_the_whole_lift(wait_ticks):
    desk = Desk(hop_mm=0.8)
    for y in (10, 15, 40):
        desk.write(line(10, 14, 20, y))
        desk.mirror.pen_up()
        for _ in range(wait_ticks):
            desk.tick()
    rows = desk.settle()
    near, far = (rows[(rows[:, Y] > a) & (rows[:, Y] < b), Z] for a, b in [(10.1, 14.9), (16, 39)])
    assert near.min() >= 0.4 and near.max() < 0.81 and far.min() > LIFT_MM / 2
    assert rows[-1, Z] == pytest.approx(LIFT_MM)
    assert_within(rows, LIMITS)


def test_a_fast_pen_makes_a_backlog_and_not_a_rush():
    desk = Desk(max_backlog_s=1)
    desk.write(line(10, 290, 10))
    with pytest.raises(InkError, match="more than 1 s behind"):
        desk.write(line(290, 10, 200, y=20))
    assert desk.mirror.backlog_s(desk.now_s) == pytest.approx(1, abs=0.02)
    assert_within(desk.settle(), LIMITS)
    assert desk.most_queued_s < 0.08 and desk.mirror.backlog_s(desk.now_s) == 0


def test_a_flood_of_points_is_refused():
    with pytest.raises(InkError, match="points are waiting"):
        Desk().mirror.add(path_of(line(10, 20, 60_000)), 0)


def test_after_the_queue_runs_dry_it_starts_from_rest():
    desk = Desk()
    desk.write(line(10, 200, 40))
    desk.tick(0.1)
    sent = len(desk.pieces)
    desk.settle()
    last, first = desk.pieces[sent - 1 : sent + 1]
    assert desk.mirror.underruns == 1
    assert first[0, T] > last[-1, T] and (first[0, X:] == last[-1, X:]).all()
    assert_within(np.vstack([first[:1], *(piece[1:] for piece in desk.pieces[sent:])]), LIMITS)


def test_travel_across_the_arms_base_is_refused():
    ring = Workspace((-99, -99, -5), (99, 99, 20), floor_depth_mm=1, reach_mm=(20, 90))
    desk = Desk(ring, start=(30, 0, LIFT_MM))
    with pytest.raises(UnsafeMove, match="base"):
        desk.write([(-30, 0)])
    assert desk.mirror.idle


def test_no_input_however_wild_yields_an_unsafe_move(seeds=80):
    taken = refused = 0
    for seed in range(seeds):
        random = np.random.default_rng(seed)
        limits = wild_limits(random)
        desk = Desk(WORKSPACE, limits, (35, 0, 5), hop_mm=1 + seed % 2, lead_s=0.2, stall_s=0.3)
        ink = []
        for _ in range(3):
            for rows in np.array_split(wild_path(random), random.integers(1, 8)):
                try:
                    desk.mirror.add(rows, desk.now_s)
                    ink += list(rows)
                except UnsafeMove:
                    refused += 1
                for _ in range(random.choice([0, 1, 1, 8])):
                    desk.tick(random.uniform(0, 0.15))
            if random.random() < 0.7:
                desk.mirror.pen_up()
        if ink:
            taken += len(ink)
            rows = desk.settle(0.15)
            # Pieces end between cells, and a cell of tilt can take 0.1 s at these limits.
            assert not desk.mirror.underruns and desk.most_queued_s < 0.2 + 0.15
            assert_within(rows, limits)
            assert_inside(rows, WORKSPACE)
            assert rows[-1, Z] - WORKSPACE.paper_z_mm(rows[-1]) == pytest.approx(LIFT_MM)
            # A still pen's rows are dropped within the tolerance of where it last moved.
            assert farthest_mm(np.array(ink), rows) <= 2 * TOLERANCE_MM
            assert farthest_mm(rows[rows[:, DOWN] == 1], np.array(ink)) <= TOLERANCE_MM
    assert taken > 20 * seeds and refused > seeds / 2


@needs_shared
def test_recorded_words_are_followed_at_under_half_the_lag_of_waiting():
    from benchmarks.mirroring import follow, recorded_paths

    words = list(recorded_paths(SHARED, "nici-words"))[:3]
    live_s, waiting_s = (
        np.median(np.concatenate([follow(word, wait)[0] for word in words]))
        for wait in (False, True)
    )
    assert live_s <= min(0.15, waiting_s / 2)
