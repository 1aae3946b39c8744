import numpy as np
import pytest

from inkd.glyphs.strokes import traced
from inkd.glyphs.strokes.classes import class_of
from inkd.glyphs.strokes.paths import mismatches, spaced
from inkd.pipeline.tracing import ink_of
from inkd.training.roughen import roughened
from inkd_protocols.errors import InkError
from tests.glyphs.sticks import CROSS, KING, MOUTH, RIVER, brushed, paths


@pytest.mark.parametrize(
    ("written", "size_px"),
    [(KING, 64), (KING, 700), (RIVER, 128), (CROSS, 128), (MOUTH, 64), (MOUTH, 700)],
)
def test_strokes_come_in_order_from_tip_to_tip(written, size_px):
    strokes = traced(brushed(written, size_px))

    assert len(strokes) == len(written)
    gaps = mismatches([stroke.path * 100 / size_px for stroke in strokes], written)[0]
    assert gaps.diagonal().max() < 3


def test_a_crossing_neither_bends_nor_swells_a_stroke():
    _, down = traced(brushed(CROSS, 200))

    assert np.allclose(down.path[:, 0], 100, atol=0.7)
    assert np.allclose(down.path[[0, -1], 1], [16, 184], atol=1.5)
    assert np.allclose(down.widths, 14, atol=1.5)


def test_ragged_edges_and_specks_leave_the_paths_smooth():
    strokes = traced(roughened(brushed(CROSS), np.random.default_rng(1)))

    assert len(strokes) == 2
    for stroke in strokes:
        steps = np.diff(spaced(stroke.path, 1) @ [1, 1j])
        assert abs(np.angle(steps[1:] / steps[:-1], deg=True)).max() < 5


@pytest.mark.parametrize(
    ("points", "kind"),
    [
        ((10, 50, 90, 44), "horizontal"),
        ((10, 70, 35, 55), "horizontal"),
        ((46, 8, 50, 12, 50, 90), "vertical"),
        ((60, 10, 55, 45, 40, 70, 15, 88), "left-falling"),
        ((45, 40, 68, 72, 92, 82), "right-falling"),
        ((10, 76, 60, 87, 94, 88), "right-falling"),
        ((45, 10, 55, 20), "dot"),
        ((18, 76, 13, 90), "dot"),
        ((20, 20, 80, 18, 76, 70), "compound"),
        ((50, 10, 50, 90, 38, 82), "compound"),
    ],
)
def test_classes(points, kind):
    assert class_of(paths(points)[0], 100) == kind


def test_awkward_shapes_give_usable_ink():
    radii = np.hypot(*np.mgrid[-30:31, -30:31])
    shapes = [radii < 25, abs(radii - 25) < 3, radii < 1, np.ones((1, 900)), np.eye(50)]

    for shape in shapes:
        samples = np.concatenate([s.samples for s in ink_of((shape * 255).astype(np.uint8))])
        assert np.isfinite(samples).all()
        assert (samples[:, :2] > -2).all() and (samples[:, 1::-1] < np.add(shape.shape, 2)).all()


def test_nothing_and_too_much_are_refused():
    hatching = np.zeros((340, 340), np.uint8)
    with pytest.raises(InkError, match="no ink"):
        traced(hatching)
    hatching[np.arange(340) % 7 < 2] = 255
    with pytest.raises(InkError, match="too much"):
        traced(hatching, "template")
