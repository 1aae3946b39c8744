"""What a trajectory does, worked out without the code under test."""

import numpy as np

from inkd_drivers.robots.robot import COLUMNS, DOWN, TILT_X, TILT_Y, T, X, Y, Z


def path_of(places, down=1):
    places = np.array(places, float)
    path = np.zeros((len(places), COLUMNS))
    path[:, X : X + places.shape[1]], path[:, DOWN] = places, down
    return path


def peaks(rows):
    """The greatest speeds, then accelerations, of x and y, z and tilt, from rest and to rest."""
    rows = np.vstack([rows[0], rows, rows[-1]])
    rows[0, T] -= 1e-9
    rows[-1, T] += 1e-9
    t, x, y, z, tilt_x, tilt_y, _ = rows.T
    assert (np.diff(t) > 0).all()
    speeds = np.diff([x + 1j * y, z, tilt_x + 1j * tilt_y]) / np.diff(t)
    accelerations = np.diff(speeds) / np.diff((t[1:] + t[:-1]) / 2)
    return np.abs(speeds).max(axis=1), np.abs(accelerations).max(axis=1)


def assert_within(rows, limits):
    speeds, accelerations = peaks(rows)
    assert (speeds <= limits.speeds * 1.00001).all()
    assert (accelerations <= limits.accelerations * 1.00001).all()


def assert_inside(rows, workspace):
    _, x, y, z, tilt_x, tilt_y, _ = np.vstack([rows, (rows[1:] + rows[:-1]) / 2]).T
    for axis, low, high in zip((x, y, z), workspace.low_mm, workspace.high_mm, strict=True):
        assert low - 1e-6 <= axis.min() and axis.max() <= high + 1e-6
    level, per_x, per_y = workspace.paper
    assert (z >= level + per_x * x + per_y * y - workspace.floor_depth_mm - 1e-6).all()
    radius = np.hypot(x, y)
    assert workspace.reach_mm[0] <= radius.min() and radius.max() <= workspace.reach_mm[1]
    assert np.hypot(tilt_x, tilt_y).max() <= workspace.max_tilt_deg + 1e-6


def farthest_mm(rows, line):
    """The greatest distance in x and y from any of the rows to a line of rows."""
    points, corners = (r[:, 1] + 1j * r[:, 2] for r in (rows, line))
    steps = np.diff(corners, append=corners[-1])
    offsets = points[:, None] - corners
    parts = np.clip((offsets * steps.conj()).real / np.maximum(abs(steps) ** 2, 1e-30), 0, 1)
    return abs(offsets - parts * steps).min(axis=1).max()


def assert_safe(rows, setup):
    """From the settings themselves, and not through the gate that the planner uses."""
    left, bottom, right, top = np.add(setup.bed_mm, (-1e-5, -1e-5, 1e-5, 1e-5))
    assert ((rows[:, [X, Y]] >= (left, bottom)) & (rows[:, [X, Y]] <= (right, top))).all()
    inner, outer = setup.reach_mm or (0, np.inf)
    assert (
        inner <= np.hypot(*rows[:, [X, Y]].T).min() <= np.hypot(*rows[:, [X, Y]].T).max() <= outer
    )
    touched = np.array(setup.touched_mm)
    slope = np.linalg.solve(np.c_[touched[:, :2], np.ones(3)], touched[:, 2])
    heights = rows[:, Z] - rows[:, [X, Y]] @ slope[:2] - slope[2]
    assert heights.min() >= -setup.depth_mm - 1e-5
    assert heights[[0, -1]].min() >= setup.lift_mm - 0.11
    assert np.hypot(rows[:, TILT_X], rows[:, TILT_Y]).max() <= setup.tilt_deg + 1e-5
    steps = np.diff(rows[:, T])
    velocities = np.diff(rows[:, X : Z + 1], axis=0) / steps[:, None]
    changes = np.diff(velocities, axis=0) / ((steps[1:] + steps[:-1]) / 2)[:, None]
    for rates, limits in (velocities, setup.limits.speeds), (changes, setup.limits.accelerations):
        assert np.hypot(*rates[:, :2].T).max() <= limits[0] * 1.001
        assert np.abs(rates[:, 2]).max() <= limits[1] * 1.001
