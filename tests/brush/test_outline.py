import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkd.brush.outline import outlines
from inkd.brush.raster import paint
from inkd.brush.trail import FLATNESS_MM, Trails, trails
from inkd_protocols.ink import PRESSURE, X, Y
from tests.ink_makers import width_mm

TOLERANCE_MM = 0.01
TURNS = np.linspace(0, 4 * np.pi, 90)
# Rows of x, y and pressure.
AWKWARD = {
    "dot": [[0, 0, 1]],
    "resting pen": [[0, 0, 0.5]] * 3,
    "pressing on one spot": [[0, 0, 0], [0, 0, 1], [0.01, 0, 0.2]],
    "taper": [[0, 0, 0], [1, 0, 1]],
    "there and back": [[0, 0, 1], [2, 0, 1], [0, 0, 0]],
    "hairpin": [[0, 0, 1], [2, 0.05, 1], [0, 0.1, 1]],
    "crossing": [[0, 0, 1], [2, 2, 1], [2, 0, 1], [0, 2, 1]],
    "cusps": np.c_[0.3 * (TURNS - np.sin(TURNS)), 0.3 * np.cos(TURNS), np.ones(90)],
    "loop tighter than the nib": np.c_[0.1 * np.sin(TURNS), 0.1 * np.cos(TURNS), np.ones(90)],
}


def samples_of(rows):
    samples = np.zeros((len(rows), 6))
    samples[:, [X, Y, PRESSURE]] = rows
    return samples


def beyond_the_nib_mm(points, samples):
    """By brute force: the nib is stamped all along the path. Negative where there is ink."""
    along = np.linspace(0, len(samples) - 1, 1000)
    along = np.union1d(along, np.arange(len(samples)))
    x, y, pressure = (
        np.interp(along, range(len(samples)), samples[:, c]) for c in (X, Y, PRESSURE)
    )
    return (np.hypot(points[:, :1] - x, points[:, 1:] - y) - width_mm(pressure) / 2).min(axis=1)


def is_filled(points, polygon):
    corners = (polygon @ [1, 1j]) - (points @ [1, 1j])[:, None]
    return np.abs(np.angle(np.roll(corners, -1, axis=1) / corners).sum(axis=1)) > np.pi


def assert_outline_is_what_the_nib_covers(rows, probes):
    samples = samples_of(rows)
    nib = Trails(
        np.c_[samples[:, :2], width_mm(samples[:, PRESSURE]) / 2], np.array([0, len(rows)])
    )
    polygon = outlines(nib).corners
    low, high = samples[:, :2].min(axis=0) - 0.5, samples[:, :2].max(axis=0) + 0.5
    points = np.random.default_rng(0).uniform(low, high, (probes, 2))

    beyond_mm, filled = beyond_the_nib_mm(points, samples), is_filled(points, polygon)

    assert filled[beyond_mm < -TOLERANCE_MM].all(), "a hole"
    assert not filled[beyond_mm > TOLERANCE_MM].any(), "a blot"
    assert beyond_the_nib_mm(polygon, samples).max() < TOLERANCE_MM, "a spike"

    per_mm, paper = 200, np.full((*np.ceil(200 * (high - low)[::-1]).astype(int), 1), 255, np.uint8)
    paint(paper, (nib.discs - [*low, 0]) * per_mm, nib.bounds, np.array([[0.0, 128.0]]))
    greys = paper[*((points - low) * per_mm).astype(int).T[::-1], 0]
    assert (greys[beyond_mm < -TOLERANCE_MM] == 127).all(), "a hole or a bead in the pixels"
    assert (greys[beyond_mm > TOLERANCE_MM] == 255).all(), "a blot in the pixels"


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_strokes_have_no_holes_or_spikes(name):
    assert_outline_is_what_the_nib_covers(AWKWARD[name], probes=3000)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(*[st.floats(0, 1)] * 3), min_size=1, max_size=8))
def test_scribbles_have_no_holes_or_spikes(rows):
    assert_outline_is_what_the_nib_covers(rows, probes=500)


def test_strokes_outlined_together_do_not_affect_each_other():
    strokes = [samples_of(rows) for rows in AWKWARD.values()]

    corners, bounds = outlines(trails_of(*strokes))

    for stroke, polygon in zip(strokes, np.split(corners, bounds[1:-1]), strict=True):
        np.testing.assert_allclose(polygon, outlines(trails_of(stroke)).corners, atol=1e-6)


def trails_of(*strokes, curved=True):
    return trails(strokes, [None] * len(strokes), [curved] * len(strokes))


@pytest.mark.parametrize("count", [12, 400])
def test_a_circle_is_round_and_light_however_it_was_sampled(count):
    turns = np.linspace(0, 4 * np.pi, 2 * count + 1)
    samples = samples_of(np.c_[5 * np.cos(turns), 5 * np.sin(turns), np.ones(len(turns))])

    centres = trails_of(samples).discs[5:-5, :2]

    middles = (centres[1:] + centres[:-1]) / 2
    assert np.hypot(*middles.T) == pytest.approx(5, abs=2 * FLATNESS_MM)
    assert len(centres) < 200


def test_corners_and_swells_survive():
    rows = [[0, 0, 0], [1, 0, 0], [2, 0, 0], [3, 0, 1], [4, 0, 0], [4, 3, 0]]

    assert trails_of(samples_of(rows)).discs[:, :2].tolist() == [r[:2] for r in rows if r[0] != 1]


def test_a_ruled_shape_is_not_rounded():
    rows = [[0, 0, 1], [4, 0, 1], [6, 3, 1]]

    assert len(trails_of(samples_of(rows), curved=False).discs) == 3
    assert len(trails_of(samples_of(rows)).discs) > 3
