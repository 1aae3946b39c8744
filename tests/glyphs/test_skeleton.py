import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

from inkd.glyphs.form import SIZE_PX, drawn, fitted
from inkd.glyphs.skeleton import METHODS, skeleton
from inkd.glyphs.skeleton.ridge import followed
from inkd.glyphs.skeleton.specks import bordered, despeckled, flip_small
from inkd.training.roughen import roughened
from inkd_protocols.errors import InkError

pytestmark = pytest.mark.xdist_group("skeleton")  # so that the kernels compile once
every_method = pytest.mark.parametrize("method", METHODS)

# A box, a cross, a slant and a short stroke: four pieces and one hole.
PATHS = [
    np.array(path, float)
    for path in (
        [(0, 0), (40, 0), (40, 45), (0, 45), (0, 0)],
        [(55, 30), (100, 26)],
        [(78, 0), (78, 100)],
        [(50, 62), (5, 100)],
        [(48, 88), (60, 98)],
    )
]
GLYPH = drawn(PATHS, 8)
CENTRES = np.vstack(
    [np.linspace(path[:-1], path[1:], 2000).reshape(-1, 2) for path in fitted(PATHS, 8)]
)


def topology(mask):
    return ndimage.label(mask, np.ones((3, 3)))[1], ndimage.label(~np.pad(mask, 1))[1] - 1


def has_block(lines):
    return (lines[1:, 1:] & lines[1:, :-1] & lines[:-1, 1:] & lines[:-1, :-1]).any()


def agreement(lines, tolerance_px):
    """The lesser of precision and recall, with the lines scaled to the glyph's size."""
    found = (np.argwhere(lines)[:, ::-1] + 0.5) * SIZE_PX / len(lines)
    pairs = (found, CENTRES), (CENTRES[::10], found)
    return min(np.mean(KDTree(b).query(a)[0] <= tolerance_px) for a, b in pairs)


@every_method
@pytest.mark.parametrize("size_px", [40, 128, 400])
def test_lines_are_thin_centred_and_keep_the_topology_at_any_size(method, size_px):
    coverage = np.array(Image.fromarray(GLYPH).resize((size_px,) * 2, Image.Resampling.BICUBIC))

    lines = skeleton(coverage, method)

    assert topology(lines) == (4, 1)
    assert not has_block(lines)
    assert (coverage[lines] > 127).all()
    assert agreement(lines, max(2, SIZE_PX / size_px)) > 0.9


@every_method
def test_specks_and_pinholes_leave_no_mark(method):
    coverage = GLYPH.copy()
    coverage[70:72, 110:112] = 255
    coverage[80:82, 93:95] = 0
    assert topology(coverage > 127) == (5, 2)

    assert topology(skeleton(coverage, method)) == (4, 1)


def test_the_default_follows_the_centre_of_ragged_ink():
    rough = roughened(GLYPH, np.random.default_rng(0))

    assert agreement(skeleton(rough), 1.5) > 0.95


@every_method
def test_every_character_of_a_page_is_treated_alike(method):
    page = np.zeros((300, 700), np.uint8)
    corners = [(0, 0), (31, 150), (172, 283)]
    for top, left in corners:
        page[top : top + SIZE_PX, left : left + SIZE_PX] = GLYPH

    lines = skeleton(page, method)

    assert topology(lines) == (12, 3)
    for top, left in corners:
        assert agreement(lines[top : top + SIZE_PX, left : left + SIZE_PX], 2) > 0.9


@every_method
@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (200, 2), (60, 60)])
def test_paper_has_no_lines_and_solid_ink_has_one_piece(method, shape):
    assert not skeleton(np.zeros(shape, np.uint8), method).any()
    lines = skeleton(np.full(shape, 255, np.uint8), method)
    assert (lines.shape, topology(lines)) == (shape, (1, 0))


def blots(seed):
    rng = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(rng.normal(size=rng.integers(5, 70, 2)), rng.uniform(0, 3))
    return (field > 0) * np.uint8(255)


def test_thinning_keeps_the_topology_of_any_ink_under_any_ridge():
    for seed in range(30):
        ink, _ = despeckled(blots(seed))
        ridge = np.random.default_rng(seed).normal(0, 5, blots(seed).shape).astype(np.float32)

        assert topology(skeleton(blots(seed), "template")) == topology(ink > 0)
        assert topology(followed(ridge, ink)) == topology(ink > 0)


def test_only_small_regions_are_flipped_and_none_is_left():
    for seed in range(30):
        before = bordered(blots(seed))
        after = before.copy()

        flip_small(after, 6.0)

        for tone, joins in ((1, np.ones((3, 3))), (0, None)):
            regions, _ = ndimage.label(before == tone, joins)
            flipped = regions[(before == tone) & (after != tone)]
            assert (np.bincount(regions.ravel())[flipped] <= 6).all()
            assert (np.bincount(ndimage.label(after == tone, joins)[0].ravel())[1:] > 6).all()


def test_a_stroke_that_the_ridge_misses_is_not_lost():
    lines = followed(np.full(GLYPH.shape, -20, np.float32), bordered(GLYPH))

    assert agreement(lines, 4) > 0.85


def test_a_bump_grows_no_spur_but_a_short_stroke_stays():
    coverage = np.zeros((60, 100), np.uint8)
    coverage[30:39, 5:95] = 255
    coverage[28:30, 25] = 255
    coverage[16:30, 60:67] = 255

    above = skeleton(coverage, "template")[:32]

    assert not above[:, :50].any()
    assert above[:22, 60:67].any()


def test_crossing_diagonals_leave_no_block():
    diagonal = np.abs(np.subtract.outer(np.arange(40), np.arange(40))) <= 2

    for method in METHODS:
        assert not has_block(skeleton((diagonal | diagonal[::-1]) * np.uint8(255), method))


def test_an_unknown_method_is_refused():
    with pytest.raises(InkError, match="choose from template, segments, network"):
        skeleton(GLYPH, "thinning")
