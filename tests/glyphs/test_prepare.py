import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage

from inkd.glyphs.form import drawn
from inkd.glyphs.masks import grown
from inkd.glyphs.page import pieces_of
from inkd.glyphs.prepare import as_glyph, glyph_of, prepared
from inkd_protocols.errors import InkError
from tests.glyphs.picture_makers import (
    BLACK,
    CREAM,
    RED,
    SHAPES,
    glyph,
    overlap,
    paths_of,
    photographed,
    ruled,
    sheet,
    single,
)

INK = single("永")


def cleaned(image):
    return prepared(np.asarray(image))


def paper(size=INK.size):
    return Image.new("RGB", size, CREAM)


def sealed(ground):
    image = Image.new("RGB", INK.size, ground)
    for inset in (0, 25, 50):
        box = [170 + inset, 170 + inset, 340 - inset, 340 - inset]
        ImageDraw.Draw(image).rectangle(box, outline=RED, width=12)
    return image


def shadowed():
    image = paper()
    ImageDraw.Draw(image).polygon([150, 0, 376, 0, 376, 376, 250, 376], (120, 115, 105))
    return image


@pytest.mark.parametrize(
    "options",
    [
        {"shade": 0.7},
        {"paper": shadowed()},
        {"colour": (170, 170, 170)},
        {"colour": CREAM, "paper": BLACK, "shade": 0.4},
        {"paper": sealed(CREAM)},
        {"colour": CREAM, "paper": sealed(BLACK)},
        {"colour": RED},
        {"colour": RED, "paper": BLACK},
        {"paper": RED},
        {"paper": ruled(paper(), RED, 296, 4)},
        {"paper": ruled(paper(), (90, 90, 90), 296, 3)},
    ],
    ids=[
        "uneven light",
        "shadow",
        "pencil",
        "rubbing",
        "seal",
        "seal on a rubbing",
        "red ink",
        "red on black",
        "red paper",
        "red grid",
        "grey grid",
    ],
)
def test_only_the_writing_is_left(options):
    assert overlap(cleaned(photographed(INK, **options)), INK) > 0.92


@pytest.mark.parametrize(("colour", "ground", "degrees"), [(CREAM, BLACK, 6), (BLACK, CREAM, 0)])
def test_a_mount_or_table_of_the_inks_tone_is_left_out(colour, ground, degrees):
    def mounted(image, fill):
        return ImageOps.expand(image.rotate(degrees, expand=True, fillcolor=fill), 30, fill)

    image = mounted(photographed(INK, colour, ground), colour)
    assert overlap(cleaned(image), mounted(INK, 0)) > 0.92


@pytest.mark.parametrize("character", ["永", "林", "大"])
@pytest.mark.parametrize("is_light", [False, True])
def test_a_bold_character_cropped_tight_is_not_inverted(character, is_light):
    ink = Image.fromarray(glyph(character, 19))
    ink = ink.crop(ink.getbbox())
    assert overlap(cleaned(ink if is_light else ImageOps.invert(ink)), ink) > 0.95


@pytest.mark.parametrize("width_px", [1.4, 6, 22])
def test_a_glyph_comes_through_untouched(width_px):
    for character in SHAPES:
        clean = glyph(character, width_px)
        assert np.array_equal(as_glyph(255 - clean), clean), character


def test_a_grey_picture_of_a_glyphs_size_is_not_taken_for_one():
    assert as_glyph(200 - glyph("永") // 3 * 2) is None


def test_a_fine_line_in_a_large_picture_does_not_fade_from_its_glyph():
    ink = Image.new("L", (901, 901))
    for path in paths_of("大"):
        ImageDraw.Draw(ink).line((path * 100).ravel().tolist(), 255, 3)
    wanted = drawn(paths_of("大"), 2) > 127
    assert grown(glyph_of(np.asarray(ink)) > 127, 5)[wanted].all()


def test_a_long_hairline_is_not_taken_for_a_grid():
    ink = Image.new("L", (300, 300))
    ImageDraw.Draw(ink).line([20, 40, 280, 40], 255, 3)
    ImageDraw.Draw(ink).line([150, 70, 150, 270], 255, 20)
    assert overlap(cleaned(ImageOps.invert(ink)), ink) > 0.98


def without_writing():
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:200, :200] / 200
    noise = rng.normal(size=x.shape)
    yield from (x + y, np.hypot(x - 0.5, y - 0.4), noise, noise > 0, noise > -2.3)
    yield from (ndimage.gaussian_filter(noise, px) for px in (1.5, 4, 12))
    yield ndimage.gaussian_filter(noise, 4) > 0
    yield np.hypot(x % 0.5 - 0.25, y % 0.5 - 0.25) > 0.1
    yield np.hypot(x % 0.25 - 0.125, y % 0.25 - 0.125) > 0.08 + 0.01 * noise
    yield np.pad((x // 0.125 + y // 0.125) % 2, 30, constant_values=1)
    yield (y % 0.1 > 0.015) & ((x + y // 0.1 * 0.1) % 0.2 > 0.015)
    yield np.asarray(ruled(paper((450, 450)), RED).getchannel("G"))


@pytest.mark.parametrize("tones", list(without_writing()))
def test_a_picture_with_no_writing_is_refused(tones):
    tones = tones - float(tones.min())
    with pytest.raises(InkError, match=r"no writing|blank"):
        cleaned((255 * tones / tones.max()).astype(np.uint8))


def test_the_sweep_agrees_with_scipy():
    values = np.random.default_rng(0).integers(0, 255, (20, 31), np.uint8)
    for window in [(1, 3), (7, 13), (99, 5)]:
        wanted = ndimage.maximum_filter(values, window, mode="nearest")
        assert np.array_equal(grown(values, window), wanted)


COLUMNS = [(column, row) for column in (3, 2, 1, 0) for row in range(5)]
ROWS = [(column, row) for row in range(4) for column in range(5)]


def middles_of(pieces):
    return np.array([np.divide(each.coverage.shape[::-1], 2) + each[1:] for each in pieces])


@pytest.mark.parametrize(
    "cells",
    [
        COLUMNS[:15],
        COLUMNS[:-2],
        COLUMNS[:2] + COLUMNS[5:],
        [(0, row) for row in range(7)],
        ROWS[:-2],
        ROWS[:5],
        [(column, 1.6 * row) for column, row in ROWS],
    ],
    ids=["columns", "short end", "title", "one column", "short row", "one row", "spaced rows"],
)
def test_a_page_is_cut_in_reading_order(cells):
    ink, middles = sheet(cells)
    found = middles_of(pieces_of(cleaned(photographed(ink, shade=0.4))))
    assert found == pytest.approx(middles, abs=6)


@pytest.mark.parametrize("colour", [RED, (130, 130, 130), BLACK])
def test_a_tilted_practice_sheet_is_cut_without_its_grid(colour):
    ink, _ = sheet(COLUMNS)
    image = photographed(ink, paper=ruled(paper(ink.size), colour))
    pieces = pieces_of(cleaned(image.rotate(4, Image.Resampling.BICUBIC, fillcolor=CREAM)))
    assert len(pieces) == len(COLUMNS)
    assert max(max(each.coverage.shape) for each in pieces) < 85
