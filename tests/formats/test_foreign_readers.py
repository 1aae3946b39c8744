"""SVC, UNIPEN, Rnote and reMarkable, and what all readers of other programs' files promise."""

import gzip
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from rmscene.scene_items import Pen

from inkd.formats.document import Frame
from inkd.formats.registry import read_document
from inkd_protocols.ink import PRESSURE, TILT_X, InkError, T, X, Y
from tests.formats import foreign_files as files
from tests.formats.foreign_files import remarkable, rnote, rnote_brush, rnote_shape
from tests.shared_data import SHARED, needs_shared

SAMPLES = {
    ".svc": files.SVC,
    ".unp": files.UNIPEN,
    ".svg": files.SVG,
    ".rnote": files.RNOTE,
    ".rm": files.REMARKABLE,
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("foreign")

    def read(extension, data, **frame):
        (path := folder / f"page{extension}").write_bytes(data)
        return read_document(path, Frame(**frame))

    return read


def strokes(document):
    return [stroke.samples for sheet in document.sheets for stroke in sheet.ink]


def test_svc_is_upright_with_time_pressure_and_tilt(read):
    document = read(".svc", files.SVC)
    first, second = strokes(document)
    assert_allclose(first[:, :3], [(10, 10, 0), (11, 20, 0.01), (12, 30, 0.02)])
    assert_allclose(first[:, PRESSURE] * 1023, [200, 1023, 300])
    assert_allclose([first[0, TILT_X:], second[0, TILT_X:]], [(45, 0), (0, 30)], atol=1e-9)
    assert "0.01 mm" in str(document.remarks)


def test_svc_button_zero_without_pressure_is_a_pen_in_the_air(read):
    rows = b"4\n1.5 1 0 1 0 0 .2\n2 1 .5 0 0 0 0\n3 1 1 1 0 0 .4\n4 1 1.5 1 0 0 .4"
    dot, line = strokes(read(".svc", rows))
    assert_allclose(dot, [(1.5, 1, 0, 0.2, 0, 0)])
    assert_allclose(line[:, [X, T]], [(3, 1), (4, 1.5)])


def test_svc_of_four_columns(read):
    short = b"\n".join(b" ".join(row.split()[:4]) for row in files.SVC.splitlines())
    assert [len(samples) for samples in strokes(read(".svc", short))] == [3, 2]


def test_unipen_has_a_page_for_each_word_and_counts_time_in_the_air(read):
    document = read(".unp", files.UNIPEN)
    assert [len(sheet.ink) for sheet in document.sheets] == [2, 1]
    assert document.sheets[0].size_mm == pytest.approx((100, 50))
    assert_allclose(strokes(document)[1][:, :3], [(20, 10, 0.03), (20, 20, 0.04)])


def test_unipen_boxes_outrank_segments(read):
    boxed = files.UNIPEN.replace(b".SEGMENT CHAR", b".START_BOX\n.SEGMENT CHAR")
    assert len(read(".unp", boxed).sheets) == 1


def test_unipen_channels_in_any_order_and_no_resolution(read):
    document = read(".dat", b".INCLUDE a.doc\n.COORD T P Y X\n.PEN_DOWN\n5 0 0 20\n25 2047 40 60")
    assert_allclose(strokes(document)[0][:, :4], [(1, 2, 0.005, 0), (3, 0, 0.025, 1)])
    assert "0.05 mm" in str(document.remarks)
    assert ".INCLUDE" in str(document.remarks)


@pytest.mark.parametrize("extension", [".svc", ".unp"])
@pytest.mark.parametrize("ending", [b"\r\n", b"\r", b" \n\n"])
def test_line_endings_and_a_byte_order_mark_change_nothing(read, extension, ending):
    saved = b"\xef\xbb\xbf" + SAMPLES[extension].replace(b"\n", ending)
    expected = np.vstack(strokes(read(extension, SAMPLES[extension])))
    assert_allclose(np.vstack(strokes(read(extension, saved))), expected)


@pytest.mark.parametrize("version", ["0.9.4", "0.13.0"])
def test_rnote_has_pages_in_writing_order(read, version):
    items = [rnote_brush([x, y], [x + 5, y]) for x, y in [(1, 410), (2, 10), (3, 10)]]
    data = rnote(
        *items, {"textstroke": {}}, {"bitmapimage": {}}, turns=[1, 3, 2, 4, 5], version=version
    )
    document = read(".rnote", gzip.compress(data))
    assert [tuple(samples[0, :2]) for samples in strokes(document)] == [(3, 10), (2, 10), (1, 10)]
    assert (np.diff(np.vstack(strokes(document))[:, T]) > 0).all()
    assert [sheet.size_mm for sheet in document.sheets] == [(100, 200)] * 2
    look = document.sheets[0].looks[0]
    assert (look.color, look.widths_mm.tolist(), look.is_writing) == ("#ff0033ff", [1, 2], True)
    assert document.remarks == ["left out: text boxes (1), images (1), blank pages (1)"]


def test_rnote_without_pages_keeps_its_coordinates(read):
    document = read(".rnote", rnote(rnote_brush([-5, 900], [0, 900]), layout="infinite"))
    assert (document.sheets[0].size_mm, *strokes(document)[0][0, :2]) == (None, -5, 900)


def test_rnote_curves_are_followed(read):
    (arch,) = strokes(read(".rnote", rnote(rnote_brush([0, 0], [20, 0], "quadbezto", cp=[10, 20]))))
    assert len(arch) > 10
    assert_allclose(arch[:, Y], arch[:, X] * (20 - arch[:, X]) / 10, atol=1e-9)
    assert_allclose(arch[:, PRESSURE], 0.5 + arch[:, X] / 40)


@pytest.mark.parametrize(
    ("shape", "box"),
    [
        ({"line": {"start": [1, 2], "end": [3, 4]}}, (1, 2, 3, 4)),
        ({"polygon": {"start": [1, 2], "path": [[3, 4], [5, 2]]}}, (1, 2, 5, 4)),
        ({"cubbez": {"start": [0, 0], "cp1": [0, 8], "cp2": [8, 8], "end": [8, 0]}}, (0, 0, 8, 6)),
        (
            {"ellipse": {"radii": [2, 1], "transform": {"affine": [0, 1, -1, 0, 5, 9]}}},
            (4, 7, 6, 11),
        ),
        (
            {
                "rect": {
                    "cuboid": {"half_extents": [2, 1]},
                    "transform": {"affine": [1, 0, 0, 0, 1, 0, 5, 9, 1]},
                }
            },
            (3, 8, 7, 10),
        ),
    ],
)
def test_rnote_shapes_are_drawn_but_are_not_writing(read, shape, box):
    document = read(".rnote", rnote(rnote_shape(**shape)))
    points = strokes(document)[0][:, :2]
    assert_allclose([*points.min(axis=0), *points.max(axis=0)], box, atol=0.02)
    assert not document.sheets[0].looks[0].is_writing


def test_rnote_highlighter_is_not_writing(read):
    document = read(".rnote", rnote(rnote_brush([0, 0], [9, 0]), layer="highlighter"))
    assert not document.sheets[0].looks[0].is_writing


def test_remarkable_lines_have_true_size_pressure_and_colour(read):
    document = read(".rm", files.REMARKABLE)
    (sheet,) = document.sheets
    middle_mm = sheet.size_mm[0] / 2
    expected = [(middle_mm, 25.4, 0.2), (middle_mm + 25.4, 25.4, 1)]
    assert_allclose(strokes(document)[0][:, [X, Y, PRESSURE]], expected)
    looks = [(look.color, look.is_writing) for look in sheet.looks]
    assert looks == [("#4e69c9ff", True), ("#4e69c950", False)]
    assert "typed paragraphs (2), eraser paths (1)" in document.remarks[0]


@pytest.mark.parametrize("software", ["3.0", "3.14"])
def test_remarkable_points_of_both_layouts(read, software):
    (sheet,) = read(".rm", remarkable(Pen.PENCIL_2, software=software)).sheets
    assert_allclose(sheet.ink[0].samples[:, PRESSURE], [0.2, 1], atol=1e-6)
    assert_allclose(sheet.looks[0].widths_mm, np.array([2, 4]) * 25.4 / 226)


def test_remarkable_hidden_layer_is_counted(read):
    document = read(".rm", remarkable(Pen.PENCIL_2, visible=False))
    assert not strokes(document)
    assert "hidden layers (1)" in document.remarks[0]


def test_remarkable_ink_follows_the_text_it_is_tied_to(read):
    free, tied = (
        strokes(read(".rm", remarkable(Pen.PENCIL_2, anchor_x=x)))[0] for x in (None, -226)
    )
    assert tied[0, X] - free[0, X] == pytest.approx(-25.4)
    assert 20 < tied[0, Y] - free[0, Y] < 30


@pytest.mark.parametrize("extension", SAMPLES)
def test_the_users_unit_and_flip_are_obeyed(read, extension):
    plain, doubled, flipped = (
        strokes(read(extension, SAMPLES[extension], **frame))[0][:, :2]
        for frame in ({"unit_mm": 1}, {"unit_mm": 2}, {"unit_mm": 1, "flip_y": True})
    )
    assert_allclose(doubled[[0, -1]], 2 * plain[[0, -1]])
    assert_allclose(np.diff(flipped, axis=0), np.diff(plain, axis=0) * (1, -1), atol=1e-9)


@pytest.mark.parametrize(
    ("extension", "data", "cause"),
    [
        (".svc", files.SVC[:-30], "cut short"),
        (".svc", files.SVC + files.SVC[2:], "more than the 5"),
        (".svc", b"999999999\n1 1 1 1\n", "over the limit"),
        (".svc", b"1\n1 1 1 7\n", "button of 0 or 1"),
        (".txt", b"Dear diary", "not SVC"),
        (".unp", files.UNIPEN[:-5], "line 20: .PEN_DOWN is cut short"),
        (".unp", files.UNIPEN.replace(b"900", b"9OO"), "'9OO' is not a number"),
        (".unp", files.SVC, "looks like SVC"),
        (".unp", files.UNIPEN.replace(b"X_DIM 1000", b"X_DIM 1e20"), "page of no size, or of over"),
        (".svg", files.SVG.replace(b"2mm", b"1e999"), "width is not a number"),
        (".rnote", rnote(rnote_shape(line={"start": [9**400, 0], "end": [0, 0]})), "damaged"),
        (".rnote", rnote(rnote_shape(quadbez={"start": [1, 1], "end": [1, None]})), "damaged"),
        (".rnote", rnote(rnote_shape(arrow={"start": [1, 1]})), "lacks its points"),
        (".unp", files.UNIPEN.replace(b"PER_MM 10", b"PER_MM 1e308"), "page of no size"),
        (".rnote", files.RNOTE[:-9], "cut short"),
        (".rnote", rnote(version="0.5.4"), "0.5.9 or older"),
        (".rnote", b"RNOTE-\xce\xa6\xce\x9b", "binary format"),
        (".rnote", b'{"data":{"a":' + b"[" * 100_000, "damaged"),
        (".rm", b"reMarkable .lines file, version=5          ", "version 5"),
        (".rm", b"reMarkable lines with selections and layers", "version 2 or older"),
        (".rm", files.REMARKABLE[:-9], "cut short"),
        (".rm", files.SVG, "looks like SVG"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(read, extension, data, cause):
    with pytest.raises(InkError, match=f"page{extension}: .*{cause}"):
        read(extension, data)


@needs_shared
@pytest.mark.parametrize(
    ("name", "corpus", "record", "unit_mm"),
    [
        ("svc/U6S1.TXT", "svc2004/svc06", 0, 0.01),
        ("svc/U6S21.TXT", "svc2004/svc06", 20, 0.01),
        ("unipen/nici1.unp", "nici-words/nici1", 0, 1),
    ],
)
def test_real_files_agree_with_their_corpus(name, corpus, record, unit_mm):
    with gzip.open(SHARED / f"data/ink/{corpus}.jsonl.gz") as file:
        paths = json.loads(file.readlines()[record])["strokes"]
    ink = read_document(SHARED / "data/ink/formats" / name).sheets[0].ink
    assert [len(stroke.samples) for stroke in ink] == list(map(len, paths))
    found = np.vstack([stroke.samples[:, :3] for stroke in ink])
    expected = np.array([point[:3] for path in paths for point in path]) * (unit_mm, unit_mm, 1e-3)
    assert_allclose(found - found[0], expected - expected[0], atol=1e-6)


@needs_shared
@pytest.mark.parametrize(
    ("name", "pages", "count"),
    [
        ("svc/wacom-signal.svc", 1, 5),
        ("unipen/nici1.unp", 210, 1163),
        ("rnote/lecture_note_2.rnote", 2, 601),
        ("remarkable/Lines_v2.rm", 1, 10),
        ("remarkable/Color_and_tool_v3.14.4.rm", 1, 25),
    ],
)
def test_real_files_lie_on_their_pages(name, pages, count):
    document = read_document(SHARED / "data/ink/formats" / name)
    assert (len(document.sheets), len(strokes(document))) == (pages, count)
    points = np.vstack(strokes(document))[:, :2]
    assert ((points > 0) & (points < (document.sheets[0].size_mm or 100))).all()
