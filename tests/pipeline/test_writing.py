import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

import inkd
from inkd.formats.reading import untimed_ink
from inkd.pipeline.writing import read_characters, read_coverage
from inkd_protocols.errors import InkError
from tests.glyphs.picture_makers import glyph, overlap, paths_of, photographed, sheet, single
from tests.shared_data import SHARED, needs_shared

INK = single("永").crop((0, 20, 376, 350))
PHOTO = photographed(INK)
GREY = np.asarray(PHOTO.convert("L"))


def on_nothing(colour):
    image = Image.new("RGBA", INK.size, colour)
    image.putalpha(INK)
    return image


KINDS = {
    "rgb.JPG": PHOTO,
    "rgb.webp": PHOTO,
    "rgb.bmp": PHOTO,
    "cmyk.jpg": PHOTO.convert("CMYK"),
    "cmyk.tif": PHOTO.convert("CMYK"),
    "palette.png": PHOTO.quantize(16),
    "palette.gif": PHOTO.quantize(16),
    "one-bit.tif": Image.fromarray(GREY > 127),
    "16-bit.png": Image.fromarray(GREY.astype("u2") * 257),
    "12-bit.tif": Image.fromarray((GREY.astype("u2") * 16).astype(">u2")),
    "float.tiff": Image.fromarray(GREY.astype("f4") / 255),
    "black-on-nothing.png": on_nothing("black"),
    "white-on-nothing.png": on_nothing("white"),
    "grey-alpha.png": on_nothing("black").convert("LA"),
}


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_of_image_gives_the_same_ink(tmp_path, name):
    KINDS[name].save(tmp_path / name)
    assert overlap(read_coverage(tmp_path / name), INK) > 0.94


@pytest.mark.parametrize(
    ("suffix", "orientation", "stored_deg"),
    [(".jpg", 3, 180), (".jpg", 6, 90), (".png", 8, 270), (".tif", 6, 90), (".webp", 8, 270)],
)
def test_a_turned_camera_is_turned_back(tmp_path, suffix, orientation, stored_deg):
    exif = Image.Exif()
    exif[0x0112] = orientation
    PHOTO.rotate(stored_deg, expand=True).save(path := tmp_path / f"a{suffix}", exif=exif)
    assert overlap(read_coverage(path), INK) > 0.94


def test_a_large_photograph_is_answered_in_its_own_pixels(tmp_path):
    PHOTO.resize((376 * 8, 330 * 8), Image.Resampling.NEAREST).save(path := tmp_path / "a.jpg")
    (character,) = read_characters(path)
    left, top, right, bottom = character.box
    wanted = Image.fromarray(np.asarray(INK) > 127).getbbox()
    assert np.divide(character.box, 8) == pytest.approx(wanted, abs=2)
    assert character.coverage.shape == (bottom - top, right - left)
    assert overlap(character.glyph, glyph("永")) > 0.88


def test_a_saved_glyph_is_read_back_exactly(tmp_path):
    ImageOps.invert(Image.fromarray(glyph("一"))).convert("RGB").save(path := tmp_path / "a.png")
    assert np.array_equal(read_characters(path)[0].glyph, glyph("一"))


def png_claiming(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(bytes(99)))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "cannot be read: No such file"),
        (lambda path: path.write_bytes(b""), "is damaged, or is not a PNG"),
        (lambda path: path.write_bytes(png_claiming(500, 500)), "is damaged or cut short"),
        (lambda path: path.write_bytes(png_claiming(12_000, 12_000)), "limit of 120 megapixels"),
        (lambda path: path.write_bytes(png_claiming(60_000, 60_000)), "limit of 120 megapixels"),
        (lambda path: Image.new("L", (128, 128), 255).save(path), "is blank"),
        (lambda path: Image.new("RGB", (300, 200)).save(path), "is blank"),
        (lambda path: Image.new("RGBA", (300, 200)).save(path), "is blank"),
        (lambda path: Image.new("L", (1, 1)).save(path), "too small"),
    ],
)
def test_a_bad_image_is_named_with_the_cause(tmp_path, make, message):
    make(path := tmp_path / "bad.png")
    with pytest.raises(InkError, match=rf"bad\.png: .*{message}"):
        read_characters(path)


def test_a_page_is_not_silently_taken_for_one_character(tmp_path):
    photographed(sheet([(x, y) for x in range(3) for y in range(4)])[0]).save(tmp_path / "a.png")
    with pytest.raises(InkError, match="add --page"):
        read_characters(tmp_path / "a.png")
    assert len(read_characters(tmp_path / "a.png", page=True)) == 12

    photographed(sheet([(0, 0), (0, 1), (0, 2)])[0]).save(tmp_path / "b.png")
    assert "--page" in read_characters(tmp_path / "b.png")[0].remarks[0]


def test_pen_ink_takes_the_same_form(tmp_path):
    text = "永林田大永林田"
    paths = [2 * path + [24 * n, 0] for n, each in enumerate(text) for path in paths_of(each)]
    inkd.write(untimed_ink(paths), path := tmp_path / "a.csv")
    for character, each in zip(read_characters(path, page=True), text, strict=True):
        assert overlap(character.glyph, glyph(each, 6)) > 0.95
    with pytest.raises(InkError, match="add --page"):
        read_characters(path)


def test_what_reads_strokes_points_an_image_to_trace(tmp_path):
    PHOTO.save(path := tmp_path / "a.jpg")
    with pytest.raises(InkError, match="inkd trace"):
        inkd.read(path)


@needs_shared
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("caoquan-010.jpg", 18),
        ("seal-382.jpg", 9),
        ("seal-00000009.jpg", 20),
    ],
)
def test_real_pages_have_their_number_of_characters(name, count):
    path = SHARED / "data/calligraphy/originals" / f"page-{name}"
    assert len(read_characters(path, page=True)) == count
