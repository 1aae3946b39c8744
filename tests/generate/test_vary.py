import numpy as np
import pytest
from scipy import ndimage

from inkd.generate.vary.field import KNOT_PX, drifted, steadying
from inkd.generate.vary.warp import topology
from inkd.glyphs.form import drawn
from inkd.glyphs.prepare import as_glyph
from inkd.pipeline.varying import varied_glyph, varied_ink
from inkd_protocols.ink import Stroke
from tests.characters import strokes_of


def ink_of(character, *where):
    return [Stroke(rows) for rows in strokes_of(character, *where)]


def points_of(ink):
    return np.concatenate([stroke.samples for stroke in ink])


def picture_of(ink):
    return drawn([stroke.samples for stroke in ink])


def test_pieces_and_loops_are_counted():
    assert [topology(picture_of(ink_of(each))) for each in "田川"] == [(1, 4), (3, 0)]


def test_a_field_that_would_fold_the_paper_in_one_step_does_not():
    field = np.random.default_rng(0).normal(0, KNOT_PX, (2, 9, 9))
    grid = np.indices((64, 64)).T.astype(float)

    moved = drifted(grid.reshape(-1, 2), field).reshape(grid.shape)
    nudged = [drifted(grid.reshape(-1, 2) + step, field) for step in 1e-4 * np.eye(2)]

    assert abs(moved - grid).mean() > 2
    assert np.linalg.det(np.stack(nudged, axis=1) - moved.reshape(-1, 1, 2)).min() > 0


def test_steadying_lets_a_bar_move_but_not_wave():
    lines = np.zeros((128, 192), np.float32)
    lines[63:65] = 1
    down, right = np.indices((17, 25))
    fields = np.array([[0 * down, 0 * down + 1], [0 * down, np.sin(right)]], float)

    shift, wave = steadying(lines)(fields)

    assert np.allclose(shift[1], shift[1, 8, 12])
    assert shift[1, 8, 12] > 0.3
    assert wave[1, 8, 4:-4].std() < 0.3 * wave[1, 0, 4:-4].std()


@pytest.mark.parametrize("character", "永田川")
def test_a_character_changes_but_keeps_its_pieces_loops_and_timing(character):
    ink = ink_of(character)
    glyph = picture_of(ink)
    for seed in range(2):
        again, pictured = varied_ink(ink, seed=seed), varied_glyph(glyph, seed=seed)

        assert [len(s.samples) for s in again] == [len(s.samples) for s in ink]
        assert np.array_equal(points_of(again)[:, 2:], points_of(ink)[:, 2:])
        assert 0.3 < abs(points_of(again) - points_of(ink))[:, :2].mean() < 4
        assert topology(picture_of(again)) == topology(pictured) == topology(glyph)
        assert as_glyph(pictured) is not None
        assert ((pictured > 127) != (glyph > 127)).sum() > 0.3 * (glyph > 127).sum()


def test_specks_and_pinholes_survive():
    glyph = drawn(strokes_of("三"), 14)
    glyph[35, 20:110:12] = 255
    rows = np.flatnonzero(ndimage.binary_erosion(glyph > 127, iterations=5)[:, 64])
    glyph[rows[0], 40:90:12] = 0

    assert topology(glyph) == (11, 5)
    assert {topology(varied_glyph(glyph, seed=seed)) for seed in range(2)} == {(11, 5)}


def test_a_large_picture_of_hairlines_is_varied_and_stays_whole():
    picture = np.zeros((1100, 1100), np.uint8)
    for place in (100, 550, 1000):
        picture[place : place + 3, 100:1003] = picture[100:1003, place : place + 3] = 255

    again = varied_glyph(picture)

    assert topology(again) == (1, 4)
    assert (again[picture > 0] > 127).mean() < 0.3


def test_more_amount_is_more_change():
    ink = ink_of("川")
    changes = [abs(points_of(varied_ink(ink, a)) - points_of(ink)).mean() for a in (0, 0.2, 0.9)]

    assert changes[0] == 0 < 3 * changes[1] < changes[2]


def test_each_character_of_a_row_changes_in_its_own_way_and_place():
    ink = [stroke for n in range(4) for stroke in ink_of("田", 55 * n)]

    before, after = (points_of(each)[:, :2].reshape(4, -1, 2) for each in (ink, varied_ink(ink)))

    assert np.allclose(
        after.min(axis=1) + after.max(axis=1), before.min(axis=1) + before.max(axis=1)
    )
    assert (after - before).std(axis=0).mean() > 0.3


@pytest.mark.parametrize(
    "path",
    [
        [(5, 5)],
        [(5, 5), (5, 5)],
        [(0, 5), (900, 5)],
        [(5, 0), (5, 1e-6)],
        [(x, x % 2 * 4) for x in range(300)],
    ],
)
def test_awkward_strokes_stay_where_they_were(path):
    stroke = Stroke(np.pad(np.array(path, float), ((0, 0), (0, 4))))
    eraser = Stroke(stroke.samples, "eraser")

    again, same = varied_ink([stroke, eraser], 1)

    assert same is eraser
    assert abs(again.samples - stroke.samples).max() <= 0.25 * np.ptp(path, axis=0).max()
